package dev.continuo.e2e.mysql;

import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.SchemaHistoryOptions;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.sql.Jdbc;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One database, as the administrator. Each call uses a new connection. */
public record MySqlSchema(MySqlServer server, String name) {
    /** That of the user who has the database's name. */
    public static final String PASSWORD = "pä\"ss wörd;密&";

    public MySqlSchema on(MySqlServer other) {
        return new MySqlSchema(other, name);
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(
                "jdbc:mariadb://" + server.address() + "/" + name
                        + "?allowPublicKeyRetrieval=true&socketTimeout=300000",
                MySqlServer.ADMIN,
                MySqlServer.ADMIN);
    }

    /** In one session. */
    public void execute(String... statements) {
        Unchecked.run(() -> {
            try (Connection connection = connect();
                    Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                for (String sql : statements) {
                    statement.execute(sql);
                }
            }
        });
    }

    public <T> List<T> rows(String query, Jdbc.Mapper<T> mapper) {
        return Unchecked.get(() -> {
            try (Connection connection = connect()) {
                return Sql.rows(connection, query, mapper);
            }
        });
    }

    /** The first column of every row. */
    public List<String> strings(String query) {
        return rows(query, row -> row.getString(1));
    }

    public String string(String query) {
        return strings(query).get(0);
    }

    /** A table's name as a source has it. */
    public String table(String table) {
        return name + "." + table;
    }

    /** With the defaults, as the database's own user. */
    public MySqlSource source() {
        return source(MySqlSource.ZeroDates.Halt, false, SchemaHistoryOptions.ALL);
    }

    public MySqlSource source(MySqlSource.ZeroDates zeroDates, boolean acceptCascades, SchemaHistoryOptions history) {
        return withOwner(List.of(server), null, zeroDates, acceptCascades, history);
    }

    /** It may raise a fence. */
    public MySqlSource sourceWithOwnerOn(MySqlServer... servers) {
        return withOwner(List.of(servers), null, MySqlSource.ZeroDates.Halt, false, SchemaHistoryOptions.ALL);
    }

    public MySqlSource sourceWithServerId(long serverId) {
        return withOwner(List.of(server), serverId, MySqlSource.ZeroDates.Halt, false, SchemaHistoryOptions.ALL);
    }

    private MySqlSource withOwner(
            List<MySqlServer> servers,
            @Nullable Long serverId,
            MySqlSource.ZeroDates zeroDates,
            boolean acceptCascades,
            SchemaHistoryOptions history) {
        return new MySqlSource(
                server.flavor(),
                new Endpoint(
                        servers.stream().map(MySqlServer::address).toList(),
                        Scratch.credentials(name, PASSWORD),
                        PostgresConnection.Tls.DEFAULT),
                name,
                Scratch.credentials(MySqlServer.ADMIN, MySqlServer.ADMIN),
                serverId,
                zeroDates,
                acceptCascades,
                history);
    }

    public MySqlSource source(List<String> hosts, String password, PostgresConnection.Tls tls) {
        Endpoint endpoint = new Endpoint(hosts, Scratch.credentials(name, password), tls);
        return new MySqlSource(
                server.flavor(),
                endpoint,
                name,
                null,
                null,
                MySqlSource.ZeroDates.Halt,
                false,
                SchemaHistoryOptions.ALL);
    }

    public MySqlSource sourceOn(MySqlServer... servers) {
        return source(Stream.of(servers).map(MySqlServer::address).toList(), PASSWORD, PostgresConnection.Tls.DEFAULT);
    }
}
