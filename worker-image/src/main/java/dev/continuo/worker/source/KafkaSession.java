package dev.continuo.worker.source;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.KafkaConnection;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TopicPolicy;
import dev.continuo.protocol.Topics;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.worker.image.TopicImage;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.source.TopicGuard.TopicFacts;
import dev.continuo.worker.source.TopicGuard.TopicIds;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** A source's hold on Kafka for one attempt: the fenced publisher, the checkpoint as it was found, and the topics. */
public final class KafkaSession {
    private final Admin admin;
    private final Succession succession;
    private final Publisher publisher;
    private final CheckpointLog found;
    private final String schemaTopic;
    private volatile List<SourceConfig.Table> tables;
    private final KafkaConnection connection;
    private volatile Set<String> expiring = Set.of();
    private final Map<String, Optional<Object>> parsed = new ConcurrentHashMap<>();

    public KafkaSession(
            WorkerConfig config, SourceConfig source, Succession succession, Attempt attempt, SourceProgress progress)
            throws ExecutionException, InterruptedException {
        this.succession = succession;
        this.connection = config.kafka();
        schemaTopic = Topics.forSchemas(source.topicPrefix());
        tables = source.tables();
        Map<String, Object> properties = config.kafka().clientProperties();
        properties.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, 15_000);
        properties.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 20_000);
        admin = Admin.create(properties);
        attempt.onClose(() -> admin.close(Duration.ZERO));
        // First, so that a missing topic is named, and no broker makes it with its own defaults.
        describe(List.of(config.id().checkpointTopic()));

        if (!succession.mayTakeOver(() -> CheckpointLog.read(config, 0), System.nanoTime())) {
            throw new ProblemException(Problem.blocked(
                    "Superseded", "A newer worker has taken over this source, so this one writes nothing."));
        }
        publisher = new Publisher(config, source, attempt, progress);
        publisher.save(succession.claim());
        succession.claimed();
        TopicPartition checkpoint = new TopicPartition(config.id().checkpointTopic(), 0);
        found = CheckpointLog.read(
                config,
                requireNonNull(offsets(List.of(checkpoint), OffsetSpec.latest()).get(checkpoint)));
    }

    public Publisher publisher() {
        return publisher;
    }

    /** The checkpoint's entry as Kafka has committed it. */
    public <T> @Nullable T entry(String key, Class<T> type) {
        Object committed = publisher.committed(key);
        return type.cast(
                committed != null
                        ? committed
                        : parsed.computeIfAbsent(key, unused -> Optional.ofNullable(found.entry(key, type)))
                                .orElse(null));
    }

    /** Shows a superseded worker that this one is alive. */
    public void renewClaim() throws InterruptedException {
        publisher.publish(new Batch(), succession.claim());
    }

    /** Sets the tables whose topics are in use, in place of those that the config names. */
    public void use(List<SourceConfig.Table> selected) {
        tables = selected;
    }

    /** Those of the topics that exist, and that the worker has been granted. */
    public Set<String> existing(List<String> names) throws ExecutionException, InterruptedException {
        Set<String> found = new HashSet<>();
        if (names.isEmpty()) {
            return found;
        }
        for (var topic : admin.describeTopics(names).topicNameValues().values()) {
            try {
                found.add(topic.get().name());
            } catch (ExecutionException e) {
                if (!(e.getCause() instanceof UnknownTopicOrPartitionException
                        || e.getCause() instanceof AuthorizationException)) {
                    throw e;
                }
            }
        }
        return found;
    }

    /** Kafka compacts only closed segments, and closes one only when more is written. So a quiet topic would keep old values. */
    public void closeOldSegments() throws ExecutionException, InterruptedException {
        List<String> compacted = tables.stream()
                .filter(table -> !table.rules().appendOnly())
                .map(SourceConfig.Table::topic)
                .toList();
        publisher.touch(offsets(partitions(describe(compacted)), OffsetSpec.latest()).entrySet().stream()
                .filter(end -> end.getValue() > 0)
                .map(Map.Entry::getKey)
                .toList());
    }

    public TopicGuard.Findings inspectTopics() throws ExecutionException, InterruptedException {
        Collection<TopicDescription> described =
                describe(Stream.concat(Stream.of(schemaTopic), tables.stream().map(SourceConfig.Table::topic))
                        .toList());
        Set<String> written = pastZero(offsets(partitions(described), OffsetSpec.latest()));
        Set<String> truncated = pastZero(offsets(partitions(described), OffsetSpec.earliest()));
        List<TopicFacts> facts = described.stream()
                .map(topic -> new TopicFacts(
                        topic.name(),
                        topic.topicId().toString(),
                        topic.partitions().size(),
                        written.contains(topic.name()),
                        truncated.contains(topic.name())))
                .toList();
        TopicIds saved = entry(TopicGuard.KEY, TopicIds.class);
        TopicGuard.repartitioned(saved, facts).ifPresent(ProblemException::raise);
        return TopicGuard.check(saved, facts);
    }

    /** Notes which topics let records expire, where their settings do not follow the spec. */
    public void inspectCleanup() throws ExecutionException, InterruptedException {
        List<ConfigResource> topics = tables.stream()
                .map(table -> new ConfigResource(ConfigResource.Type.TOPIC, table.topic()))
                .toList();
        expiring = admin.describeConfigs(topics).all().get().entrySet().stream()
                .filter(topic -> TopicGuard.expires(topic.getValue()))
                .map(topic -> topic.getKey().name())
                .collect(Collectors.toSet());
    }

    /** By the latest {@link #inspectCleanup}. A topic that keeps every record is as good an image as a compacted one. */
    public TopicPolicy.Cleanup cleanup(String topic) {
        return expiring.contains(topic) ? TopicPolicy.Cleanup.Delete : TopicPolicy.Cleanup.Compact;
    }

    /** By topic, how many records are gone from the starts of its partitions. */
    public Map<String, Long> expired(List<String> topics) throws ExecutionException, InterruptedException {
        return offsets(partitions(describe(topics)), OffsetSpec.earliest()).entrySet().stream()
                .collect(Collectors.toMap(start -> start.getKey().topic(), Map.Entry::getValue, Long::sum));
    }

    /** Of all that is committed by now. */
    public TopicImage image(String topic) throws ExecutionException, InterruptedException {
        return new TopicImage(connection, offsets(partitions(describe(List.of(topic))), OffsetSpec.latest()));
    }

    /** The offsets that a topic's first partition spans. */
    public record Extent(String topicId, long start, long end) {}

    public Extent extent(String topic) throws ExecutionException, InterruptedException {
        String id = describe(List.of(topic)).iterator().next().topicId().toString();
        TopicPartition first = new TopicPartition(topic, 0);
        return new Extent(
                id,
                requireNonNull(offsets(List.of(first), OffsetSpec.earliest()).get(first)),
                requireNonNull(offsets(List.of(first), OffsetSpec.latest()).get(first)));
    }

    private static List<TopicPartition> partitions(Collection<TopicDescription> topics) {
        return topics.stream()
                .flatMap(topic -> topic.partitions().stream().map(p -> new TopicPartition(topic.name(), p.partition())))
                .toList();
    }

    private static Set<String> pastZero(Map<TopicPartition, Long> offsets) {
        return offsets.entrySet().stream()
                .filter(offset -> offset.getValue() > 0)
                .map(offset -> offset.getKey().topic())
                .collect(Collectors.toSet());
    }

    private Collection<TopicDescription> describe(List<String> names) throws ExecutionException, InterruptedException {
        return admin.describeTopics(names).allTopicNames().get().values();
    }

    private Map<TopicPartition, Long> offsets(List<TopicPartition> partitions, OffsetSpec which)
            throws ExecutionException, InterruptedException {
        return admin
                .listOffsets(partitions.stream().collect(Collectors.toMap(p -> p, p -> which)))
                .all()
                .get()
                .entrySet()
                .stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().offset()));
    }
}
