package dev.continuo.e2e.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.redis.sink.RedisDriver;
import dev.continuo.worker.runtime.Failures;
import dev.continuo.worker.sink.Batch;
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
import org.junit.jupiter.api.function.Executable;

/** Drives the Redis destination as a worker would, so that a test chooses each batch. The table is public.t. */
final class RedisReplica implements AutoCloseable {
    static final TopicPartition PARTITION = new TopicPartition("shop.t", 0);
    static final Topic TOPIC = new Topic(PARTITION.topic(), "topic-id", 1);
    static final TableSchema SIMPLE = Replica.shape("id integer", "v text");
    static final ResourceId SINK = new ResourceId("team", "cache");

    final RedisDriver driver;
    final Destination destination;
    final SchemaHistory history;
    private final TableSchema shape;
    private final List<Change> pending = new ArrayList<>();
    private Position position;

    /** Prepares the table and claims its partition. */
    RedisReplica(RedisSink redis, TableSchema... shapes) throws Exception {
        this(new RedisDriver(SINK, config(redis, SinkConfig.Deletes.Hard, "first")), shapes);
    }

    RedisReplica(RedisDriver driver, TableSchema... shapes) throws Exception {
        this.driver = driver;
        history = new SchemaHistory(List.of(shapes));
        shape = shapes[shapes.length - 1];
        destination = driver.open(unused -> history);
        try {
            destination.prepare(TOPIC, history);
            position = destination.claim(List.of(PARTITION)).get(PARTITION);
        } catch (Exception e) {
            destination.close();
            throw e;
        }
    }

    /** With rounds of three records. */
    static RedisSink sink(Endpoint endpoint, Boolean multiExec, RedisSink.Table table) {
        return new RedisSink(endpoint, 0, Map.of(TOPIC.name(), table), 3, multiExec, false);
    }

    static SinkConfig config(RedisSink redis, SinkConfig.Deletes deletes, String replay) {
        return new SinkConfig(
                redis,
                "schemas",
                List.of(new SinkConfig.Table(TOPIC.name(), TableName.parse("t"))),
                new SinkConfig.Writing(SinkConfig.WriteMode.Upsert, deletes, true, false),
                new SinkConfig.DeadLetters("letters", replay),
                null);
    }

    /** As status would show it. */
    static Problem fails(String reason, Executable work) {
        Problem problem = Failures.explain(
                assertThrows(Exception.class, work),
                new RedisDriver(SINK, config(null, SinkConfig.Deletes.Hard, ""))::explain);
        assertThat(problem.reason()).as(problem.message()).isEqualTo(reason);
        return problem;
    }

    long offset() {
        return position.nextOffset();
    }

    RedisReplica insert(Object... values) {
        return add(values, Events.envelope("c", "null", Events.row(shape, values)));
    }

    RedisReplica upsert(Object... values) {
        return add(values, Events.envelope("u", "null", Events.row(shape, values)));
    }

    /** Each row's id is its record's offset, so that a later replica can read "the topic" again. */
    RedisReplica upTo(long end) {
        while (offset() + pending.size() < end) {
            upsert(offset() + pending.size(), "v");
        }
        return this;
    }

    /** With its tombstone. */
    RedisReplica delete(Object... key) {
        return add(key, Events.envelope("d", Events.row(shape, key), "null")).add(key, null);
    }

    List<Change> take() {
        List<Change> changes = List.copyOf(pending);
        pending.clear();
        return changes;
    }

    void write() throws Exception {
        write(take());
    }

    void write(List<Change> changes) throws Exception {
        Position next = at(changes.get(changes.size() - 1).offset() + 1);
        destination.write(batch(changes, next));
        position = next;
    }

    /** Leaves the last round running. */
    void begin() throws Exception {
        List<Change> changes = take();
        Position next = at(changes.get(changes.size() - 1).offset() + 1);
        assertThat(destination.begin(batch(changes, next))).isTrue();
        position = next;
    }

    /** Makes the next record a dead letter. */
    void post(long letterOffset) throws Exception {
        Position next = at(offset() + 1);
        destination
                .letters()
                .add(PARTITION, new Batch.Advance(position, next), new LetterLedger.Entry(offset(), letterOffset));
        position = next;
    }

    void replay(List<Change> changes) throws Exception {
        destination.replay(batch(changes, position));
    }

    void check() throws Exception {
        destination.check(List.of(PARTITION));
    }

    private Position at(long offset) {
        return new Position(TOPIC.id(), offset, offset);
    }

    private Batch batch(List<Change> changes, Position next) {
        return new Batch(
                List.of(new Batch.Table(TOPIC, changes.get(0).schema(), history, changes)),
                Map.of(PARTITION, new Batch.Advance(position, next)));
    }

    private RedisReplica add(Object[] values, String event) {
        String key = shape.key().isEmpty()
                ? ""
                : Events.row(shape, Arrays.copyOf(values, shape.key().size()));
        pending.add(new Change(
                PARTITION, offset() + pending.size(), shape, bytes(key), event == null ? null : bytes(event)));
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
