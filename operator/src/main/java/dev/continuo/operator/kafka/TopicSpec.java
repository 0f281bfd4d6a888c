package dev.continuo.operator.kafka;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * @param replicationFactor absent for the brokers' default, and to leave an existing topic's alone
 * @param unset settings that the spec gave earlier, which go back to the brokers' defaults
 * @param ours whether the topic has been in use by this resource, and so cannot be someone else's
 * @param asFound whether one that exists is accepted as it is, so that the rest only shapes a new one
 */
public record TopicSpec(
        String name,
        int partitions,
        @Nullable Integer replicationFactor,
        Map<String, String> settings,
        Set<String> unset,
        boolean ours,
        boolean asFound) {
    public TopicSpec(
            String name,
            int partitions,
            @Nullable Integer replicationFactor,
            Map<String, String> settings,
            Set<String> unset,
            boolean ours) {
        this(name, partitions, replicationFactor, settings, unset, ours, false);
    }

    public TopicSpec(String name, int partitions, @Nullable Integer replicationFactor, Map<String, String> settings) {
        this(name, partitions, replicationFactor, settings, Set.of(), false);
    }

    public TopicSpec onlyIfMissing() {
        return new TopicSpec(name, partitions, replicationFactor, settings, Set.of(), false, true);
    }

    public TopicSpec withReplicationFactor(@Nullable Integer factor) {
        return new TopicSpec(name, partitions, factor, settings, unset, ours, asFound);
    }

    /** The same, where another cleanup policy is reported and not corrected. */
    public TopicSpec keepingItsPolicy() {
        return new TopicSpec(name, partitions, replicationFactor, settings, unset, false);
    }
}
