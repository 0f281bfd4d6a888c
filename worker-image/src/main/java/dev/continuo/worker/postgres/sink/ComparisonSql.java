package dev.continuo.worker.postgres.sink;

import static dev.continuo.worker.postgres.sink.Statements.list;

import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.sink.Metadata;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sql.Target;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The SQL that compares one table with its topic, through three temporary tables. A column is known by its index in the
 * current shape.
 *
 * <p>Keys are stored with the table's types and collations, so that they meet as they do in its index. Values stay text
 * until a record is known to be its key's last: an earlier one may be of a type that the column no longer has.
 */
final class ComparisonSql {
    /** The records that the sink has applied. {@code absent} has a 1 for each written column that a record lacks. */
    static final String APPLIED = "pg_temp.continuo_applied";

    /** The keys of the records after those. */
    static final String LATER = "pg_temp.continuo_later";

    /** Numbered from 1, extra rows first, so that a mend frees a unique value before it uses it. */
    static final String DIFFERENCES = "pg_temp.continuo_differences";

    private final TableSchema shape;
    private final TargetTable table;
    private final String target;

    /** The rows that should equal the topic's. */
    private final String rows;

    private final Statements statements;
    private final List<String> equalities;
    private final int[] written;
    private final int[] key;

    ComparisonSql(Target wanted, TargetTable table) {
        this.shape = wanted.current();
        this.table = table;
        target = Sql.table(table.name());
        rows = wanted.mode().soft()
                ? "(SELECT ctid, * FROM " + target + " t WHERE " + Statements.isLive("t") + ")"
                : target;
        statements = new Statements(shape, table, wanted);
        equalities = table.keyIndex(shape.key()).orElseThrow().equalities();
        written = statements.written();
        key = statements.key();
    }

    List<Metadata> metadata() {
        return statements.metadata();
    }

    int[] written() {
        return written;
    }

    int[] key() {
        return key;
    }

    String createTables() {
        String keys = list(key, this::typedColumn);
        String columns = eachMetadata(name -> "NULL::text AS " + name)
                + list(written, i -> inKey(i) ? typedColumn(i) : "NULL::text AS " + Stages.column(i));
        return String.join(
                "; ",
                "DROP TABLE IF EXISTS " + APPLIED + ", " + LATER + ", " + DIFFERENCES,
                create(
                        APPLIED,
                        columns + ", 0::bigint AS place, false AS deleted, false AS unreadable, ''::text AS absent"),
                create(LATER, keys + ", 0::bigint AS place, false AS deleted"),
                create(DIFFERENCES, "0::bigint AS n, ''::text AS kind, NULL::tid AS record, " + keys),
                "CREATE INDEX ON " + LATER + " (" + list(key, Stages::column) + ")",
                "CREATE INDEX ON " + DIFFERENCES + " (n)");
    }

    String insertLater() {
        return "INSERT INTO " + LATER + " VALUES (" + list(key, i -> "?") + ", ?, ?)";
    }

    /** Fills the differences, and gives the counts of rows compared, missing, extra and changed. */
    String compare(boolean findExtra) {
        String keys = list(key, Stages::column);
        return """
                WITH joined AS MATERIALIZED (
                  SELECT * FROM (
                    SELECT CASE WHEN t.ctid IS NULL THEN 'Missing' WHEN s.record IS NULL THEN 'Extra'
                                WHEN s.unreadable OR %s THEN 'Changed' END AS kind, s.record, %s
                    FROM (SELECT * FROM (%s) last WHERE NOT deleted) s %s JOIN %s t ON %s) d
                  WHERE %s),
                kept AS (
                  INSERT INTO %s SELECT row_number() OVER (ORDER BY kind <> 'Extra', kind, %s), *
                  FROM joined WHERE kind IS NOT NULL)
                SELECT count(record), count(*) FILTER (WHERE kind = 'Missing'), count(*) FILTER (WHERE kind = 'Extra'),
                       count(*) FILTER (WHERE kind = 'Changed') FROM joined""".formatted(
                IntStream.range(0, written.length).mapToObj(this::differs).collect(Collectors.joining(" OR ")),
                list(key, i -> "coalesce(s." + Stages.column(i) + ", " + typed(i) + ") AS " + Stages.column(i)),
                lastOfEachKey(APPLIED),
                findExtra ? "FULL" : "LEFT",
                rows,
                keysMeet(i -> "t." + name(i) + "::" + column(i).bareType(), "s"),
                noLater(),
                DIFFERENCES,
                keys);
    }

    /** Gives the kind, then the text of each column of the source's key. */
    String samples(long count) {
        List<String> names = SchemaHistory.names(shape);
        int[] ordered = shape.key().stream().mapToInt(names::indexOf).toArray();
        // One of each kind comes before the second of any.
        return "SELECT kind, " + list(ordered, i -> text("d." + Stages.column(i))) + " FROM " + DIFFERENCES
                + " d ORDER BY row_number() OVER (PARTITION BY kind ORDER BY n), n LIMIT " + count;
    }

    /** Gives each {@code absent} among the rows to mend, null for extra rows, with its number of rows. */
    String groups(long after, long upTo) {
        return "SELECT r.absent, count(*) FROM " + toMend(after, upTo) + " GROUP BY 1 ORDER BY 1 NULLS FIRST";
    }

    String deleteExtra(long after, long upTo) {
        return statements.deleteStaged(
                "(SELECT true AS deleted, d.* FROM " + toMend(after, upTo) + " AND d.kind = 'Extra')");
    }

    String upsert(long after, long upTo, String absent) {
        String values =
                list(written, i -> "r." + Stages.column(i) + "::" + column(i).bareType() + " AS " + Stages.column(i));
        List<Integer> order = IntStream.of(written).boxed().toList();
        return statements.upsertStaged(
                "(SELECT false AS deleted, " + eachMetadata(name -> "r." + name) + values + " FROM "
                        + toMend(after, upTo) + " AND NOT r.unreadable AND r.absent = " + Sql.literal(absent) + ")",
                i -> absent.isEmpty() || absent.charAt(order.indexOf(i)) == '0');
    }

    String deleteLater() {
        return statements.deleteStaged("(" + lastOfEachKey(LATER) + ")");
    }

    private String eachMetadata(UnaryOperator<String> text) {
        return metadata().stream().map(one -> text.apply(one.column()) + ", ").collect(Collectors.joining());
    }

    private String toMend(long after, long upTo) {
        return DIFFERENCES + " d LEFT JOIN " + APPLIED + " r ON r.ctid = d.record WHERE d.n > " + after + " AND d.n <= "
                + upTo + " AND " + noLater();
    }

    private String lastOfEachKey(String records) {
        String keys = list(key, Stages::column);
        return "SELECT DISTINCT ON (" + keys + ") ctid AS record, * FROM " + records + " ORDER BY " + keys
                + ", place DESC";
    }

    private String noLater() {
        return "NOT EXISTS (SELECT FROM " + LATER + " l WHERE " + keysMeet(i -> "l." + Stages.column(i), "d") + ")";
    }

    /** By the type's own text: some types have no equality, and others call 1.0 and 1.00 equal. */
    private String differs(int position) {
        int i = written[position];
        return "(substr(s.absent, " + (position + 1) + ", 1) <> '1' AND " + text("t." + name(i)) + " IS DISTINCT FROM "
                + text("s." + Stages.column(i) + "::" + column(i).baseType()) + ")";
    }

    /** A cast to text may drop spaces, and IS NULL holds for a composite of nulls. */
    private static String text(String value) {
        return "(CASE WHEN num_nulls(" + value + ") = 0 THEN concat(" + value + ") COLLATE \"C\" END)";
    }

    private String keysMeet(IntFunction<String> left, String right) {
        return IntStream.range(0, key.length)
                .mapToObj(n -> left.apply(key[n]) + " " + equalities.get(n) + " " + right + "." + Stages.column(key[n]))
                .collect(Collectors.joining(" AND "));
    }

    private String create(String name, String columns) {
        return "CREATE TEMPORARY TABLE " + name + " AS SELECT " + columns + " FROM " + target + " t WITH NO DATA";
    }

    private String typedColumn(int i) {
        return typed(i) + " AS " + Stages.column(i);
    }

    private String typed(int i) {
        return "t." + name(i) + "::" + column(i).baseType();
    }

    private boolean inKey(int i) {
        return shape.key().contains(column(i).name());
    }

    private String name(int i) {
        return Sql.identifier(column(i).name());
    }

    private TargetTable.Column column(int i) {
        return table.column(shape.columns().get(i).name()).orElseThrow();
    }
}
