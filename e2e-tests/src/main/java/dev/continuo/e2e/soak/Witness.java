package dev.continuo.e2e.soak;

import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.soak.check.Event;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** A {@code read_committed} consumer of the tables' topics, which keeps each event before a fault can remove it. */
final class Witness implements AutoCloseable {
    private final Topics topics;
    private final Queue<Event> events = new ConcurrentLinkedQueue<>();
    private final Map<TopicPartition, Long> positions = new ConcurrentHashMap<>();
    private final Map<String, Long> newest = new ConcurrentHashMap<>();
    private final CompletableFuture<Void> reading;
    private volatile boolean running = true;

    Witness(Topics topics) {
        this.topics = topics;
        reading = CompletableFuture.runAsync(this::read, work -> new Thread(work, "witness").start());
    }

    List<Event> events() {
        return List.copyOf(events);
    }

    /** The highest version that the table's stream has brought. */
    long newest(Table table) {
        if (reading.isCompletedExceptionally()) {
            reading.join();
        }
        return newest.getOrDefault(table.name(), 0L);
    }

    /** Waits until it has read all that is in the topics now, in open transactions too. Answers up to where that is. */
    Map<TopicPartition, Long> catchUp() {
        Map<TopicPartition, Long> ends = topics.ends();
        Wait.until(
                "the topics to be readable to their ends",
                Wait.DEADLINE,
                () -> ends.entrySet().stream()
                        .allMatch(end -> positions.getOrDefault(end.getKey(), 0L) >= end.getValue()),
                () -> "Read to " + positions + " of " + ends);
        return ends;
    }

    @Override
    public void close() {
        running = false;
    }

    static Event parse(Table table, ConsumerRecord<String, String> record) {
        return Event.parse(
                table.name(),
                record.key(),
                record.value(),
                record.partition(),
                record.offset(),
                System.currentTimeMillis());
    }

    private void read() {
        Map<String, Object> settings = new HashMap<>(topics.client());
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            List<TopicPartition> partitions = topics.partitions(Table.values());
            consumer.assign(partitions);
            partitions.forEach(partition -> consumer.seek(partition, 0));
            while (running) {
                for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(200))) {
                    Event event = parse(topics.tableOf(record.topic()), record);
                    events.add(event);
                    newest.merge(event.key().table(), event.streamedVersion(), Math::max);
                }
                partitions.forEach(partition -> positions.put(partition, consumer.position(partition, Wait.DEADLINE)));
            }
        }
    }
}
