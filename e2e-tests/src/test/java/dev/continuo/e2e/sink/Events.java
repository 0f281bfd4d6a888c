package dev.continuo.e2e.sink;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.TableSchema;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Stands in for a source: writes schemas and events to a pipeline's topics, in Kafka transactions. */
final class Events implements AutoCloseable {
    private final Pipeline pipeline;
    private final KafkaProducer<String, String> producer;
    private boolean open;

    Events(Pipeline pipeline) {
        this.pipeline = pipeline;
        Map<String, Object> properties = pipeline.kafka().connection().clientProperties();
        properties.put(
                ProducerConfig.TRANSACTIONAL_ID_CONFIG, pipeline.sourceId().transactionalId());
        properties.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 600_000);
        properties.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "lz4");
        properties.put(ProducerConfig.BATCH_SIZE_CONFIG, 512 << 10);
        properties.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, 80 << 20);
        properties.put(ProducerConfig.BUFFER_MEMORY_CONFIG, 160L << 20);
        producer = new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer());
        producer.initTransactions();
    }

    /** @param columns each a name, a space and a type; the first is the key. The name {@code v>w} is {@code w}, formerly {@code v}. */
    static TableSchema shape(String table, String topic, List<TableSchema.UserType> types, String... columns) {
        List<TableSchema.Column> parsed = Stream.of(columns)
                .map(column -> column.split(" ", 2))
                .map(parts -> renamed(List.of(parts[0].split(">")), parts[1]))
                .toList();
        return new TableSchema(
                TableSchema.VERSION,
                TableName.parse(table),
                topic,
                parsed,
                List.of(parsed.get(0).name()),
                types);
    }

    private static TableSchema.Column renamed(List<String> trail, String type) {
        TableSchema.Column column = column(trail.get(trail.size() - 1), type);
        return trail.size() == 1
                ? column
                : new TableSchema.Column(column.name(), type, column.encoding(), trail.subList(0, trail.size() - 1));
    }

    static TableSchema keyed(TableSchema shape, String... key) {
        return new TableSchema(
                shape.version(), shape.table(), shape.topic(), shape.columns(), List.of(key), shape.types());
    }

    static TableSchema keyless(TableSchema shape) {
        return keyed(shape);
    }

    static TableSchema shape(Pipeline pipeline, String table, String... columns) {
        return shape(table, pipeline.topic(table), List.of(), columns);
    }

    static TableSchema.Column column(String name, String type) {
        Encoding encoding = switch (type) {
            case "boolean" -> Encoding.Boolean;
            case "smallint", "integer", "bigint" -> Encoding.Integer;
            case "real", "double precision" -> Encoding.Float;
            case "date" -> Encoding.Date;
            case "timestamp without time zone" -> Encoding.Timestamp;
            case "timestamp with time zone" -> Encoding.TimestampUtc;
            case "bytea" -> Encoding.Binary;
            default -> Encoding.Text;
        };
        return new TableSchema.Column(name, type, encoding);
    }

    static String envelope(String op, String before, String after) {
        long now = System.currentTimeMillis();
        return "{\"before\":" + before + ",\"after\":" + after + ",\"source\":{\"db\":\"shop\",\"ts_ms\":" + now
                + "},\"op\":\"" + op + "\",\"ts_ms\":" + now + "}";
    }

    /** The JSON of the shape's first columns. The rest are absent. */
    static String row(TableSchema shape, Object... values) {
        StringBuilder json = new StringBuilder();
        for (int i = 0; i < values.length; i++) {
            json.append(i == 0 ? '{' : ',')
                    .append(Json.text(shape.columns().get(i).name()))
                    .append(':')
                    .append(Json.text(values[i]));
        }
        return json.append('}').toString();
    }

    TableSchema describe(TableSchema shape) {
        send(new ProducerRecord<>(pipeline.schemaTopic(), shape.id(), Json.text(shape)));
        return shape;
    }

    /** Captures a table of an integer {@code id} and a text {@code v}. */
    TableSchema simpleTable(String name) {
        pipeline.capture(name);
        return describe(shape(pipeline, name, "id integer", "v text"));
    }

    /** Captures a table of an integer {@code n} and no key, on a topic that is not compacted. */
    TableSchema keylessTable(String name) throws Exception {
        pipeline.capture(name);
        replaceTopic(pipeline, pipeline.topic(name));
        return describe(keyless(shape(pipeline, name, "n integer")));
    }

    static void replaceTopic(Pipeline pipeline, String topic) throws Exception {
        pipeline.kafka().admin().deleteTopics(List.of(topic)).all().get();
        pipeline.kafka().createTopic(topic, 1, Map.of());
    }

    Events upsert(TableSchema shape, Object... values) {
        return event(shape, row(shape, values[0]), envelope("u", "null", row(shape, values)));
    }

    Events upsertRange(TableSchema shape, int from, int to, String value) {
        for (int id = from; id <= to; id++) {
            upsert(shape, id, value);
        }
        return this;
    }

    Events delete(TableSchema shape, Object key) {
        return event(shape, row(shape, key), envelope("d", row(shape, key), "null"))
                .tombstone(shape, key);
    }

    /** As a source without tombstones sends it. */
    Events bareDelete(TableSchema shape, Object... before) {
        return event(shape, row(shape, before[0]), envelope("d", row(shape, before), "null"));
    }

    Events tombstone(TableSchema shape, Object key) {
        return send(new ProducerRecord<>(shape.topic(), row(shape, key), null));
    }

    Events event(TableSchema shape, String key, String value) {
        ProducerRecord<String, String> record = new ProducerRecord<>(shape.topic(), key, value);
        record.headers().add(TableSchema.HEADER, shape.id().getBytes(US_ASCII));
        return send(record);
    }

    Events send(ProducerRecord<String, String> record) {
        if (!open) {
            producer.beginTransaction();
            open = true;
        }
        var unused = producer.send(record);
        return this;
    }

    void commit() {
        producer.commitTransaction();
        open = false;
    }

    void abort() {
        producer.flush();
        producer.abortTransaction();
        open = false;
    }

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}
