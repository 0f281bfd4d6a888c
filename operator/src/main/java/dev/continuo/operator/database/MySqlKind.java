package dev.continuo.operator.database;

import dev.continuo.api.SourceMySql;
import dev.continuo.operator.spec.TableNames;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.SchemaHistoryOptions;
import dev.continuo.protocol.SourceDatabase;
import java.util.List;

/** MySQL and MariaDB. */
record MySqlKind(MySqlSource.Flavor flavor, String title, SourceMySql endpoint) implements SourceKind {
    @Override
    public SourceDatabase database(DatabaseAccess access) {
        return new MySqlSource(
                flavor,
                access.endpoint(),
                endpoint.database(),
                access.owner(),
                endpoint.serverId(),
                MySqlSource.ZeroDates.valueOf(endpoint.zeroDates().name()),
                endpoint.acceptCascades(),
                new SchemaHistoryOptions(
                        endpoint.schemaHistory().onlyCapturedDatabases(),
                        endpoint.schemaHistory().onlyCapturedTables()));
    }

    @Override
    public TableNames tableNames() {
        return TableNames.in(endpoint.database());
    }

    @Override
    public String onlySchema() {
        return endpoint.database();
    }

    /** Only the checkpoint tells whether there is a fence: a CdcUpgrade that is deleted with its source goes at once. */
    @Override
    public Leftovers leftovers() {
        return new Leftovers(
                "Fence",
                "any triggers of an unfinished CdcUpgrade" + Leftovers.where(endpoint.database(), endpoint),
                "If there are any, they reject writes until you drop them. The source made nothing else there.",
                List.of(),
                false);
    }
}
