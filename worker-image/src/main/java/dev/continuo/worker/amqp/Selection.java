package dev.continuo.worker.amqp;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.AddressTemplate;
import dev.continuo.protocol.AmqpSink;
import dev.continuo.protocol.Digest;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;

/**
 * Decides which changes become messages, and where they go. A delete is an event and then a tombstone, and makes one
 * message. A tombstone without its event, as compaction leaves it, is sent as the delete.
 */
final class Selection {
    private final AmqpSink amqp;
    private final Map<String, TableName> tables;
    private final boolean sendsDeletes;

    Selection(SinkConfig config, AmqpSink amqp) {
        this.amqp = amqp;
        tables = config.targets();
        sendsDeletes = config.writing().deletes() != SinkConfig.Deletes.Ignore;
    }

    /** The table's address, if it has only one. */
    Optional<String> fixedAddress(String topic) {
        AddressTemplate template = amqp.template(topic);
        return template.dependsOnOperation() ? Optional.empty() : Optional.of(template.fill(table(topic), ""));
    }

    /**
     * @param deleted for each partition whose last record was a delete event, the digest of its key. It is brought up to
     *     the end of the batch.
     * @throws RejectedException before anything is sent, where a change is malformed or too large
     */
    List<Outgoing> of(Batch batch, Map<TopicPartition, String> deleted, boolean replayed) {
        List<Outgoing> selected = new ArrayList<>();
        for (Batch.Table part : batch.tables()) {
            TableName table = table(part.topic().name());
            AddressTemplate template = amqp.template(part.topic().name());
            Outgoing.Origin origin = Outgoing.Origin.of(part.topic().id(), table, part.schema(), replayed);
            Map<String, String> addresses = new HashMap<>();
            Row row = new Row(part.schema());
            for (Change change : part.changes()) {
                row.read(change);
                if (!row.deleted()) {
                    deleted.remove(change.partition());
                } else if (echoesDelete(change, deleted) || !sendsDeletes) {
                    continue;
                }
                requireFits(change);
                String operation = operation(row.op());
                String address = addresses.computeIfAbsent(operation, name -> template.fill(table, name));
                selected.add(new Outgoing(origin, change, operation, address));
            }
        }
        return selected;
    }

    private static boolean echoesDelete(Change delete, Map<TopicPartition, String> deleted) {
        String key = Digest.of(Utils.toArray(delete.key()));
        if (delete.value() != null) {
            deleted.put(delete.partition(), key);
            return false;
        }
        boolean namesNoRow = !delete.key().hasRemaining();
        return key.equals(deleted.remove(delete.partition())) || namesNoRow;
    }

    private void requireFits(Change change) {
        Integer limit = amqp.maxMessageBytes();
        if (limit != null && change.bytes() > limit) {
            throw new RejectedException(
                    null, "it has " + change.bytes() + " bytes, and amqp.maxMessageSize allows " + limit);
        }
    }

    private static String operation(char code) {
        return switch (code) {
            case 'r' -> "read";
            case 'c' -> "create";
            case 'u' -> "update";
            default -> "delete";
        };
    }

    private TableName table(String topic) {
        return requireNonNull(tables.get(topic));
    }
}
