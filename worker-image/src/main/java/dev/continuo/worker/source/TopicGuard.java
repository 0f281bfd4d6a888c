package dev.continuo.worker.source;

import dev.continuo.protocol.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/** Decides whether the topics are the ones that the checkpoint describes. */
public final class TopicGuard {
    static final String KEY = "topics";

    /** The checkpoint's entry: Kafka's ID for each topic in use. */
    record TopicIds(int version, Map<String, String> ids, Map<String, Integer> partitions) {}

    /**
     * @param written whether any record was ever written to it
     * @param truncated whether records were deleted from its start
     */
    record TopicFacts(String name, String id, int partitions, boolean written, boolean truncated) {}

    /**
     * @param lost whether topics hold records although there is no checkpoint
     * @param replaced topics that were deleted and made again
     * @param entry the checkpoint's entry that accepts the topics as they are now
     */
    public record Findings(
            boolean lost,
            List<String> replaced,
            Set<String> empty,
            List<String> truncated,
            Map<String, Object> entry) {}

    private TopicGuard() {}

    /** @param saved null where no checkpoint is stored */
    static Findings check(@Nullable TopicIds saved, List<TopicFacts> topics) {
        Map<String, String> known = saved == null ? Map.of() : saved.ids();
        return new Findings(
                saved == null && topics.stream().anyMatch(TopicFacts::written),
                names(
                        topics,
                        topic -> !known.getOrDefault(topic.name(), topic.id()).equals(topic.id())),
                Set.copyOf(names(topics, topic -> !topic.written())),
                names(topics, TopicFacts::truncated),
                Map.of(
                        KEY,
                        new TopicIds(
                                CheckpointLog.VERSION,
                                topics.stream().collect(Collectors.toMap(TopicFacts::name, TopicFacts::id)),
                                topics.stream().collect(Collectors.toMap(TopicFacts::name, TopicFacts::partitions)))));
    }

    /** More partitions split a key's events over two, which no repair can mend. */
    static Optional<Problem> repartitioned(@Nullable TopicIds saved, List<TopicFacts> topics) {
        return topics.stream()
                .filter(topic -> saved != null
                        && topic.id().equals(saved.ids().get(topic.name()))
                        && topic.partitions() != saved.partitions().getOrDefault(topic.name(), topic.partitions()))
                .findFirst()
                .map(
                        topic -> Problem.blocked(
                                "PartitionsChanged",
                                "The topic " + topic.name()
                                        + " was given more partitions, which splits a row's changes. Delete it, and repair the gap that follows."));
    }

    /** Whether Kafka removes the topic's records by age or size. */
    static boolean expires(Config topic) {
        return topic.get(TopicConfig.CLEANUP_POLICY_CONFIG).value().contains(TopicConfig.CLEANUP_POLICY_DELETE)
                && Stream.of(TopicConfig.RETENTION_MS_CONFIG, TopicConfig.RETENTION_BYTES_CONFIG)
                        .anyMatch(limit -> Long.parseLong(topic.get(limit).value()) >= 0);
    }

    private static List<String> names(List<TopicFacts> topics, Predicate<TopicFacts> which) {
        return topics.stream().filter(which).map(TopicFacts::name).sorted().toList();
    }
}
