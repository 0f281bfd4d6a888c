package dev.continuo.worker.postgres.source;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.Topics;
import dev.continuo.worker.image.TopicImage;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a connector's topics are what this source would write. Otherwise a row would get a second key or a second
 * partition, and consumers would meet events that they cannot read.
 */
final class ConnectTopics {
    // Only the newest count, since the connector may have had other settings earlier.
    private static final int SAMPLE = 10;

    private record Sample(long timestamp, Optional<String> fault) {}

    private final String prefix;
    private final String database;

    ConnectTopics(String prefix, String database) {
        this.prefix = prefix;
        this.database = database;
    }

    /** Debezium keeps a hyphen and turns other signs into underscores, where {@link Topics#forTable} escapes both. */
    Optional<Problem> naming(SourceConfig.Table table) {
        TableName name = table.name();
        String theirs = (prefix + "." + name.schema() + "." + name.table()).replaceAll("[^A-Za-z0-9._-]", "_");
        return table.topic().equals(Topics.forTable(prefix, name))
                        && !table.topic().equals(theirs)
                ? Optional.of(unusable("Debezium names the topic of " + name + " " + theirs
                        + ". List the tables by name, and give this one that topic."))
                : Optional.empty();
    }

    Optional<Problem> records(CatalogFacts.Table table, String topic, TopicImage image) throws IOException {
        PriorityQueue<Sample> newest = new PriorityQueue<>(Comparator.comparingLong(Sample::timestamp));
        image.readLast(SAMPLE, record -> {
            newest.add(new Sample(record.timestamp(), fault(table.name(), table.key(), record, image.partitions())));
            if (newest.size() > SAMPLE) {
                newest.remove();
            }
        });
        return newest.stream()
                .flatMap(sample -> sample.fault().stream())
                .findFirst()
                .map(fault -> unusable("The topic " + topic + " " + fault));
    }

    /** It quotes nothing of the record. */
    Optional<String> fault(TableName table, List<String> key, ConsumerRecord<byte[], byte[]> record, int partitions) {
        JsonNode keyed = payload(record.key());
        JsonNode origin = payload(record.value()).path("source");
        boolean tombstone = record.value() == null;
        if (!keyed.isObject() || (!tombstone && !origin.isObject())) {
            return Optional.of("has records other than Debezium's envelope as JSON with schemas. A connector with"
                    + " another converter, or one that unwraps events, cannot be adopted.");
        }
        if (!tombstone
                && !List.of(prefix, database, table.schema(), table.table())
                        .equals(List.of(
                                origin.path("name").asText(),
                                origin.path("db").asText(),
                                origin.path("schema").asText(),
                                origin.path("table").asText()))) {
            return Optional.of("has events that are not of " + table + " in the database " + database
                    + " under the prefix " + prefix + ". Check database and the table's topic.");
        }
        if (!keyed.propertyStream()
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet())
                .equals(Set.copyOf(key))) {
            return Optional.of("is not keyed by the primary key " + key + ", so a row would get a second key.");
        }
        return Utils.toPositive(Utils.murmur2(record.key())) % partitions == record.partition()
                ? Optional.empty()
                : Optional.of(
                        "has recent records in other partitions than Kafka's default gives their keys, so a row's"
                                + " changes would be read out of order. It has a partitioner of its own, or was just enlarged.");
    }

    static Problem unusable(String message) {
        return Problem.blocked("TopicUnusable", message);
    }

    private static JsonNode payload(byte @Nullable [] bytes) {
        try {
            JsonNode json = bytes == null ? MissingNode.getInstance() : Json.MAPPER.readTree(bytes);
            return json.has("schema") ? json.path("payload") : MissingNode.getInstance();
        } catch (IOException notJson) {
            return MissingNode.getInstance();
        }
    }
}
