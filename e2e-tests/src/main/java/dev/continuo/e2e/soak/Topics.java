package dev.continuo.e2e.soak;

import static dev.continuo.protocol.Topics.forSchemas;
import static dev.continuo.protocol.Topics.forTable;

import dev.continuo.e2e.kafka.TopicReader;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.soak.check.Event;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.PolicyViolationException;

/** The pipeline's topics, reached past the workers' relay. Its faults remove only what the witness has read. */
final class Topics implements AutoCloseable {
    static final int PARTITIONS = 3;

    private static final String WEEK = Long.toString(Duration.ofDays(7).toMillis());

    private final Platform platform;
    private final ResourceId source;
    private final Admin admin;

    Topics(Platform platform) {
        this.platform = platform;
        source = platform.sourceId();
        admin = Admin.create(client());
    }

    Map<String, Object> client() {
        return platform.kafka();
    }

    String of(Table table) {
        return forTable(source.qualified(), TableName.parse(table.qualified()));
    }

    Table tableOf(String topic) {
        return Table.valueOf(topic.substring(topic.lastIndexOf('.') + 1));
    }

    List<TopicPartition> partitions(Table... tables) {
        return Stream.of(tables)
                .flatMap(table -> IntStream.range(0, PARTITIONS).mapToObj(n -> new TopicPartition(of(table), n)))
                .toList();
    }

    Map<TopicPartition, Long> starts(Table table) {
        return offsets(OffsetSpec.earliest(), table);
    }

    Map<TopicPartition, Long> ends() {
        return offsets(OffsetSpec.latest(), Table.values());
    }

    /** What a new consumer finds. */
    List<Event> read(Table... tables) {
        List<Event> events = new ArrayList<>();
        for (Table table : tables) {
            TopicReader.readCommitted(client(), of(table), record -> events.add(Witness.parse(table, record)));
        }
        return events;
    }

    /** Leaves each key's last record, in the checkpoint's topic too. Tombstones stay. */
    String compact(Witness witness, Writers writers) {
        List<String> all = Stream.concat(
                        Stream.of(Table.values()).map(this::of),
                        Stream.of(source.checkpointTopic(), forSchemas(source.qualified())))
                .toList();
        List<String> data = all.subList(0, Table.values().length);
        // Kafka compacts only closed segments, and closes one only when more is written.
        set(all, TopicConfig.SEGMENT_MS_CONFIG, "500");
        for (int round = 0; round < 3; round++) {
            long version = writers.latestVersion();
            Wait.until("changes that close a segment", () -> witness.newest(Table.items) > version);
        }
        set(all, TopicConfig.SEGMENT_MS_CONFIG, WEEK);
        set(all, TopicConfig.MIN_CLEANABLE_DIRTY_RATIO_CONFIG, "0");
        witness.catchUp();
        List<Event> before = read(Table.items);
        set(data, TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG, "0");
        Wait.until("the cleaner to remove records", () -> removedOf(before) > 0);
        set(data, TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG, WEEK);
        return removedOf(before) + " of " + before.size() + " records of items are gone";
    }

    String deleteRecords(Witness witness) {
        List<String> topic = List.of(of(Table.accounts));
        Map<TopicPartition, Long> read = witness.catchUp();
        Map<TopicPartition, RecordsToDelete> cuts = partitions(Table.accounts).stream()
                .collect(Collectors.toMap(
                        partition -> partition,
                        partition -> RecordsToDelete.beforeOffset(read.getOrDefault(partition, 0L))));
        set(topic, TopicConfig.CLEANUP_POLICY_CONFIG, "compact,delete");
        Wait.until("the broker to allow deleting", () -> {
            try {
                admin.deleteRecords(cuts).all().get();
                return true;
            } catch (ExecutionException e) {
                if (e.getCause() instanceof PolicyViolationException) {
                    return false;
                }
                throw e;
            }
        });
        set(topic, TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
        return "accounts starts at " + starts(Table.accounts).values();
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private long removedOf(List<Event> before) {
        var left = read(Table.items).stream()
                .map(event -> Map.entry(event.partition(), event.offset()))
                .collect(Collectors.toSet());
        return before.stream()
                .filter(event -> !left.contains(Map.entry(event.partition(), event.offset())))
                .count();
    }

    private Map<TopicPartition, Long> offsets(OffsetSpec which, Table... tables) {
        Map<TopicPartition, OffsetSpec> wanted =
                partitions(tables).stream().collect(Collectors.toMap(partition -> partition, partition -> which));
        return Unchecked.get(() -> admin.listOffsets(wanted).all().get()).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, entry -> entry.getValue().offset()));
    }

    private void set(List<String> topics, String setting, String value) {
        Unchecked.run(() -> admin.incrementalAlterConfigs(topics.stream()
                        .collect(Collectors.toMap(
                                topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic),
                                topic -> List.of(
                                        new AlterConfigOp(new ConfigEntry(setting, value), AlterConfigOp.OpType.SET)))))
                .all()
                .get());
    }
}
