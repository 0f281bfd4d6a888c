package dev.continuo.worker.source;

import dev.continuo.protocol.Check;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TopicPolicy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Decides whether a new consumer would find every table whole on its topic. It only compares facts. */
public final class Images {
    private Images() {}

    /**
     * @param waiting selected tables that are not captured yet
     * @param rewriting tables whose topics may hold values from before a column rule
     */
    public static Check check(
            Gaps gaps,
            List<TableName> unloaded,
            List<TableName> waiting,
            List<TableName> rewriting,
            List<TableName> comparing,
            List<String> truncatedTopics,
            List<Coverage> coverages) {
        if (!gaps.open().isEmpty()) {
            return inGap(gaps);
        }
        if (!unloaded.isEmpty()) {
            return Check.no("Loading", "The topic of " + Words.several(unloaded) + " does not have every row yet.");
        }
        if (!waiting.isEmpty()) {
            Problem why = Words.waitingFor(waiting);
            return Check.no(why.reason(), why.message());
        }
        if (!rewriting.isEmpty()) {
            return Check.no(
                    "Rewriting",
                    "The topic of " + Words.several(rewriting)
                            + " still has rows from before its column rules changed.");
        }
        if (!comparing.isEmpty()) {
            return Check.no(
                    "Comparing",
                    "DDL or the like may have changed rows of " + Words.several(comparing)
                            + ", which is yet to be compared with its topic.");
        }
        if (!truncatedTopics.isEmpty()) {
            return Check.no(
                    "RecordsDeleted",
                    "Records were deleted from the start of " + Words.several(truncatedTopics)
                            + ", so a new consumer would miss rows. Delete the topic, and repair the gap that follows.");
        }
        Map<String, List<Check>> byReason = coverages.stream()
                .flatMap(coverage -> coverage.shortfall().stream())
                .collect(Collectors.groupingBy(Check::reason, LinkedHashMap::new, Collectors.toList()));
        if (byReason.isEmpty()) {
            return Check.yes("Complete", "Each topic holds every row of its table.");
        }
        return Check.no(
                byReason.keySet().iterator().next(),
                byReason.values().stream()
                        .map(alike -> alike.get(0).message()
                                + (alike.size() == 1 ? "" : " Likewise " + (alike.size() - 1) + " more."))
                        .collect(Collectors.joining(" ")));
    }

    public static Check inGap(Gaps gaps) {
        return Check.no(
                "GapOpen",
                "The topic of " + Words.several(gaps.open().get(0).unrepaired())
                        + " may differ from its table until the gap is repaired.");
    }

    /** The topics that have lost their start, although nothing in them is meant to expire. */
    public static List<String> truncated(SourceConfig source, TopicGuard.Findings topics) {
        Set<String> expiring = source.tables().stream()
                .filter(table -> table.rules().appendOnly() || source.topics().cleanup() == TopicPolicy.Cleanup.Delete)
                .map(SourceConfig.Table::topic)
                .collect(Collectors.toSet());
        return topics.truncated().stream()
                .filter(topic -> !expiring.contains(topic))
                .toList();
    }
}
