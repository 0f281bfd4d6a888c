package dev.continuo.worker.image;

import dev.continuo.protocol.KafkaConnection;
import dev.continuo.worker.runtime.PartitionReader;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** All that is committed to a topic, oldest first. */
public final class TopicImage {
    private static final Duration SILENCE_DEADLINE = Duration.ofSeconds(60);

    public interface Visitor {
        void visit(ConsumerRecord<byte[], byte[]> record) throws IOException;
    }

    private final KafkaConnection kafka;
    private final Map<TopicPartition, Long> ends;

    /**
     * @param ends the high watermarks. A consumer's own ends could stop short of a transaction that has just committed,
     *     since its markers are written after the commit returns.
     */
    public TopicImage(KafkaConnection kafka, Map<TopicPartition, Long> ends) {
        this.kafka = kafka;
        this.ends = ends;
    }

    public boolean wasNeverWritten() {
        return ends.values().stream().allMatch(end -> end == 0);
    }

    public int partitions() {
        return ends.size();
    }

    public void read(Visitor visitor) throws IOException {
        readLast(Long.MAX_VALUE, visitor);
    }

    /** Reads only so many offsets at the end of each partition. */
    public void readLast(long offsets, Visitor visitor) throws IOException {
        try (var consumer =
                new KafkaConsumer<>(properties(), new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            // One partition at a time, so that one fetch is in memory however many brokers there are.
            for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
                consumer.assign(List.of(end.getKey()));
                if (end.getValue() > offsets) {
                    consumer.seek(end.getKey(), end.getValue() - offsets);
                }
                new PartitionReader<>(consumer, end.getKey(), Duration.ofMillis(100), SILENCE_DEADLINE)
                        .readTo(end.getValue(), record -> {
                            if (record.key() != null) {
                                visitor.visit(record);
                            }
                        });
            }
        }
    }

    private Map<String, Object> properties() {
        Map<String, Object> properties = kafka.clientProperties();
        properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 50);
        properties.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
        // Kafka's byte limits count compressed bytes, so only this bounds what one poll unpacks.
        properties.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 64);
        properties.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) SILENCE_DEADLINE.toMillis());
        return properties;
    }
}
