package dev.continuo.worker.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.Change;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.zip.CRC32C;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.jspecify.annotations.Nullable;

/** One change on its way to an address. Its message is a format that consumers rely on. */
record Outgoing(Origin origin, Change change, String operation, String address) {
    private static final int VERSION = 1;

    /** A broker remembers each group, so keys share them. */
    private static final int GROUPS_PER_TABLE = 128;

    /** What the changes of one table in one batch share. */
    record Origin(String topicId, String table, String schemaId, boolean replayed) {
        static Origin of(String topicId, TableName table, TableSchema schema, boolean replayed) {
            return new Origin(topicId, table.toString(), schema.id(), replayed);
        }
    }

    record Place(TopicPartition partition, long offset) {}

    record Key(String topic, ByteBuffer json) {}

    Place place() {
        return new Place(change.partition(), change.offset());
    }

    /** Null in a table without one. */
    @Nullable
    Key key() {
        return change.key().hasRemaining() ? new Key(change.partition().topic(), change.key()) : null;
    }

    Message<byte[]> message() throws ClientException {
        byte[] body = change.value() == null
                ? ("{\"before\":" + keyText() + ",\"after\":null,\"source\":null,\"op\":\"d\"}").getBytes(UTF_8)
                : Utils.toArray(change.value());
        Message<byte[]> message = Message.create(body)
                .durable(true)
                .messageId(id(body))
                .contentType("application/json")
                .property("continuo_version", VERSION)
                .property("continuo_table", origin.table())
                .property("continuo_operation", operation)
                .property("continuo_schema", origin.schemaId())
                .property("continuo_topic", change.partition().topic())
                .property("continuo_partition", change.partition().partition())
                .property("continuo_offset", change.offset())
                .property("continuo_replayed", origin.replayed());
        if (key() != null) {
            message.property("continuo_key", keyText())
                    .groupId(origin.table() + "/" + checksum(change.key()) % GROUPS_PER_TABLE);
        }
        long position = change.sourcePosition();
        if (position >= 0) {
            message.property("continuo_source_position", position);
        }
        long committed = change.commitMillis();
        return committed < 0 ? message : message.creationTime(committed);
    }

    /** Kafka gives an offset out again after it has lost records. The checksum keeps the new one from passing as a repeat. */
    private String id(byte[] body) {
        return origin.topicId() + ":" + change.partition().partition() + ":" + change.offset() + ":"
                + HexFormat.of().toHexDigits((int) checksum(ByteBuffer.wrap(body)));
    }

    private String keyText() {
        return UTF_8.decode(change.key().duplicate()).toString();
    }

    private static long checksum(ByteBuffer bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes.duplicate());
        return checksum.getValue();
    }
}
