package dev.continuo.worker.mysql.sink;

import dev.continuo.protocol.MySqlSink;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.mysql.MySqlProblems;
import dev.continuo.worker.sink.Audit;
import dev.continuo.worker.sink.Destination;
import dev.continuo.worker.sink.Indexer;
import dev.continuo.worker.sink.SchemaHistory;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Connects a sink to MySQL or MariaDB. */
public record MySqlDriver(ResourceId id, SinkConfig config) implements Destination.Driver {
    @Override
    public Destination open(Function<String, SchemaHistory> latest) throws SQLException {
        return Link.open(
                server(), link -> new MySqlDestination(link, new MySqlOffsets(link, id.toString()), config, latest));
    }

    @Override
    public Audit audit() throws SQLException {
        return Link.open(server(), link -> new MySqlAudit(link, new MySqlOffsets(link, id.toString()), config));
    }

    @Override
    public Indexer indexer() throws SQLException {
        return Link.open(server(), link -> new MySqlIndexer(link, config));
    }

    @Override
    public @Nullable Problem explain(Throwable failure) {
        if (!(failure instanceof SQLException sql)) {
            return null;
        }
        if (sql instanceof BatchUpdateException && sql.getCause() instanceof SQLException first) {
            return explain(first);
        }
        return switch (sql.getErrorCode()) {
            case 1205, 1213 -> Refusals.LOCKED;
            case 1290, 1792, 1836 -> Refusals.READ_ONLY;
            case 1054, 1146, 1412 ->
                Problem.transientFault(
                        "Fenced",
                        "A table was dropped or altered under the sink, or one of its triggers names what is not there (error "
                                + sql.getErrorCode() + "). The sink starts again from the destination's offsets.");
            // The driver's code for a connection that is closed, and MySQL's for one that was idle.
            case 1220, 4031 ->
                Problem.transientFault("DatabaseUnreachable", "The connection to the destination has ended.");
            default -> MySqlProblems.explain(sql, "the destination");
        };
    }

    private MySqlSink server() {
        return (MySqlSink) config.destination();
    }
}
