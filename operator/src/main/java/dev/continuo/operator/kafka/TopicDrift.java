package dev.continuo.operator.kafka;

import dev.continuo.operator.Obstacle;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.TopicConfig;
import org.jspecify.annotations.Nullable;

/** Decides what to do about the settings that a topic has. */
final class TopicDrift {
    private TopicDrift() {}

    /** @return each setting to change, with an empty value for one to remove */
    static Map<String, Optional<String>> changes(TopicSpec topic, Config actual) {
        if (topic.asFound()) {
            return Map.of();
        }
        Map<String, Optional<String>> changes = new TreeMap<>();
        for (String key : topic.unset()) {
            if (actual.get(key) != null && actual.get(key).source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG) {
                changes.put(key, Optional.empty());
            }
        }
        // Set only where it is on, since managed Kafkas refuse the setting itself.
        if (electsUncleanly(actual)) {
            changes.put(TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG, Optional.of("false"));
        }
        topic.settings().forEach((key, wanted) -> {
            if (!wanted.equals(value(actual, key))) {
                changes.put(key, Optional.of(wanted));
            }
        });
        // Such a topic may be someone else's, and another policy would destroy their records.
        if (!topic.ours() && changes.containsKey(TopicConfig.CLEANUP_POLICY_CONFIG)) {
            throw Obstacle.blocked(
                    "TopicMismatch",
                    "The topic " + topic.name() + " exists with cleanup.policy="
                            + value(actual, TopicConfig.CLEANUP_POLICY_CONFIG)
                            + ". If it is meant for this resource, set cleanup.policy="
                            + topic.settings().get(TopicConfig.CLEANUP_POLICY_CONFIG)
                            + " on it. Otherwise use another topic or prefix.");
        }
        return changes;
    }

    static boolean electsUncleanly(Config actual) {
        return "true".equals(value(actual, TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG));
    }

    /** Whether a write may be acknowledged by one broker alone, although the topic has copies to spare. */
    static boolean acknowledgesAlone(int copies, Config actual) {
        return copies > 2 && "1".equals(value(actual, TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG));
    }

    static @Nullable String value(Config actual, String key) {
        return actual.get(key) == null ? null : actual.get(key).value();
    }
}
