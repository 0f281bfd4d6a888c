package dev.continuo.worker.sink;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.runtime.ProblemException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The sink's topics as one attempt found them, and their tables. */
final class Tables {
    private final Map<String, SinkConfig.Table> wanted;
    private final Map<String, Topic> topics;
    private final Brokers brokers;
    private final Schemas schemas;
    private final Destination destination;
    private final Halts halts;
    private final Advice advice;
    private final Remedies remedies;
    private final Map<String, SchemaHistory> prepared = new HashMap<>();

    Tables(SinkConfig config, Session.Connections open, Halts halts, Advice advice, Remedies remedies) {
        this.wanted = config.byTopic();
        this.brokers = open.brokers();
        this.topics = brokers.describe(wanted.keySet());
        this.schemas = open.schemas();
        this.destination = open.destination();
        this.halts = halts;
        this.advice = advice;
        this.remedies = remedies;
    }

    Map<String, Topic> topics() {
        return topics;
    }

    List<TopicPartition> partitions() {
        return topics.values().stream().flatMap(topic -> topic.all().stream()).toList();
    }

    TableName target(String topic) {
        return Objects.requireNonNull(wanted.get(topic)).target();
    }

    Topic topic(String name) {
        return Objects.requireNonNull(topics.get(name));
    }

    SchemaHistory history(String topic) {
        return schemas.history(topic);
    }

    boolean isCurrent(TableSchema shape) {
        return history(shape.topic()).current().equals(Optional.of(shape));
    }

    /** Up to the high watermark, since an event can become readable before the schema that was committed with it. */
    void readShapes() throws Exception {
        schemas.readTo(Objects.requireNonNull(
                brokers.ends(List.of(schemas.partition())).get(schemas.partition())));
        prepareChanged();
    }

    /** Each table at first, and then those with a new shape, so that an idle table follows the source too. */
    void prepareChanged() throws Exception {
        for (Topic topic : topics.values()) {
            if (!history(topic.name()).equals(prepared.get(topic.name()))) {
                prepare(topic);
            }
        }
    }

    void prepareUnready() throws Exception {
        for (Topic topic : topics.values()) {
            if (halts.isUnready(topic.name())) {
                prepare(topic);
            }
        }
    }

    private void prepare(Topic topic) throws Exception {
        SchemaHistory history = history(topic.name());
        prepared.put(topic.name(), history);
        advice.described(Objects.requireNonNull(wanted.get(topic.name())), history);
        try {
            destination.prepare(topic, history);
            halts.ready(topic.name());
        } catch (ProblemException e) {
            if (!Halts.isLocal(e)) {
                throw e;
            }
            halts.unready(topic.name(), e.problem());
        }
    }

    /** Guards every partition, not only this replica's, so that all replicas give one answer. */
    void guard() throws Exception {
        List<TopicPartition> partitions = partitions();
        Map<TopicPartition, Long> starts = brokers.starts(partitions);
        // Before the positions, so that a partition which is reset meanwhile is not marked.
        Map<TopicPartition, CatchUp> catchUps = destination.catchUps();
        Map<TopicPartition, Position> positions = destination.positions();
        Map<TopicPartition, Long> ends = brokers.ends(partitions);
        Optional<Problem> first = Optional.empty();
        for (TopicPartition partition : partitions) {
            Position position = positions.get(partition);
            if (position == null) {
                throw new ProblemException(
                        Problem.transientFault("Fenced", "The offsets of " + partition.topic() + " were removed."));
            }
            var facts = new SinkGuard.Facts(
                    Objects.requireNonNull(topics.get(partition.topic())),
                    partition.partition(),
                    Objects.requireNonNull(starts.get(partition)),
                    position,
                    Objects.requireNonNull(ends.get(partition)));
            CatchUp catchUp = catchUps.get(partition);
            if (facts.endsTooSoon() && catchUp != null && !catchUp.expired()) {
                // Once the partition has grown past the position, nothing else would show that the sink skips records.
                destination.noteExpired(partition, catchUp);
            }
            first = first.or(() -> SinkGuard.gap(facts, remedies));
        }
        first.ifPresent(ProblemException::raise);
    }

    /**
     * Keeps what a consumer has learnt from a new leader. The partition may have grown back already, and the next consumer would not
     * be told.
     *
     * @param divergent the first offset of each partition that no longer has the record that was read there
     */
    void noteLostFrom(Map<TopicPartition, OffsetAndMetadata> divergent) throws Exception {
        Map<TopicPartition, CatchUp> catchUps = destination.catchUps();
        Map<TopicPartition, Position> positions = destination.positions();
        for (Map.Entry<TopicPartition, OffsetAndMetadata> lost : divergent.entrySet()) {
            CatchUp catchUp = catchUps.get(lost.getKey());
            Position position = positions.get(lost.getKey());
            if (catchUp != null
                    && position != null
                    && position.nextOffset() > lost.getValue().offset()) {
                destination.noteExpired(lost.getKey(), catchUp);
            }
        }
    }

    /** A consumer follows a topic by name, and would read on in a new one. */
    void requireSameTopics() {
        for (Topic now : brokers.describe(topics.keySet()).values()) {
            Topic before = Objects.requireNonNull(topics.get(now.name()));
            if (!now.id().equals(before.id())) {
                throw new ProblemException(SinkGuard.replaced(now, before.id(), remedies));
            }
            if (now.partitions() != before.partitions()) {
                throw grown(now.name());
            }
        }
    }

    void requireKnown(Collection<TopicPartition> partitions) {
        for (TopicPartition partition : partitions) {
            if (partition.partition()
                    >= Objects.requireNonNull(topics.get(partition.topic())).partitions()) {
                throw grown(partition.topic());
            }
        }
    }

    private static ProblemException grown(String topic) {
        return new ProblemException(Problem.transientFault(
                "PartitionsAdded", "Topic " + topic + " has new partitions. The sink starts again to read them."));
    }
}
