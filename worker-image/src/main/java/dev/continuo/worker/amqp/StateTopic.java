package dev.continuo.worker.amqp;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Json;
import dev.continuo.protocol.KafkaConnection;
import dev.continuo.protocol.Problem;
import dev.continuo.worker.runtime.PartitionReader;
import dev.continuo.worker.runtime.ProblemException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** Writes the positions topic and follows it. {@link State} changes only by reading, so it has Kafka's order. */
final class StateTopic implements AutoCloseable {
    private static final Duration DEADLINE = Duration.ofSeconds(20);
    private static final Duration POLL = Duration.ofMillis(100);

    private final TopicPartition partition;
    private final Consumer<String, byte[]> consumer;
    private final Producer<String, byte[]> producer;
    private final State state = new State();
    private final Map<String, String> unreadable = new LinkedHashMap<>();
    private long readNanos;

    StateTopic(KafkaConnection kafka, String topic) {
        partition = new TopicPartition(topic, 0);
        Map<String, Object> reading = kafka.clientProperties();
        reading.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        reading.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        reading.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) DEADLINE.toMillis());
        // A question for the end queues behind a waiting fetch.
        reading.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10);
        consumer = new KafkaConsumer<>(reading, new StringDeserializer(), new ByteArrayDeserializer());
        try {
            if (consumer.partitionsFor(topic).isEmpty()) {
                throw new ProblemException(Problem.transientFault(
                        "TopicMissing", "Topic " + topic + " does not exist. The sink waits for it."));
            }
            consumer.assign(List.of(partition));
            consumer.seekToBeginning(List.of(partition));
            read();
            Map<String, Object> writing = kafka.clientProperties();
            writing.put(ProducerConfig.ACKS_CONFIG, "all");
            writing.put(ProducerConfig.LINGER_MS_CONFIG, 1);
            writing.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, DEADLINE.toMillis());
            writing.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) DEADLINE.toMillis() / 2);
            writing.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, (int) DEADLINE.toMillis());
            producer = new KafkaProducer<>(writing, new StringSerializer(), new ByteArraySerializer());
        } catch (RuntimeException e) {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
            throw e;
        }
    }

    /** As last read. */
    State state() {
        return state;
    }

    /** To the topic's end. */
    State read() {
        long asked = System.nanoTime();
        readTo(requireNonNull(ends(List.of(partition)).get(partition)), asked);
        return state;
    }

    boolean wasReadWithin(Duration time) {
        return System.nanoTime() - readNanos < time.toNanos();
    }

    /** Returns once Kafka has the records, and the state shows them and all before them. A null removes its key. */
    void write(Map<String, ? extends @Nullable Object> records) throws ExecutionException, InterruptedException {
        long asked = System.nanoTime();
        List<Future<RecordMetadata>> answers = new ArrayList<>();
        records.forEach((key, value) -> answers.add(producer.send(new ProducerRecord<>(
                partition.topic(), partition.partition(), key, value == null ? null : Json.write(value)))));
        long end = 0;
        for (Future<RecordMetadata> answer : answers) {
            end = Math.max(end, answer.get().offset() + 1);
        }
        if (end > 0) {
            readTo(end, asked);
        }
    }

    void remove(Collection<String> keys) throws ExecutionException, InterruptedException {
        Map<String, @Nullable Object> tombstones = new LinkedHashMap<>();
        keys.forEach(key -> tombstones.put(key, null));
        write(tombstones);
    }

    /** Of any topic. */
    Map<TopicPartition, Long> starts(Collection<TopicPartition> partitions) {
        return consumer.beginningOffsets(partitions);
    }

    Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions) {
        return consumer.endOffsets(partitions);
    }

    private void readTo(long end, long askedNanos) {
        if (end < consumer.position(partition)) {
            throw new ProblemException(Problem.transientFault(
                    "Fenced",
                    "Topic " + partition.topic() + " is shorter than it was. The sink starts again from the positions"
                            + " that it holds now, so messages may repeat."));
        }
        new PartitionReader<>(consumer, partition, POLL, DEADLINE).readTo(end, this::apply);
        unreadable.forEach((key, why) -> ProblemException.raise(Problem.blocked(
                "OffsetsUnreadable",
                "The record \"" + key + "\" on " + partition.topic() + " " + why
                        + ". Run the release that wrote it, or remove it with a tombstone.")));
        readNanos = askedNanos;
    }

    /** A later record of its key makes up for one that cannot be read. */
    private void apply(ConsumerRecord<String, byte[]> record) {
        String key = String.valueOf(record.key());
        try {
            unreadable.remove(key);
            state.apply(key, record.value());
        } catch (IllegalArgumentException e) {
            unreadable.put(key, String.valueOf(e.getMessage()));
        }
    }

    /** Any thread may call it. */
    void wakeUp() {
        consumer.wakeup();
    }

    @Override
    public void close() {
        try {
            producer.close(Duration.ZERO);
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }
}
