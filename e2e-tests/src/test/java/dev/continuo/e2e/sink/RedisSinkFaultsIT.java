package dev.continuo.e2e.sink;

import static dev.continuo.e2e.sink.RedisReplica.PARTITION;
import static dev.continuo.e2e.sink.RedisReplica.SIMPLE;
import static dev.continuo.e2e.sink.RedisReplica.fails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.redis.RedisCluster;
import dev.continuo.e2e.redis.RedisServer;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.RedisSink.Table;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.Audit;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Comparison;
import dev.continuo.worker.sink.LetterLedger;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stale replica, and a Redis that goes back or moves its slots. The driver runs in this JVM unless Kafka has a part. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RedisSinkFaultsIT {
    private static final Table HASH = new Table(RedisSink.Type.Hash, "t:${id}");

    /** Each row gets a list of its own, whose length shows a loss or a repeat. */
    private static final Table LISTS = new Table(RedisSink.Type.List, "t:${id}");

    private static final int ROWS = 30;

    private final RedisCluster cluster = new RedisCluster();

    @BeforeEach
    void reset() {
        cluster.nodes().forEach(node -> node.call("FLUSHALL"));
    }

    @AfterAll
    void stop() {
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStaleReplicaWritesNothingAndWhatRedisLosesIsAppliedAgain(boolean multiExec) throws Exception {
        try (RedisServer primary = RedisServer.start();
                RedisServer lagging = primary.startReplica()) {
            RedisSink sink = RedisReplica.sink(RedisServer.endpoint(primary, lagging), multiExec, HASH);
            try (RedisReplica stale = new RedisReplica(sink, SIMPLE);
                    RedisReplica holder = new RedisReplica(sink, SIMPLE)) {
                holder.upsert(1, "old").upsert(1, "new").write();
                fails("Fenced", () -> stale.upsert(1, "old").write());
                Wait.until("the copy", () -> lagging.call("HGET", "t:1", "v").equals("new"));

                lagging.promote();
                holder.upsert(1, "newest").write();
                primary.call("REPLICAOF", Network.HOST, lagging.port());
                fails("TopologyChanged", holder::check);
            }
            try (RedisReplica next = new RedisReplica(sink, SIMPLE)) {
                assertThat(next.offset()).isEqualTo(2);
                next.upsert(1, "newest").write();
                assertThat(lagging.call("HGET", "t:1", "v")).isEqualTo("newest");

                lagging.call("FLUSHALL");
                assertThat(fails("Fenced", next::check).message()).contains("flushed");
                fails("Fenced", () -> next.upsert(2, "after").write());
                assertThat(lagging.call("DBSIZE")).isEqualTo(0L);
            }
            try (RedisReplica next = new RedisReplica(sink, SIMPLE)) {
                assertThat(next.offset()).isZero();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everyCallSeesAWriteThatWasLeftRunningToItsEnd(boolean multiExec) throws Throwable {
        List<ThrowingConsumer<RedisReplica>> calls = List.of(
                replica -> replica.destination.finish(),
                replica -> replica.upTo(3).begin(),
                replica -> replica.destination.positions(),
                replica -> replica.destination.catchUps(),
                replica -> replica.destination.claim(List.of(PARTITION)),
                replica -> replica.destination.prepare(RedisReplica.TOPIC, replica.history),
                replica -> replica.destination.noteCaughtUp(Map.of()),
                replica -> replica.destination.noteExpired(PARTITION, new CatchUp(0, 0, false)),
                replica -> replica.post(0),
                replica -> replica.replay(replica.upTo(3).take()),
                RedisReplica::check);
        String lock = mendLock(RedisReplica.SINK, PARTITION.topic());
        try (RedisServer redis = RedisServer.start()) {
            RedisSink sink = RedisReplica.sink(RedisServer.endpoint(redis), multiExec, LISTS);
            for (ThrowingConsumer<RedisReplica> call : calls) {
                redis.call("FLUSHALL");
                try (RedisReplica replica = new RedisReplica(sink, SIMPLE)) {
                    redis.call("SET", lock, "a mend");
                    redis.call("CONFIG", "RESETSTAT");
                    replica.upTo(2).begin();
                    Wait.until(
                            "the write to be turned away",
                            () -> redis.call("INFO", "commandstats").toString().matches("(?s).*cmdstat_e(val|xec).*"));
                    redis.call("DEL", lock);
                    assertThat(redis.list("KEYS", "t:*")).isEmpty();

                    call.accept(replica);
                    assertThat(Stream.of("t:0", "t:1").map(key -> redis.call("LLEN", key)))
                            .as("after call %d", calls.indexOf(call))
                            .containsOnly(1L);
                }
            }
            try (RedisReplica stale = new RedisReplica(sink, SIMPLE);
                    RedisReplica holder = new RedisReplica(sink, SIMPLE)) {
                stale.upTo(holder.offset() + 1).begin();
                fails("Fenced", stale.destination::positions);
            }
        }
    }

    @Test
    void statusCountsNoWriteOfABacklogBeforeRedisHasIt() {
        int rows = 7000;
        try (RedisServer redis = RedisServer.start();
                Pipeline pipeline = new Pipeline();
                Events events = new Events(pipeline)) {
            TableSchema t = events.simpleTable("t");
            events.upsertRange(t, 1, rows, "v").commit();
            // Each poll is one write, which is left running, and which the lock holds up.
            RedisSink destination =
                    new RedisSink(RedisServer.endpoint(redis), 0, Map.of(t.topic(), LISTS), 2000, true, false);
            String lock = mendLock(pipeline.sinkId(), t.topic());
            redis.call("SET", lock, "a mend");
            WorkerProcess sink = start(pipeline, destination);
            Wait.until(
                    "the sink to try again",
                    () -> redis.call("INFO", "commandstats").toString().matches("(?s).*cmdstat_watch:calls=\\d\\d.*"));
            assertThat(redis.list("KEYS", "t:*")).isEmpty();
            assertThat(sink.status().sink().rowsWritten()).isZero();
            assertThat(sink.status().sink().lagRecords()).isGreaterThanOrEqualTo(rows);
            assertThat(sink.status().state()).isNotEqualTo(WorkerStatus.State.Streaming);

            redis.call("DEL", lock);
            Expect.caughtUp(sink, rows);
            assertThat(IntStream.rangeClosed(1, rows).mapToObj(id -> redis.call("LLEN", "t:" + id)))
                    .containsOnly(1L);
        }
    }

    @Test
    void aBacklogOfTheLargestEventsFitsTheHeap() {
        String large = "x".repeat(47 << 20);
        try (RedisServer redis = RedisServer.start();
                Pipeline pipeline = new Pipeline();
                Events events = new Events(pipeline)) {
            TableSchema t = events.simpleTable("t");
            events.upsertRange(t, 1, 4, large).commit();
            RedisSink destination = new RedisSink(RedisServer.endpoint(redis), Map.of(t.topic(), HASH));
            Expect.caughtUp(start(pipeline, destination), 4);
            assertThat(IntStream.rangeClosed(1, 4).mapToObj(id -> redis.call("HSTRLEN", "t:" + id, "v")))
                    .containsOnly((long) large.length());
        }
    }

    @Test
    void aServerThatRestartsEmptyIsLoadedAgain() throws Exception {
        try (RedisServer redis = RedisServer.start()) {
            RedisSink sink = RedisReplica.sink(RedisServer.endpoint(redis), null, HASH);
            try (RedisReplica replica = new RedisReplica(sink, SIMPLE)) {
                replica.upTo(5).write();
                redis.kill();
                redis.restart();
                fails("DatabaseUnreachable", () -> replica.upTo(6).write());
            }
            try (RedisReplica next = new RedisReplica(sink, SIMPLE)) {
                assertThat(next.offset()).isZero();
            }
        }
    }

    @Test
    void inAClusterOnlyTheShardThatLostItsDataIsLoadedAgain() throws Exception {
        try (RedisReplica stale = open();
                RedisReplica holder = open()) {
            holder.upTo(ROWS).write();
            fails("Fenced", () -> stale.upTo(ROWS).write());
            assertThat(lengths(ROWS)).containsOnly(1L);

            cluster.nodes().get(1).call("FLUSHALL");
            assertThat(lengths(ROWS)).containsOnly(0L, 1L);
            fails("Fenced", holder::check);
        }
        try (RedisReplica next = open()) {
            assertThat(next.offset()).isZero();
            next.upTo(ROWS + 5).write();
            assertThat(lengths(ROWS + 5)).containsOnly(1L);
        }
        fails("TopologyUnsupported", () -> new RedisReplica(RedisReplica.sink(seed(), true, LISTS), SIMPLE));
    }

    @Test
    void inAClusterALoadPastADeadLetterRepeatsEntriesAndMeetsTheRecordAgain() throws Exception {
        try (RedisReplica replica = open()) {
            replica.upTo(ROWS).write();
            List<Change> bad = replica.upTo(ROWS + 1).take();
            replica.post(0);
            replica.post(1);
            replica.replay(bad);
            assertThat(lengths(ROWS + 1)).containsOnly(1L);
            assertThat(replica.destination.letters().counts()).containsEntry(PARTITION, new LetterLedger.Count(1, 0));
        }
        cluster.nodes().get(0).call("FLUSHALL");
        try (RedisReplica next = open()) {
            assertThat(next.destination.letters().counts()).isEmpty();
            next.upTo(ROWS + 2).write();
            assertThat(lengths(ROWS + 2)).containsOnly(1L, 2L).endsWith(1L);
        }
    }

    @Test
    void writesFollowASlotWhileItMovesAndAfterwards() throws Exception {
        int slot = RedisCluster.slot("t:1");
        RedisServer from = cluster.owner(slot);
        RedisServer to = cluster.nodes().stream()
                .filter(node -> !node.equals(from))
                .findFirst()
                .orElseThrow();
        try (RedisReplica replica = open()) {
            replica.upTo(ROWS).write();
            cluster.beginMove(slot, to);
            replica.upsert(2, "b").upsert(1, "while").upsert(2, "c").write();
            cluster.endMove(slot, to);
            replica.upsert(1, "after").write();
            replica.check();
            replica.upsert(1, "known").write();
            assertThat(to.list("LRANGE", "t:1", 0, -1))
                    .hasSize(4)
                    .asString()
                    .containsSubsequence("while", "after", "known");
            assertThat(cluster.call("LLEN", "t:2")).isEqualTo(3L);
        }
        try (RedisReplica next = open()) {
            assertThat(next.offset()).isEqualTo(ROWS + 5);
        }
    }

    @Test
    void theOffsetsSurviveANewShardAndTheMoveOfTheirOwnSlot() throws Exception {
        RedisServer added = cluster.addNode();
        try (RedisReplica replica = open()) {
            replica.upTo(ROWS).write();
            for (int slot : List.of(RedisCluster.slot("t:3"), 16_383)) {
                cluster.beginMove(slot, added);
                cluster.endMove(slot, added);
            }
            fails("TopologyChanged", replica::check);
        }
        try (RedisReplica next = open()) {
            assertThat(next.offset()).isEqualTo(ROWS);
            next.upTo(ROWS + 5).write();
            assertThat(lengths(ROWS + 5)).containsOnly(1L);
        }
        added.call("FLUSHALL");
        try (RedisReplica next = open()) {
            assertThat(next.offset()).isZero();
            next.upTo(ROWS + 5).write();
            assertThat(lengths(ROWS + 5)).doesNotContain(0L);
        }
    }

    @Test
    void inAClusterAFailoverToAReplicaThatLagsIsMadeGood() throws Exception {
        try (RedisCluster own = new RedisCluster()) {
            RedisServer seed = own.nodes().get(0);
            RedisServer primary = own.nodes().get(1);
            RedisServer standby = own.addNode();
            standby.call("CLUSTER", "REPLICATE", primary.call("CLUSTER", "MYID"));
            RedisSink sink = RedisReplica.sink(RedisServer.endpoint(seed), null, LISTS);
            try (RedisReplica replica = new RedisReplica(sink, SIMPLE)) {
                replica.upTo(ROWS).write();
                Wait.until(
                        "the copy",
                        () -> standby.call("INFO", "replication").toString().contains("master_link_status:up")
                                && standby.call("DBSIZE").equals(primary.call("DBSIZE")));
                standby.call("CONFIG", "SET", "masteruser", "nobody", "masterauth", "wrong");
                primary.call("CLIENT", "KILL", "TYPE", "replica");
                replica.upTo(2 * ROWS).write();
                primary.kill();
                fails("DatabaseUnreachable", replica::check);
            }
            standby.call("CLUSTER", "FAILOVER", "TAKEOVER");
            Wait.until(
                    "the new primary", () -> own.owner(RedisCluster.SLOTS / 2).equals(standby));
            Wait.until(
                    "its slots",
                    () -> standby.call("CLUSTER", "INFO").toString().contains("cluster_state:ok"));
            assertThat(lengths(own, 2 * ROWS)).containsOnly(0L, 1L);
            try (RedisReplica next = new RedisReplica(sink, SIMPLE)) {
                assertThat(next.offset()).isEqualTo(ROWS);
                next.upTo(2 * ROWS + 5).write();
                assertThat(lengths(own, 2 * ROWS + 5)).containsOnly(1L);
            }
        }
    }

    @Test
    void recordsThatKafkaDroppedAreAGapUntilAPersonMovesTheOffsets() throws Exception {
        try (Pipeline pipeline = new Pipeline();
                Events events = new Events(pipeline)) {
            TableSchema log = events.keylessTable("log");
            IntConsumer append = n -> events.event(log, null, Events.envelope("c", "null", Events.row(log, n)))
                    .commit();
            WorkerConfig config = worker(pipeline, log, new Table(RedisSink.Type.List, "log"));
            append.accept(1);
            try (WorkerProcess sink = pipeline.start(config)) {
                Expect.caughtUp(sink, 1);
            }
            append.accept(2);
            append.accept(3);
            long start = pipeline.records("log").get(2).offset();
            pipeline.kafka()
                    .admin()
                    .deleteRecords(Map.of(new TopicPartition(log.topic(), 0), RecordsToDelete.beforeOffset(start)))
                    .all()
                    .get();
            WorkerProcess sink = pipeline.start(config);
            assertThat(sink.awaitProblem("TopicTruncated").message()).contains("position.nextOffset");
            assertThat(cluster.call("LLEN", "log")).isEqualTo(1L);

            // As the message says. A new sink, or one whose Redis was flushed, has no offsets either.
            List<String> keys = offsetKeys();
            assertThat(keys).hasSizeGreaterThanOrEqualTo(3);
            sink.close();
            keys.forEach(key -> cluster.call("DEL", key));
            sink = pipeline.start(config);
            assertThat(sink.awaitProblem("TopicTruncated").message()).contains("needs offset 0");
            assertThat(offsetKeys()).hasSameSizeAs(keys);
            for (String key : offsetKeys()) {
                String mark = cluster.call("GET", key).toString();
                cluster.call("SET", key, mark.replace("\"nextOffset\":0", "\"nextOffset\":" + start));
            }
            Expect.caughtUp(sink, 1);
            assertThat((List<?>) cluster.call("LRANGE", "log", 0, -1))
                    .hasSize(2)
                    .asString()
                    .containsSubsequence("{\"n\":1}", "{\"n\":3}");
        }
    }

    @Test
    void aValueThatRedisCannotHoldHaltsByTableColumnAndOffset() {
        try (Pipeline pipeline = new Pipeline();
                Events events = new Events(pipeline)) {
            TableSchema ranks = events.simpleTable("ranks");
            events.upsert(ranks, 1, "1")
                    .upsert(ranks, 2, "private\0")
                    .upsert(ranks, 3, "3")
                    .commit();
            WorkerProcess sink = pipeline.start(
                    worker(pipeline, ranks, new Table(RedisSink.Type.SortedSet, "ranks", "v", null, false, 0)));
            assertThat(sink.awaitProblem("BadRecord").message())
                    .contains("public.ranks", "column v", "offset 1")
                    .doesNotContain("private");
            assertThat(cluster.call("ZRANGE", "ranks", 0, -1)).isEqualTo(List.of("1"));

            // The skip that the docs describe.
            for (String key : offsetKeys()) {
                cluster.call(
                        "SET",
                        key,
                        cluster.call("GET", key).toString().replace("\"nextOffset\":1", "\"nextOffset\":2"));
            }
            Expect.caughtUp(sink, 2);
            assertThat(cluster.call("ZRANGE", "ranks", 0, -1)).isEqualTo(List.of("1", "3"));
        }
    }

    @Test
    void aReplayLeavesANewerRowAloneOnAShardThatIsAhead() {
        int overOnePoll = 26_000;
        try (Pipeline pipeline = new Pipeline();
                Events events = new Events(pipeline)) {
            TableSchema t = events.simpleTable("t");
            String box = pipeline.sinkId().qualified() + ".letters";
            pipeline.kafka().createTopic(box, 1, Map.of());
            RedisServer ahead = cluster.owner(RedisCluster.slot("t:1"));
            RedisServer behind = cluster.nodes().stream()
                    .filter(node -> !node.equals(ahead))
                    .findFirst()
                    .orElseThrow();
            ahead.call("SET", "t:1", "somebody else's");
            events.upsert(t, 1, "older").upsert(t, 2, "v").commit();
            Object key;
            Object earlier;
            try (WorkerProcess sink =
                    pipeline.start(worker(pipeline, t, HASH, new SinkConfig.DeadLetters(box, null)))) {
                Expect.caughtUp(sink, 1);
                key = behind.list("KEYS", "continuo:*:offset:*").get(0);
                earlier = behind.call("GET", key);
                ahead.call("DEL", "t:1");
                events.upsertRange(t, 3, overOnePoll, "v").upsert(t, 1, "newer").commit();
                Expect.caughtUp(sink, overOnePoll);
                sink.await(
                        "the letter",
                        status -> status.sink() != null && status.sink().deadLetters() == 1);
            }

            // As after that shard's failover to a replica that lags.
            behind.call("SET", key, earlier);
            WorkerProcess sink = pipeline.start(worker(pipeline, t, HASH, new SinkConfig.DeadLetters(box, "now")));
            sink.await(
                    "the replay and no lag",
                    status -> status.sink() != null
                            && status.sink().rowsWritten() >= overOnePoll
                            && status.sink().deadLetters() == 0
                            && status.sink().lagRecords() == 0);
            assertThat(ahead.call("HGET", "t:1", "v")).isEqualTo("newer");
        }
    }

    @Test
    void aMendHoldsTheSinkUpAndLeavesNewerChangesAlone() throws Exception {
        try (RedisReplica replica = new RedisReplica(RedisReplica.sink(seed(), null, HASH), SIMPLE);
                Audit audit = replica.driver.audit()) {
            List<Change> applied = replica.upTo(ROWS).take();
            replica.write(applied);
            cluster.call("DEL", "t:1");
            cluster.call("DEL", "t:2");
            cluster.call("DEL", "t:3");
            Comparison comparison = audit.compare(RedisReplica.TOPIC, replica.history);
            comparison.addApplied(applied);
            comparison.snapshot();
            assertThat(comparison.compare(true, 0).missing()).isEqualTo(3);

            List<Change> later = replica.delete(1).take();
            replica.write(later);
            assertThat(comparison.lock().get(PARTITION).nextOffset()).isEqualTo(ROWS + 2);
            comparison.addLater(later);
            cluster.nodes().forEach(node -> node.call("CONFIG", "RESETSTAT"));
            var write = CompletableFuture.runAsync(
                    () -> Unchecked.run(() -> replica.upsert(2, "newer").write()));
            Wait.until(
                    "the sink to try again",
                    () -> cluster.nodes().stream()
                            .anyMatch(node -> node.call("INFO", "commandstats")
                                    .toString()
                                    .matches("(?s).*cmdstat_eval:calls=\\d\\d.*")));
            assertThat(cluster.call("EXISTS", "t:2")).isEqualTo(0L);
            assertThat(comparison.mendSome()).isEqualTo(new Comparison.Step(2, 0, false));
            write.get();
            assertThat(Stream.of("t:1", "t:2", "t:3").map(key -> cluster.call("HGET", key, "v")))
                    .containsExactly("", "newer", "v");
        }
    }

    private static WorkerProcess start(Pipeline pipeline, RedisSink destination) {
        SinkConfig sink = new SinkConfig(
                destination, pipeline.schemaTopic(), pipeline.sinkConfig().tables());
        return pipeline.start(pipeline.workerConfig(sink, WorkerConfig.Intent.Run));
    }

    private static String mendLock(ResourceId sink, String topic) {
        return "continuo:" + sink.qualified() + ":mending:" + topic;
    }

    private RedisReplica open() throws Exception {
        return new RedisReplica(RedisReplica.sink(seed(), null, LISTS), SIMPLE);
    }

    private Endpoint seed() {
        return RedisServer.endpoint(cluster.nodes().get(0));
    }

    private WorkerConfig worker(Pipeline pipeline, TableSchema shape, Table table) {
        return worker(pipeline, shape, table, null);
    }

    private WorkerConfig worker(Pipeline pipeline, TableSchema shape, Table table, SinkConfig.DeadLetters letters) {
        SinkConfig sink = new SinkConfig(
                new RedisSink(seed(), Map.of(shape.topic(), table)),
                pipeline.schemaTopic(),
                pipeline.sinkConfig().tables(),
                SinkConfig.Writing.DEFAULT,
                letters,
                null);
        return pipeline.workerConfig(sink, WorkerConfig.Intent.Run);
    }

    private List<String> offsetKeys() {
        return cluster.nodes().stream()
                .flatMap(node -> node.list("KEYS", "continuo:*:offset:*").stream())
                .map(Object::toString)
                .toList();
    }

    private List<Long> lengths(int rows) {
        return lengths(cluster, rows);
    }

    private static List<Long> lengths(RedisCluster cluster, int rows) {
        return IntStream.range(0, rows)
                .mapToObj(id -> (Long) cluster.call("LLEN", "t:" + id))
                .toList();
    }
}
