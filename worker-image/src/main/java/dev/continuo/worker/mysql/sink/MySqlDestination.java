package dev.continuo.worker.mysql.sink;

import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sql.SqlDestination;
import dev.continuo.worker.sql.Target;
import java.sql.SQLException;
import java.util.function.Function;

/** A database of MySQL or MariaDB as a sink's destination. */
final class MySqlDestination extends SqlDestination<MySqlColumn, MySqlTable, RowWriter> {
    private final Link link;
    private final MySqlOffsets offsets;

    MySqlDestination(Link link, MySqlOffsets offsets, SinkConfig config, Function<String, SchemaHistory> latest)
            throws SQLException {
        super(new MySqlDialect(link, offsets, config), offsets, config, latest);
        this.link = link;
        this.offsets = offsets;
    }

    @Override
    protected RowWriter writer(TableSchema schema, MySqlTable table, Target target) {
        return new RowWriter(link, schema, table, target);
    }

    /** Values were checked against the tables as they were, and the offsets describe those. */
    @Override
    protected void commit(Batch batch) throws SQLException {
        for (Batch.Table table : batch.tables()) {
            offsets.requireStanding(table.topic().name());
        }
        connection.commit();
    }

    @Override
    protected void rollBack() throws SQLException {
        connection.rollback();
    }

    @Override
    protected void throwIfRefused(SQLException failure, Fitted<MySqlTable, RowWriter> fit, Batch batch)
            throws SQLException {
        TableName name = fit.table().name();
        RuntimeException refusal = Refusals.isDenied(failure)
                ? link.lacksPrivilege("write table " + name + " or the sink's own tables", name.schema())
                : Refusals.of(failure, fit.table(), fit.writer().keyNames());
        if (refusal != null) {
            rollBack();
            throw refusal;
        }
    }
}
