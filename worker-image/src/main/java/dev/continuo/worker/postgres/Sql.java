package dev.continuo.worker.postgres;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.sql.Jdbc;
import java.sql.Array;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** Quoting, and statements that close after themselves. */
public final class Sql {
    private Sql() {}

    public static String identifier(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public static String identifiers(Collection<String> names) {
        return names.stream().map(Sql::identifier).collect(Collectors.joining(", "));
    }

    public static String table(TableName name) {
        return identifier(name.schema()) + "." + identifier(name.table());
    }

    /** For statements that take no parameter. {@link Connector} turns standard_conforming_strings on. */
    public static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    public static void execute(Connection connection, String sql) throws SQLException {
        Jdbc.execute(connection, sql);
    }

    public static <T> List<T> rows(Connection connection, String sql, Jdbc.Mapper<T> mapper, Object... parameters)
            throws SQLException {
        return Jdbc.rows(connection, sql, mapper, parameters);
    }

    /** For a query that always gives a row. */
    public static <T> T row(Connection connection, String sql, Jdbc.Mapper<T> mapper, Object... parameters)
            throws SQLException {
        return rows(connection, sql, mapper, parameters).get(0);
    }

    public static List<String> texts(Array array) throws SQLException {
        return List.of((String[]) array.getArray());
    }
}
