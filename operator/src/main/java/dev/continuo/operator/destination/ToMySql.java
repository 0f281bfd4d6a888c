package dev.continuo.operator.destination;

import dev.continuo.api.SinkMySql;
import dev.continuo.operator.spec.TableNames;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.protocol.MySqlSink;
import dev.continuo.protocol.SinkDestination;
import dev.continuo.protocol.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

record ToMySql(SinkMySql endpoint) implements DestinationKind {
    @Override
    public String title() {
        return "MySQL";
    }

    /** MySQL has no schemas within a database, so a target's schema is a database. */
    @Override
    public TableName target(TableName table, @Nullable String target) {
        return target == null
                ? new TableName(endpoint.database(), table.table())
                : TableNames.in(endpoint.database()).parse(target);
    }

    @Override
    public SinkDestination destination(DatabaseAccess access, List<Applied> tables) {
        return new MySqlSink(access.endpoint(), endpoint.database());
    }
}
