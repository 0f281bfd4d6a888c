package dev.continuo.e2e.destination;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.postgres.Writer;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableRules;
import dev.continuo.protocol.Topics;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus.State;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * What every kind of destination must do, behind a real source. The steps share one pipeline. The table
 * {@code items (id, version, note)} shows state, and the keyless {@code log (n, note)} shows each delivery.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
public abstract class SinkContract {
    /** The id of the row that the destination is made to refuse. */
    public static final long BAD_ID = 9001;

    /** That row's note has this many characters, and no other has over 100. */
    public static final int BAD_LENGTH = 300_000;

    private static final int ROWS = 1000;
    private static final int PARTITIONS = 4;
    private static final TableRules APPEND_ONLY = new TableRules(null, List.of(), List.of(), Map.of(), List.of(), true);

    /** A server of its own. */
    public interface Subject extends AutoCloseable {
        int port();

        /** For the pipeline's two tables, without TLS, through a relay at that address. It is asked once. */
        SinkConfig config(String address);

        /** Each row's version by its id, as a reader of the destination sees it. */
        Map<Long, Long> items();

        /** The {@code n} of each delivery, repeats included. */
        List<Long> log();

        /** As the destination's page in the docs says. */
        boolean canRepeat();

        /** Kills the server. */
        void crash();

        void restart();

        void refuseBadRow();

        void acceptBadRow();

        @Override
        void close();
    }

    private Pipeline pipeline;
    private Subject subject;
    private Tripwire wire;
    private SinkConfig config;
    private WorkerProcess source;
    private WorkerProcess sink;
    private long logged;

    protected abstract Subject start(Pipeline pipeline);

    @BeforeAll
    void startPipeline() {
        pipeline = new Pipeline().partitions(PARTITIONS).onGap(SourceConfig.OnGap.Repair);
        Writer.createTable(pipeline.source(), "items", ROWS);
        pipeline.source()
                .execute("CREATE TABLE log (n bigint NOT NULL, note text)", "ALTER TABLE log REPLICA IDENTITY FULL");
        appendToLog("first");
        source = pipeline.capture("items").capture("log", APPEND_ONLY).startSource();
        subject = start(pipeline);
        wire = new Tripwire(subject.port());
        config = subject.config(wire.address());
        sink = startSink(config);
        awaitInSync();
        assertThat(repeats()).as("repeats without a fault").isZero();
    }

    @AfterAll
    void stopPipeline() {
        pipeline.close();
        wire.close();
        subject.close();
    }

    @Test
    @Order(1)
    void aKillInsideABatchLosesNothingAndRepeatsOnlyAsDocumented() {
        Tripwire.Trap trap = wire.arm("tripped");
        appendToLog("tripped");
        trap.awaitCaught();
        sink.kill();
        trap.drop();
        assertThat(subject.log()).hasSizeLessThan((int) logged);

        pipeline.source().execute("UPDATE items SET version = 1", "DELETE FROM items WHERE id % 100 = 0");
        sink = startSink(config);
        awaitInSync();
        assertThat(repeats() > 0).as("whether a record repeated").isEqualTo(subject.canRepeat());
    }

    @Test
    @Order(2)
    void anOutageShowsAndTheSinkCatchesUp() {
        try (Writer writer = Writer.start(pipeline.source(), "items", 8)) {
            writer.awaitCommits(20);
            subject.crash();
            appendToLog("outage");
            Problem problem =
                    sink.await("the outage", status -> status.problem() != null).problem();
            assertThat(problem.message()).isNotBlank();
            writer.awaitCommits(20);
            subject.restart();
            sink.awaitState(State.Streaming);
            writer.awaitCommits(20);
        }
        awaitInSync();
    }

    @Test
    @Order(3)
    void aLateWriteOfAReplicaThatLostItsPartitionsUndoesNothing() {
        Tripwire.Trap trap = wire.arm("overtaken");
        pipeline.source().execute("UPDATE items SET version = 1000000, note = 'overtaken'");
        trap.awaitCaught();
        sink.freeze();
        appendToLog("rebalance");
        pipeline.source().execute("UPDATE items SET version = 1000001, note = 'newer'");
        try (WorkerProcess second = startSink(config)) {
            try {
                awaitHolding(second, PARTITIONS * 2);
                awaitInSync();
            } finally {
                trap.deliver();
                sink.thaw();
            }
            awaitHolding(second, PARTITIONS);
            awaitHolding(sink, PARTITIONS);
            appendToLog("shared");
            awaitInSync();
        }
        awaitHolding(sink, PARTITIONS * 2);
    }

    @Test
    @Order(4)
    void aRepairedGapReachesTheDestinationWithItsDeletes() {
        source.kill();
        pipeline.source().await("SELECT NOT active FROM pg_replication_slots WHERE slot_name = ?", pipeline.slot());
        pipeline.source()
                .execute(
                        "SELECT pg_drop_replication_slot('" + pipeline.slot() + "')",
                        "DELETE FROM items WHERE id BETWEEN 701 AND 750",
                        "UPDATE items SET version = 1000002 WHERE id > 900",
                        "INSERT INTO items VALUES (5000, 1, 'in the gap')");
        source = pipeline.startSource();
        source.await(
                "the repaired gap",
                status -> status.source() != null
                        && status.source().gaps() != null
                        && status.source().gaps().stream()
                                .anyMatch(gap -> gap.reason() == GapReason.SlotMissing && gap.repairedAt() != null));
        awaitInSync();
        assertThat(subject.items()).containsKey(5000L).doesNotContainKey(701L);
    }

    @Test
    @Order(5)
    void aBadRecordHaltsOrBecomesALetterAndArrivesOnReplay() {
        subject.refuseBadRow();
        pipeline.source()
                .execute("INSERT INTO items VALUES (" + BAD_ID + ", 1, rpad('', " + BAD_LENGTH + ", 'secret'))");
        pipeline.source().execute("UPDATE items SET version = 1000003 WHERE id < 100");
        Problem problem = sink.awaitProblem("BadRecord");
        assertThat(problem.message()).contains("offset", "items");
        assertThat(sink.log() + problem).doesNotContain("secretsecret");
        assertThat(subject.items()).doesNotContainKey(BAD_ID);
        sink.close();

        String box = pipeline.sinkId().qualified() + ".letters";
        pipeline.kafka().createTopic(box, 1, SinkConfig.DeadLetters.topicSettings(Topics.DEFAULT_MAX_EVENT_BYTES));
        sink = startSink(withLetters(box, "first"));
        awaitLetters(1);
        Map<Long, Long> others = sourceItems();
        others.remove(BAD_ID);
        awaitItems(others);
        assertThat(pipeline.kafka().read(box))
                .isNotEmpty()
                .allSatisfy(letter -> assertThat(letter.key()).contains(Long.toString(BAD_ID)));
        sink.close();

        subject.acceptBadRow();
        sink = startSink(withLetters(box, "second"));
        awaitInSync();
        awaitLetters(0);
    }

    /** In one transaction. Only the later rows have the note, so that a trap on it lets the earlier ones through. */
    private void appendToLog(String note) {
        pipeline.source()
                .execute("INSERT INTO log SELECT " + logged + " + i, CASE WHEN i > " + ROWS / 2 + " THEN '" + note
                        + "' ELSE repeat('-', 100) END FROM generate_series(1, " + ROWS + ") i");
        logged += ROWS;
    }

    private WorkerProcess startSink(SinkConfig chosen) {
        return pipeline.start(pipeline.workerConfig(chosen, WorkerConfig.Intent.Run));
    }

    private SinkConfig withLetters(String box, String replay) {
        return new SinkConfig(
                config.destination(),
                config.schemaTopic(),
                config.tables(),
                config.writing(),
                new SinkConfig.DeadLetters(box, replay),
                null);
    }

    private static void awaitHolding(WorkerProcess replica, int partitions) {
        replica.await(
                partitions + " partitions",
                status -> status.state() == State.Streaming
                        && status.sink() != null
                        && status.sink().partitions() == partitions);
    }

    private void awaitLetters(long count) {
        sink.await(
                count + " dead letters",
                status -> status.state() == State.Streaming
                        && status.sink() != null
                        && status.sink().deadLetters() == count);
    }

    private void awaitInSync() {
        awaitItems(sourceItems());
        Set<Long> expected = LongStream.rangeClosed(1, logged).boxed().collect(Collectors.toSet());
        Wait.until(
                "all of the log",
                Wait.DEADLINE,
                () -> new HashSet<>(subject.log()).equals(expected) && repeats() >= 0,
                () -> subject.log().size() + " of " + logged + "\n" + sink.describe());
        if (!subject.canRepeat()) {
            assertThat(repeats()).as("repeats").isZero();
        }
    }

    private void awaitItems(Map<Long, Long> expected) {
        Wait.until(
                "the destination to equal the source",
                Wait.DEADLINE,
                () -> subject.items().equals(expected),
                () -> subject.items().size() + " of " + expected.size() + " rows\n" + sink.describe() + "\n"
                        + source.describe());
    }

    /** Counted against the topic, since a repair sends a keyless table's rows again. */
    private long repeats() {
        return (long) subject.log().size() - pipeline.records("log").size();
    }

    private Map<Long, Long> sourceItems() {
        return pipeline
                .source()
                .rows("SELECT id, version FROM items", row -> Map.entry(row.getLong(1), row.getLong(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
}
