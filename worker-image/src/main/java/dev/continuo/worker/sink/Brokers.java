package dev.continuo.worker.sink;

import dev.continuo.protocol.KafkaConnection;
import dev.continuo.protocol.Problem;
import dev.continuo.worker.runtime.ProblemException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Questions to Kafka. They have their own connections, since a consumer's would queue them behind a waiting fetch. */
final class Brokers implements AutoCloseable {
    /** Each new client leaves a connection to its bootstrap server unused, by default for up to 9 minutes. A request times out sooner,
     * but for joining the group, which is then asked again. */
    static final int IDLE_CONNECTION_MS = 35_000;

    private static final int DEADLINE_MS = 10_000;

    private final Admin admin;

    Brokers(KafkaConnection kafka) {
        Map<String, Object> properties = kafka.clientProperties();
        properties.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, DEADLINE_MS);
        properties.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, DEADLINE_MS);
        properties.put(AdminClientConfig.CONNECTIONS_MAX_IDLE_MS_CONFIG, IDLE_CONNECTION_MS);
        admin = Admin.create(properties);
    }

    Map<String, Topic> describe(Collection<String> names) {
        Map<String, Topic> topics = new TreeMap<>();
        new TreeMap<>(admin.describeTopics(names).topicNameValues()).forEach((name, answer) -> {
            try {
                TopicDescription topic = await(answer);
                topics.put(
                        name,
                        new Topic(
                                name,
                                topic.topicId().toString(),
                                topic.partitions().size()));
            } catch (UnknownTopicOrPartitionException e) {
                throw new ProblemException(Problem.transientFault(
                        "TopicMissing", "Topic " + name + " does not exist. The sink waits for it."));
            }
        });
        return topics;
    }

    Map<TopicPartition, Long> starts(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
    }

    Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    }

    /** How far a consumer can read: up to the first open transaction. */
    Map<TopicPartition, Long> stableEnds(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    }

    /** The first offset with a timestamp at or after each time, or -1. */
    Map<TopicPartition, Long> firstSince(Map<TopicPartition, Long> millis) {
        Map<TopicPartition, OffsetSpec> question = new HashMap<>();
        millis.forEach((partition, time) -> question.put(partition, OffsetSpec.forTimestamp(time)));
        return offsets(question, IsolationLevel.READ_UNCOMMITTED);
    }

    /** How long each topic keeps a tombstone, in milliseconds. One that is not compacted drops none out of turn. */
    Map<String, Long> tombstoneRetentions(Collection<String> topics) {
        Map<String, Long> retentions = new HashMap<>();
        await(admin.describeConfigs(topics.stream()
                                .map(name -> new ConfigResource(ConfigResource.Type.TOPIC, name))
                                .toList())
                        .all())
                .forEach((topic, config) -> retentions.put(
                        topic.name(),
                        config.get(TopicConfig.CLEANUP_POLICY_CONFIG)
                                        .value()
                                        .contains(TopicConfig.CLEANUP_POLICY_COMPACT)
                                ? Long.parseLong(config.get(TopicConfig.DELETE_RETENTION_MS_CONFIG)
                                        .value())
                                : Long.MAX_VALUE));
        return retentions;
    }

    private Map<TopicPartition, Long> offsets(
            Collection<TopicPartition> partitions, OffsetSpec spec, IsolationLevel isolation) {
        Map<TopicPartition, OffsetSpec> question = new HashMap<>();
        partitions.forEach(partition -> question.put(partition, spec));
        return offsets(question, isolation);
    }

    private Map<TopicPartition, Long> offsets(Map<TopicPartition, OffsetSpec> question, IsolationLevel isolation) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        await(admin.listOffsets(question, new ListOffsetsOptions(isolation)).all())
                .forEach((partition, answer) -> offsets.put(partition, answer.offset()));
        return offsets;
    }

    private static <T> T await(KafkaFuture<T> answer) {
        try {
            return answer.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
