package dev.continuo.e2e.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.source.Asks;
import dev.continuo.e2e.source.Events;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Gap;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.RedisSource;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.protocol.WorkerStatus.State;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** The steps share one pipeline. Each stream meets a fault of its own, and {@code steady} must get through all of them. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RedisStreamsIT {
    private static final List<String> STREAMS =
            List.of("steady", "unread", "unacknowledged", "holed", "deleted", "ungrouped");

    private final RedisServer primary = RedisServer.start("notify-keyspace-events \"\"");
    private final RedisServer replica = primary.startReplica();
    private final Pipeline pipeline = RedisTables.pipeline(source(STREAMS));
    private final String group = pipeline.sourceId().qualified();
    private final Map<String, List<String>> due = new HashMap<>();
    private RedisServer redis = primary;
    private WorkerProcess source;

    @AfterAll
    void stop() {
        pipeline.close();
        replica.close();
        primary.close();
    }

    @Test
    @Order(1)
    void entriesComeInOrderAndTrimmingWhatWasDeliveredIsNoGap() {
        STREAMS.forEach(stream -> add(stream, 3));
        add("steady", 1500);
        redis.call("XDEL", "steady", due.get("steady").remove(1200));
        redis.call("XGROUP", "CREATE", "steady", "theirs", 0);
        source = pipeline.startSource();
        source.awaitState(State.Streaming);
        awaitAll();
        Wait.until("the acknowledgements", () -> STREAMS.stream().allMatch(stream -> pending(stream) == 0));

        redis.call("XTRIM", "steady", "MAXLEN", 0);
        add("steady", 2);
        awaitAll();
        assertThat(Events.ops(pipeline, "streams.steady")).containsOnly("c");
        assertThat(source.status().source().gaps()).isEmpty();
    }

    @Test
    @Order(2)
    void aKillLosesNothingAndEachLossIsNamed() {
        Wait.until("the acknowledgements", () -> pending("steady") == 0);
        pipeline.kafka().process().signal("STOP");
        try {
            add("steady", 5);
            lose("unacknowledged");
            Wait.until("the entries to be read", () -> pending("steady") == 5 && pending("unacknowledged") == 1);
            long rounds = looks();
            Wait.until("further rounds", () -> looks() > rounds + 5L * STREAMS.size());
            source.kill();
        } finally {
            pipeline.kafka().process().signal("CONT");
        }
        assertThat(pending("steady")).as("what Kafka has not committed").isEqualTo(5);
        if (redis.call("COMMAND", "LIST", "FILTERBY", "PATTERN", "xdelex").equals(List.of("xdelex"))) {
            // From Redis 8.2 on.
            assertThat(redis.call("XTRIM", "unacknowledged", "MAXLEN", 0, "ACKED"))
                    .isEqualTo(3L);
        }
        add("steady", 5);
        redis.call("XTRIM", "unacknowledged", "MAXLEN", 0);
        lose("unread");
        add("unread", 2);
        redis.call("XTRIM", "unread", "MAXLEN", 2);
        add("holed", 1);
        redis.call("XDEL", "holed", lose("holed"));
        add("holed", 1);
        redis.call("DEL", "deleted");
        redis.call("XGROUP", "DESTROY", "ungrouped", group);
        add("ungrouped", 1);

        source = pipeline.startSource();
        RedisTables.awaitIds(pipeline, "steady", due.get("steady"));
        WorkerStatus halted =
                source.await("five gaps", status -> status.source().gaps().size() == 5 && status.problem() != null);
        assertThat(halted.continuous()).isFalse();
        assertThat(halted.source().gaps())
                .extracting(gap -> gap.unrepaired().get(0).table(), Gap::reason)
                .containsExactlyInAnyOrder(
                        tuple("unread", GapReason.LogPurged),
                        tuple("unacknowledged", GapReason.LogPurged),
                        tuple("holed", GapReason.LogPurged),
                        tuple("deleted", GapReason.TableChanged),
                        tuple("ungrouped", GapReason.SlotMissing));
        Asks.awaitCheck(source, WorkerStatus.Source::retentionHealthy, "EntriesLost");
        assertThat(RedisTables.ids(pipeline, "unread")).hasSize(3);

        add("deleted", 1);
        // It is set aside for its group, and now loses entries too.
        due.get("ungrouped").remove(3);
        add("ungrouped", 1);
        redis.call("XTRIM", "ungrouped", "MAXLEN", 1);
        Asks.repair(source, "first");
        Gap trimmed = RedisTables.awaitRepaired(source, 6);
        assertThat(trimmed.reason()).isEqualTo(GapReason.LogPurged);
        assertThat(trimmed.tables()).containsExactly(new TableName("streams", "ungrouped"));
        STREAMS.forEach(stream -> add(stream, 1));
        awaitAll();
    }

    @Test
    @Order(3)
    void aFailoverIsAGapOnlyWhereItLostEntries() {
        primary.awaitReplica();
        replica.promote();
        assertThat(Asks.awaitCheck(source, WorkerStatus.Source::failoverReady, "SeveralPrimaries")
                        .message())
                .startsWith(replica.address());
        String stream = "holed";
        List<String> shared = replica.list("XRANGE", stream, "-", "+").stream()
                .map(entry -> ((List<?>) entry).get(0).toString())
                .toList();
        add(stream, 2);
        RedisTables.awaitIds(pipeline, stream, due.get(stream));
        List<String> sent = List.copyOf(due.get(stream));
        // As many as were lost, so that no count shows it.
        redis = replica;
        add(stream, 2);
        add("steady", 2);
        primary.kill();

        assertThat(source.awaitProblem("HistoryDiverged").message()).contains(stream);
        Asks.repair(source, "second");
        assertThat(RedisTables.awaitRepaired(source, 7).tables()).containsExactly(new TableName("streams", stream));
        due.get(stream).addAll(sent.size(), shared);
        awaitAll();
    }

    @Test
    @Order(4)
    void aStreamThatLeavesLosesOurGroupAndOneThatJoinsCanStartAtItsEnd() {
        source.kill();
        lose("late");
        RedisSource changed = source(List.of("steady", "late"));
        List<SourceConfig.Table> tables = changed.tables(pipeline.sourceId().qualified());
        SourceConfig config = pipeline.capture("streams.late", tables.get(1).rules())
                .snapshot(new SourceConfig.Snapshot(1, null, SourceConfig.SnapshotMode.Never))
                .sourceConfig();
        source = pipeline.start(
                pipeline.workerConfig(config.withDatabase(changed).withTables(tables), WorkerConfig.Intent.Run));
        source.awaitState(State.Streaming);
        add("late", 2);
        RedisTables.awaitIds(pipeline, "late", due.get("late"));
        assertThat(redis.list("XINFO", "GROUPS", "unread")).isEmpty();
    }

    @Test
    @Order(5)
    void cleanUpRemovesOnlyOurGroup() {
        source.kill();
        assertThat(redis.list("XINFO", "GROUPS", "steady")).hasSize(2);
        redis.call("DEL", "deleted");
        pipeline.startSource(WorkerConfig.Intent.CleanUp).awaitState(State.CleanedUp);
        assertThat(redis.list("XINFO", "GROUPS", "steady"))
                .singleElement()
                .asString()
                .contains("theirs");
        assertThat(redis.list("XINFO", "GROUPS", "late")).isEmpty();
    }

    private RedisSource source(List<String> streams) {
        return new RedisSource(RedisServer.endpoint(replica, primary), 0, streams, List.of());
    }

    private void add(String stream, int count) {
        for (int i = 0; i < count; i++) {
            due.computeIfAbsent(stream, unused -> new ArrayList<>()).add(lose(stream));
        }
    }

    /** Adds an entry that is not expected to arrive. */
    private String lose(String stream) {
        return redis.call("XADD", stream, "*", "n", System.nanoTime()).toString();
    }

    private long pending(String stream) {
        return (Long) redis.list("XPENDING", stream, group).get(0);
    }

    private long looks() {
        return Long.parseLong(redis.call("INFO", "commandstats")
                .toString()
                .replaceFirst("(?s).*xinfo\\|stream:calls=(\\d+).*", "$1"));
    }

    private void awaitAll() {
        due.forEach((stream, ids) -> RedisTables.awaitIds(pipeline, stream, ids));
    }
}
