package dev.continuo.worker.postgres.sink;

import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.PostgresSink;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.postgres.PostgresProblems;
import dev.continuo.worker.postgres.Primaries;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.sink.Audit;
import dev.continuo.worker.sink.Destination;
import dev.continuo.worker.sink.Indexer;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sql.SqlDestination;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Connects a sink to PostgreSQL. */
public record PostgresDriver(ResourceId id, SinkConfig config) implements Destination.Driver {

    private static final List<String> SETTINGS = List.of(
            // A frozen replica's locks go before those who wait for them give up.
            "idle_in_transaction_session_timeout='10s'",
            "lock_timeout='15s'",
            "statement_timeout='55s'",
            "default_transaction_isolation='read committed'",
            // A policy would hide rows from a delete in silence; this makes it an error.
            "row_security=off",
            // Staging tables have no statistics, and a guess could scan the whole target for each batch.
            "enable_hashjoin=off",
            "enable_mergejoin=off",
            "jit=off",
            "temp_buffers='32MB'");

    private static final List<String> AUDIT_SETTINGS = List.of(
            // A frozen replica gives up its snapshot, and its turn to verify.
            "idle_in_transaction_session_timeout='2min'",
            "idle_session_timeout='2min'",
            "lock_timeout='15s'",
            "statement_timeout='55s'",
            "default_transaction_isolation='read committed'",
            "row_security=off",
            "jit=off");

    private static final List<String> INDEX_SETTINGS = List.of(
            "idle_in_transaction_session_timeout='10s'",
            "lock_timeout=0",
            "default_transaction_isolation='read committed'",
            "statement_timeout=" + PostgresIndexer.DEADLINE.toMillis());

    /** Ends the long statement of a replica that has died. Not every platform has the setting. */
    private static final String NOTICE_DEATH = "DO 'BEGIN SET client_connection_check_interval = 5000;"
            + " EXCEPTION WHEN invalid_parameter_value THEN END'";

    private interface Use<T> {
        T on(Connection connection) throws SQLException;
    }

    @Override
    public Audit audit() throws SQLException {
        return connect(
                "verification",
                SqlDestination.WRITE_DEADLINE,
                set(AUDIT_SETTINGS) + "; " + NOTICE_DEATH,
                connection -> new PostgresAudit(Ddl.on(connection), id.toString(), config));
    }

    @Override
    public Destination open(Function<String, SchemaHistory> latest) throws SQLException {
        return connect(
                "sink",
                SqlDestination.WRITE_DEADLINE,
                set(SETTINGS),
                connection -> new PostgresDestination(Ddl.on(connection), id.toString(), config, latest));
    }

    @Override
    public Indexer indexer() throws SQLException {
        return connect(
                "indexes",
                PostgresIndexer.DEADLINE.plus(SqlDestination.CHECK_DEADLINE),
                set(INDEX_SETTINGS) + "; " + NOTICE_DEATH,
                connection -> new PostgresIndexer(connection, config));
    }

    @Override
    public @Nullable Problem explain(Throwable failure) {
        if (!(failure instanceof SQLException outer)) {
            return null;
        }
        SQLException first = Objects.requireNonNullElse(outer.getNextException(), outer);
        if ("55P03".equals(first.getSQLState())) {
            return Problem.transientFault(
                    "DestinationLocked",
                    "Another session in the destination holds a lock that the sink needs. The sink waits, and nothing"
                            + " is lost. Look for the session in pg_locks.");
        }
        return PostgresProblems.explain(first, "the destination");
    }

    /** Closes the connection if its user cannot be made. */
    private <T> T connect(String purpose, Duration deadline, String setUp, Use<T> use) throws SQLException {
        PostgresConnection server = ((PostgresSink) config.destination()).connection();
        Connection connection =
                Primaries.find(server, "continuo " + purpose + " " + id).open(deadline);
        try {
            Sql.execute(connection, setUp);
            return use.on(connection);
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private static String set(List<String> settings) {
        return "SET " + String.join("; SET ", settings);
    }
}
