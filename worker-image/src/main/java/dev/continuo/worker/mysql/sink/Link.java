package dev.continuo.worker.mysql.sink;

import dev.continuo.protocol.Digest;
import dev.continuo.protocol.MySqlSink;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.mysql.Login;
import dev.continuo.worker.mysql.Names;
import dev.continuo.worker.runtime.Daemons;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sql.Jdbc;
import dev.continuo.worker.sql.SqlDestination;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.slf4j.LoggerFactory;

/**
 * A sink's connection to the primary.
 *
 * <p>MySQL has no timeout for an idle transaction, only one for an idle connection. So that one is short, and a thread
 * keeps the connection busy. A replica that is frozen or cut off then loses its transaction and its locks.
 */
final class Link {
    static final int LOCK_WAIT_SECONDS = 15;
    private static final int IDLE_SECONDS = 10;
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(2);
    private static final int ROWS_PER_FETCH = 1;

    private static final String SETTINGS = "SET sql_mode ="
            + " 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION,NO_BACKSLASH_ESCAPES,ANSI_QUOTES',"
            + " time_zone = '+00:00', sql_select_limit = 18446744073709551615, sql_big_selects = 1, sql_safe_updates = 0,"
            + " sql_auto_is_null = 0, sql_notes = 1, unique_checks = 1, completion_type = 0, net_write_timeout = 60,"
            + " lock_wait_timeout = " + LOCK_WAIT_SECONDS + ", innodb_lock_wait_timeout = " + LOCK_WAIT_SECONDS
            + ", wait_timeout = " + IDLE_SECONDS + ", net_read_timeout = " + IDLE_SECONDS;

    interface Use<T> {
        T on(Link link) throws SQLException;
    }

    interface RowReader {
        void read(ResultSet row) throws SQLException;
    }

    private record Server(boolean mariaDb, long packetBytes, boolean foldsNames, String user) {}

    private final Connection connection;
    private final String database;
    private final Server server;

    private Link(Connection connection, String database) throws SQLException {
        this.connection = connection;
        this.database = database;
        deadline(SqlDestination.WRITE_DEADLINE);
        server = rows(
                        "SELECT version(), @@max_allowed_packet, @@lower_case_table_names, current_user() LIMIT 1",
                        row -> new Server(
                                row.getString(1).contains("MariaDB"),
                                row.getLong(2),
                                row.getInt(3) != 0,
                                row.getString(4)))
                .get(0);
        execute(SETTINGS + (server.mariaDb() ? ", max_statement_time = 0" : ", max_execution_time = 0"));
        requirePrimary();
        execute("USE " + Names.checked(database));
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    }

    /** Closes the connection if its user cannot be made. */
    static <T> T open(MySqlSink sink, Use<T> use) throws SQLException {
        Connection connection = Login.toPrimary(sink.endpoint()).connect();
        try {
            Link link = new Link(connection, sink.database());
            Daemons.start("keep-alive", link::keepAlive);
            return use.on(link);
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    /** A failure ends the connection, since it may have told of a rollback that the transaction's owner must not miss. */
    private void keepAlive() {
        try (connection) {
            while (!connection.isClosed()) {
                Thread.sleep(KEEP_ALIVE.toMillis());
                synchronized (this) {
                    execute("DO 0");
                }
            }
        } catch (SQLException | InterruptedException e) {
            LoggerFactory.getLogger(Link.class).debug("The connection has ended", e);
        }
    }

    /** The server itself would let an administrator write to a replica. */
    void requirePrimary() throws SQLException {
        if (!Set.of("0", "OFF")
                .contains(rows("SELECT @@read_only", row -> row.getString(1)).get(0))) {
            throw new ProblemException(Refusals.READ_ONLY);
        }
    }

    Connection connection() {
        return connection;
    }

    String database() {
        return database;
    }

    boolean isMariaDb() {
        return server.mariaDb();
    }

    /** The longest statement that the server takes. */
    long packetBytes() {
        return server.packetBytes();
    }

    /** The collation in which only equal text is equal, with letter case and trailing spaces. */
    String exactCollation() {
        return isMariaDb() ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin";
    }

    /** As SQL, and the same for all names that the server takes for one table. */
    String identity(TableName table) {
        return server.foldsNames() ? Names.quote(table).toLowerCase(Locale.ROOT) : Names.quote(table);
    }

    /** The longest silence of the server. */
    void deadline(Duration deadline) throws SQLException {
        connection.setNetworkTimeout(Runnable::run, (int) deadline.toMillis());
    }

    void execute(String sql) throws SQLException {
        Jdbc.execute(connection, sql);
    }

    <T> List<T> rows(String sql, Jdbc.Mapper<T> mapper, Object... parameters) throws SQLException {
        return Jdbc.rows(connection, sql, mapper, parameters);
    }

    /** Holds a row at a time. Another statement meanwhile would have the driver read all the rest. */
    synchronized void stream(String sql, RowReader reader) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(ROWS_PER_FETCH);
            try (ResultSet rows = statement.executeQuery(sql)) {
                while (rows.next()) {
                    reader.read(rows);
                }
            }
        }
    }

    /** Answers the rows that it matched. Even in strict mode, the server only notes some changes to a value. */
    synchronized int write(String sql, List<byte[]> parameters) throws SQLException {
        if (parameters.isEmpty()) {
            try (Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                return unchanged(statement.executeUpdate(sql), statement);
            }
        }
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.size(); i++) {
                statement.setBytes(i + 1, parameters.get(i));
            }
            return unchanged(statement.executeUpdate(), statement);
        }
    }

    private static int unchanged(int count, Statement statement) throws SQLException {
        for (SQLWarning note = statement.getWarnings(); note != null; note = note.getNextWarning()) {
            if (Refusals.changesValue(note)) {
                throw note;
            }
        }
        return count;
    }

    /** Answers whether it got the lock, which lasts until it is released or the connection ends. */
    boolean tryLock(String what, Duration wait) throws SQLException {
        return rows("SELECT get_lock(?, ?)", row -> row.getInt(1) == 1, lockName(what), wait.toSeconds())
                .get(0);
    }

    void lock(String what, Duration wait) throws SQLException {
        if (!tryLock(what, wait)) {
            throw new ProblemException(Refusals.LOCKED);
        }
    }

    void unlock(String what) throws SQLException {
        execute("DO release_lock(" + SqlText.literal(lockName(what)) + ")");
    }

    /** Locks belong to the whole server. */
    private String lockName(String what) {
        return "continuo " + Digest.of(database + "\0" + what);
    }

    ProblemException lacksPrivilege(String action, String onDatabase) {
        int at = server.user().lastIndexOf('@');
        String user = Names.quote(server.user().substring(0, at)) + "@"
                + Names.quote(server.user().substring(at + 1));
        return new ProblemException(Problem.blocked(
                "PrivilegeMissing",
                "User " + server.user() + " may not " + action
                        + ". The sink goes on once an administrator has run the required SQL.",
                "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, INDEX, CREATE TEMPORARY TABLES ON "
                        + Names.quote(onDatabase) + ".* TO " + user));
    }
}
