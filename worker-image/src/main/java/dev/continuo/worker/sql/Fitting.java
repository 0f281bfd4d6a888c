package dev.continuo.worker.sql;

import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.SchemaHistory;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The source's shape that a table was last made to suit. Names alone cannot tell a rename that is done from one that is
 * due, or a dropped column from a new one of its name.
 *
 * @param numbers the number of each column that the source has fed, by name; those not in the shape are dropped. A dump
 *     and restore gives the table another OID, and these no longer count.
 * @param next an alteration that may or may not have run, where DDL commits by itself
 */
record Fitting(
        TableSchema shape,
        long tableOid,
        Map<String, Integer> numbers,
        @Nullable Next next) {
    /** @param columns the table's, in order, once it suits the shape. They differ from those before. */
    record Next(TableSchema shape, List<String> columns) {}

    static Fitting of(Table<?> table, Target target, @Nullable Fitting before) {
        Map<String, Integer> numbers = new TreeMap<>();
        for (Table.Column column : table.columns()) {
            boolean fed = before == null
                    ? target.history().shapes().stream()
                            .anyMatch(shape -> SchemaHistory.names(shape).contains(column.name()))
                    : before.numbers().containsKey(column.name()) && before.is(table, column.name(), column);
            if (fed || target.sends(column.name())) {
                numbers.put(column.name(), column.number());
            }
        }
        return new Fitting(target.source(), table.oid(), numbers, null);
    }

    /** Whether this is the column that had that name. */
    boolean is(Table<?> table, String name, Table.Column column) {
        return table.oid() != tableOid || Objects.equals(numbers.get(name), column.number());
    }

    Fitting before(Next alteration) {
        return new Fitting(shape, tableOid, numbers, alteration);
    }

    /** The table's columns tell whether the alteration ran. */
    Fitting settledBy(Table<?> table) {
        if (next == null || !next.columns().equals(table.columnNames())) {
            return new Fitting(shape, tableOid, numbers, null);
        }
        Map<String, Integer> fed = new TreeMap<>();
        for (Table.Column column : table.columns()) {
            if (numbers.containsKey(column.name())
                    || SchemaHistory.names(next.shape()).contains(column.name())) {
                fed.put(column.name(), column.number());
            }
        }
        return new Fitting(next.shape(), tableOid, fed, null);
    }
}
