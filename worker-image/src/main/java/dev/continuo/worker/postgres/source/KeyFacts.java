package dev.continuo.worker.postgres.source;

import dev.continuo.protocol.Json;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TableRules;
import dev.continuo.worker.postgres.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What decides whether a table that has rules of its own can be keyed as they say.
 *
 * @param unique the columns of each index that makes every row unique at once
 * @param members the table, then those of its partitions that hold rows
 */
record KeyFacts(List<Attribute> columns, List<List<String>> unique, List<Member> members) {
    /** How the column {@code a} is written in a key. A type can be widened without a change of keys while this stays. */
    static final String FORM = """
            (SELECT CASE WHEN name IN ('int2out', 'int4out', 'int8out') THEN 'integer'
                WHEN name IN ('textout', 'varcharout', 'uuid_out', 'enum_out') OR name LIKE '%citextout' THEN 'text'
                WHEN name = 'numeric_out' AND a.atttypmod >= 0 THEN 'numeric ' || ((a.atttypmod - 4) & 65535)
                WHEN name = 'bpcharout' THEN 'char ' || a.atttypmod ELSE name END
              FROM (SELECT typoutput::text AS name FROM pg_type WHERE oid = a.atttypid) writer)
            """;

    static final String HASHED = "hashed";

    private static final String INDEXED = """
            ARRAY(SELECT a.attname FROM unnest(i.indkey) WITH ORDINALITY k(attnum, place), pg_attribute a
              WHERE k.place <= i.indnkeyatts AND a.attrelid = i.indrelid AND a.attnum = k.attnum)
            """;

    private static final String QUERY = """
            SELECT c.oid, jsonb_build_object(
              'columns', ARRAY(SELECT jsonb_build_object('name', attname, 'notNull', attnotnull, 'form', %1$s)
                FROM pg_attribute a WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
              'unique', ARRAY(SELECT to_jsonb(%2$s) FROM pg_index i WHERE i.indrelid = c.oid
                AND i.indisunique AND i.indimmediate AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL),
              'members', ARRAY(
                WITH RECURSIVE member(oid) AS (
                  SELECT c.oid UNION ALL
                  SELECT i.inhrelid FROM member m JOIN pg_inherits i ON i.inhparent = m.oid WHERE c.relkind = 'p')
                SELECT jsonb_build_object('sql', t.oid::regclass::text, 'full', t.relreplident = 'f', 'identity', coalesce((
                  SELECT %2$s FROM pg_index i WHERE i.indrelid = t.oid AND i.indimmediate
                    AND CASE t.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END), '{}'))
                FROM member m JOIN pg_class t ON t.oid = m.oid WHERE t.oid = c.oid OR t.relkind = 'r'
                ORDER BY t.oid <> c.oid, t.oid))
            FROM pg_class c WHERE (c.relnamespace, c.relname) IN (
              SELECT n.oid, name FROM unnest(?::name[], ?::name[]) wanted(schema, name) JOIN pg_namespace n ON n.nspname = schema)
            """.formatted(FORM, INDEXED);

    record Attribute(String name, boolean notNull, String form) {}

    /** @param identity the columns of its replica identity, unless that is {@code full} */
    record Member(String sql, boolean full, List<String> identity) {}

    /**
     * How a table's events are keyed.
     *
     * @param columns empty where it has no usable key
     * @param forms how each is written
     * @param unidentified the table or those of its partitions whose replica identity does not give the key as it should
     * @param identifiedOtherwise whether changes can come without the key
     */
    record Key(List<String> columns, List<String> forms, List<String> unidentified, boolean identifiedOtherwise) {}

    /** By the table's OID, for the tables that have rules for their key or columns. It takes no lock. */
    static Map<Long, KeyFacts> observe(Connection connection, List<SourceConfig.Table> tables) throws SQLException {
        List<TableName> ruled = tables.stream()
                .filter(table -> table.rules().hidesValues() || table.rules().choosesKey())
                .map(SourceConfig.Table::name)
                .toList();
        if (ruled.isEmpty()) {
            return Map.of();
        }
        return Sql.rows(
                        connection,
                        QUERY,
                        row -> Map.entry(row.getLong(1), Json.read(row.getString(2), KeyFacts.class)),
                        ruled.stream().map(TableName::schema).toArray(String[]::new),
                        ruled.stream().map(TableName::table).toArray(String[]::new))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    List<String> names() {
        return columns.stream().map(Attribute::name).toList();
    }

    /** The key under these rules, from the primary key. */
    Key key(Key primary, TableRules rules, SourceConfig.Reader reader) {
        Member root = members.get(0);
        if (rules.appendOnly()) {
            // A delete must say which row went, and a partition with no identity could not be updated once published.
            return new Key(
                    List.of(),
                    List.of(),
                    names(member -> !member.full()
                            && (member.equals(root) || member.identity().isEmpty())),
                    members.stream()
                            .anyMatch(member ->
                                    !member.full() && member.identity().isEmpty()));
        }
        List<String> key = rules.key();
        if (key.isEmpty()) {
            return new Key(
                    primary.columns(),
                    forms(primary.columns(), rules),
                    primary.unidentified(),
                    primary.identifiedOtherwise());
        }
        List<String> notNull =
                columns.stream().filter(Attribute::notNull).map(Attribute::name).toList();
        if (!notNull.containsAll(key) || unique.stream().noneMatch(key::containsAll)) {
            return new Key(List.of(), List.of(), List.of(), false);
        }
        boolean lacking = members.stream()
                .anyMatch(member -> !member.full() && !member.identity().containsAll(key));
        // Debezium tells a changed key by the primary key, whatever the replica identity is.
        boolean needsFull = lacking
                || root.full()
                || (reader == SourceConfig.Reader.Debezium && !primary.columns().containsAll(key));
        return new Key(key, forms(key, rules), names(member -> needsFull && !member.full()), lacking);
    }

    private List<String> forms(List<String> key, TableRules rules) {
        return key.stream()
                .flatMap(name -> columns.stream().filter(column -> column.name().equals(name)))
                .map(column -> rules.maskColumns().get(column.name()) == TableRules.Mask.Hash
                        ? HASHED + " " + column.form()
                        : column.form())
                .toList();
    }

    private List<String> names(Predicate<Member> which) {
        return members.stream().filter(which).map(Member::sql).toList();
    }
}
