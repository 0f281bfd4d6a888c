package dev.continuo.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.SinkConfig.Deletes;
import dev.continuo.protocol.SinkConfig.WriteMode;
import dev.continuo.protocol.SinkConfig.Writing;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus.State;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.postgres.Sql;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;

class SinkOptionsIT {
    @Test
    void aSourcesRenameDefaultAndReusedNameReachOldRows() {
        try (Pipeline pipeline = new Pipeline().capture("t")) {
            pipeline.source().execute("CREATE TABLE t (id int PRIMARY KEY, v text)", "INSERT INTO t VALUES (1, 'a')");
            pipeline.startSource();
            WorkerProcess sink = pipeline.startSink();
            pipeline.awaitInSync();
            pipeline.source()
                    .execute(
                            "ALTER TABLE t RENAME v TO w",
                            "ALTER TABLE t ADD n int DEFAULT 7, ALTER id TYPE bigint",
                            "INSERT INTO t VALUES (5000000000, 'b')");
            Expect.rows(
                    pipeline, sink, "SELECT concat_ws(',', id, w, n) FROM t ORDER BY id", "1,a,7", "5000000000,b,7");

            pipeline.source().execute("ALTER TABLE t DROP n", "INSERT INTO t VALUES (2, 'c')");

            Expect.rows(pipeline, sink, "SELECT count(*) || ':' || count(n) FROM t", "3:2");
            pipeline.source().execute("ALTER TABLE t ADD n int", "UPDATE t SET n = 8 WHERE id = 2");
            pipeline.destination()
                    .execute(sink.awaitProblem("ColumnReused").requiredSql().toArray(String[]::new));
            Expect.rows(
                    pipeline,
                    sink,
                    "SELECT concat(id, ',', n_old_1, ',', n) FROM t ORDER BY id",
                    "1,7,",
                    "2,,8",
                    "5000000000,7,");
            sink.await(
                    "no lag",
                    status -> status.state() == State.Streaming && status.sink().lagRecords() == 0);
            Expect.verified(sink, "after", false, "Equal");
        }
    }

    @Test
    void haltedTablesHoldUpNoOtherAndSoftDeletesAreVerifiedAndMended() throws Exception {
        try (Pipeline pipeline = new Pipeline().capture("items");
                Events events = new Events(pipeline)) {
            Database destination = pipeline.destination();
            TableSchema items = events.describe(Events.shape(pipeline, "items", "id integer", "v text"));
            TableSchema log = events.keylessTable("log");
            TableSchema absent = events.simpleTable("absent");
            TableSchema narrow = events.simpleTable("narrow");
            destination.execute("CREATE TABLE narrow (id int PRIMARY KEY, v varchar(1))");
            events.upsertRange(items, 1, 5, "1.5")
                    .delete(items, 4)
                    .bareDelete(items, 5)
                    .upsert(narrow, 1, "wide");
            events.event(log, null, Events.envelope("c", "null", Events.row(log, 7)))
                    .upsert(absent, 1, "a")
                    .commit();
            List<SinkConfig.Table> tables = List.of(
                    new SinkConfig.Table(
                            items.topic(), TableName.parse("goods"), Map.of("v", "numeric(4,2)", "typo", "text")),
                    new SinkConfig.Table(log.topic(), log.table()),
                    new SinkConfig.Table(absent.topic(), absent.table(), Map.of("v", "public.later")),
                    new SinkConfig.Table(narrow.topic(), narrow.table()));
            WorkerProcess sink = start(pipeline, tables, new Writing(WriteMode.Upsert, Deletes.Soft, true, true), null);

            Problem halted = sink.await(
                            "two tables to halt",
                            s -> s.problem() != null && s.problem().message().contains("narrow"))
                    .problem();
            assertThat(halted.message())
                    .contains("column v of public.absent", "public.narrow (ColumnMismatch)", "other tables go on");
            events.upsert(items, 1, "2").commit();
            String goods = "SELECT concat_ws(',', id, v, _continuo_op, _continuo_deleted) FROM goods ORDER BY id";
            Expect.rows(pipeline, sink, goods, "1,2.00,u,f", "2,1.50,u,f", "3,1.50,u,f", "4,1.50,d,t", "5,1.50,d,t");
            Expect.rows(pipeline, sink, "SELECT n FROM log", "7");
            assertThat(sink.status().state()).isEqualTo(State.Stopped);
            assertThat(String.join(" ", sink.status().sink().warnings()))
                    .contains("public.items", "REPLICA IDENTITY FULL", "typo of public.goods");

            destination.execute(halted.requiredSql().toArray(String[]::new));
            destination.execute("CREATE DOMAIN later AS text");
            Expect.rows(pipeline, sink, "SELECT a.v || n.v FROM absent a, narrow n", "awide");
            events.bareDelete(items, 6, "9").commit();
            Expect.caughtUp(sink, 12);
            assertThat(String.join(" ", sink.status().sink().warnings())).doesNotContain("REPLICA IDENTITY");

            assertThat(Expect.verified(sink, "equal", false, "PartlyChecked").message())
                    .contains("public.log was not compared, since it has no key");
            destination.execute(
                    "UPDATE goods SET v = 0 WHERE id = 1",
                    "UPDATE goods SET _continuo_deleted = NOT _continuo_deleted WHERE id IN (2, 5)",
                    "DELETE FROM goods WHERE id = 3");
            Outcome.Table mended =
                    Expect.verified(sink, "mend", true, "Mended").tables().get(0);
            assertThat(List.of(mended.changed(), mended.missing(), mended.extra()))
                    .containsExactly(1L, 2L, 1L);
            assertThat(destination.strings(goods))
                    .containsExactly(
                            "1,2.00,u,f", "2,1.50,u,f", "3,1.50,u,f", "4,1.50,d,t", "5,1.50,d,t", "6,9.00,d,t");
            assertThat(destination.number("SELECT _continuo_offset FROM goods WHERE id = 3"))
                    .isEqualTo(2);
            sink.stop();

            sink = start(pipeline, tables.subList(0, 1), new Writing(WriteMode.Append, Deletes.Hard, true, true), null);
            assertThat(Expect.verified(sink, "append", false, "NotVerifiable").message())
                    .contains("the sink appends");

            // Another target is loaded from the start, and a mend leaves the rows whose deletes were ignored.
            sink.stop();
            sink = start(
                    pipeline,
                    List.of(new SinkConfig.Table(items.topic(), TableName.parse("kept"))),
                    new Writing(WriteMode.Upsert, Deletes.Ignore, true, false),
                    null);
            Expect.caughtUp(sink, 9);
            assertThat(Expect.verified(sink, "ignore", true, "PartlyChecked").warnings())
                    .containsExactly("Extra rows in public.kept were not looked for, since the sink ignores deletes.");
            assertThat(destination.strings("SELECT id FROM kept ORDER BY id")).containsExactly("1", "2", "3", "4", "5");
        }
    }

    @Test
    void aCopyIsCompleteOnEveryReplicaOnceAllIsAppliedAndIndexed() throws Exception {
        try (Pipeline pipeline = new Pipeline().partitions(2).capture("items");
                Events events = new Events(pipeline)) {
            Database destination = pipeline.destination();
            TableSchema plain = Events.shape(pipeline, "items", "id integer", "v text");
            TableSchema items = events.describe(new TableSchema(
                    1,
                    plain.table(),
                    plain.topic(),
                    plain.columns(),
                    plain.key(),
                    List.of(),
                    List.of(
                            new TableSchema.Index(List.of("v"), true),
                            new TableSchema.Index(List.of("v", "id"), false))));
            events.simpleTable("empty");
            events.upsert(items, 0, "twice").upsert(items, 1, "twice");
            for (int id = 2; id < 1000; id++) {
                events.upsert(items, id, "v" + id);
            }
            events.commit();
            destination.execute("CREATE TABLE items (id int PRIMARY KEY, v text CONSTRAINT early CHECK (id <> 999))");
            SinkConfig.Finish finish = new SinkConfig.Finish(true);
            List<WorkerProcess> replicas = List.of(
                    start(pipeline, pipeline.sinkConfig().tables(), Writing.DEFAULT, finish),
                    start(pipeline, pipeline.sinkConfig().tables(), Writing.DEFAULT, finish));
            for (WorkerProcess replica : replicas) {
                replica.await(
                        "its share",
                        status -> status.sink() != null && status.sink().partitions() == 2);
            }
            Wait.until(
                    "one to halt and one to wait for it",
                    () -> replicas.stream()
                            .map(replica -> replica.status().state())
                            .collect(Collectors.toSet())
                            .equals(Set.of(State.Stopped, State.Streaming)));
            Expect.rows(pipeline, replicas.get(0), "SELECT count(*) FROM items", "999");
            String indexes =
                    "SELECT regexp_replace(indexdef, ' INDEX .* btree', '') FROM pg_indexes WHERE tablename = 'items' ORDER BY indexname";
            assertThat(destination.strings(indexes)).containsExactly("CREATE UNIQUE (id)");

            destination.execute("ALTER TABLE items DROP CONSTRAINT early");
            assertThat(replicas.get(0).awaitProblem("IndexRefused").toString())
                    .contains("CREATE UNIQUE INDEX")
                    .doesNotContain("twice");
            assertThat(replicas).allSatisfy(replica -> assertThat(replica.log()).doesNotContain("Complete", "twice"));
            destination.execute("UPDATE items SET v = 'once' WHERE id = 0");
            replicas.forEach(replica -> replica.awaitState(State.Complete));
            assertThat(destination.number("SELECT count(*) FROM items")).isEqualTo(1000);

            replicas.forEach(WorkerProcess::stop);
            WorkerProcess again = pipeline.start(replicas.get(0).config());
            assertThat(again.awaitState(State.Complete).sink().rowsWritten()).isEqualTo(1000);
            assertThat(destination.strings(indexes))
                    .containsExactlyInAnyOrder("CREATE UNIQUE (id)", "CREATE UNIQUE (v)", "CREATE (v, id)");
        }
    }

    @Test
    void fiveHundredTablesFitTheHeap() throws Exception {
        try (Pipeline pipeline = new Pipeline();
                Events events = new Events(pipeline)) {
            List<TableSchema> shapes = IntStream.range(0, 500)
                    .mapToObj(n -> Events.shape(
                            pipeline,
                            "t" + n,
                            Stream.concat(
                                            Stream.of("id integer"),
                                            IntStream.range(0, 10 + n % 40).mapToObj(c -> "c" + c + " integer"))
                                    .toArray(String[]::new)))
                    .toList();
            List<String> topics = shapes.stream().map(TableSchema::topic).toList();
            pipeline.kafka()
                    .admin()
                    .createTopics(topics.stream()
                            .map(topic -> new NewTopic(topic, 1, (short) 1))
                            .toList())
                    .all()
                    .get();
            try {
                shapes.forEach(events::describe);
                sendRows(events, shapes, 0, 20);
                WorkerProcess sink = start(
                        pipeline,
                        shapes.stream()
                                .map(shape -> new SinkConfig.Table(shape.topic(), shape.table()))
                                .toList(),
                        Writing.DEFAULT,
                        null);
                Expect.caughtUp(sink, 10_000);
                sendRows(events, shapes, 20, 40);
                Expect.caughtUp(sink, 20_000);
                assertThat(pipeline.destination()
                                .strings(shapes.stream()
                                        .map(shape ->
                                                "SELECT count(*) FROM " + Sql.table(shape.table()) + " WHERE c9 = id")
                                        .collect(Collectors.joining(" UNION "))))
                        .containsExactly("40");
                assertThat(sink.status().sink().partitions()).isEqualTo(500);
                sink.kill();
            } finally {
                pipeline.kafka().admin().deleteTopics(topics).all().get();
            }
        }
    }

    private static void sendRows(Events events, List<TableSchema> shapes, int from, int to) {
        for (TableSchema shape : shapes) {
            for (int id = from; id < to; id++) {
                events.upsert(
                        shape, Collections.nCopies(shape.columns().size(), id).toArray());
            }
        }
        events.commit();
    }

    private static WorkerProcess start(
            Pipeline pipeline, List<SinkConfig.Table> tables, Writing writing, SinkConfig.Finish finish) {
        SinkConfig config = new SinkConfig(
                pipeline.sinkConfig().destination(), pipeline.schemaTopic(), tables, writing, null, finish);
        return pipeline.start(pipeline.workerConfig(config, WorkerConfig.Intent.Run));
    }
}
