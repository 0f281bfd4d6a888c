package dev.continuo.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.redis.RedisCluster;
import dev.continuo.e2e.redis.RedisServer;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.RedisSink.Table;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.worker.event.TableSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A real worker on a cluster of three, with a table of each type that can be compared. */
class RedisSinkVerificationIT {
    private static final int ROWS = 2500;

    @Test
    void aVerificationFindsAndMendsWhatOthersDidAndEndsAGap() throws IOException {
        try (RedisCluster cluster = new RedisCluster();
                Pipeline pipeline = new Pipeline().partitions(2);
                Events events = new Events(pipeline)) {
            Map<String, Table> tables = Map.of(
                    pipeline.topic("hashes"), new Table(RedisSink.Type.Hash, "h[1]:${id}"),
                    pipeline.topic("strings"), new Table(RedisSink.Type.String, "s:${id}"),
                    pipeline.topic("ranks"), new Table(RedisSink.Type.SortedSet, "ranks", "v", null, false, 0),
                    pipeline.topic("log"), new Table(RedisSink.Type.Stream, "log"));
            List<TableSchema> shapes = Stream.of("hashes", "strings", "ranks", "log")
                    .map(events::simpleTable)
                    .toList();
            shapes.forEach(shape -> events.upsertRange(shape, 1, ROWS, "1.5").delete(shape, 4));
            events.commit();
            SinkConfig config = new SinkConfig(
                    // A poll then takes several writes.
                    new RedisSink(withDocumentedRights(cluster), 0, tables, 700, null, false),
                    pipeline.schemaTopic(),
                    pipeline.sinkConfig().tables());
            WorkerProcess sink = pipeline.start(pipeline.workerConfig(config, WorkerConfig.Intent.Run));
            long applied = 4 * (ROWS + 1);
            Expect.caughtUp(sink, applied);

            // The sink notices a shard that is emptied under it, and loads that one again.
            RedisServer emptied = cluster.owner(RedisCluster.slot("ranks"));
            emptied.call("FLUSHALL");
            Wait.until(
                    "the shard to be loaded again",
                    () -> emptied.call("ZCARD", "ranks").equals(ROWS - 1L));
            Expect.caughtUp(sink, applied);
            assertThat(sink.log()).contains("flushed");
            assertThat(cluster.call("XLEN", "log")).isEqualTo(ROWS + 1L);

            cluster.call("DEL", "h[1]:1");
            cluster.call("HSET", "h[1]:2", "v", "wrong");
            cluster.call("HSET", "h[1]:3", "theirs", "kept");
            cluster.call("HSET", "h[1]:4", "id", 4);
            cluster.call("SET", "h[1]:count", "kept");
            cluster.call("HSET", "h[1]:5:other", "id", "kept");
            IntStream.rangeClosed(1001, 2200).forEach(id -> cluster.call("DEL", "s:" + id));
            cluster.call("SET", "s:2", "wrong");
            cluster.call("SET", "s:0", "extra");
            cluster.call("ZREM", "ranks", 1);
            cluster.call("ZADD", "ranks", 9, 2, 9, "stranger");
            Outcome found = Expect.verified(sink, "look", false, "DifferencesFound");
            assertThat(found.tables().stream().map(one -> List.of(one.missing(), one.extra(), one.changed())))
                    .containsExactly(List.of(1L, 1L, 1L), List.of(1200L, 1L, 1L), List.of(1L, 1L, 1L));
            assertThat(found.tables().get(0).samples())
                    .contains(new Outcome.Sample(Outcome.Difference.Changed, "h[1]:2"));

            // As after a pause that outlasted the topic's tombstones.
            sink.close();
            for (RedisServer node : cluster.nodes()) {
                for (Object key : node.list("KEYS", "continuo:*:offset:*hashes*")) {
                    node.call(
                            "SET",
                            key,
                            node.call("GET", key).toString().replace("\"expired\":false", "\"expired\":true"));
                }
            }
            events.delete(shapes.get(0), 6).upsert(shapes.get(0), 7, "later").commit();
            WorkerProcess halted = pipeline.start(pipeline.workerConfig(config, WorkerConfig.Intent.Run));
            assertThat(halted.awaitProblem("TopicTruncated").message()).contains("mend: true");
            Expect.verified(halted, "heal", true, "Mended");
            Expect.caughtUp(halted, applied + 2);

            assertThat(Expect.verified(halted, "again", false, "PartlyChecked").tables())
                    .hasSize(3)
                    .allSatisfy(table -> assertThat(table.differences()).isZero());
            assertThat(Stream.of(1, 2, 4, 6, 7).map(id -> cluster.call("HGET", "h[1]:" + id, "v")))
                    .containsExactly("1.5", "1.5", "", "", "later");
            assertThat(List.of(
                            cluster.call("HGET", "h[1]:3", "theirs"),
                            cluster.call("GET", "h[1]:count"),
                            cluster.call("HGET", "h[1]:5:other", "id")))
                    .containsOnly("kept");
            assertThat(cluster.call("GET", "s:2200")).isEqualTo("{\"id\":2200,\"v\":\"1.5\"}");
            assertThat(cluster.call("ZMSCORE", "ranks", 1, 2)).isEqualTo(List.of("1.5", "1.5"));
            // A name runs once, whichever worker ran it.
            assertThat(Expect.verified(halted, "look", false, "DifferencesFound"))
                    .isEqualTo(found);
        }
    }

    /** Without those for MULTI, which a cluster must not need. */
    private static Endpoint withDocumentedRights(RedisCluster cluster) throws IOException {
        List<String> lines = Files.readAllLines(Tools.CHECKOUT.resolve("docs/sink-redis.md")).stream()
                .filter(line -> line.startsWith("ACL SETUSER") && !line.contains("+multi"))
                .map(line -> line.substring("ACL ".length()).replace("~order:*", "~h?1?:* ~s:* ~ranks ~log"))
                .toList();
        for (RedisServer node : cluster.nodes()) {
            lines.forEach(line -> node.call("ACL", (Object[]) line.split(" ", -1)));
        }
        Endpoint seed = RedisServer.endpoint(cluster.nodes().get(2));
        return new Endpoint(seed.hosts(), Scratch.credentials("sink", "PASSWORD"), seed.tls());
    }
}
