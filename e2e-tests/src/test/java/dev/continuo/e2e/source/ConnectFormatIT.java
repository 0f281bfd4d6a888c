package dev.continuo.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.continuo.e2e.kafka.ConnectWorker;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.WorkerStatus;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

/** A worker and a real Kafka Connect, on the same Debezium, capture the same tables side by side. */
class ConnectFormatIT {
    private static final String CONNECT_SUFFIX = ".connect";
    private static final List<String> TIMES = List.of("ts_ms", "ts_us", "ts_ns");

    /** @param op {@code tombstone} where there is no value */
    private record Event(String op, String key, String value) {}

    @Test
    void keysAndValuesAreThoseOfKafkaConnect() {
        try (Pipeline pipeline =
                        new Pipeline().reader(SourceConfig.Reader.Debezium).format(SourceConfig.Format.JsonWithSchema);
                ConnectWorker connect =
                        ConnectWorker.start(pipeline.kafka(), Tools.classpath("worker-image"), Tools.QUICK_JVM)) {
            Database database = pipeline.source();
            database.execute(
                    "CREATE TYPE state AS ENUM ('new', 'paid')",
                    """
                    CREATE TABLE orders (id bigint PRIMARY KEY, note text, amount numeric(12,2), exact numeric, ratio float8,
                      ok bool NOT NULL, tries int DEFAULT 3, s state, at timestamptz, local timestamp, day date, span interval,
                      attrs jsonb, ref uuid, data bytea, tags text[])""",
                    "CREATE TABLE stock (region text, id int, count int, PRIMARY KEY (region, id))",
                    "ALTER TABLE stock REPLICA IDENTITY FULL",
                    insertOrder(1),
                    "INSERT INTO orders (id, ok, tries) VALUES (2, false, NULL)",
                    insertOrder(3),
                    "INSERT INTO stock VALUES ('eu', 1, 10), ('us', 1, 20)");
            WorkerProcess worker = pipeline.capture("orders", "stock").startSource();
            startConnector(connect, pipeline);
            worker.awaitState(WorkerStatus.State.Streaming);
            await(pipeline, pipeline.topic("stock") + CONNECT_SUFFIX, 2, connect.process()::logTail);

            database.execute(
                    insertOrder(4),
                    "UPDATE orders SET s = 'paid', amount = -0.01, note = NULL WHERE id = 1;"
                            + " UPDATE stock SET count = 9 WHERE region = 'eu'; DELETE FROM orders WHERE id = 2",
                    "UPDATE orders SET id = 5 WHERE id = 3",
                    "DELETE FROM stock WHERE region = 'us'",
                    "ALTER TABLE stock ADD shelf text",
                    "INSERT INTO stock VALUES ('eu', 2, 1, 'top')");

            Map<String, List<String>> operations = Map.of(
                    "orders", List.of("r", "r", "r", "c", "u", "d", "tombstone", "d", "tombstone", "c"),
                    "stock", List.of("r", "r", "u", "d", "tombstone", "c"));
            operations.forEach((table, expected) -> {
                String topic = pipeline.topic(table);
                List<Event> theirs =
                        await(pipeline, topic + CONNECT_SUFFIX, expected.size(), connect.process()::logTail);
                List<Event> ours = await(pipeline, topic, expected.size(), worker::describe);
                assertThat(theirs).extracting(Event::op).isEqualTo(expected);
                assertThat(ours).containsExactlyElementsOf(theirs);
            });
        }
    }

    private static String insertOrder(int id) {
        return "INSERT INTO orders VALUES (" + id + """
                , 'Grüße "x"', 1234.50, 0.123456789012345678901, 0.1, true, 1, 'new', '2024-01-02 03:04:05.678901+01',
                '2024-01-02 03:04:05.6', '2024-02-29', '1 day 02:03:04', '{"a": [1, null]}',
                'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '\\x00ff', '{a,NULL,"b c"}')""";
    }

    /** With Debezium's defaults. The prefix is the worker's, since schemas hold it, so only the topics are renamed. */
    private static void startConnector(ConnectWorker connect, Pipeline pipeline) {
        for (String table : List.of("orders", "stock")) {
            pipeline.kafka().createTopic(pipeline.topic(table) + CONNECT_SUFFIX, 1, Map.of());
        }
        Map<String, String> settings = ConnectWorker.postgresSource(
                pipeline.source(),
                pipeline.sourceId().qualified(),
                pipeline.slot().replace("continuo", "connect"));
        settings.putAll(Map.of(
                "publication.autocreate.mode", "filtered",
                "transforms", "rename",
                "transforms.rename.type", "org.apache.kafka.connect.transforms.RegexRouter",
                "transforms.rename.regex", ".+",
                "transforms.rename.replacement", "$0" + CONNECT_SUFFIX));
        connect.create("debezium", settings);
    }

    private static List<Event> await(Pipeline pipeline, String topic, int count, Supplier<String> log) {
        Wait.until(
                count + " records in " + topic,
                Wait.DEADLINE,
                () -> pipeline.kafka().read(topic).size() >= count,
                log);
        return pipeline.kafka().read(topic).stream()
                .map(ConnectFormatIT::masked)
                .toList();
    }

    private static Event masked(ConsumerRecord<String, String> record) {
        if (record.value() == null) {
            return new Event("tombstone", record.key(), null);
        }
        JsonNode value = Json.read(record.value(), JsonNode.class);
        JsonNode payload = value.required("payload");
        JsonNode source = payload.required("source");
        String op = payload.required("op").asText();
        // When each process handled the event.
        TIMES.forEach(field -> mask(payload, field));
        if (op.equals("r")) {
            // Each took a snapshot of its own. A streamed change has the same time and position for both.
            Stream.concat(TIMES.stream(), Stream.of("lsn", "txId", "sequence")).forEach(field -> mask(source, field));
        } else {
            // The first of the pair is the last commit that each happened to see, which may be a heartbeat's.
            ((ObjectNode) source)
                    .put(
                            "sequence",
                            source.required("sequence").asText().replaceFirst("^\\[(null|\"\\d+\"),", "[masked,"));
        }
        return new Event(op, record.key(), value.toString());
    }

    /** A null stays, so that a field which only one side fills still shows. */
    private static void mask(JsonNode object, String field) {
        if (!object.required(field).isNull()) {
            ((ObjectNode) object).put(field, "masked");
        }
    }
}
