package dev.continuo.worker.postgres.copy;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.postgres.source.CapturedTable;
import dev.continuo.worker.postgres.source.Column;
import dev.continuo.worker.source.RuledColumns;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * A table or a query's result, as the snapshot sees it.
 *
 * @param from what stands for it in a FROM clause
 * @param pages the length of the table, or of its longest partition; 0 where it cannot be read in ranges
 * @param rows the planner's estimate
 */
record Origin(
        CapturedTable table,
        String from,
        List<Column> columns,
        List<TableSchema.Index> indexes,
        long pages,
        long rows) {
    private static final long PAGES_PER_RANGE = 4096;

    /** Statements that together give each row once. */
    List<String> statements() {
        String select = "COPY (SELECT "
                + Sql.identifiers(columns.stream().map(Column::name).toList()) + " FROM " + from;
        long count = pages / PAGES_PER_RANGE;
        if (count < 2) {
            return List.of(select + ") TO STDOUT");
        }
        return LongStream.range(0, count)
                .mapToObj(i -> select + " WHERE ctid >= '(" + i * PAGES_PER_RANGE + ",0)'"
                        + (i == count - 1 ? "" : " AND ctid < '(" + (i + 1) * PAGES_PER_RANGE + ",0)'") + ") TO STDOUT")
                .toList();
    }

    /** What is wrong with its rules, given the columns that it has. */
    Optional<Problem> fault(boolean named) {
        List<String> names = columns.stream().map(Column::name).toList();
        if (names.isEmpty() || new HashSet<>(names).size() < names.size()) {
            return Optional.of(Problem.blocked(
                    "QueryInvalid",
                    table.name() + " has no columns, or two of one name. Give each its own name with AS."));
        }
        return RuledColumns.fault(table.name(), table.rules(), names, table.key(), named)
                .map(fault -> fault.reason().equals(RuledColumns.MISSING)
                        ? Problem.blocked(fault.reason(), fault.message() + " A generated column is not copied.")
                        : fault);
    }
}
