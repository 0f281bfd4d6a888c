package dev.continuo.worker.postgres;

import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.worker.runtime.Host;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.stream.Collectors;
import org.postgresql.PGProperty;

/** Opens connections to one PostgreSQL server, each with a deadline and with the same text for every value. */
public record Connector(
        Host host, String database, Credentials credentials, PostgresConnection.Tls tls, String applicationName) {
    public static final Duration DEFAULT_DEADLINE = Duration.ofSeconds(30);
    private static final int LOGIN_SECONDS = 10;

    /** Settings that decide how a value is written as text, and read back. */
    public static final List<String> TEXT_SETTINGS = List.of(
            "DateStyle=ISO",
            "IntervalStyle=iso_8601",
            "extra_float_digits=3",
            "bytea_output=hex",
            "lc_monetary=C",
            "xmloption=content",
            "array_nulls=on",
            "standard_conforming_strings=on",
            "quote_all_identifiers=off",
            "search_path=pg_catalog",
            "TimeZone=UTC");

    public static Connector of(PostgresConnection connection, Host host, String applicationName) {
        return new Connector(host, connection.database(), connection.credentials(), connection.tls(), applicationName);
    }

    /** The values are quoted, because SET folds a bare one to lower case, and there is no locale "c". */
    public static void applyTextSettings(Connection connection) throws SQLException {
        Sql.execute(
                connection,
                TEXT_SETTINGS.stream()
                        .map(setting -> "SET " + setting.replace("=", "='") + "'")
                        .collect(Collectors.joining("; ")));
    }

    public Connector at(Host other) {
        return new Connector(other, database, credentials, tls, applicationName);
    }

    public Connector as(Credentials other) {
        return new Connector(host, database, other, tls, applicationName);
    }

    public Connection open() throws SQLException {
        return open(DEFAULT_DEADLINE);
    }

    /** @param deadline the longest that the server may stay silent */
    public Connection open(Duration deadline) throws SQLException {
        return connect(properties(deadline));
    }

    /** A connection that speaks the logical replication protocol. */
    public Connection openReplication(Duration deadline) throws SQLException {
        Properties properties = properties(deadline);
        PGProperty.REPLICATION.set(properties, "database");
        PGProperty.PREFER_QUERY_MODE.set(properties, "simple");
        return connect(properties);
    }

    /** The driver's settings for TLS and the login, for whoever else connects. They name files, and hold no secret. */
    public Properties login() {
        Properties properties = TlsSockets.settings(tls);
        properties.putAll(MountedPassword.settings(credentials));
        PGProperty.USER.set(properties, credentials.username());
        return properties;
    }

    private Properties properties(Duration deadline) {
        Properties properties = login();
        PGProperty.APPLICATION_NAME.set(properties, applicationName);
        PGProperty.ASSUME_MIN_SERVER_VERSION.set(properties, "14");
        PGProperty.CONNECT_TIMEOUT.set(properties, LOGIN_SECONDS);
        PGProperty.LOGIN_TIMEOUT.set(properties, LOGIN_SECONDS);
        PGProperty.SOCKET_TIMEOUT.set(properties, (int) deadline.toSeconds());
        PGProperty.TCP_KEEP_ALIVE.set(properties, true);
        PGProperty.BINARY_TRANSFER.set(properties, false);
        // An error's detail can quote a row, and errors reach logs and status.
        PGProperty.LOG_SERVER_ERROR_DETAIL.set(properties, false);
        return properties;
    }

    private Connection connect(Properties properties) throws SQLException {
        Connection connection = DriverManager.getConnection(
                "jdbc:postgresql://" + host + "/" + URLEncoder.encode(database, StandardCharsets.UTF_8), properties);
        try {
            applyTextSettings(connection);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }
}
