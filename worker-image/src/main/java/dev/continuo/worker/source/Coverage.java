package dev.continuo.worker.source;

import dev.continuo.protocol.Check;
import dev.continuo.protocol.Outcome.Difference;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TableRules;
import dev.continuo.protocol.TableRules.Operation;
import dev.continuo.protocol.TopicPolicy;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/**
 * Decides how far a topic can be expected to equal its table, given what the user asked to have left out.
 *
 * @param partial whether its snapshot was skipped
 * @param adopted whether a connector wrote its topic first, and no repair has made that whole
 */
public record Coverage(
        TableName table, TableRules rules, TopicPolicy.Cleanup cleanup, boolean partial, boolean adopted) {
    public Coverage(TableName table, TableRules rules, TopicPolicy.Cleanup cleanup, boolean partial) {
        this(table, rules, cleanup, partial, false);
    }

    /** The differences that are faults. */
    public Set<Difference> checked() {
        Set<Difference> kinds = EnumSet.noneOf(Difference.class);
        if (rules.appendOnly()) {
            return kinds;
        }
        if (rules.sends(Operation.Insert) && !partial && cleanup == TopicPolicy.Cleanup.Compact) {
            kinds.add(Difference.Missing);
        }
        if (rules.sends(Operation.Update)) {
            kinds.add(Difference.Changed);
        }
        // Nothing shows which of the two removed a row.
        if (rules.sends(Operation.Delete) && rules.sends(Operation.Truncate)) {
            kinds.add(Difference.Extra);
        }
        return kinds;
    }

    /**
     * The differences that a comparison sends. A row that has expired from its topic is sent again, since it may have changed.
     *
     * @param loading whether every row is due, as in a load or a repair
     * @param rewriting whether the topic holds values from before a column rule
     */
    public Set<Difference> sent(boolean loading, boolean rewriting) {
        Set<Difference> kinds = checked();
        if (loading || (rules.sends(Operation.Insert) && !partial)) {
            kinds.add(Difference.Missing);
        }
        if (rewriting) {
            kinds.add(Difference.Changed);
        }
        return kinds;
    }

    /** Why the topic is no image, and what cannot be promised. */
    public Optional<Check> shortfall() {
        if (rules.appendOnly()) {
            return no(
                    "AppendOnly",
                    " is append-only. Its topic keeps changes for topics.history, so a new consumer lacks older rows."
                            + " A TRUNCATE or DDL sends nothing, and it cannot be verified. A repair or an interrupted load sends rows"
                            + " twice, and from MySQL or MongoDB so can a load under writes.");
        }
        if (rules.skipsOperations()) {
            return no(
                    "OperationsSkipped",
                    " sends only " + rules.operations()
                            + ". Its topic differs from it by the other operations, and repair and verification leave those differences alone.");
        }
        if (adopted) {
            return no(
                    "Adopted",
                    " has an adopted topic, which may lack rows or hold some that are gone. "
                            + (cleanup == TopicPolicy.Cleanup.Delete
                                    ? "Give the topic cleanup.policy=compact, since its records expire. Then a"
                                    : "A")
                            + " CdcSnapshot with mode: Repair makes it whole.");
        }
        if (cleanup == TopicPolicy.Cleanup.Delete) {
            return no(
                    "CleanupDelete",
                    " has a topic with cleanup: Delete. A new consumer lacks the rows that have expired,"
                            + " and a TRUNCATE or a repair sends no delete for those.");
        }
        return partial
                ? no(
                        "SnapshotSkipped",
                        " was never loaded, so its topic has only the rows that changed since. A CdcSnapshot loads it.")
                : Optional.empty();
    }

    /** What a verification cannot find. */
    public Optional<String> unchecked() {
        Set<Difference> left = EnumSet.allOf(Difference.class);
        left.removeAll(checked());
        return shortfall().map(why -> table + " was not checked for " + left + " rows (" + why.reason() + ").");
    }

    private Optional<Check> no(String reason, String rest) {
        return Optional.of(Check.no(reason, table + rest));
    }
}
