package dev.continuo.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.mysql.MySqlSchema;
import dev.continuo.e2e.mysql.MySqlServer;
import dev.continuo.e2e.mysql.SinkDatabase;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.MySqlSource.ZeroDates;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.SchemaHistoryOptions;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sql.Jdbc;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Real workers, from a source to MySQL or MariaDB. {@code MySqlSinkContractIT} has the rebalance and dead letters. */
class MySqlSinkFaultsIT {
    private SinkDatabase database = MySqlTarget.on(Flavor.MySql).database();

    @Test
    void blockedWritesASchemaChangeAndOutsideEditsLoseNothing() throws Exception {
        try (Pipeline pipeline = new Pipeline().watchful()) {
            pipeline.source()
                    .execute(
                            "CREATE TABLE items (id int PRIMARY KEY, v text)", "INSERT INTO items VALUES (0, 'first')");
            pipeline.capture("items").startSource();
            WorkerProcess sink = startSink(pipeline);
            await(sink, "SELECT * FROM items", "0|first");

            try (Connection blocker = database.schema().connect()) {
                Jdbc.execute(blocker, "LOCK TABLES items READ");
                pipeline.source().execute("INSERT INTO items SELECT n, 'v' FROM generate_series(1, 100) n");
                await(
                        sink,
                        "SELECT count(*) FROM information_schema.processlist WHERE db = database() AND state LIKE '%lock' AND info LIKE 'INSERT%'",
                        "1");
                sink.kill();
                await(sink, "SELECT events FROM _continuo_sink_offsets", "1");
            }
            sink = startSink(pipeline);
            await(sink, "SELECT count(*) FROM items", "101");
            Expect.caughtUp(sink, 101);

            pipeline.source()
                    .execute(
                            "ALTER TABLE items RENAME v TO w",
                            "ALTER TABLE items ADD n int DEFAULT 7",
                            "INSERT INTO items VALUES (101, 'last', 8)");
            await(
                    sink,
                    "SELECT sum(column_name IN ('w', 'n')) FROM information_schema.columns WHERE table_schema = database() AND table_name = 'items'",
                    "2");
            String all = "SELECT w, n, count(*) FROM items GROUP BY 1, 2 ORDER BY 1";
            await(sink, all, "first|7|1", "last|8|1", "v|7|100");

            database.execute(
                    "DELETE FROM items WHERE id = 1",
                    "UPDATE items SET w = 'v ' WHERE id = 2",
                    "INSERT INTO items VALUES (500, 'x', 1)");
            Outcome.Table found =
                    Expect.verified(sink, "mend", true, "Mended").tables().get(0);
            assertThat(List.of(found.missing(), found.extra(), found.changed(), found.mended()))
                    .containsExactly(1L, 1L, 1L, 3L);
            await(sink, all, "first|7|1", "last|8|1", "v|7|100");
            Expect.verified(sink, "again", false, "Equal");

            pipeline.source()
                    .execute(
                            "ALTER TABLE items ADD price numeric",
                            "INSERT INTO items (id, price) VALUES (201, 1), (202, 'NaN'), (203, 3)");
            assertThat(sink.awaitProblem("BadRecord").message()).contains("items", "column price", "offset");
            assertThat(database.lines("SELECT id FROM items WHERE id > 200")).containsExactly("201");
        }
    }

    @Test
    void aMySqlSourceReachesMariaDbWithItsZeroDates() {
        MySqlSchema shop = MySqlServer.shared(Flavor.MySql).createDatabase(database.name() + "_shop");
        database = MySqlTarget.on(Flavor.MariaDb).database();
        String values =
                "18446744073709551615, -1.50, 0.1, b'101', '-838:59:59', 'b', 'Zoë 🎉 ', x'00ff', '{\"n\": 1.0}'";
        List<String> dates = List.of(
                "'0000-00-00', '2024-00-10', '0000-00-00 00:00:00', '0000-00-00 00:00:00'",
                "'2024-00-10', '0000-00-00', '2024-02-00 01:02:03.5', '2024-02-29 01:02:03'",
                "'2024-02-29', NULL, NULL, NULL");
        IntConsumer insert = id -> shop.execute(
                "SET sql_mode = '', time_zone = '+00:00'",
                "INSERT INTO items VALUES (" + id + ", " + dates.get(id % dates.size()) + ", " + values + ")");
        shop.execute("""
                CREATE TABLE items (id int, required date NOT NULL, optional date, moment datetime(6), stamp timestamp NULL,
                    big bigint unsigned, price decimal(6, 2), ratio double, bits bit(3), span time, label enum('a', 'b'),
                    note varchar(9), bytes blob, doc json, PRIMARY KEY (id, required))""");
        IntStream.range(0, 3).forEach(insert);
        try (Pipeline pipeline =
                new Pipeline().database(shop.source(ZeroDates.Keep, false, SchemaHistoryOptions.ALL))) {
            pipeline.capture(shop.table("items")).startSource();
            WorkerProcess sink = startSink(pipeline);
            await(sink, "SELECT count(*) FROM items", "3");
            IntStream.range(3, 7).forEach(insert);
            shop.execute("SET sql_mode = ''", "DELETE FROM items WHERE id = 6");
            Expect.caughtUp(sink, 8);

            String same = "|18446744073709551615|-1.50|0.1|5|PT-838H-59M-59S|b|Zoë 🎉 |00FF|{\"n\": 1.0}";
            List<String> kept = List.of(
                    "0000-00-00 2024-00-10 0000-00-00 00:00:00.000000 0000-00-00 00:00:00.000000",
                    "2024-00-10 0000-00-00 2024-02-00 01:02:03.500000 2024-02-29 01:02:03.000000",
                    "2024-02-29");
            assertThat(database.lines("SELECT concat_ws(' ', required, optional, moment, stamp), big, price, ratio,"
                            + " bits + 0, span, label, note, hex(bytes), doc FROM items ORDER BY id"))
                    .isEqualTo(IntStream.range(0, 6)
                            .mapToObj(id -> kept.get(id % kept.size()) + same)
                            .toList());
            Expect.verified(sink, "same", false, "Equal");
        }
    }

    @Test
    void recordsDeletedPastTheOffsetAreAGap() throws Exception {
        try (Pipeline pipeline = new Pipeline();
                Events events = new Events(pipeline)) {
            TableSchema items = events.simpleTable("items");
            Events.replaceTopic(pipeline, items.topic());
            events.upsert(items, 1, "a").commit();
            try (WorkerProcess sink = startSink(pipeline)) {
                await(sink, "SELECT next_offset FROM _continuo_sink_offsets", "2");
            }
            events.upsert(items, 2, "lost").upsert(items, 3, "c").commit();
            pipeline.kafka()
                    .admin()
                    .deleteRecords(Map.of(new TopicPartition(items.topic(), 0), RecordsToDelete.beforeOffset(3)))
                    .all()
                    .get();

            WorkerProcess sink = startSink(pipeline);
            assertThat(sink.awaitProblem("TopicTruncated").message()).contains("starts at offset 3", "needs offset 2");
            assertThat(sink.status().continuous()).isFalse();
            assertThat(database.lines("SELECT id FROM items")).containsExactly("1");

            database.execute("UPDATE _continuo_sink_offsets SET next_offset = 3, caught_up_at = utc_timestamp()");
            await(sink, "SELECT id FROM items ORDER BY id", "1", "3");
        }
    }

    private WorkerProcess startSink(Pipeline pipeline) {
        return pipeline.start(pipeline.workerConfig(
                database.receiving(pipeline.sinkConfig(), database.destination()), WorkerConfig.Intent.Run));
    }

    private void await(WorkerProcess sink, String query, String... expected) {
        Wait.until(
                query + " to give " + List.of(expected),
                Wait.DEADLINE,
                () -> database.lines(query).equals(List.of(expected)),
                () -> database.lines(query) + "\n" + sink.describe());
    }
}
