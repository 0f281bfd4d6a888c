package dev.continuo.worker.postgres.sink;

import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.postgres.PostgresProblems;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sql.SqlDestination;
import dev.continuo.worker.sql.Target;
import java.sql.SQLException;
import java.util.Objects;
import java.util.function.Function;
import org.postgresql.util.ServerErrorMessage;

/** A PostgreSQL database as a sink's destination. */
final class PostgresDestination extends SqlDestination<TargetTable.Column, TargetTable, TableWriter> {
    private static final String NOT_ALLOWED = "42501";

    private final TableWriter.Channel channel;

    PostgresDestination(Ddl ddl, String sink, SinkConfig config, Function<String, SchemaHistory> latest)
            throws SQLException {
        super(new PostgresDialect(ddl, config), new OffsetsTable(new ContinuoSchema(ddl), sink), config, latest);
        channel = new TableWriter.Channel(connection, new Stages(ddl), new Copier(connection), new Parameters());
    }

    @Override
    protected TableWriter writer(TableSchema schema, TargetTable table, Target target) {
        return new TableWriter(channel, schema, table, target);
    }

    @Override
    protected void commit(Batch batch) throws SQLException {
        connection.commit();
        channel.stages().committed();
    }

    @Override
    protected void rollBack() throws SQLException {
        channel.copier().abandon();
        connection.rollback();
        channel.stages().rolledBack();
    }

    @Override
    protected void throwIfRefused(SQLException failure, Fitted<TargetTable, TableWriter> fit, Batch batch)
            throws SQLException {
        SQLException first = Objects.requireNonNullElse(failure.getNextException(), failure);
        if (NOT_ALLOWED.equals(first.getSQLState())) {
            rollBack();
            throw new ProblemException(PostgresProblems.explain(first, "The destination"));
        }
        ServerErrorMessage refusal = Refusals.of(failure);
        if (refusal != null) {
            rollBack();
            throw describe(refusal, fit, batch);
        }
    }

    /** Only a batch of one change is described in full, since a larger one is split and tried again. */
    private RejectedException describe(ServerErrorMessage refusal, Fitted<TargetTable, TableWriter> fit, Batch batch)
            throws SQLException {
        ServerErrorMessage best = refusal;
        if (batch.tables().size() == 1 && batch.tables().get(0).changes().size() == 1) {
            try {
                fit.writer().probe(batch.tables().get(0).changes().get(0));
            } catch (SQLException e) {
                best = Objects.requireNonNullElse(Refusals.of(e), refusal);
            }
            rollBack();
        }
        return Refusals.describe(best, fit.schema(), fit.table());
    }
}
