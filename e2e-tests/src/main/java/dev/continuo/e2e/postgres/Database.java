package dev.continuo.e2e.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.sql.Jdbc;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** One database as one role. Each call uses a new connection, so it works across restarts. */
public record Database(String address, String name, String user, String password) {
    private static final String DEADLINE_SECONDS = "600";

    public Database as(String otherUser, String otherPassword) {
        return new Database(address, name, otherUser, otherPassword);
    }

    public Database asSuperuser() {
        return as(PostgresServer.SUPERUSER, PostgresServer.PASSWORD);
    }

    /** The same database and role on a copy of the server. */
    public Database on(PostgresServer server) {
        return new Database(server.address(), name, user, password);
    }

    public Connection connect() throws SQLException {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "user",
                user,
                "password",
                password,
                "sslmode",
                "disable",
                "socketTimeout",
                DEADLINE_SECONDS,
                "ApplicationName",
                "continuo-test"));
        return DriverManager.getConnection("jdbc:postgresql://" + address + "/" + encode(name), properties);
    }

    /** Runs each argument in a transaction of its own. */
    public void execute(String... statements) {
        Unchecked.run(() -> {
            try (Connection connection = connect()) {
                for (String statement : statements) {
                    Sql.execute(connection, statement);
                }
            }
        });
    }

    public <T> List<T> rows(String query, Jdbc.Mapper<T> mapper, Object... parameters) {
        return Unchecked.get(() -> {
            try (Connection connection = connect()) {
                return Sql.rows(connection, query, mapper, parameters);
            }
        });
    }

    /** The first column of every row, as text. */
    public List<String> strings(String query, Object... parameters) {
        return rows(query, row -> row.getString(1), parameters);
    }

    public String string(String query, Object... parameters) {
        return strings(query, parameters).get(0);
    }

    public long number(String query, Object... parameters) {
        return rows(query, row -> row.getLong(1), parameters).get(0);
    }

    /** Waits until the query's first row is true. */
    public void await(String query, Object... parameters) {
        Wait.until(
                query, () -> rows(query, row -> row.getBoolean(1), parameters).indexOf(true) == 0);
    }

    /** For a worker's config, with new credentials files. */
    public PostgresConnection connection() {
        return new PostgresConnection(List.of(address), name, Scratch.credentials(user, password));
    }

    /** For {@code psql} and its kin. */
    public String uri() {
        return "postgresql://" + encode(user) + ":" + encode(password) + "@" + address + "/" + encode(name);
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
