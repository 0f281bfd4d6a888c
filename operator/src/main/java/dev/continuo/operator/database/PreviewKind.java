package dev.continuo.operator.database;

import dev.continuo.api.SourcePreview;
import dev.continuo.operator.spec.TableNames;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.protocol.PreviewSource;
import dev.continuo.protocol.SchemaHistoryOptions;
import dev.continuo.protocol.SourceDatabase;
import java.util.List;

/** SQL Server, Oracle and Db2. */
record PreviewKind(PreviewSource.Product product, String name, TableNames tableNames, SourcePreview endpoint)
        implements SourceKind {
    @Override
    public String title() {
        return name + " (preview)";
    }

    @Override
    public SourceDatabase database(DatabaseAccess access) {
        return new PreviewSource(
                product,
                access.endpoint(),
                endpoint.database(),
                new SchemaHistoryOptions(
                        endpoint.schemaHistory().onlyCapturedDatabases(),
                        endpoint.schemaHistory().onlyCapturedTables()));
    }

    @Override
    public List<String> warnings() {
        return List.of("The " + name + " source is a preview: it has not been run against a server.");
    }
}
