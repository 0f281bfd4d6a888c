package dev.continuo.operator.kafka;

import dev.continuo.operator.Obstacle;
import dev.continuo.operator.status.Events;
import dev.continuo.operator.status.Figures;
import dev.continuo.operator.status.Notice;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;

/** Makes topics, and keeps their settings and copies. It never changes their partitions. */
final class TopicAdmin {
    private final KafkaAdmin kafka;

    TopicAdmin(KafkaAdmin kafka) {
        this.kafka = kafka;
    }

    Drift ensure(List<TopicSpec> topics) {
        if (topics.isEmpty()) {
            return Drift.NONE;
        }
        Map<String, KafkaFuture<TopicDescription>> found = kafka.client()
                .describeTopics(topics.stream().map(TopicSpec::name).toList())
                .topicNameValues();
        Map<TopicSpec, TopicDescription> existing = new LinkedHashMap<>();
        List<NewTopic> missing = new ArrayList<>();
        for (TopicSpec topic : topics) {
            kafka.awaitIfPresent("look up the topic " + topic.name(), Objects.requireNonNull(found.get(topic.name())))
                    .ifPresentOrElse(
                            description -> existing.put(topic, description), () -> missing.add(newTopic(topic)));
        }
        // Not on one that may be someone else's.
        existing.forEach((topic, description) -> {
            if (!topic.ours()) {
                checkPartitions(topic, description.partitions().size());
            }
        });
        Drift drift = existing.isEmpty()
                ? Drift.NONE
                : updateSettings(existing).and(new ReplicaAdmin(kafka).ensure(existing));
        kafka.client()
                .createTopics(missing)
                .values()
                .forEach((name, call) -> kafka.await("create the topic " + name, call));
        existing.forEach((topic, description) ->
                checkPartitions(topic, description.partitions().size()));
        return drift;
    }

    void delete(Collection<String> topics) {
        kafka.client()
                .deleteTopics(topics)
                .topicNameValues()
                .forEach((name, call) -> kafka.awaitIfPresent("delete the topic " + name, call));
    }

    private static NewTopic newTopic(TopicSpec topic) {
        Optional<Short> copies = Optional.ofNullable(topic.replicationFactor()).map(Integer::shortValue);
        return new NewTopic(topic.name(), Optional.of(topic.partitions()), copies).configs(topic.settings());
    }

    private static void checkPartitions(TopicSpec topic, int actual) {
        if (!topic.asFound() && actual != topic.partitions()) {
            throw Obstacle.blocked(
                    "TopicMismatch",
                    "The topic " + topic.name() + " has " + actual + " partitions, and should have "
                            + topic.partitions()
                            + ". A row's changes could be read out of order. Use another topic or prefix, or make the source again with that number.");
        }
    }

    private Drift updateSettings(Map<TopicSpec, TopicDescription> topics) {
        Map<ConfigResource, Config> configs = kafka.await(
                "read the topics' settings",
                kafka.client()
                        .describeConfigs(topics.keySet().stream()
                                .map(TopicAdmin::resource)
                                .toList())
                        .all());
        Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
        List<String> changed = new ArrayList<>();
        Set<String> warnings = new TreeSet<>();
        topics.forEach((topic, description) -> {
            Config actual = Objects.requireNonNull(configs.get(resource(topic)));
            TopicDrift.changes(topic, actual).forEach((key, value) -> {
                changes.computeIfAbsent(resource(topic), unused -> new ArrayList<>())
                        .add(new AlterConfigOp(
                                new ConfigEntry(key, value.orElse(null)),
                                value.isPresent() ? AlterConfigOp.OpType.SET : AlterConfigOp.OpType.DELETE));
                changed.add(key + " of " + topic.name() + " from " + TopicDrift.value(actual, key) + " to "
                        + value.orElse("the default"));
            });
            if (topic.asFound() && TopicDrift.electsUncleanly(actual)) {
                warnings.add(
                        "An adopted topic has unclean.leader.election.enable=true, so a broker's failure can lose acknowledged changes. Turn that off on the topic.");
            }
            if (TopicDrift.acknowledgesAlone(
                    description.partitions().get(0).replicas().size(), actual)) {
                warnings.add(
                        "Topics have min.insync.replicas=1, so one broker alone may hold an acknowledged change. Raise it "
                                + (topic.asFound() ? "on each adopted topic." : "in topics.config."));
            }
        });
        if (changes.isEmpty()) {
            return new Drift(List.copyOf(warnings), List.of());
        }
        kafka.await(
                "change the topics' settings",
                kafka.client().incrementalAlterConfigs(changes).all());
        return new Drift(
                List.copyOf(warnings),
                List.of(new Notice(
                        Events.Type.Normal, "TopicSettingsChanged", "Changed " + Figures.firstFew(changed))));
    }

    private static ConfigResource resource(TopicSpec topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
    }
}
