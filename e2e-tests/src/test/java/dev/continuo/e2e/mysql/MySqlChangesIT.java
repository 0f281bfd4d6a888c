package dev.continuo.e2e.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.continuo.e2e.source.Asks;
import dev.continuo.e2e.source.Events;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Gap;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TableRules;
import dev.continuo.protocol.WorkerStatus.State;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a running stream makes of DDL, large transactions, writes that it cannot read, and requests. */
class MySqlChangesIT {
    private static final int LARGE = 40_000;

    @ParameterizedTest
    @EnumSource
    void everyChangeIsSentOrNamed(Flavor flavor) {
        try (Shop shop = new Shop(flavor).simple("t", "big", "café")) {
            shop.execute(
                    "CREATE TABLE people (id int PRIMARY KEY, mail varchar(40), born date)",
                    "INSERT INTO people VALUES (1, 'ann@secret', '2000-01-01')",
                    "CREATE TABLE parts (id int PRIMARY KEY) PARTITION BY RANGE (id) (PARTITION a VALUES LESS THAN (3), PARTITION b VALUES LESS THAN (99))",
                    "INSERT INTO parts VALUES (1), (5), (6)",
                    "CREATE TABLE log (n int)",
                    "CREATE TABLE late (id int PRIMARY KEY)",
                    "INSERT INTO café VALUES (1, 'a')",
                    "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
            shop.capture("parts");
            TableRules masked =
                    new TableRules(null, null, List.of("born"), Map.of("mail", TableRules.Mask.Hash), null, false);
            shop.pipeline
                    .hashKey("0123456789abcdef")
                    .onGap(SourceConfig.OnGap.Repair)
                    .capture(shop.database.table("people"), masked);
            WorkerProcess source = killedInALargeTransaction(shop, shop.stream());
            masks(shop, source);
            ddl(shop, source);
            ddlInLatin1(shop, source);
            resends(shop, source, flavor);
            assertThat(source.status().source().gaps()).isEmpty();
            unreadable(shop, source, flavor);
            xaThatWasPreparedBeforeItsTableJoined(shop, source);
            unloggedDdlThatRowsStillFit(shop, source);
            handOver(shop, source);
            shop.execute("ALTER TABLE people CHANGE MAIL former varchar(40), ADD mail varchar(40)");
            assertThat(source.awaitProblem("ColumnRenamed").message()).contains("mail", "former");
            assertThat(shop.events("people") + source.log()).doesNotContain("secret");
        }
    }

    private static WorkerProcess killedInALargeTransaction(Shop shop, WorkerProcess first) {
        // Its table joins and is loaded before it commits.
        shop.execute("XA START 'late'", "INSERT INTO late VALUES (1)", "XA END 'late'", "XA PREPARE 'late'");
        shop.drain(first);
        // The limit holds the stream inside the transaction, so that the kill is sure to fall there.
        first.kill();
        shop.execute(IntStream.range(0, LARGE)
                .mapToObj(id -> "(" + id + ", 'v')")
                .collect(Collectors.joining(",", "INSERT INTO big VALUES ", "")));
        // The stream meets each of these with the table already changed again.
        shop.execute(
                "UPDATE t SET id = 4 WHERE id = 3",
                "ALTER TABLE t ADD n int unsigned NOT NULL DEFAULT 7 AFTER id",
                "INSERT INTO t VALUES (5, 4000000000, 'e')",
                "ALTER TABLE t CHANGE v w varchar(40) CHARACTER SET latin1, ADD e enum('x', 'y') DEFAULT 'x'",
                "INSERT INTO t VALUES (6, 1, 'é', 'y')",
                "ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4",
                "INSERT INTO t VALUES (7, 1, 'é', 'y')",
                "ALTER TABLE t DROP n, MODIFY e enum('y', 'x') FIRST",
                "INSERT INTO t VALUES ('y', 8, 'h')");
        WorkerProcess limited =
                shop.pipeline.limits(new SourceConfig.Limits(LARGE / 4L, null)).startSource();
        limited.awaitState(State.LimitReached);
        limited.kill();
        assertThat(shop.events("big").size()).isBetween(1, LARGE / 4);
        shop.pipeline.limits(SourceConfig.Limits.NONE);
        shop.capture("late");
        WorkerProcess source = loadsALogUnderWrites(shop);
        assertThat(shop.await("big", LARGE).stream()
                        .map(event -> event.after().get("id").asInt())
                        .toList())
                .isEqualTo(IntStream.range(0, LARGE).boxed().toList());
        shop.awaitImage(source, "t");
        assertThat(shop.events("t").stream()
                        .filter(event -> !event.op().equals("r"))
                        .map(event -> event.op() + event.after()))
                .containsExactly(
                        "dnull",
                        "c{\"id\":4,\"v\":\"c\"}",
                        "c{\"id\":5,\"n\":4000000000,\"v\":\"e\"}",
                        "c{\"id\":6,\"n\":1,\"w\":\"é\",\"e\":\"y\"}",
                        "c{\"id\":7,\"n\":1,\"w\":\"é\",\"e\":\"y\"}",
                        "c{\"e\":\"y\",\"id\":8,\"w\":\"h\"}");
        shop.execute("TRUNCATE big", "INSERT INTO big VALUES (1, 'again')");
        shop.awaitImage(source, "big");
        return source;
    }

    /** Rows come before the worker starts, while it catches up, and around the load. */
    private static WorkerProcess loadsALogUnderWrites(Shop shop) {
        shop.execute("INSERT INTO log VALUES (0)");
        shop.pipeline.capture(shop.database.table("log"), new TableRules(null, null, null, null, null, true));
        AtomicInteger rows = new AtomicInteger(1);
        WorkerProcess source = shop.pipeline.startSource();
        source.await("the load", status -> {
            shop.execute("INSERT INTO log VALUES (" + rows.getAndIncrement() + ")");
            return status.state() == State.Streaming;
        });
        shop.execute("INSERT INTO log VALUES (" + rows.getAndIncrement() + ")");
        shop.drain(source);
        assertThat(shop.events("log"))
                .extracting(event -> event.after().get("n").asInt())
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, rows.get()).boxed().toList());
        assertThat(shop.events("log")).extracting(Events.Event::op).containsOnly("r", "c");
        return source;
    }

    /** The binlog has the statement in its client's bytes, so the table's name in it is not recognised. */
    private static void ddlInLatin1(Shop shop, WorkerProcess source) {
        assertThat(shop.events("café")).hasSize(1);
        // So that no comparison is still due, and finds the row by chance.
        Asks.verify(source, "settled", false);
        inLatin1(shop, "TRUNCATE `café`");
        assertThat(shop.await("café", 2).get(1).op()).isEqualTo("d");
        source.await("the comparison that found it", status -> source.log().contains("read 0 rows, and sent 1 events"));

        inLatin1(shop, "ALTER TABLE `café` CHANGE v w varchar(40)");
        shop.drain(source);
        shop.execute("INSERT INTO café VALUES (2, 'b')");
        assertThat(shop.await("café", 3).get(2).after()).hasToString("{\"id\":2,\"w\":\"b\"}");
    }

    private static void inLatin1(Shop shop, String statement) {
        String ddl = HexFormat.of().formatHex(statement.getBytes(ISO_8859_1));
        shop.database
                .server()
                .executeIn(
                        "latin1",
                        shop.database.name(),
                        "SET @ddl = _latin1 X'" + ddl + "'; PREPARE ddl FROM @ddl; EXECUTE ddl;");
    }

    private static void masks(Shop shop, WorkerProcess source) {
        shop.execute("SET sql_mode = ''", "INSERT INTO people VALUES (2, 'ann@secret', '0000-00-00')");
        List<Events.Event> events = shop.await("people", 2);
        assertThat(events.get(1).after().get("mail"))
                .isEqualTo(events.get(0).after().get("mail"));
        assertThat(events + source.log()).doesNotContain("secret", "born");
    }

    private static void ddl(Shop shop, WorkerProcess source) {
        shop.execute(
                "ALTER TABLE parts TRUNCATE PARTITION a",
                "CREATE TABLE t_new LIKE t",
                "ALTER TABLE t_new DROP e, CHANGE w v varchar(50)",
                "INSERT INTO t_new SELECT id, UPPER(w) FROM t",
                "RENAME TABLE t TO t_old, t_new TO t",
                "INSERT INTO t VALUES (9, 'swapped')",
                "DROP TABLE t_old",
                "CREATE TABLE copied (id int PRIMARY KEY) SELECT id FROM t",
                "BEGIN",
                "INSERT INTO t VALUES (10, 'kept')",
                "SAVEPOINT s",
                "DELETE FROM t",
                "ROLLBACK TO s",
                "COMMIT");
        shop.awaitImage(source, "parts");
        shop.awaitImage(source, "t");
    }

    private static void resends(Shop shop, WorkerProcess source, Flavor flavor) {
        String table = shop.database.table("t");
        int before = shop.events("t").size();
        source.request(Asks.resendOf("some", table, "id IN (1, 2) AND v <> '?)' -- two"));
        source.awaitOutcome("some", Outcome.Phase.Complete);
        assertThat(shop.events("t").stream().skip(before).map(Events.Event::key))
                .containsExactly("{\"id\":1}", "{\"id\":2}");
        for (String filter : List.of("nothing = 1", "0) UNION (SELECT id, mail FROM people")) {
            String name = "bad" + filter.length();
            source.request(Asks.resendOf(name, table, filter));
            source.awaitOutcome(name, "refused", outcome -> outcome.reason().equals("FilterInvalid"));
        }
        String onARow = flavor == Flavor.MySql ? "UUID_TO_BIN(mail) IS NULL" : "id + 18446744073709551615 > 0";
        source.request(Asks.resendOf("row", shop.database.table("people"), onARow));
        assertThat(source.awaitOutcome("row", Outcome.Phase.Failed).message() + source.log())
                .contains("failed with error")
                .doesNotContain("secret");
        source.request(Requests.NONE);
    }

    private static void unreadable(Shop shop, WorkerProcess source, Flavor flavor) {
        shop.execute("XA START 'no'", "DELETE FROM t", "XA END 'no'", "XA PREPARE 'no'", "XA ROLLBACK 'no'");
        Map<String, List<String>> writes = new LinkedHashMap<>();
        writes.put("as a statement", List.of("SET binlog_format = STATEMENT", "DELETE FROM t WHERE id = 1"));
        writes.put(
                "without all its columns",
                List.of("SET binlog_row_image = MINIMAL", "UPDATE t SET v = 'minimal' WHERE id = 2"));
        writes.put(
                "XA",
                List.of(
                        "XA START 'x'",
                        "INSERT INTO t VALUES (20, 'xa')",
                        "XA END 'x'",
                        "XA PREPARE 'x'",
                        "XA COMMIT 'x'"));
        // The repair that follows the first of these two cannot see its row.
        writes.put(
                "logged as a statement",
                List.of(
                        "SET binlog_format = STATEMENT",
                        "XA START 's'",
                        "INSERT INTO t VALUES (21, 'xa')",
                        "XA END 's'",
                        "XA PREPARE 's'"));
        writes.put("XA transaction", List.of("XA COMMIT 's'"));
        writes.put(
                "was not logged",
                List.of(
                        "SET sql_log_bin = 0",
                        "ALTER TABLE t ADD z char(1)",
                        "SET sql_log_bin = 1",
                        "UPDATE t SET z = 'z'"));
        if (flavor == Flavor.MySql) {
            writes.put(
                    "compressed",
                    List.of("SET binlog_transaction_compression = ON", "UPDATE t SET v = REPEAT('z', 40)"));
        }
        int gaps = 0;
        for (var write : writes.entrySet()) {
            shop.execute(write.getValue().toArray(String[]::new));
            Gap gap = Shop.awaitRepairOfGap(source, gaps);
            assertThat(gap.reason()).isEqualTo(GapReason.ChangeUnreadable);
            assertThat(gap.message()).contains(write.getKey());
            shop.awaitImage(source, "t");
            gaps = source.status().source().gaps().size();
        }
        assertThat(shop.events("t")).filteredOn(event -> event.op().equals("d")).hasSize(2);
    }

    private static void xaThatWasPreparedBeforeItsTableJoined(Shop shop, WorkerProcess source) {
        int gaps = source.status().source().gaps().size();
        assertThat(shop.events("late")).isEmpty();
        shop.execute("XA COMMIT 'late'");
        assertThat(Shop.awaitRepairOfGap(source, gaps).tables())
                .extracting(TableName::table)
                .containsExactly("late");
        assertThat(shop.await("late", 1).get(0).after()).hasToString("{\"id\":1}");
    }

    private static void unloggedDdlThatRowsStillFit(Shop shop, WorkerProcess source) {
        int gaps = source.status().source().gaps().size();
        shop.execute("INSERT INTO t (id) VALUES (30)");
        shop.drain(source);
        shop.execute("SET sql_log_bin = 0", "ALTER TABLE t MODIFY id int unsigned");
        Gap gap = Shop.awaitRepairOfGap(source, gaps);
        assertThat(gap.reason()).isEqualTo(GapReason.TableChanged);
        assertThat(gap.message()).contains("not logged");
        shop.execute("INSERT INTO t (id) VALUES (4000000000)");
        shop.awaitImage(source, "t");
    }

    private static void handOver(Shop shop, WorkerProcess source) {
        shop.execute("INSERT INTO big VALUES (2, 'last')");
        source.request(MySqlHandoverIT.upgrade("up", false));
        Outcome drained = source.awaitOutcome("up", Outcome.Phase.Drained);
        assertThat(drained.requiredSql()).hasSize(3 * 7);
        for (String write : List.of("INSERT INTO big VALUES (3, 'no')", "UPDATE big SET v = 'no'", "DELETE FROM big")) {
            assertThatThrownBy(() -> shop.execute(write))
                    .hasStackTraceContaining("Writes are paused for the CdcUpgrade test/up");
        }
        source.request(MySqlHandoverIT.upgrade("up", true));
        source.awaitOutcome("up", Outcome.Phase.Complete);
        shop.execute("INSERT INTO big VALUES (3, 'after')");
        shop.awaitImage(source, "big");
    }
}
