package dev.continuo.worker.source;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TableRules;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Checks a table's rules against the columns that are read from it. */
public final class RuledColumns {
    public static final String MISSING = "ColumnMissing";

    private RuledColumns() {}

    /** @param named a misspelt rule would let a value through, but a pattern's rules need not suit each of its tables */
    public static Optional<Problem> fault(
            TableName table, TableRules rules, List<String> columns, List<String> key, boolean named) {
        return Stream.concat(key.stream(), named ? rules.ruledColumns().stream() : Stream.empty())
                .filter(column -> !columns.contains(column))
                .map(column -> Problem.blocked(
                        MISSING,
                        "A rule names the column " + column + ", which " + table
                                + " does not have. Letter case counts."))
                .findFirst()
                .or(() -> key.stream()
                        .filter(rules::blanks)
                        .map(column -> Words.keyHidden(table, column))
                        .findFirst());
    }
}
