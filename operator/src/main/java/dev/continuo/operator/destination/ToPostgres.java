package dev.continuo.operator.destination;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.api.SinkSpec;
import dev.continuo.operator.spec.TableNames;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.protocol.PostgresSink;
import dev.continuo.protocol.SinkDestination;
import dev.continuo.protocol.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

record ToPostgres(SinkSpec.Postgres endpoint) implements DestinationKind {
    @Override
    public String title() {
        return "PostgreSQL";
    }

    @Override
    public TableName target(TableName table, @Nullable String target) {
        String schema = requireNonNullElse(endpoint.schema(), table.schema());
        TableNames names = TableNames.inPostgres(schema);
        return target == null ? names.checked(new TableName(schema, table.table())) : names.parse(target);
    }

    @Override
    public SinkDestination destination(DatabaseAccess access, List<Applied> tables) {
        return new PostgresSink(access.toPostgres(endpoint.database()));
    }
}
