package dev.continuo.worker.mysql.sink;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.mysql.Names;
import dev.continuo.worker.sql.Jdbc;
import dev.continuo.worker.sql.Table;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Reads what the destination has, as far as the user has a privilege on it. */
record Catalog(Link link) {
    private static final String OF_TABLE = " WHERE table_schema = ? AND table_name = ?";
    private static final String TABLE =
            "SELECT CAST(create_time AS CHAR), table_comment, engine FROM information_schema.tables" + OF_TABLE;

    /** An index of any kind. A part that is a prefix or an expression has an empty name. */
    record AnyIndex(String name, boolean unique, List<String> parts, List<String> columns) {}

    private record Part(String index, boolean unique, String column, boolean whole) {}

    Optional<Stamp> stamp(TableName name) throws SQLException {
        return about(name, TABLE, row -> Stamp.of(row.getString(1), row.getString(2))).stream()
                .findFirst();
    }

    Optional<MySqlTable> table(TableName name) throws SQLException {
        return about(
                        name,
                        TABLE,
                        row -> new MySqlTable(
                                name,
                                Stamp.of(row.getString(1), row.getString(2)),
                                requireNonNullElse(row.getString(3), ""),
                                about(
                                        name,
                                        "SELECT column_name, column_type, collation_name, is_nullable, column_default, extra, column_comment"
                                                + " FROM information_schema.columns" + OF_TABLE
                                                + " ORDER BY ordinal_position",
                                        Catalog::column),
                                indexes(name).stream()
                                        .filter(AnyIndex::unique)
                                        .map(index -> unique(name, index))
                                        .toList(),
                                about(
                                        name,
                                        "SELECT constraint_name FROM information_schema.referential_constraints WHERE constraint_schema = ?"
                                                + " AND table_name = ? AND delete_rule NOT IN ('RESTRICT', 'NO ACTION') ORDER BY 1",
                                        key -> "ALTER TABLE " + Names.quote(name) + " DROP FOREIGN KEY "
                                                + Names.quote(key.getString(1)))))
                .stream()
                .findFirst();
    }

    List<AnyIndex> indexes(TableName name) throws SQLException {
        Map<String, List<Part>> byIndex = new TreeMap<>();
        for (Part part : about(
                name,
                "SELECT index_name, non_unique, column_name, sub_part FROM information_schema.statistics" + OF_TABLE
                        + " ORDER BY seq_in_index",
                row -> new Part(
                        row.getString(1),
                        row.getInt(2) == 0,
                        requireNonNullElse(row.getString(3), ""),
                        row.getString(4) == null))) {
            byIndex.computeIfAbsent(part.index(), unused -> new ArrayList<>()).add(part);
        }
        return byIndex.values().stream()
                .map(parts -> new AnyIndex(
                        parts.get(0).index(),
                        parts.get(0).unique(),
                        parts.stream()
                                .map(part -> part.whole() ? part.column() : "")
                                .toList(),
                        parts.stream().map(Part::column).toList()))
                .toList();
    }

    boolean hasDatabase(String name) throws SQLException {
        return !link.rows("SELECT 1 FROM information_schema.schemata WHERE schema_name = ?", row -> true, name)
                .isEmpty();
    }

    private static Table.Index unique(TableName table, AnyIndex index) {
        return new Table.Index(
                index.name(),
                !index.parts().contains(""),
                index.parts(),
                index.parts().stream().map(part -> "=").toList(),
                "ALTER TABLE " + Names.quote(table) + " DROP INDEX " + Names.quote(index.name()));
    }

    private static MySqlColumn column(ResultSet row) throws SQLException {
        boolean nullable = row.getString(4).equals("YES");
        // MariaDB gives defaults as SQL.
        boolean hasDefault =
                row.getString(5) != null && !(nullable && row.getString(5).equals("NULL"));
        String extra = requireNonNullElse(row.getString(6), "");
        boolean generated = extra.contains("VIRTUAL GENERATED") || extra.contains("STORED GENERATED");
        return new MySqlColumn(
                row.getString(1),
                ColumnType.of(row.getString(2)),
                requireNonNullElse(row.getString(3), ""),
                nullable,
                !nullable && !hasDefault && !generated && !extra.contains("auto_increment"),
                generated,
                !hasDefault && extra.isEmpty() && row.getString(7).isEmpty());
    }

    /** The catalog fails on a name that its own character set lacks. */
    private <T> List<T> about(TableName name, String sql, Jdbc.Mapper<T> mapper) throws SQLException {
        return Names.isValid(name.schema()) && Names.isValid(name.table())
                ? link.rows(sql, mapper, name.schema(), name.table())
                : List.of();
    }
}
