package dev.continuo.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.source.Asks;
import dev.continuo.e2e.source.Events;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Gap;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.SchemaHistoryOptions;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.Topics;
import dev.continuo.protocol.WorkerStatus;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class MySqlGuardIT {
    @Test
    void aGtidThatFillsAHoleArrivesAndALostHistoryIsRepaired() throws Exception {
        try (Shop shop = new Shop(Flavor.MySql).simple("t")) {
            shop.execute("CREATE TABLE later (id int PRIMARY KEY)", "CREATE TABLE never (id int PRIMARY KEY)");
            WorkerProcess source = shop.stream();
            String uuid = UUID.randomUUID().toString();
            IntConsumer commit = n ->
                    shop.execute("SET gtid_next = '" + uuid + ":" + n + "'", "INSERT INTO t VALUES (" + n + ", 'v')");
            IntStream.of(1, 2, 4).forEach(commit);
            shop.execute("SET gtid_next = '" + uuid + ":tag:1'", "INSERT INTO t VALUES (5, 'tagged')");
            shop.drain(source);
            assertThat(source.status().source().position()).contains(uuid + ":1-2:4");
            source.kill();
            commit.accept(3);

            // The switches go on while a table that is not yet captured changes.
            String history = Topics.forHistory(shop.pipeline.sourceId().qualified());
            assertThat(recorded(shop, history, 0)).containsExactlyInAnyOrder("t", "later", "never");
            shop.pipeline.database(
                    shop.database.source(MySqlSource.ZeroDates.Halt, false, new SchemaHistoryOptions(true, true)));
            shop.execute("ALTER TABLE later ADD v text");
            source = shop.stream();
            shop.drain(source);
            assertThat(shop.events("t"))
                    .extracting(event -> event.after().get("id").asInt())
                    .containsExactly(1, 2, 4, 5, 3);
            assertThat(recorded(shop, history, 3)).containsExactly("t");
            source.kill();
            shop.execute(
                    "INSERT INTO later VALUES (1, 'a')",
                    "ALTER TABLE later ADD n int FIRST",
                    "INSERT INTO later VALUES (2, 2, 'b')");
            // With no primary key for a while, the delete of a twin takes a live row from the topic.
            shop.execute(
                    "DROP INDEX `PRIMARY` ON t",
                    "INSERT INTO t VALUES (5, 'twin')",
                    "DELETE FROM t WHERE v = 'twin'",
                    "ALTER TABLE t ADD PRIMARY KEY (id)");
            shop.capture("later");
            source = shop.stream();
            shop.execute("INSERT INTO later VALUES (3, 3, 'c')");
            shop.awaitImage(source, "later");
            assertThat(shop.await("t", 8).stream().skip(5).map(event -> event.op() + event.key()))
                    .containsExactly("c{\"id\":5}", "d{\"id\":5}", "r{\"id\":5}");
            shop.awaitImage(source, "t");
            assertThat(source.status().source().gaps()).isEmpty();

            Admin admin = shop.pipeline.kafka().admin();
            admin.deleteRecords(Map.of(new TopicPartition(history, 0), RecordsToDelete.beforeOffset(-1)))
                    .all()
                    .get();
            repairAfter(shop, source, "SchemaHistoryLost", "has lost records", 1);
            admin.deleteTopics(List.of(history)).all().get();
            shop.pipeline.kafka().createTopic(history, 1, Topics.historySettings());
            repairAfter(shop, source, "SchemaHistoryLost", "was deleted and made again", 2);
        }
    }

    private static List<String> recorded(Shop shop, String history, int skipped) {
        return shop.pipeline.kafka().read(history).stream()
                .skip(skipped)
                .map(record -> TableName.parse(
                                Events.parse(record.value()).get("table").asText())
                        .table())
                .toList();
    }

    private static void repairAfter(Shop shop, WorkerProcess source, String reason, String words, int id) {
        assertThat(source.awaitProblem(reason).message()).contains(words);
        shop.execute("DELETE FROM t WHERE id = " + id);
        Asks.repair(source, "repair" + id);
        shop.execute("INSERT INTO t VALUES (" + (100 + id) + ", 'flows')");
        shop.awaitImage(source, "t");
        Asks.awaitRepaired(source);
    }

    /** On MariaDB, whose GTIDs say the least. The rules for MySQL's are in the guard's own test. */
    @Test
    void aServerThatLacksWhatWasSentIsAGap() {
        try (MySqlServer primary = MySqlServer.start(Flavor.MariaDb);
                MySqlServer replica = primary.startReplica();
                Shop shop = new Shop(primary).simple("t")) {
            shop.execute("INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd'), (5, 'e'), (6, 'f')");
            replica.awaitReplayOf(primary);
            shop.pipeline.database(shop.database.sourceOn(primary, replica));
            WorkerProcess source = shop.stream();
            replica.admin().execute("SET GLOBAL read_only = OFF");
            assertThat(Asks.awaitCheck(source, WorkerStatus.Source::failoverReady, "SeveralPrimaries")
                            .holds())
                    .isFalse();
            replica.admin().execute("SET GLOBAL read_only = ON");
            Asks.awaitCheck(source, WorkerStatus.Source::retentionHealthy, "WithinLimits");
            shop.execute("SET GLOBAL binlog_expire_logs_seconds = 3600");
            assertThat(Asks.awaitCheck(source, WorkerStatus.Source::retentionHealthy, "ExpiryShort")
                            .holds())
                    .isFalse();

            // The replica is promoted without the last transaction, and counts on past its number.
            replica.admin().execute("STOP REPLICA");
            shop.execute("INSERT INTO t VALUES (7, 'lost')");
            shop.drain(source);
            primary.crash();
            MySqlSchema promoted = shop.database.on(replica);
            promoted.execute("INSERT INTO t VALUES (8, 'h')", "INSERT INTO t VALUES (9, 'i')");
            replica.promote();
            assertThat(source.awaitProblem("HistoryDiverged").message()).contains("lacks transactions");
            Asks.repair(source, "failover");
            Asks.awaitCheck(source, WorkerStatus.Source::failoverReady, "StandbyUnreachable");
            assertThat(latest(shop, 3)).containsExactlyInAnyOrder("d{\"id\":7}", "r{\"id\":8}", "r{\"id\":9}");

            // A restore at the same address gives the same GTIDs to other transactions.
            replica.crash();
            Path backup = replica.data().resolveSibling("backup");
            Command.run("cp", "-a", replica.data().toString(), backup.toString());
            replica.startAgain();
            promoted.execute("SET GLOBAL read_only = OFF", "INSERT INTO t VALUES (10, 'undone')");
            source.await(
                    "the row", status -> replica.gtids().equals(status.source().position()));
            replica.crash();
            Scratch.delete(replica.data());
            Command.run("mv", backup.toString(), replica.data().toString());
            replica.startAgain();
            promoted.execute(
                    "INSERT INTO t VALUES (11, 'k')", "INSERT INTO t VALUES (12, 'l')", "SET GLOBAL read_only = OFF");
            assertThat(source.awaitProblem("HistoryDiverged").message()).contains("restored");
            Asks.repair(source, "restore");
            assertThat(latest(shop, 3)).containsExactlyInAnyOrder("d{\"id\":10}", "r{\"id\":11}", "r{\"id\":12}");
        }
    }

    /** Its GTIDs show nothing amiss. Only the server's refusal does. */
    @Test
    void aMariaDbWhoseLogStartsLaterIsAGap() {
        try (MySqlServer primary = MySqlServer.start(Flavor.MariaDb);
                MySqlServer replica = primary.startReplica();
                Shop shop = new Shop(primary).simple("t")) {
            shop.pipeline.onGap(SourceConfig.OnGap.Repair).database(shop.database.sourceOn(primary, replica));
            shop.stream().kill();
            shop.execute("INSERT INTO t VALUES (1, 'unlogged')");
            replica.awaitReplayOf(primary);
            replica.admin().execute("STOP REPLICA", "RESET MASTER", "START REPLICA");
            shop.execute("INSERT INTO t VALUES (2, 'logged')");
            replica.awaitReplayOf(primary);
            primary.crash();
            replica.promote();
            assertThat(Asks.awaitRepaired(shop.pipeline.startSource()))
                    .extracting(Gap::reason)
                    .containsExactly(GapReason.LogPurged);
            assertThat(latest(shop, 2)).containsExactly("r{\"id\":1}", "r{\"id\":2}");
        }
    }

    private static List<String> latest(Shop shop, int count) {
        List<String> all =
                shop.events("t").stream().map(event -> event.op() + event.key()).toList();
        return all.subList(all.size() - count, all.size());
    }

    @Test
    void anAcceptedCascadeIsFoundByVerificationAndADroppedTableHalts() {
        try (Shop shop = new Shop(Flavor.MariaDb).simple("t")) {
            shop.execute(
                    "CREATE TABLE c (id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES t (id) ON DELETE CASCADE)",
                    "INSERT INTO t VALUES (1, 'a'), (2, 'b')",
                    "INSERT INTO c VALUES (1, 1), (2, 2)");
            shop.capture("c");
            shop.pipeline.database(shop.database.source(MySqlSource.ZeroDates.Halt, true, SchemaHistoryOptions.ALL));
            WorkerProcess source = shop.stream();
            source.await(
                    "the warning",
                    status -> status.source()
                            .warnings()
                            .toString()
                            .contains("rows of " + shop.database.table("c") + " with no event"));
            shop.execute("DELETE FROM t WHERE id = 1");
            assertThat(Asks.verify(source, "stale", true).tables())
                    .extracting(Outcome.Table::extra)
                    .containsExactlyInAnyOrder(0L, 1L);
            shop.awaitImage(source, "c");

            shop.execute(
                    "CREATE OR REPLACE TABLE c (id int PRIMARY KEY, p int)",
                    "INSERT INTO c VALUES (2, 9)",
                    "INSERT INTO t VALUES (3, 'flows')");
            source.awaitProblem("TableChanged");
            shop.awaitImage(source, "t");
            shop.drain(source);
            Asks.repair(source, "replaced");
            shop.awaitImage(source, "c");
        }
    }
}
