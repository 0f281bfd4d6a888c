package dev.continuo.worker.capture;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableRules;
import java.util.List;
import java.util.Optional;

/** A rule goes by a column's name, so a hidden value must not be sent under a new one. */
final class HiddenColumns {
    private HiddenColumns() {}

    /** @param from in any letter case, as DDL may give it */
    static Optional<Problem> renamed(SourceConfig.Table entry, String from, String to) {
        TableRules rules = entry.rules();
        String ruled = rules.ruledColumns().stream()
                .filter(from::equalsIgnoreCase)
                .findFirst()
                .orElse(from);
        return isHidden(rules, ruled) && !isHidden(rules, to)
                ? Optional.of(Problem.blocked(
                        "ColumnRenamed",
                        "The hidden column " + ruled + " of " + entry.name() + " seems to have become " + to
                                + ". Add a rule for the new name, or remove the old rule. Nothing is lost."))
                : Optional.empty();
    }

    /** Where the DDL was not seen, any column that has come may be one that a rule names and that has gone. */
    static Optional<Problem> replaced(SourceConfig.Table entry, Lineage.Ruled before, Form form) {
        List<String> now = form.names();
        return before.columns().stream()
                .filter(gone ->
                        !now.contains(gone) && entry.rules().ruledColumns().contains(gone))
                .flatMap(gone -> now.stream()
                        .filter(come -> !before.columns().contains(come))
                        .flatMap(come -> renamed(entry, gone, come).stream()))
                .findFirst();
    }

    private static boolean isHidden(TableRules rules, String column) {
        return rules.blanks(column) || rules.maskColumns().containsKey(column);
    }
}
