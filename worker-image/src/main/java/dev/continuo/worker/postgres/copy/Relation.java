package dev.continuo.worker.postgres.copy;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TableRules;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.postgres.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * What the catalog says of a table or a view.
 *
 * @param kind {@code pg_class.relkind}
 * @param readable whether the role can read every row
 */
record Relation(long oid, String kind, List<String> primaryKey, List<String> generated, boolean readable) {
    private static final String QUERY = """
            SELECT c.oid, c.relkind,
              ARRAY(SELECT a.attname::text FROM pg_index i, unnest(i.indkey) WITH ORDINALITY k(attnum, place), pg_attribute a
                    WHERE i.indrelid = c.oid AND i.indisprimary AND k.place <= i.indnkeyatts
                      AND a.attrelid = c.oid AND a.attnum = k.attnum ORDER BY k.place),
              ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped AND attgenerated <> '' ORDER BY attnum),
              has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') AND NOT row_security_active(c.oid)
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE n.nspname = ? AND c.relname = ? AND c.relkind IN ('r', 'p', 'v', 'm')
            """;

    // A unique index whose nulls are not distinct is stricter than a plain one, so the plain one holds too.
    private static final String INDEXES = """
            SELECT ARRAY(SELECT a.attname::text FROM unnest(i.indkey) WITH ORDINALITY k(attnum, place), pg_attribute a
                         WHERE k.place <= i.indnkeyatts AND a.attrelid = i.indrelid AND a.attnum = k.attnum ORDER BY k.place),
              i.indisunique
            FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_am m ON m.oid = c.relam
            WHERE i.indrelid = ?::oid AND m.amname = 'btree' AND i.indisvalid AND i.indexprs IS NULL AND i.indpred IS NULL
            ORDER BY c.relname
            """;

    static Optional<Relation> observe(Connection connection, TableName name) throws SQLException {
        return Sql.rows(
                        connection,
                        QUERY,
                        row -> new Relation(
                                row.getLong(1),
                                row.getString(2),
                                Sql.texts(row.getArray(3)),
                                Sql.texts(row.getArray(4)),
                                row.getBoolean(5)),
                        name.schema(),
                        name.table())
                .stream()
                .findFirst();
    }

    boolean isTable() {
        return kind.equals("r") || kind.equals("p");
    }

    List<String> key(TableRules rules) {
        return rules.appendOnly() ? List.of() : rules.key().isEmpty() ? primaryKey : rules.key();
    }

    /** Why it cannot be copied under these rules. */
    Optional<Problem> fault(SourceConfig.Table entry, String role) {
        TableName name = entry.name();
        if (!readable) {
            return Optional.of(Problem.blocked(
                    "PrivilegeMissing",
                    "The role " + role + " may not read " + name + ", or row security hides rows of it.",
                    "GRANT USAGE ON SCHEMA " + Sql.identifier(name.schema()) + " TO " + Sql.identifier(role) + ";",
                    "GRANT SELECT ON " + Sql.table(name) + " TO " + Sql.identifier(role) + ";"));
        }
        return entry.rules().appendOnly() || !key(entry.rules()).isEmpty()
                ? Optional.empty()
                : Optional.of(Problem.blocked(
                        "PrimaryKeyMissing",
                        name + " has no primary key. Give it a key in spec.tables, or set appendOnly."));
    }

    /** The B-trees on plain columns, but for the key's own. */
    List<TableSchema.Index> indexes(Connection connection, List<String> key) throws SQLException {
        return Sql.rows(
                        connection,
                        INDEXES,
                        row -> new TableSchema.Index(Sql.texts(row.getArray(1)), row.getBoolean(2)),
                        oid)
                .stream()
                .filter(index -> !index.columns().equals(key) && Collections.disjoint(index.columns(), generated))
                .distinct()
                .toList();
    }

    /** Of the table, or of its longest partition. A view, or a table with a foreign partition, has none. */
    long pages(Connection connection) throws SQLException {
        return Sql.row(connection, """
                SELECT CASE WHEN bool_and(relkind IN ('r', 'p')) THEN max(pg_relation_size(oid)) / current_setting('block_size')::int ELSE 0 END
                FROM pg_class WHERE oid = ?::oid OR oid IN (SELECT relid FROM pg_partition_tree(?::oid))
                """, row -> row.getLong(1), oid, oid);
    }
}
