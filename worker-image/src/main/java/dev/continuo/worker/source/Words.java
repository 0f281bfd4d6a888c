package dev.continuo.worker.source;

import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What every source tells its user in the same way. */
public final class Words {
    public static final String HOW_TO_REPAIR = "To repair it, apply a CdcSnapshot with mode: Repair.";

    private static final int MOST_FINDINGS_SHOWN = 10;
    private static final int MOST_STATEMENTS = 100;
    private static final int MOST = 100;
    private static final int LONGEST = 600;

    private Words() {}

    public static Problem checkpointLost() {
        return Problem.gap(GapReason.CheckpointLost, "The topics hold records, but no checkpoint says where they end.");
    }

    public static Problem topicReplaced(List<String> topics) {
        return Problem.gap(
                GapReason.TopicReplaced,
                "The topic " + several(topics) + " was deleted and made again, so what was sent to it is gone.");
    }

    public static Problem halted(Problem gap) {
        return Problem.gap(GapReason.valueOf(gap.reason()), gap.message() + " Nothing more is sent. " + HOW_TO_REPAIR);
    }

    public static Problem waitingFor(List<TableName> tables) {
        return Problem.transientFault(
                "TopicMissing",
                several(tables) + " is not captured yet. It waits for its topic, or for a lock on it to end.");
    }

    public static String several(List<?> names) {
        return names.get(0) + (names.size() == 1 ? "" : " (and " + (names.size() - 1) + " more)");
    }

    public static Problem changed(TableName table, String change) {
        return Problem.gap(
                GapReason.TableChanged, "The table " + table + " " + change + ", so its topic may no longer match it.");
    }

    /** Status has to stay small, however many tables there are. */
    public static List<String> bounded(List<String> warnings) {
        return Stream.concat(
                        warnings.stream()
                                .limit(MOST)
                                .map(text -> text.length() > LONGEST ? text.substring(0, LONGEST) + "…" : text),
                        warnings.size() > MOST
                                ? Stream.of("And " + (warnings.size() - MOST) + " more.")
                                : Stream.empty())
                .toList();
    }

    /** All findings as one problem, so that the user can mend them in one go. */
    public static Optional<Problem> together(List<Problem> found) {
        if (found.isEmpty()) {
            return Optional.empty();
        }
        String message =
                found.stream().limit(MOST_FINDINGS_SHOWN).map(Problem::message).collect(Collectors.joining(" "));
        int more = found.size() - MOST_FINDINGS_SHOWN;
        List<String> sql = found.stream()
                .flatMap(problem -> problem.requiredSql().stream())
                .distinct()
                .limit(MOST_STATEMENTS)
                .toList();
        return Optional.of(new Problem(
                Problem.Kind.Blocked,
                found.get(0).reason(),
                message
                        + (more > 0 ? " And " + more + " more." : "")
                        + (sql.isEmpty() ? "" : " See status.requiredSql."),
                sql));
    }

    public static Problem departed(List<TableName> tables) {
        return Problem.gap(
                GapReason.TableChanged,
                "The table " + several(tables)
                        + " was dropped, renamed or made a partition, and is no longer captured. Its topic stays as it is, and may lack its last changes.");
    }

    public static Problem keyHidden(TableName table, String column) {
        return Problem.blocked(
                "KeyUnusable",
                "The column " + column + " is in the key of " + table
                        + ", so it cannot be left out or null. Hash it, or choose another key.");
    }
}
