package dev.continuo.worker.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.Problem;
import dev.continuo.worker.runtime.Daemons;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sql.Jdbc;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One connection, which never reconnects. Threads take turns on it. */
final class Session implements AutoCloseable {
    private static final Duration DEADLINE = Duration.ofSeconds(60);

    private final Connection connection;
    private final Flavor flavor;

    /** One row of an answer, as text. */
    record Line(List<String> values) {
        /** Empty for NULL. */
        String text(int column) {
            return values.get(column);
        }

        long number(int column) {
            return text(column).isEmpty() ? 0 : Long.parseLong(text(column));
        }
    }

    private Session(Connection connection, Flavor flavor) {
        this.connection = connection;
        this.flavor = flavor;
    }

    /** @param wanted null for either kind */
    static Session on(Connection connection, @Nullable Flavor wanted) throws SQLException {
        try {
            connection.setNetworkTimeout(Runnable::run, (int) DEADLINE.toMillis());
            String version = Jdbc.rows(connection, "SELECT VERSION() LIMIT 1", row -> row.getString(1))
                    .get(0);
            Flavor flavor = version.contains("MariaDB") ? Flavor.MariaDb : Flavor.MySql;
            Session session = new Session(connection, flavor);
            if (wanted != null && wanted != flavor) {
                throw new ProblemException(Problem.blocked(
                        "WrongDatabaseKind",
                        "The server's version is " + version + ". Use spec."
                                + (flavor == Flavor.MySql ? "mysql." : "mariadb.")));
            }
            // The server's own defaults could change values, cut an answer short, or end a slow read.
            session.execute("SET sql_mode = '', time_zone = '+00:00', sql_select_limit = 18446744073709551615,"
                    + " sql_big_selects = 1, lock_wait_timeout = 20, net_write_timeout = 3600, wait_timeout = 86400, "
                    + (flavor == Flavor.MySql ? "max_execution_time = 0" : "max_statement_time = 0"));
            return session;
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    Flavor flavor() {
        return flavor;
    }

    /** For one thread's own use. */
    Statement statement() throws SQLException {
        Statement statement = connection.createStatement();
        statement.setEscapeProcessing(false);
        return statement;
    }

    /** The longest silence of the server. */
    void deadline(Duration deadline) throws SQLException {
        connection.setNetworkTimeout(Runnable::run, (int) deadline.toMillis());
    }

    synchronized void execute(String sql) throws SQLException {
        try (Statement statement = statement()) {
            statement.execute(sql);
        }
    }

    /** The driver writes each parameter into the text, so SHOW and DDL can have them too. */
    synchronized List<Line> lines(String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            List<Line> lines = new ArrayList<>();
            if (statement.execute()) {
                ResultSet result = statement.getResultSet();
                int columns = result.getMetaData().getColumnCount();
                while (result.next()) {
                    List<String> values = new ArrayList<>(columns);
                    for (int i = 1; i <= columns; i++) {
                        values.add(requireNonNullElse(result.getString(i), ""));
                    }
                    lines.add(new Line(values));
                }
            }
            return lines;
        }
    }

    String value(String sql, Object... parameters) throws SQLException {
        return lines(sql, parameters).get(0).text(0);
    }

    /** Opens a snapshot that takes no lock on rows, and in which nothing can be written. */
    void beginSnapshot() throws SQLException {
        execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
        execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
    }

    /** Also ends a running query. The driver connects again for that, so it is not waited for. */
    void abort() {
        Daemons.start("abort", () -> {
            try {
                connection.abort(Runnable::run);
            } catch (SQLException e) {
                LoggerFactory.getLogger(Session.class).debug("Aborting failed", e);
            }
        });
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
