package dev.continuo.worker.sink;

import dev.continuo.protocol.KafkaConnection;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;

/** A sink's two consumers: one in the group for events, and one of its own for schemas. */
final class Consumers implements AutoCloseable {
    static final int MAX_BATCH_RECORDS = 25_000;
    private static final Duration CLOSE_DEADLINE = Duration.ofSeconds(2);

    private final PollBudget budget = new PollBudget();
    private final Consumer<ByteBuffer, ByteBuffer> events;
    private final Consumer<byte[], byte[]> schemas;

    /** For reading one topic after another: a fetch that waits at the end of one holds up the next. */
    static Consumers forScans(KafkaConnection kafka, String group) {
        Map<String, Object> properties = kafka.clientProperties();
        properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10);
        return new Consumers(properties, group, MAX_BATCH_RECORDS);
    }

    Consumers(KafkaConnection kafka, String group, int mostRecords) {
        this(kafka.clientProperties(), group, mostRecords);
    }

    private Consumers(Map<String, Object> properties, String group, int mostRecords) {
        properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        properties.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        properties.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, 15_000);
        properties.put(ConsumerConfig.CONNECTIONS_MAX_IDLE_MS_CONFIG, Brokers.IDLE_CONNECTION_MS);
        schemas = new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());

        properties.put(ConsumerConfig.GROUP_ID_CONFIG, group);
        // The classic protocol lets the client say how soon a dead replica's partitions move on.
        properties.put(ConsumerConfig.GROUP_PROTOCOL_CONFIG, "classic");
        properties.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
        properties.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1_000);
        properties.put(ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG, CooperativeStickyAssignor.class.getName());
        properties.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, mostRecords);
        properties.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 2 << 20);
        properties.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 4 << 20);
        // The system's own sizing lets the next fetch arrive while a batch is being written.
        properties.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
        try {
            events = new KafkaConsumer<>(properties, new ByteBufferDeserializer(), budget);
        } catch (RuntimeException e) {
            schemas.close();
            throw e;
        }
    }

    Consumer<ByteBuffer, ByteBuffer> events() {
        return events;
    }

    Consumer<byte[], byte[]> schemas() {
        return schemas;
    }

    /** Returns as soon as there is anything: a batch is whatever arrived while the last one was written. */
    ConsumerRecords<ByteBuffer, ByteBuffer> poll(Duration longest) {
        budget.renew();
        return events.poll(longest);
    }

    void wakeUp() {
        events.wakeup();
        schemas.wakeup();
    }

    @Override
    public void close() {
        try {
            events.close(CloseOptions.timeout(CLOSE_DEADLINE));
        } finally {
            schemas.close(CloseOptions.timeout(Duration.ZERO));
        }
    }
}
