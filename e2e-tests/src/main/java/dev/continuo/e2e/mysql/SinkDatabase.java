package dev.continuo.e2e.mysql;

import dev.continuo.e2e.process.Scratch;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.MySqlSink;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.sql.Jdbc;
import java.sql.SQLException;
import java.util.List;
import java.util.StringJoiner;

/** A database for a sink, with a user of the same name who has the documented grants and no more. */
public record SinkDatabase(MySqlSchema schema) {
    private static final int NO_SUCH_TABLE = 1146;

    public static SinkDatabase create(MySqlServer server, String name) {
        server.admin()
                .execute(
                        "CREATE DATABASE " + name,
                        "CREATE USER " + name + " IDENTIFIED BY '" + MySqlSchema.PASSWORD + "'",
                        "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, INDEX, CREATE TEMPORARY TABLES ON " + name
                                + ".* TO " + name);
        return new SinkDatabase(new MySqlSchema(server, name));
    }

    public String name() {
        return schema.name();
    }

    public MySqlSink destination() {
        return destination(List.of(schema.server().address()), PostgresConnection.Tls.DEFAULT);
    }

    public MySqlSink destination(List<String> hosts, PostgresConnection.Tls tls) {
        return new MySqlSink(new Endpoint(hosts, Scratch.credentials(name(), MySqlSchema.PASSWORD), tls), name());
    }

    /** The same sink, with its tables in this database. */
    public SinkConfig receiving(SinkConfig sink, MySqlSink destination) {
        return new SinkConfig(
                destination,
                sink.schemaTopic(),
                sink.tables().stream()
                        .map(table -> new SinkConfig.Table(
                                table.topic(),
                                new TableName(name(), table.target().table()),
                                table.columnTypes()))
                        .toList(),
                sink.writing(),
                sink.deadLetters(),
                sink.finish());
    }

    /** As the administrator. */
    public void execute(String... statements) {
        schema.execute(statements);
    }

    /** A table that the sink has yet to make has no rows. */
    public <T> List<T> rowsIfThere(String query, Jdbc.Mapper<T> mapper) {
        try {
            return schema.rows(query, mapper);
        } catch (IllegalStateException e) {
            if (e.getCause() instanceof SQLException sql && sql.getErrorCode() == NO_SUCH_TABLE) {
                return List.of();
            }
            throw e;
        }
    }

    /** Each row's values, with a bar between them. */
    public List<String> lines(String query) {
        return rowsIfThere(query, row -> {
            StringJoiner line = new StringJoiner("|");
            for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                line.add(row.getString(i));
            }
            return line.toString();
        });
    }
}
