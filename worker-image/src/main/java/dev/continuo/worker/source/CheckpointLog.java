package dev.continuo.worker.source;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.worker.runtime.PartitionReader;
import dev.continuo.worker.runtime.ProblemException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * The checkpoint topic's latest entries, each a JSON object with its own {@code version}.
 *
 * @param end the offset that reading reached, which moves whenever a worker commits
 */
public record CheckpointLog(Map<String, JsonNode> entries, long end) {
    public static final int VERSION = 1;
    private static final Duration SILENCE_DEADLINE = Duration.ofSeconds(30);

    /** Reads what is committed. After fencing, {@code atLeast} is the log's true end, so that nothing is missed. */
    static CheckpointLog read(WorkerConfig config, long atLeast) {
        Map<String, Object> properties = config.kafka().clientProperties();
        properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        properties.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        properties.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 50);
        properties.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) SILENCE_DEADLINE.toMillis());
        TopicPartition partition = new TopicPartition(config.id().checkpointTopic(), 0);
        try (var consumer = new KafkaConsumer<>(properties, new StringDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(List.of(partition));
            long end = Math.max(
                    atLeast,
                    requireNonNull(consumer.endOffsets(List.of(partition)).get(partition)));
            Map<String, byte[]> latest = new HashMap<>();
            long position = new PartitionReader<>(consumer, partition, Duration.ofMillis(50), SILENCE_DEADLINE)
                    .readTo(end, record -> latest.put(record.key(), record.value()));
            Map<String, JsonNode> entries = new HashMap<>();
            latest.forEach((key, value) -> {
                if (value != null) {
                    entries.put(key, Json.read(value, JsonNode.class));
                }
            });
            return new CheckpointLog(entries, position);
        }
    }

    public <T> @Nullable T entry(String key, Class<T> type) {
        JsonNode entry = entries.get(key);
        if (entry == null) {
            return null;
        }
        int version = entry.path("version").asInt();
        if (version != VERSION) {
            throw new ProblemException(Problem.blocked(
                    "CheckpointUnreadable",
                    "The checkpoint's " + key + " has version " + version + ", and this worker reads version " + VERSION
                            + ". Run the release that wrote it, or a later one."));
        }
        return Json.MAPPER.convertValue(entry, type);
    }
}
