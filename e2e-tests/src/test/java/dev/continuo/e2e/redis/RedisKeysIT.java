package dev.continuo.e2e.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.PrivateCa;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.source.Asks;
import dev.continuo.e2e.source.Events;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.Gap;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.RedisSource;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.WorkerStatus.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** One pipeline into PostgreSQL: from database 3, over TLS, as a user with no more than the documented grants. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RedisKeysIT {
    private static final String TABLE = "keys.app";
    private static final byte[] BINARY = {(byte) 0xff, 0, 1};

    private final PrivateCa ca = PrivateCa.create(Scratch.folder("ca"));
    private final int tlsPort = Network.freePort();
    private final RedisServer redis = RedisServer.startWithTls(ca, tlsPort);
    private final Pipeline pipeline = RedisTables.pipeline(new RedisSource(
            new Endpoint(
                    List.of(Network.HOST + ":" + tlsPort),
                    Scratch.credentials("cdc", "sesame"),
                    new PostgresConnection.Tls("verify-full", ca.certificate().toString(), ca.issueClient("cdc"))),
            3,
            List.of("app:log"),
            List.of(new RedisSource.Keys("app", "app:*"))));
    private WorkerProcess source;

    @AfterAll
    void stop() {
        pipeline.close();
        redis.close();
    }

    @Test
    @Order(1)
    void everyTypeArrivesExactlyFromTheLoadAndFromNotifications() {
        RedisTables.addUser(redis, "cdc", ">sesame ~app:log %R~app:* &__keyspace@3__:app:* " + RedisTables.COMMANDS);
        // With m, reading a deleted key causes a notification.
        redis.call("CONFIG", "SET", "notify-keyspace-events", "KAm");
        redis.call("SET", "app:elsewhere", "database 0");
        redis.call("SELECT", 3);
        redis.call("SET", "other", "no match");
        redis.call("XADD", "app:log", "1-1", "b", BINARY, "a", "1", "a", "2");
        writeEveryType("app:old:");
        source = pipeline.startSource();
        pipeline.startSink();
        source.awaitState(State.Streaming);
        writeEveryType("app:new:");
        redis.call("SET", new byte[] {'a', 'p', 'p', ':', (byte) 0xfe}, "");
        redis.call("XADD", "app:log", "18446744073709551615-0", "last", "é");

        List<String> rows = new ArrayList<>(List.of("base64:YXBwOv4= string \"\""));
        for (String prefix : List.of("app:old:", "app:new:")) {
            rows.addAll(List.of(
                    prefix + "text string \"snö \\\"☃\\\"\" 4102444800123",
                    prefix + "bytes string \"base64:/wAB\"",
                    prefix + "hash hash {\"a\":\"base64:/wAB\",\"z\":\"1\",\"base64:/wAB\":\"2\"}",
                    prefix + "list list [\"b\",\"a\",\"b\"]",
                    prefix + "set set [\"10\",\"9\",\"x\"]",
                    prefix + "zset zset {\"low\":\"-inf\",\"mid\":\"0.25\",\"top\":\"9007199254740992\"}"));
        }
        awaitSink("SELECT concat_ws(' ', key, type, value, expires_at_ms) FROM keys.app", rows);
        awaitSink(
                "SELECT id || ' ' || fields FROM streams.\"app:log\"",
                List.of(
                        "1-1 {\"b\":\"base64:/wAB\",\"a\":\"1\",\"a\":\"2\"}",
                        "18446744073709551615-0 {\"last\":\"é\"}"));
        assertThat(Asks.verify(source, "all", false).tables()).hasSize(2).allMatch(table -> table.differences() == 0);
        assertThat(source.log()).doesNotContain("sesame");
    }

    @Test
    @Order(2)
    void deletesExpiryEvictionAndRenamesArriveWithNoGap() {
        redis.call("DEL", "app:old:bytes");
        redis.call("PEXPIRE", "app:old:hash", 1);
        redis.call("RENAME", "app:old:list", "app:new:renamed");
        redis.call("RENAME", "app:old:set", "outside");
        redis.call("MOVE", "app:old:zset", 4);
        redis.call("PERSIST", "app:new:text");
        redis.call("HDEL", "app:new:hash", "a", BINARY);
        redis.call("SET", "app:new:set", "another type");
        redis.call("CONFIG", "SET", "maxmemory-policy", "volatile-random", "maxmemory", 1);
        Wait.until("the eviction", () -> redis.call("EXISTS", "app:old:text").equals(0L));
        redis.call("CONFIG", "SET", "maxmemory", 0);

        awaitSink(
                "SELECT concat_ws(' ', key, value, expires_at_ms) FROM keys.app WHERE key ~ 'old|renamed|text|hash|:set'",
                List.of(
                        "app:new:renamed [\"b\",\"a\",\"b\"]",
                        "app:new:text \"snö \\\"☃\\\"\"",
                        "app:new:hash {\"z\":\"1\"}",
                        "app:new:set \"another type\""));
        int events = Events.of(pipeline, TABLE).size();
        assertThat(Asks.verify(source, "after", false).tables()).allMatch(table -> table.differences() == 0);
        assertThat(Events.of(pipeline, TABLE)).hasSize(events);
        assertThat(source.status().source().gaps()).isEmpty();
    }

    @Test
    @Order(3)
    void aSwapAndALostSubscriptionAreGapsThatRepairThemselves() {
        for (Object key : redis.list("KEYS", "app:[ln]*")) {
            redis.call("COPY", key, key, "DB", 4);
        }
        // The stream's copy has its group too, so it goes on.
        redis.call("SWAPDB", 3, 4);
        Gap swap = RedisTables.awaitRepaired(source, 1);
        assertThat(swap.reason()).isEqualTo(GapReason.NotificationsMissed);
        assertThat(swap.message()).contains("SWAPDB");
        assertThat(swap.tables()).containsExactly(TableName.parse(TABLE));
        awaitSink("SELECT key FROM keys.app WHERE key !~ 'new'", List.of("app:old:zset"));

        // No look can fall between these, so only a comparison finds the key.
        redis.call("MULTI");
        redis.call("CONFIG", "SET", "notify-keyspace-events", "");
        redis.call("SET", "app:new:unannounced", "1");
        redis.call("CONFIG", "SET", "notify-keyspace-events", "KA");
        redis.call("EXEC");
        awaitSink("SELECT key FROM keys.app WHERE key ~ 'unannounced'", List.of("app:new:unannounced"));
        assertThat(Events.ops(pipeline, TABLE)).last().isEqualTo("r");

        redis.call("CONFIG", "SET", "notify-keyspace-events", "Kg$");
        assertThat(source.awaitProblem("NotificationsOff").message())
                .contains("lshzxe", "CONFIG SET notify-keyspace-events KA");
        redis.call("HSET", "app:unheard", "a", "b");
        redis.call("CONFIG", "SET", "notify-keyspace-events", "KA");
        assertThat(RedisTables.awaitRepaired(source, 2).reason()).isEqualTo(GapReason.NotificationsMissed);
        awaitSink("SELECT key FROM keys.app WHERE key !~ 'new'", List.of("app:old:zset", "app:unheard"));
    }

    @Test
    @Order(4)
    void aKeyThatCannotBeSentIsNamedAndAFlushWaitsForConsent() {
        redis.call("XADD", "app:unlisted", "*", "a", "b");
        assertThat(source.awaitProblem("UnreadableValue").message()).contains(TABLE, "value", "stream");
        redis.call("DEL", "app:unlisted");
        RedisTables.awaitRepaired(source, 3);

        Map<String, String> before = RedisTables.image(pipeline, TABLE);
        redis.call("MULTI");
        redis.call("MOVE", "app:log", 5);
        redis.call("FLUSHDB");
        redis.call("SELECT", 5);
        redis.call("MOVE", "app:log", 3);
        redis.call("SELECT", 3);
        redis.call("EXEC");
        assertThat(source.awaitProblem("NotificationsMissed").message())
                .contains("FLUSHDB", "would delete " + before.size());
        assertThat(RedisTables.image(pipeline, TABLE)).isEqualTo(before);
        Asks.repair(source, "flushed");
        RedisTables.awaitRepaired(source, 4);
        redis.call("SET", "app:again", "1");
        awaitSink("SELECT key FROM keys.app", List.of("app:again"));
    }

    private void writeEveryType(String prefix) {
        redis.call("SET", prefix + "text", "snö \"☃\"", "PXAT", 4102444800123L);
        redis.call("SET", prefix + "bytes", BINARY);
        redis.call("HSET", prefix + "hash", "z", "1", BINARY, "2", "a", BINARY);
        redis.call("RPUSH", prefix + "list", "b", "a", "b");
        redis.call("SADD", prefix + "set", "x", "9", "10");
        redis.call("ZADD", prefix + "zset", "9007199254740992", "top", "0.25", "mid", "-inf", "low");
    }

    private void awaitSink(String query, List<String> expected) {
        pipeline.destination()
                .await("SELECT to_regclass('keys.app') IS NOT NULL AND to_regclass('streams.\"app:log\"') IS NOT NULL");
        Supplier<List<String>> rows =
                () -> pipeline.destination().strings(query).stream().sorted().toList();
        Wait.until(
                "the sink to have " + expected,
                Wait.DEADLINE,
                () -> rows.get().equals(expected.stream().sorted().toList()),
                () -> rows.get() + "\n" + source.describe());
    }
}
