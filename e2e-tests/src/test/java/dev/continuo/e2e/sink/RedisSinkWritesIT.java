package dev.continuo.e2e.sink;

import static dev.continuo.e2e.sink.RedisReplica.PARTITION;
import static dev.continuo.e2e.sink.RedisReplica.SIMPLE;
import static dev.continuo.e2e.sink.RedisReplica.fails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.PrivateCa;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.redis.RedisServer;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.RedisSink.Table;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.redis.sink.RedisDriver;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Destination;
import dev.continuo.worker.sink.LetterLedger;
import dev.continuo.worker.sink.SchemaHistory;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What each type writes, and what is refused. The driver runs in this JVM. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RedisSinkWritesIT {
    private static final Table HASH = new Table(RedisSink.Type.Hash, null);

    private final PrivateCa ca = PrivateCa.create(Scratch.folder("ca"));
    private final int tlsPort = Network.freePort();
    private final RedisServer redis = RedisServer.startWithTls(ca, tlsPort);

    @BeforeEach
    void reset() {
        redis.call("SELECT", 0);
        redis.call("FLUSHALL");
        redis.call("CONFIG", "SET", "maxmemory", 0, "maxmemory-policy", "noeviction");
    }

    @AfterAll
    void stop() {
        redis.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDeleteRemovesTheKeyAndANullRemovesTheField(boolean multiExec) throws Exception {
        try (RedisReplica replica =
                new RedisReplica(RedisReplica.sink(RedisServer.endpoint(redis), multiExec, HASH), SIMPLE)) {
            replica.upsert(1, "a").upsert(2, "b").upsert(3, "c").upsert(4, "d").write();
            redis.call("HSET", "public.t:3", "theirs", "x");
            redis.call("HSET", "public.t:4", "theirs", "x");
            replica.delete(4)
                    .upsert(4, "again")
                    .delete(1)
                    .upsert(2, null)
                    .upsert(3, "large")
                    .upsert(3)
                    .write();
            assertThat(keys()).containsExactly("public.t:2", "public.t:3", "public.t:4");
            assertThat(hash("public.t:2")).isEqualTo("[id, 2]");
            assertThat(hash("public.t:3")).isEqualTo("[id, 3, v, large, theirs, x]");
            assertThat(hash("public.t:4")).isEqualTo("[id, 4, v, again]");
            assertThat(redis.call("TTL", "public.t:2")).isEqualTo(-1L);
        }
    }

    @Test
    void valuesArriveExactly() throws Exception {
        TableSchema shape = Replica.shape("id bigint", "v text", "b bytea", "ok boolean");
        String text = "\"q\" \\ \n \0 é 😀";
        try (RedisReplica replica = open(HASH, shape)) {
            replica.upsert(Long.MAX_VALUE, text, "AP9c", true)
                    .upsert(1, "", "", false)
                    .write();
            String key = "public.t:" + Long.MAX_VALUE;
            assertThat(redis.call("HMGET", key, "v", "ok")).isEqualTo(List.of(text, "true"));
            assertThat(redis.call("EVAL", "return {redis.call('HGET', KEYS[1], 'b'):byte(1, -1)}", 1, key))
                    .isEqualTo(List.of(0L, 255L, 92L));
            assertThat(hash("public.t:1")).isEqualTo("[id, 1, v, , b, , ok, false]");
        }
        try (RedisReplica replica = open(new Table(RedisSink.Type.String, "s:${id}", null, null, false, 500), shape)) {
            replica.upsert(7, text, null, true).write();
            assertThat(redis.call("GET", "s:7")).isEqualTo(Events.row(shape, 7, text, null, true));
            assertThat((Long) redis.call("TTL", "s:7")).isBetween(1L, 500L);
        }
    }

    @Test
    void rowsWhoseValuesHoldTheSeparatorKeepKeysOfTheirOwn() throws Exception {
        TableSchema two = Events.keyed(Replica.shape("a text", "b text", "v text"), "a", "b");
        try (RedisReplica replica = open(new Table(RedisSink.Type.Hash, "k/${a}-${b}"), two)) {
            replica.upsert("x-y", "z", "1")
                    .upsert("x", "y-z", "2")
                    .upsert("x%2Dy", "z", "3")
                    .upsert("", "é:", "4")
                    .write();
            assertThat(keys()).containsExactly("k/-é%3A", "k/x%252Dy-z", "k/x%2Dy-z", "k/x-y%2Dz");
        }
        assertThat(fails("KeyMismatch", () -> open(new Table(RedisSink.Type.Hash, "k:${a}"), two))
                        .message())
                .contains("overwrite");
        assertThat(fails("KeyMismatch", () -> open(new Table(RedisSink.Type.Hash, "k:${key}:${v}"), two))
                        .message())
                .contains("a delete");
        assertThat(fails("KeyMismatch", () -> open(new Table(RedisSink.Type.Hash, "k:${w}"), two))
                        .message())
                .contains("no column w");
        assertThat(fails("KeyMismatch", () -> open(HASH, Events.keyless(two))).message())
                .contains("no key");
    }

    @Test
    void aSortedSetHasTheRowsThatHaveAScore() throws Exception {
        TableSchema shape = Events.keyed(Replica.shape("game text", "player text", "points bigint"), "game", "player");
        try (RedisReplica replica =
                open(new Table(RedisSink.Type.SortedSet, "top:${game}", "points", "${player}", false, 0), shape)) {
            replica.upsert("go", "a", 5)
                    .upsert("go", "b", -2)
                    .upsert("go", "c", 1)
                    .upsert("go", "d", 1)
                    .write();
            replica.upsert("go", "a", 7)
                    .upsert("go", "c", null)
                    .delete("go", "d")
                    .write();
            assertThat(redis.list("ZRANGE", "top:go", 0, -1, "WITHSCORES")).hasToString("[b, -2, a, 7]");
            assertThat(assertThrows(
                                    RejectedException.class,
                                    () -> replica.upsert("go", "e", (1L << 53) + 1)
                                            .write())
                            .column())
                    .isEqualTo("points");
        }
    }

    @Test
    void listsAndStreamsGetEachEventInOrderAndNoTombstone() throws Exception {
        for (boolean left : List.of(false, true)) {
            try (RedisReplica replica =
                    open(new Table(RedisSink.Type.List, "list-" + left, null, null, left, 500), SIMPLE)) {
                replica.upsert(1, "a").upsert(1, "b").delete(1).write();
            }
        }
        assertThat(redis.list("LRANGE", "list-false", 0, -1).stream().map(RedisSinkWritesIT::brief))
                .containsExactly("ua", "ub", "d");
        assertThat(redis.list("LRANGE", "list-true", 0, -1).stream().map(RedisSinkWritesIT::brief))
                .containsExactly("d", "ub", "ua");
        assertThat((Long) redis.call("TTL", "list-true")).isPositive();

        RedisSink stream =
                RedisReplica.sink(RedisServer.endpoint(redis), null, new Table(RedisSink.Type.Stream, "by:${v}"));
        try (RedisReplica replica = new RedisReplica(
                new RedisDriver(RedisReplica.SINK, RedisReplica.config(stream, SinkConfig.Deletes.Ignore, "")),
                SIMPLE)) {
            replica.delete(1).upsert(1, "a").write();
            assertThat(redis.list("XRANGE", "by:a", "-", "+"))
                    .hasSize(1)
                    .first()
                    .asString()
                    .contains("key, {\"id\":1}, event, {\"before\":null", "position, shop.t:0:2");
            assertThrows(RejectedException.class, () -> replica.upsert(2, null).write());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRejectedBatchThatComesAgainRepeatsNothing(boolean multiExec) throws Exception {
        redis.call("SET", "log:2", "theirs");
        RedisSink sink =
                RedisReplica.sink(RedisServer.endpoint(redis), multiExec, new Table(RedisSink.Type.List, "log:${id}"));
        try (RedisReplica replica = new RedisReplica(sink, SIMPLE)) {
            List<Change> changes = replica.upsert(1, "a")
                    .upsert(1, "b")
                    .upsert(1, "c")
                    .upsert(1, "d")
                    .upsert(2, "e")
                    .take();
            assertThat(assertThrows(RejectedException.class, () -> replica.write(changes)))
                    .hasMessageContaining("holds a string");
            assertThat(redis.call("LLEN", "log:1")).isEqualTo(3L);
            replica.write(changes.subList(0, 2));
            replica.write(changes.subList(2, 4));
            assertThat(redis.call("LLEN", "log:1")).isEqualTo(4L);
            assertThat(replica.destination.positions().get(PARTITION).nextOffset())
                    .isEqualTo(4);
        }
    }

    @Test
    void anInsertTakesOverAHashAndLeavesAKeyOfAnotherType() throws Exception {
        redis.call("HSET", "row:1", "v", "old");
        redis.call("SET", "row:3", "theirs");
        try (RedisReplica replica = open(new Table(RedisSink.Type.Hash, "row:${id}"), SIMPLE)) {
            replica.insert(1, "a").insert(2, "b").write();
            assertThat(redis.call("HGET", "row:1", "v")).isEqualTo("a");
            assertThat(assertThrows(
                            RejectedException.class,
                            () -> replica.insert(3, "c").insert(4, "d").write()))
                    .hasMessageContaining("holds a string");
            assertThat(keys()).containsExactly("row:1", "row:2", "row:3");
            assertThat(redis.call("GET", "row:3")).isEqualTo("theirs");
        }
    }

    @Test
    void aRenameLoadsTheTableAgainUnderTheNewName() throws Exception {
        TableSchema renamed = Replica.shape("id integer", "v>w text", "n integer");
        List<Change> first;
        try (RedisReplica replica = open(HASH, SIMPLE)) {
            first = replica.upsert(1, "a").take();
            replica.write(first);
            fails(
                    "Reloading",
                    () -> replica.destination.prepare(RedisReplica.TOPIC, new SchemaHistory(List.of(SIMPLE, renamed))));
        }
        try (RedisReplica replica = open(HASH, SIMPLE, renamed)) {
            assertThat(replica.offset()).isZero();
            replica.write(first);
            assertThat(hash("public.t:1")).isEqualTo("[id, 1, w, a]");
            replica.upsert(1, "a", 7).write();
        }
        try (RedisReplica replica = open(HASH, SIMPLE, renamed, Replica.shape("id integer", "n integer"))) {
            assertThat(replica.offset()).isEqualTo(2);
            replica.upsert(1, 8).write();
            assertThat(hash("public.t:1")).isEqualTo("[id, 1, n, 8]");
        }
    }

    @Test
    void aStringFollowsARenameANullAndADelete() throws Exception {
        Table strings = new Table(RedisSink.Type.String, null);
        List<Change> first;
        try (RedisReplica replica = open(strings, SIMPLE)) {
            first = replica.upTo(3).take();
            replica.write(first);
        }
        try (RedisReplica replica = open(strings, SIMPLE, Replica.shape("id integer", "v>w text"))) {
            assertThat(replica.offset()).isZero();
            replica.write(first);
            replica.upsert(1, null).delete(2).write();
            assertThat(keys().stream().map(key -> redis.call("GET", key)))
                    .containsExactly("{\"id\":0,\"w\":\"v\"}", "{\"id\":1,\"w\":null}");
        }
    }

    @Test
    void aValueThatPassesBetweenRowsNamesNoKeyAndHarmsNeither() throws Exception {
        fails("KeyMismatch", () -> open(new Table(RedisSink.Type.Hash, "by:${v}"), SIMPLE));
        try (RedisReplica replica = open(HASH, SIMPLE)) {
            replica.upsert(1, "a").write();
            replica.upsert(2, "a").write();
            replica.upsert(1, "b").write();
            assertThat(keys().stream().map(this::hash)).containsExactly("[id, 1, v, b]", "[id, 2, v, a]");
        }
    }

    @Test
    void aTtlThatLeavesTheSpecLeavesTheKeys() throws Exception {
        try (RedisReplica replica = open(new Table(RedisSink.Type.Hash, null, null, null, false, 500), SIMPLE)) {
            replica.upTo(1).write();
            assertThat((Long) redis.call("TTL", "public.t:0")).isPositive();
        }
        try (RedisReplica replica = open(HASH, SIMPLE)) {
            assertThat(replica.offset()).isZero();
            replica.upTo(1).write();
            assertThat(redis.call("TTL", "public.t:0")).isEqualTo(-1L);
        }
        try (RedisReplica replica = open(HASH, SIMPLE)) {
            assertThat(replica.offset()).isEqualTo(1);
        }
    }

    @Test
    void anotherSinksKeysAreLeftAlone() throws Exception {
        open(HASH, SIMPLE).close();
        RedisDriver other = driver("other", new Table(RedisSink.Type.String, "public.t:${id}"));
        assertThat(fails("KeyCollision", () -> new RedisReplica(other, SIMPLE)).message())
                .contains("HDEL continuo:templates team/cache:shop.t");
        redis.call("HDEL", "continuo:templates", "team/cache:shop.t");
        new RedisReplica(other, SIMPLE).close();
    }

    @Test
    void ofTwoSinksThatTakeTheSameKeysAtOnceAtMostOneGoesOn() throws Exception {
        List<String> names = List.of("one", "two");
        for (String name : names) {
            new RedisReplica(driver(name, new Table(RedisSink.Type.Hash, name + ":${id}")), SIMPLE).close();
        }
        // Both read the templates, and wait to write their own.
        redis.call("CLIENT", "PAUSE", Wait.DEADLINE.toMillis(), "WRITE");
        List<FutureTask<Boolean>> wentOn = names.stream()
                .map(name -> new FutureTask<>(() -> goesOn(driver(name, HASH))))
                .toList();
        try {
            wentOn.forEach(task -> new Thread(task).start());
            Wait.until(
                    "both to wait",
                    () -> redis.call("INFO", "clients").toString().contains("blocked_clients:2"));
        } finally {
            redis.call("CLIENT", "UNPAUSE");
        }
        List<Boolean> first = List.of(wentOn.get(0).get(), wentOn.get(1).get());
        assertThat(first).contains(false);
        assertThat(List.of(goesOn(driver("one", HASH)), goesOn(driver("two", HASH))))
                .containsExactly(!first.get(1), first.get(1));
    }

    @Test
    void aMistakenTemplateThatIsTakenBackRepeatsNothing() throws Exception {
        Table list = new Table(RedisSink.Type.List, "log:${id}");
        try (RedisReplica replica = open(list, SIMPLE)) {
            replica.upTo(2).write();
        }
        // A worker claims the partitions of a halted table too.
        SchemaHistory history = new SchemaHistory(List.of(SIMPLE));
        try (Destination mistaken =
                driver("cache", new Table(RedisSink.Type.List, "log:${typo}")).open(unused -> history)) {
            fails("KeyMismatch", () -> mistaken.prepare(RedisReplica.TOPIC, history));
            mistaken.claim(List.of(PARTITION));
        }
        try (RedisReplica replica = open(list, SIMPLE)) {
            assertThat(replica.offset()).isEqualTo(2);
        }

        // A new template counts once its obstacle is gone.
        Table taken = new Table(RedisSink.Type.List, "public.t:${id}");
        new RedisReplica(driver("other", HASH), SIMPLE).close();
        try (Destination halted = driver("cache", taken).open(unused -> history)) {
            fails("KeyCollision", () -> halted.prepare(RedisReplica.TOPIC, history));
            halted.claim(List.of(PARTITION));
            redis.call("HDEL", "continuo:templates", "team/other:shop.t");
            fails("Reloading", () -> halted.prepare(RedisReplica.TOPIC, history));
        }
        try (RedisReplica replica = open(taken, SIMPLE)) {
            assertThat(replica.offset()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aKeyThatTheUserMayNotWriteKeepsTheWholeWriteOut(boolean multiExec) throws Exception {
        redis.call(
                "ACL", "SETUSER", "narrow", "reset", "on", ">PASSWORD", "+@all", "~continuo:*", "~log:1", "%R~log:2");
        Endpoint endpoint = new Endpoint(
                List.of(redis.address()),
                Scratch.credentials("narrow", "PASSWORD"),
                RedisServer.endpoint(redis).tls());
        RedisSink sink = RedisReplica.sink(endpoint, multiExec, new Table(RedisSink.Type.List, "log:${id}"));
        try (RedisReplica replica = new RedisReplica(sink, SIMPLE)) {
            fails(
                    "PrivilegeMissing",
                    () -> replica.upsert(1, "a").upsert(2, "b").write());
            assertThat(keys()).as("entries that each try would repeat").isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"watch", "mget", "multi"})
    void aRefusedGuardWritesNothingAndLeavesNoTransactionOpen(String command) throws Exception {
        try (RedisReplica replica = openAsNarrow()) {
            redis.call("ACL", "SETUSER", "narrow", "-" + command);
            fails("PrivilegeMissing", () -> replica.upsert(1, "a").write());
            assertThat(keys()).isEmpty();

            redis.call("ACL", "SETUSER", "narrow", "+" + command);
            assertThat(replica.destination.positions().get(PARTITION).nextOffset())
                    .isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"watch", "mget", "multi"})
    void aRightThatIsRevokedBehindARunningWriteMovesNoOffset(String command) throws Exception {
        try (RedisReplica replica = openAsNarrow()) {
            replica.upTo(2).begin();
            Wait.until("the running write", () -> keys().size() == 2);
            redis.call("ACL", "SETUSER", "narrow", "-" + command);
            fails("PrivilegeMissing", () -> replica.upTo(4).write());
            assertThat(keys()).hasSize(command.equals("multi") ? 4 : 2);
        }
        try (RedisReplica next = openAsNarrow()) {
            assertThat(next.offset()).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStaleReplicaTakesBackWhatItQueuedOrSaysThatItRan(boolean multiRevoked) throws Exception {
        try (RedisReplica stale = openAsNarrow()) {
            stale.upsert(1, "oldest").begin();
            Wait.until("the running write", () -> keys().size() == 1);
            try (RedisReplica holder = open(new Table(RedisSink.Type.Hash, "t:${id}"), SIMPLE)) {
                holder.upsert(1, "old").upsert(1, "new").write();
            }
            if (multiRevoked) {
                redis.call("ACL", "SETUSER", "narrow", "-multi");
                assertThat(fails("DatabaseError", () -> stale.upsert(1, "old").write())
                                .message())
                        .contains("mend: true");
            } else {
                fails("Fenced", () -> stale.upsert(1, "old").write());
            }
            assertThat(redis.call("HGET", keys().get(0), "v")).isEqualTo(multiRevoked ? "old" : "new");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"+discard", "-discard"})
    void aQueuedWriteWaitsForItsKeysTypes(String right) throws Exception {
        try (RedisReplica replica = openAsNarrow()) {
            redis.call("ACL", "SETUSER", "narrow", right);
            redis.call("HSET", "t:2", "v", "earlier");
            redis.call("SET", "t:5", "somebody else's");
            replica.insert(1, "a").begin();
            replica.insert(2, "b").begin();
            replica.insert(3, "c").begin();
            assertThrows(
                    RejectedException.class,
                    () -> replica.upsert(4, "d").upsert(5, "e").begin());
            assertThat(replica.destination.positions().get(PARTITION).nextOffset())
                    .isEqualTo(3);
            assertThat(keys()).containsExactlyInAnyOrder("t:1", "t:2", "t:3", "t:5");
            assertThat(redis.call("HGET", "t:2", "v")).isEqualTo("b");
        }
    }

    private RedisReplica openAsNarrow() throws Exception {
        redis.call("ACL", "SETUSER", "narrow", "reset", "on", ">PASSWORD", "+@all", "~*");
        Endpoint endpoint = new Endpoint(
                List.of(redis.address()),
                Scratch.credentials("narrow", "PASSWORD"),
                RedisServer.endpoint(redis).tls());
        return new RedisReplica(RedisReplica.sink(endpoint, true, new Table(RedisSink.Type.Hash, "t:${id}")), SIMPLE);
    }

    @Test
    void aRedisThatCanEvictIsRefusedAndAFullOneIsWaitedFor() throws Exception {
        try (RedisReplica replica = open(HASH, SIMPLE)) {
            redis.call("CONFIG", "SET", "maxmemory", "1gb", "maxmemory-policy", "volatile-lru");
            replica.check();
            fails("EvictionEnabled", () -> open(new Table(RedisSink.Type.Hash, null, null, null, false, 60), SIMPLE));
            redis.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
            fails("EvictionEnabled", replica::check);
            new RedisReplica(
                            new RedisSink(RedisServer.endpoint(redis), 0, Map.of("shop.t", HASH), 3, null, true),
                            SIMPLE)
                    .close();
        }
        for (boolean multiExec : List.of(true, false)) {
            reset();
            try (RedisReplica replica =
                    new RedisReplica(RedisReplica.sink(RedisServer.endpoint(redis), multiExec, HASH), SIMPLE)) {
                redis.call("CONFIG", "SET", "maxmemory", 1);
                fails("DestinationFull", () -> replica.upsert(1, "a").write());
                assertThat(keys()).isEmpty();
                assertThat(replica.destination.positions().get(PARTITION).nextOffset())
                        .isZero();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theDocumentedGrantsSufficeOverTlsInAnotherDatabase(boolean multiExec) throws Exception {
        redis.call("ACL", "DELUSER", "sink");
        Files.readAllLines(Tools.CHECKOUT.resolve("docs/sink-redis.md")).stream()
                .filter(line -> line.startsWith("ACL SETUSER"))
                .forEach(line -> redis.call(
                        "ACL", (Object[]) line.substring("ACL ".length()).split(" ", -1)));
        Endpoint endpoint = new Endpoint(
                List.of(Network.HOST + ":" + tlsPort),
                Scratch.credentials("sink", "PASSWORD"),
                new PostgresConnection.Tls("verify-ca", ca.certificate().toString(), ca.issueClient("sink")));
        Table list = new Table(RedisSink.Type.List, "order:log", null, null, false, 500);
        RedisSink sink = new RedisSink(endpoint, 5, Map.of("shop.t", list), 3, multiExec, false);
        redis.call("SELECT", 5);
        try (RedisReplica replica = new RedisReplica(sink, SIMPLE)) {
            replica.upsert(1, "a").write();
            replica.post(0);
            replica.check();

            redis.call("ACL", "SETUSER", "sink", "-expire");
            assertThat(fails(
                                    "PrivilegeMissing",
                                    () -> replica.upsert(2, "secret").write())
                            .message())
                    .doesNotContain("secret");
            assertThat(redis.call("LLEN", "order:log")).isEqualTo(1L);
        }
        try (RedisReplica replica = new RedisReplica(
                new RedisDriver(RedisReplica.SINK, RedisReplica.config(sink, SinkConfig.Deletes.Hard, "second")),
                SIMPLE)) {
            assertThat(replica.offset()).isEqualTo(2);
            assertThat(replica.destination.letters().counts()).containsEntry(PARTITION, new LetterLedger.Count(1, 1));
            assertThat(replica.destination.letters().due(PARTITION, 9)).containsExactly(new LetterLedger.Entry(1, 0));
            replica.destination.letters().tried(PARTITION, List.of(1L));
            assertThat(replica.destination.letters().counts()).containsEntry(PARTITION, new LetterLedger.Count(1, 0));
        }
    }

    private RedisReplica open(Table table, TableSchema... shapes) throws Exception {
        return new RedisReplica(RedisReplica.sink(RedisServer.endpoint(redis), null, table), shapes);
    }

    private RedisDriver driver(String sink, Table table) {
        RedisSink config = RedisReplica.sink(RedisServer.endpoint(redis), null, table);
        return new RedisDriver(new ResourceId("team", sink), RedisReplica.config(config, SinkConfig.Deletes.Hard, ""));
    }

    private static boolean goesOn(RedisDriver driver) throws Exception {
        try {
            new RedisReplica(driver, SIMPLE).close();
            return true;
        } catch (ProblemException e) {
            assertThat(e.problem().reason()).isEqualTo("KeyCollision");
            return false;
        }
    }

    private List<String> keys() {
        return redis.list("KEYS", "*").stream()
                .map(Object::toString)
                .filter(key -> !key.startsWith("continuo:"))
                .sorted()
                .toList();
    }

    private String hash(String key) {
        return redis.list("HGETALL", key).toString();
    }

    private static String brief(Object event) {
        JsonNode json = Json.read(event.toString(), JsonNode.class);
        return json.path("op").asText() + json.at("/after/v").asText();
    }
}
