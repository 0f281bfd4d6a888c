package dev.continuo.e2e.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.e2e.postgres.Database;
import dev.continuo.protocol.MySqlSink;
import dev.continuo.protocol.PostgresSink;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.mysql.sink.MySqlDriver;
import dev.continuo.worker.postgres.sink.PostgresDriver;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Destination;
import dev.continuo.worker.sink.LetterLedger;
import dev.continuo.worker.sink.Position;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sink.Topic;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Drives a SQL destination as a worker would, so that a test chooses each batch. The table is t. */
final class Replica implements AutoCloseable {
    private static final TopicPartition PARTITION = new TopicPartition("shop.t", 0);

    private final Destination destination;
    private final Topic topic;
    private SchemaHistory history;
    private final List<Change> pending = new ArrayList<>();
    private TableSchema shape;
    private Position position;

    /** Prepares the table and claims its first partition. */
    Replica(SinkConfig config, int partitions, TableSchema... shapes) throws Exception {
        topic = new Topic(PARTITION.topic(), "topic-id", partitions);
        history = new SchemaHistory(List.of(shapes));
        shape = shapes[shapes.length - 1];
        destination = driver(config).open(unused -> history);
        try {
            destination.prepare(topic, history);
            position = destination.claim(List.of(PARTITION)).get(PARTITION);
        } catch (Exception e) {
            destination.close();
            throw e;
        }
    }

    Replica(Database database, TableSchema... shapes) throws Exception {
        this(database, 1, shapes);
    }

    Replica(Database database, int partitions, TableSchema... shapes) throws Exception {
        this(config(database, SinkConfig.Writing.DEFAULT, Map.of()), partitions, shapes);
    }

    Replica(SinkConfig config, TableSchema... shapes) throws Exception {
        this(config, 1, shapes);
    }

    static Destination.Driver driver(SinkConfig config) {
        ResourceId id = new ResourceId("team", "warehouse");
        return config.destination() instanceof MySqlSink ? new MySqlDriver(id, config) : new PostgresDriver(id, config);
    }

    static SinkConfig config(Database database, SinkConfig.Writing writing, Map<String, String> columnTypes) {
        return new SinkConfig(
                new PostgresSink(database.connection()),
                "schemas",
                List.of(new SinkConfig.Table(PARTITION.topic(), TableName.parse("t"), columnTypes)),
                writing,
                null,
                null);
    }

    /** The source announces another shape, and events have it from here on. */
    Replica then(TableSchema next) throws Exception {
        List<TableSchema> shapes = new ArrayList<>(history.shapes());
        shapes.remove(next);
        shapes.add(next);
        history = new SchemaHistory(shapes);
        shape = next;
        return prepare();
    }

    Replica prepare() throws Exception {
        destination.prepare(topic, history);
        return this;
    }

    static TableSchema shape(List<TableSchema.UserType> types, String... columns) {
        return Events.shape("t", PARTITION.topic(), types, columns);
    }

    static TableSchema shape(String... columns) {
        return shape(List.of(), columns);
    }

    Destination destination() {
        return destination;
    }

    Position position() {
        return position;
    }

    long deadLetters() throws Exception {
        return destination.letters().counts().values().stream()
                .mapToLong(LetterLedger.Count::waiting)
                .sum();
    }

    CatchUp catchUp() throws Exception {
        return destination.catchUps().get(PARTITION);
    }

    Replica as(TableSchema other) {
        shape = other;
        return this;
    }

    Replica upsert(Object... values) {
        return add(
                Arrays.copyOf(values, shape.key().size()),
                bytes(Events.envelope("u", "null", Events.row(shape, values))));
    }

    /** A delete event with these values from before it, and no tombstone. */
    Replica delete(Object... before) {
        return add(
                Arrays.copyOf(before, shape.key().size()),
                bytes(Events.envelope("d", Events.row(shape, before), "null")));
    }

    Replica insert(Object... values) {
        return add(
                Arrays.copyOf(values, shape.key().size()),
                bytes(Events.envelope("c", "null", Events.row(shape, values))));
    }

    Replica tombstone(Object... key) {
        return add(key, null);
    }

    /** Adds deletes of a row that is not there, to make the batch large enough for COPY. */
    Replica padded(int count, Object... unusedKey) {
        for (int i = 0; i < count; i++) {
            tombstone(unusedKey);
        }
        return this;
    }

    void write() throws Exception {
        List<Change> changes = List.copyOf(pending);
        pending.clear();
        Position next = new Position(topic.id(), position.nextOffset() + changes.size(), position.events());
        destination.write(new Batch(
                List.of(new Batch.Table(topic, shape, history, changes)),
                Map.of(PARTITION, new Batch.Advance(position, next))));
        position = next;
    }

    private Replica add(Object[] key, ByteBuffer value) {
        pending.add(new Change(
                PARTITION,
                position.nextOffset() + pending.size(),
                shape,
                bytes(key.length == 0 ? "" : Events.row(shape, key)),
                value));
        return this;
    }

    private static ByteBuffer bytes(String json) {
        return ByteBuffer.wrap(json.getBytes(UTF_8));
    }

    @Override
    public void close() throws Exception {
        destination.close();
    }
}
