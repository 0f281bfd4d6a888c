package dev.continuo.worker.postgres.sink;

import dev.continuo.protocol.Digest;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.sink.Metadata;
import dev.continuo.worker.sink.Mode;
import dev.continuo.worker.sql.Placement;
import dev.continuo.worker.sql.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The SQL that writes one shape's events to one table. A column is known by its index in the shape. Metadata comes
 * before the shape's columns, in parameters and in staging tables.
 */
final class Statements {
    private final TableSchema schema;
    private final TargetTable table;
    private final Mode mode;
    private final List<Metadata> metadata;
    private final List<String> lacking;
    private final List<String> equalities;
    private final int[] written;
    private final int[] key;

    /** @param schema as {@link Target#project} gives it */
    Statements(TableSchema schema, TargetTable table, Target target) {
        this.schema = schema;
        this.table = table;
        mode = target.mode();
        Placement placement = Placement.of(schema, table, target);
        metadata = placement.metadata();
        lacking = placement.lacking();
        written = placement.written();
        key = placement.key();
        equalities = mode.append()
                ? List.of()
                : table.keyIndex(schema.key()).orElseThrow().equalities();
    }

    List<Metadata> metadata() {
        return metadata;
    }

    /** The columns that an upsert takes, in order. */
    int[] written() {
        return written;
    }

    /** The columns that a delete takes, in order. */
    int[] key() {
        return key;
    }

    /** Base types, since a delete's other columns are null, which a domain may forbid. */
    String stageColumns() {
        return columns(
                one -> one.column() + " " + target(one).baseType(),
                i -> Stages.column(i) + " " + target(i).baseType());
    }

    String upsertOne() {
        return typed(upsert("VALUES (" + columns(one -> "?", i -> "?") + ")"));
    }

    /** A soft delete takes the metadata too. */
    String deleteOne() {
        String matches = keyMatches(i -> "?::" + target(i).bareType());
        return mode.soft()
                ? typed(mark(one -> "?") + " WHERE " + isLive("t") + " AND " + matches)
                : "DELETE FROM " + Sql.table(table.name()) + " t WHERE " + matches;
    }

    /** @param present the other columns keep what the table has */
    String upsertStaged(String stage, IntPredicate present) {
        String values = columns(
                one -> "s." + one.column() + "::" + target(one).bareType(),
                i -> present.test(i)
                        ? staged(i)
                        : "(SELECT t." + name(i) + " FROM " + Sql.table(table.name()) + " t WHERE "
                                + keyMatches(Statements::staged) + ")");
        return upsert("SELECT " + values + " FROM " + stage + " s WHERE NOT s.deleted");
    }

    /** A soft one serves a mend alone, which has no event to take metadata from. */
    String deleteStaged(String stage) {
        String rows = stage + " s WHERE s.deleted AND " + keyMatches(Statements::staged);
        if (!mode.soft()) {
            return "DELETE FROM " + Sql.table(table.name()) + " t USING " + rows;
        }
        return mark(one -> switch (one) {
                    case DELETED -> "true";
                    case OP -> "'d'";
                    case PROCESSED_AT -> "now()";
                    case SOURCE_TIME, PARTITION, OFFSET -> "NULL";
                })
                + " FROM " + rows + " AND " + isLive("t");
    }

    static String isLive(String alias) {
        return alias + "." + Metadata.DELETED.column() + " IS NOT TRUE";
    }

    private String mark(Function<Metadata, String> value) {
        return "UPDATE " + Sql.table(table.name()) + " t SET "
                + metadata.stream()
                        .map(one -> one.column() + " = " + value.apply(one))
                        .collect(Collectors.joining(", "));
    }

    private String upsert(String rows) {
        String insert = "INSERT INTO " + Sql.table(table.name()) + " AS t0 (" + columns(Metadata::column, this::name)
                + ") OVERRIDING SYSTEM VALUE " + rows;
        if (mode.append()) {
            return insert;
        }
        List<String> set = new ArrayList<>();
        metadata.forEach(one -> set.add(one.column() + " = excluded." + one.column()));
        // A key is set too where an equal value can be written another way.
        IntStream.of(written)
                .filter(i ->
                        !schema.key().contains(target(i).name()) || !target(i).oneSpelling())
                .forEach(i -> set.add(name(i) + " = excluded." + name(i)));
        // The source sends a row again unless it is null in the columns that its last event lacks.
        lacking.forEach(name -> set.add(Sql.identifier(name) + " = DEFAULT"));
        return insert + " ON CONFLICT (" + list(key, this::name) + ") DO "
                + (set.isEmpty() ? "NOTHING" : "UPDATE SET " + String.join(", ", set));
    }

    /** The driver reuses a statement by its text, with the parameters' types from before a column was widened. */
    private String typed(String sql) {
        return sql + " /* " + Digest.of(stageColumns()) + " */";
    }

    private String keyMatches(IntFunction<String> value) {
        return IntStream.range(0, key.length)
                .mapToObj(n -> "t." + name(key[n]) + "::" + target(key[n]).bareType() + " " + equalities.get(n) + " "
                        + value.apply(key[n]))
                .collect(Collectors.joining(" AND "));
    }

    private static String staged(int column) {
        return "s." + Stages.column(column);
    }

    private String name(int column) {
        return Sql.identifier(schema.columns().get(column).name());
    }

    private TargetTable.Column target(int column) {
        return table.column(schema.columns().get(column).name()).orElseThrow();
    }

    private TargetTable.Column target(Metadata column) {
        return table.column(column.column()).orElseThrow();
    }

    private String columns(Function<Metadata, String> ofMetadata, IntFunction<String> ofColumn) {
        return Stream.concat(
                        metadata.stream().map(ofMetadata), IntStream.of(written).mapToObj(ofColumn))
                .collect(Collectors.joining(", "));
    }

    static String list(int[] columns, IntFunction<String> text) {
        return IntStream.of(columns).mapToObj(text).collect(Collectors.joining(", "));
    }
}
