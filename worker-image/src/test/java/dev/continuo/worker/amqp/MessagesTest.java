package dev.continuo.worker.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.continuo.protocol.AddressTemplate;
import dev.continuo.protocol.AmqpSink;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sink.Topic;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.qpid.protonj2.client.Message;
import org.junit.jupiter.api.Test;

class MessagesTest {
    private static final TopicPartition PARTITION = new TopicPartition("shop.public.t", 2);
    private static final TableName TABLE = TableName.parse("t");
    private static final TableSchema SHAPE = new TableSchema(
            1,
            TABLE,
            PARTITION.topic(),
            List.of(new TableSchema.Column("id", "integer", Encoding.Integer)),
            List.of("id"),
            List.of());
    private static final String CREATE = "{\"after\":{\"id\":7},\"op\":\"c\"}";
    private static final String DELETE = "{\"before\":{\"id\":7},\"op\":\"d\"}";

    private final Map<TopicPartition, String> deleted = new HashMap<>();

    record Stored(
            String id,
            String group,
            boolean durable,
            String contentType,
            long creationTime,
            String body,
            Map<String, Object> properties) {}

    private static Change change(long offset, int id, String value) {
        return new Change(
                PARTITION,
                offset,
                SHAPE,
                ByteBuffer.wrap(("{\"id\":" + id + "}").getBytes(UTF_8)),
                value == null ? null : ByteBuffer.wrap(value.getBytes(UTF_8)));
    }

    private List<String> select(Change... changes) {
        AmqpSink amqp = new AmqpSink(
                new Endpoint(List.of(), null, PostgresConnection.Tls.DEFAULT),
                "{table}/{operation}",
                Map.of(),
                AmqpSink.AddressType.Queue,
                100,
                null);
        SinkConfig config = new SinkConfig(amqp, "schemas", List.of(new SinkConfig.Table(PARTITION.topic(), TABLE)));
        Batch.Table table = new Batch.Table(
                new Topic(PARTITION.topic(), "id", 3), SHAPE, new SchemaHistory(List.of(SHAPE)), List.of(changes));
        return new Selection(config, amqp)
                .of(new Batch(List.of(table), Map.of()), deleted, false).stream()
                        .map(message -> message.change().offset() + " " + message.address())
                        .toList();
    }

    @Test
    void aMessageIsOfVersionOne() throws Exception {
        try (InputStream file = getClass().getResourceAsStream("/formats/amqp-message-v1.json")) {
            Stored fixture = Json.read(file.readAllBytes(), Stored.class);
            Outgoing.Origin origin = new Outgoing.Origin("topic-id", "public.t", "0123456789abcdef", false);
            Message<byte[]> message = new Outgoing(origin, change(600, 7, fixture.body()), "create", "t").message();
            Map<String, Object> properties = new HashMap<>();
            message.forEachProperty(properties::put);
            Stored sent = new Stored(
                    (String) message.messageId(),
                    message.groupId(),
                    message.durable(),
                    message.contentType(),
                    message.creationTime(),
                    new String(message.body(), UTF_8),
                    properties);
            assertThat(Json.read(Json.write(sent), Stored.class)).isEqualTo(fixture);
        }
    }

    @Test
    void aDeleteIsOneMessageWhereverTheBatchEnds() {
        assertThat(select(change(0, 7, DELETE), change(1, 7, null), change(2, 7, DELETE)))
                .containsExactly("0 t/delete", "2 t/delete");
        assertThat(select(change(3, 7, null), change(4, 8, null))).containsExactly("4 t/delete");
        assertThat(select(change(5, 7, DELETE), change(6, 7, CREATE), change(9, 7, null)))
                .as("compaction took the second delete's event")
                .containsExactly("5 t/delete", "6 t/create", "9 t/delete");
    }

    @Test
    void aMalformedOrLargeRecordIsBad() {
        assertThatThrownBy(() -> select(change(0, 7, "{\"op\":"))).isInstanceOf(RejectedException.class);
        assertThatThrownBy(() -> select(change(0, 7, CREATE + " ".repeat(100))))
                .hasMessageContaining("amqp.maxMessageSize allows 100");
    }

    @Test
    void aNameStaysTextInItsAddress() {
        assertThat(new AddressTemplate("topic://{schema}/{table}").fill(new TableName("a::b", "#/{operation}"), "read"))
                .isEqualTo("topic://a-3a-3ab/-23-2f-7boperation-7d");
    }
}
