package dev.continuo.worker.postgres.source;

import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TableRules;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.runtime.Restart;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog says of the spec's tables and of the publication. Reading it takes no lock on a table, so a long
 * DDL statement does not blind the guard.
 */
record CatalogFacts(
        List<Table> tables, List<Missing> missing, @Nullable Publication publication) {

    /** @param lookalike a table whose name differs only in letter case */
    record Missing(TableName name, @Nullable String lookalike) {}

    /**
     * @param kind {@code pg_class.relkind}
     * @param primaryKey whether it has one that can serve as the replica identity
     * @param wholeOldRows whether the replica identity is FULL
     * @param columns their names, where the table has rules for its key or columns
     * @param unlogged the table or those of its partitions whose changes are not in the log
     * @param membership the OID of the catalog row that publishes it under its own name, or null
     * @param filtered whether the publication has a row filter or a column list for it
     */
    record Table(
            TableName name,
            long oid,
            String kind,
            TableRules rules,
            KeyFacts.Key keying,
            boolean primaryKey,
            boolean wholeOldRows,
            List<String> columns,
            List<String> unlogged,
            List<Long> ancestors,
            List<String> generated,
            boolean readable,
            boolean rowSecurity,
            boolean owned,
            @Nullable Long membership,
            boolean filtered,
            Layout layout) {
        List<String> key() {
            return keying.columns();
        }

        boolean partitioned() {
            return kind.equals("p");
        }
    }

    record Publication(String version, boolean allOperations, boolean viaRoot, boolean generatedColumns) {}

    private static final String TABLES = """
            SELECT wanted.schema, wanted.name, c.oid, c.relkind, c.relreplident = 'f' AS whole_old_rows,
              (SELECT min(format('%%s.%%s', n2.nspname, c2.relname)) FROM pg_class c2
                 JOIN pg_namespace n2 ON n2.oid = c2.relnamespace
                 WHERE c.oid IS NULL AND lower(n2.nspname) = lower(wanted.schema) AND lower(c2.relname) = lower(wanted.name)
              ) AS lookalike,
              ARRAY(SELECT a.attname::text FROM pg_index i, unnest(i.indkey) WITH ORDINALITY k(attnum, place), pg_attribute a
                    WHERE i.indrelid = c.oid AND i.indisprimary AND i.indimmediate AND k.place <= i.indnkeyatts
                      AND a.attrelid = c.oid AND a.attnum = k.attnum ORDER BY k.place) AS key,
              ARRAY(SELECT %2$s FROM pg_index i, unnest(i.indkey) WITH ORDINALITY k(attnum, place), pg_attribute a
                WHERE i.indrelid = c.oid AND i.indisprimary AND i.indimmediate AND k.place <= i.indnkeyatts
                  AND a.attrelid = c.oid AND a.attnum = k.attnum ORDER BY k.place) AS key_forms,
              ARRAY(SELECT a.attname::text FROM pg_attribute a
                    WHERE a.attrelid = c.oid AND NOT a.attisdropped AND a.attgenerated <> '' ORDER BY a.attnum) AS generated,
              family.unidentified, family.otherwise, family.unlogged, above.oids AS ancestors,
              has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') AS readable,
              row_security_active(c.oid) AS row_security,
              EXISTS (SELECT FROM pg_roles r WHERE r.rolname = ? AND pg_has_role(r.oid, c.relowner, 'USAGE')) AS owned,
              CASE WHEN p.pubviaroot AND c.relispartition AND (p.puballtables OR EXISTS (
                       SELECT FROM pg_class up WHERE up.oid::bigint = ANY (above.oids) AND (
                         EXISTS (SELECT FROM pg_publication_rel r WHERE r.prpubid = p.oid AND r.prrelid = up.oid)
                         OR EXISTS (SELECT FROM %1$s s WHERE s.pnpubid = p.oid AND s.pnnspid = up.relnamespace))))
                     THEN NULL
                   WHEN p.puballtables THEN p.oid
                   ELSE coalesce(pr.oid, (SELECT s.oid FROM %1$s s WHERE s.pnpubid = p.oid AND s.pnnspid = n.oid))
              END::bigint AS membership,
              coalesce(to_jsonb(pr) ->> 'prqual', to_jsonb(pr) ->> 'prattrs') IS NOT NULL AS filtered
            FROM unnest(?::text[], ?::text[]) WITH ORDINALITY wanted(schema, name, place)
            LEFT JOIN pg_namespace n ON n.nspname = wanted.schema
            LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = wanted.name
            LEFT JOIN pg_publication p ON p.pubname = ?
            LEFT JOIN pg_publication_rel pr ON pr.prpubid = p.oid AND pr.prrelid = c.oid,
            LATERAL (
              WITH RECURSIVE member(oid) AS (
                SELECT c.oid UNION ALL
                SELECT i.inhrelid FROM member m JOIN pg_inherits i ON i.inhparent = m.oid WHERE c.relkind = 'p')
              SELECT coalesce(array_agg(m.oid::regclass::text ORDER BY m.oid) FILTER (
                       WHERE (t.oid = c.oid OR t.relkind = 'r') AND NOT CASE WHEN c.relreplident = 'f' THEN t.relreplident = 'f'
                         ELSE t.relreplident = 'd' OR (t.relreplident = 'i' AND EXISTS (
                           SELECT FROM pg_index i WHERE i.indrelid = t.oid AND i.indisreplident AND i.indisprimary)) END
                     ), '{}') AS unidentified,
                coalesce(bool_or(EXISTS (SELECT FROM pg_index i
                    WHERE i.indrelid = t.oid AND i.indisreplident AND NOT i.indisprimary)), false) AS otherwise,
                     coalesce(array_agg(m.oid::regclass::text ORDER BY m.oid) FILTER (
                       WHERE t.relpersistence <> 'p' OR t.relkind = 'f'), '{}') AS unlogged
              FROM member m JOIN pg_class t ON t.oid = m.oid) family,
            LATERAL (
              WITH RECURSIVE parent(oid) AS (
                SELECT c.oid UNION ALL
                SELECT i.inhparent FROM parent JOIN pg_inherits i ON i.inhrelid = parent.oid WHERE c.relispartition)
              SELECT ARRAY(SELECT oid::bigint FROM parent WHERE oid <> c.oid) AS oids) above
            ORDER BY wanted.place
            """;

    /** @param owner the role that manages the publication */
    static CatalogFacts observe(Connection connection, List<SourceConfig.Table> wanted, Rulebook rulebook, String owner)
            throws SQLException {
        String publication = rulebook.source().postgres().publication();
        List<TableName> names = wanted.stream().map(SourceConfig.Table::name).toList();
        Map<Long, KeyFacts> keys = KeyFacts.observe(connection, wanted);
        // Publications of whole schemas are new in 15.
        String schemas = connection.getMetaData().getDatabaseMajorVersion() >= 15
                ? "pg_publication_namespace"
                : "(SELECT 0::oid AS oid, 0::oid AS pnpubid, 0::oid AS pnnspid)";
        String[] schemaNames = names.stream().map(TableName::schema).toArray(String[]::new);
        String[] tableNames = names.stream().map(TableName::table).toArray(String[]::new);
        Map<Long, Layout> layouts = Layout.observe(connection, schemaNames, tableNames);
        List<Table> tables = new ArrayList<>();
        List<Missing> missing = new ArrayList<>();
        Sql.rows(
                connection,
                TABLES.formatted(schemas, KeyFacts.FORM),
                row -> {
                    TableName name = new TableName(row.getString("schema"), row.getString("name"));
                    return row.getObject("oid") == null
                            ? missing.add(new Missing(name, row.getString("lookalike")))
                            : tables.add(table(wanted.get(row.getRow() - 1), row, layouts, keys, rulebook));
                },
                owner,
                schemaNames,
                tableNames,
                publication);
        List<Publication> publications = Sql.rows(
                connection,
                """
                SELECT oid || '.' || xmin, pubinsert AND pubupdate AND pubdelete AND pubtruncate, pubviaroot,
                       coalesce(to_jsonb(p) ->> 'pubgencols', 'n') <> 'n'
                FROM pg_publication p WHERE pubname = ?
                """,
                row -> new Publication(row.getString(1), row.getBoolean(2), row.getBoolean(3), row.getBoolean(4)),
                publication);
        return new CatalogFacts(tables, missing, publications.isEmpty() ? null : publications.get(0));
    }

    private static Table table(
            SourceConfig.Table wanted,
            ResultSet row,
            Map<Long, Layout> layouts,
            Map<Long, KeyFacts> keys,
            Rulebook rulebook)
            throws SQLException {
        TableRules rules = wanted.rules();
        KeyFacts.Key primary = new KeyFacts.Key(
                Sql.texts(row.getArray("key")),
                Sql.texts(row.getArray("key_forms")),
                Sql.texts(row.getArray("unidentified")),
                row.getBoolean("otherwise"));
        KeyFacts facts = keys.get(row.getLong("oid"));
        if (facts == null && (rules.hidesValues() || rules.choosesKey())) {
            throw new Restart(wanted.name() + " was made while the catalog was read");
        }
        return new Table(
                wanted.name(),
                row.getLong("oid"),
                row.getString("relkind"),
                rules,
                rulebook.under(
                        facts == null
                                ? primary
                                : facts.key(
                                        primary,
                                        rules,
                                        rulebook.source().postgres().reader())),
                !primary.columns().isEmpty(),
                row.getBoolean("whole_old_rows"),
                facts == null ? List.of() : facts.names(),
                Sql.texts(row.getArray("unlogged")),
                List.of((Long[]) row.getArray("ancestors").getArray()),
                Sql.texts(row.getArray("generated")),
                row.getBoolean("readable"),
                row.getBoolean("row_security"),
                row.getBoolean("owned"),
                row.getObject("membership", Long.class),
                row.getBoolean("filtered"),
                rulebook.under(rules, layouts.getOrDefault(row.getLong("oid"), Layout.UNKNOWN)));
    }
}
