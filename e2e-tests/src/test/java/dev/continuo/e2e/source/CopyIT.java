package dev.continuo.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.Writer;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.CopyOptions;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.SinkConfig.Writing;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TablePattern;
import dev.continuo.protocol.TableRules;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.protocol.WorkerStatus.State;
import dev.continuo.worker.copy.CopyJob;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.postgres.copy.PostgresOriginal;
import dev.continuo.worker.runtime.ConfigFile;
import dev.continuo.worker.runtime.Failures;
import dev.continuo.worker.runtime.Health;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** One-off copies, by a role that may not replicate. */
class CopyIT {
    private static final TableRules KEYLESS = new TableRules(null, null, null, null, null, true);

    @Test
    void tablesViewsAndQueriesArriveOnceAndNeverAgain() {
        try (Pipeline pipeline = withoutReplication()) {
            Database database = pipeline.source();
            database.execute(
                    "CREATE TYPE state AS ENUM ('new', 'paid')",
                    "CREATE TABLE people (id int PRIMARY KEY, name varchar(20), email text UNIQUE, card text, attrs jsonb)",
                    "CREATE INDEX ON people (name, id); CREATE INDEX ON people (card); CREATE INDEX ON people (lower(name))",
                    "INSERT INTO people VALUES (1, 'Zoë', 'z@x', 'hidden', '{\"vip\": 1}'), (2, 'Bo', 'b@x', 'hidden', '{}')",
                    // One row a page, which makes two ranges.
                    "CREATE TABLE orders (id int PRIMARY KEY, person int, s state, amount numeric(9,2), pad text) WITH (fillfactor = 10)",
                    "INSERT INTO orders SELECT n, 1 + n % 2, 'paid', 0.5, repeat('x', 500) FROM generate_series(1, 8300) n",
                    "CREATE VIEW names AS SELECT id, name FROM people",
                    "CREATE TABLE more_empty (id int PRIMARY KEY); CREATE TABLE more_keyless (a int)");
            assertThat(database.number("SELECT pg_relation_size('orders') / 8192"))
                    .isGreaterThan(2 * 4096);
            pipeline.partitions(2)
                    .capture("orders")
                    .capture(
                            "people",
                            new TableRules(
                                    null, null, List.of("card"), Map.of("email", TableRules.Mask.Null), null, false))
                    .capture("names", keyed("id"))
                    .capture("report.totals", keyed("name"))
                    .capture("log", KEYLESS)
                    .selection(new SourceConfig.Selection(
                            List.of(new SourceConfig.Pattern(TablePattern.parse("more_*"), TableRules.NONE)),
                            List.of()));
            Map<String, String> queries = Map.of(
                    "report.totals",
                            "SELECT p.name, o.s, sum(amount)::numeric(12,2) AS total FROM people p JOIN orders o ON o.person = p.id WHERE attrs ? 'vip' GROUP BY 1, 2;\n",
                    "log", "SELECT ';)' AS text FROM people -- the same row twice");
            WorkerProcess source = pipeline.start(copy(pipeline, queries));
            source.awaitProblem("TopicMissing");
            assertThat(source.status().source().tables()).contains(TableName.parse("more_empty"));
            pipeline.createTopic(TableName.parse("more_empty"));

            WorkerStatus.Source done = source.awaitState(State.Complete).source();

            assertThat(done.snapshot().rowsDone()).isEqualTo(8307);
            assertThat(done.warnings()).singleElement().asString().contains("more_keyless", "no primary key");
            assertThat(Events.of(pipeline, "orders"))
                    .hasSize(8300)
                    .allMatch(event -> event.op().equals("r"))
                    .extracting(Events.Event::key)
                    .doesNotHaveDuplicates();
            assertThat(rows(pipeline, "people"))
                    .containsExactlyInAnyOrder(
                            "{\"id\":1,\"name\":\"Zoë\",\"email\":null,\"attrs\":\"{\\\"vip\\\": 1}\"}",
                            "{\"id\":2,\"name\":\"Bo\",\"email\":null,\"attrs\":\"{}\"}");
            Events.awaitImage(pipeline, database, "names");
            assertThat(rows(pipeline, "report.totals"))
                    .containsExactly("{\"name\":\"Zoë\",\"s\":\"paid\",\"total\":\"2075.00\"}");
            assertThat(rows(pipeline, "log")).containsExactly("{\"text\":\";)\"}", "{\"text\":\";)\"}");
            assertThat(schema(pipeline, "report.totals").columns())
                    .extracting(TableSchema.Column::type)
                    .containsExactly("character varying(20)", "public.state", "numeric(12,2)");
            assertThat(schema(pipeline, "people").indexes())
                    .contains(new TableSchema.Index(List.of("name", "id"), false))
                    .noneMatch(index -> index.columns().contains("card"));
            assertThat(schema(pipeline, "more_empty").key()).containsExactly("id");
            assertThat(
                            database.number(
                                    "SELECT (SELECT count(*) FROM pg_publication) + count(*) FROM pg_replication_slots WHERE database = current_database()"))
                    .isZero();

            source.kill();
            SinkConfig plain = pipeline.sinkConfig();
            SinkConfig finishing = new SinkConfig(
                    plain.destination(),
                    plain.schemaTopic(),
                    plain.tables(),
                    Writing.DEFAULT,
                    null,
                    new SinkConfig.Finish(true));
            try (WorkerProcess sink = pipeline.start(pipeline.workerConfig(finishing, WorkerConfig.Intent.Run))) {
                sink.awaitState(State.Complete);
            }
            Database destination = pipeline.destination();
            assertThat(destination.number("SELECT count(*) FROM orders")).isEqualTo(8300);
            assertThat(destination.strings("SELECT t::text FROM report.totals t"))
                    .containsExactly("(Zoë,paid,2075.00)");
            assertThat(destination.strings("SELECT text FROM log")).containsExactly(";)", ";)");
            assertThat(destination.strings("SELECT indexdef FROM pg_indexes WHERE tablename = 'people'"))
                    .anyMatch(index -> index.endsWith("(name, id)"));

            database.asSuperuser().execute("ALTER ROLE " + database.user() + " NOLOGIN");
            WorkerProcess again = source.startAnother();
            try (again) {
                WorkerStatus.Source remembered =
                        again.awaitState(State.Complete).source();
                assertThat(remembered.eventsSent()).isZero();
                assertThat(remembered.snapshot().rowsDone()).isEqualTo(8307);
                assertThat(remembered.tables()).isEqualTo(done.tables());
            }

            Unchecked.run(() -> pipeline.kafka()
                    .admin()
                    .deleteTopics(List.of(pipeline.topic("names")))
                    .all()
                    .get());
            pipeline.createTopic(TableName.parse("names"));
            assertThat(attempt(again.config()).reason()).isEqualTo("TopicReplaced");
        }
    }

    @Test
    void aCopyThatIsKilledTwiceEndsAsTheImageOfItsLastSnapshot() {
        try (Pipeline pipeline = withoutReplication()) {
            Database database = pipeline.source();
            Writer.createTable(database, "items", 3000);
            database.execute("CREATE TABLE log AS SELECT n FROM generate_series(1, 4000) n");
            pipeline.capture("items").capture("log", KEYLESS).snapshot(new SourceConfig.Snapshot(2, 1000L));
            WorkerProcess first = pipeline.start(copy(pipeline, Map.of()));
            Wait.until("some rows", () -> !pipeline.records("items").isEmpty());
            first.kill();
            assertThat(pipeline.records("items")).hasSizeLessThan(3000);
            database.execute("DELETE FROM items WHERE id <= 10", "UPDATE items SET version = 1 WHERE id = 11");

            WorkerProcess second =
                    pipeline.snapshot(new SourceConfig.Snapshot(2, 2000L)).start(copy(pipeline, Map.of()));
            TopicPartition log = new TopicPartition(pipeline.topic("log"), 0);
            Wait.until(
                    "keyless rows on the broker",
                    () -> pipeline.kafka()
                                    .admin()
                                    .listOffsets(Map.of(log, OffsetSpec.latest()))
                                    .all()
                                    .get()
                                    .get(log)
                                    .offset()
                            > 0);
            second.kill();
            assertThat(pipeline.records("log")).isEmpty();
            assertThat(Events.of(pipeline, "items")).as("only what differs").hasSize(3000 + 10 + 1);
            database.execute(
                    "DELETE FROM log WHERE n <= 3000",
                    "DELETE FROM items WHERE id > 1000",
                    "CREATE TABLE kept AS TABLE items");

            WorkerProcess third =
                    pipeline.snapshot(new SourceConfig.Snapshot(2, 700L)).start(copy(pipeline, Map.of()));
            third.awaitState(State.Snapshotting);
            database.execute("UPDATE items SET version = 2; UPDATE log SET n = -n");
            assertThat(third.status().state()).isEqualTo(State.Snapshotting);
            third.awaitState(State.Complete);

            database.execute("TRUNCATE items; INSERT INTO items TABLE kept");
            Events.awaitImage(pipeline, database, "items");
            assertThat(rows(pipeline, "log"))
                    .isEqualTo(IntStream.rangeClosed(3001, 4000)
                            .mapToObj(n -> "{\"n\":" + n + "}")
                            .toList());
        }
    }

    @Test
    void whatCannotBeCopiedIsNamedAndNothingIsWritten() {
        try (Pipeline pipeline = withoutReplication()) {
            Database database = pipeline.source();
            database.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, card text); INSERT INTO t VALUES (1, 'hidden'), (2, 'hidden')",
                    "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM t RETURNING 1'",
                    "CREATE TABLE keyless (a int)",
                    "CREATE TABLE guarded (id int PRIMARY KEY); ALTER TABLE guarded ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
            pipeline.capture("q", keyed("id"));
            Map<String, String> reasons = Map.ofEntries(
                    Map.entry("SELEC 1", "QueryInvalid"),
                    Map.entry("DELETE FROM t RETURNING id", "QueryInvalid"),
                    Map.entry("WITH gone AS (DELETE FROM t RETURNING id) TABLE gone", "QueryInvalid"),
                    Map.entry("SELECT wipe() AS id", "QueryInvalid"),
                    Map.entry("SELECT 1 AS id; COMMIT; DELETE FROM t", "QueryInvalid"),
                    Map.entry(
                            "SELECT 1 AS id) q; COMMIT; BEGIN READ WRITE; DELETE FROM t; COMMIT; SELECT * FROM (SELECT 1 AS id",
                            "QueryInvalid"),
                    Map.entry("SELECT * FROM t a, t b", "QueryInvalid"),
                    Map.entry("SELECT a.id FROM t a, t b", "KeyUnusable"),
                    Map.entry("SELECT nullif(id, 1) AS id FROM t", "KeyUnusable"),
                    Map.entry("SELECT card FROM t", "ColumnMissing"),
                    Map.entry("SELECT id, card::int FROM t", "QueryFailed"),
                    Map.entry("SELECT id FROM guarded", "PrivilegeMissing"));
            reasons.forEach((sql, reason) -> {
                Problem problem = attempt(copy(pipeline, Map.of("q", sql)));
                assertThat(problem.reason()).as(sql + ": " + problem.message()).isEqualTo(reason);
                assertThat(problem.message()).doesNotContain("hidden");
            });
            assertThat(attempt(copy(pipeline, Map.of())).reason()).isEqualTo("TableMissing");
            assertThat(attempt(copy(pipeline, Map.of("other", "TABLE t"))).reason())
                    .isEqualTo("InvalidSpec");
            Map<String, String> sound = Map.of("q", "TABLE t");
            pipeline.snapshot(new SourceConfig.Snapshot(1, null, SourceConfig.SnapshotMode.Never));
            assertThat(attempt(copy(pipeline, sound)).message()).contains("snapshot.mode");
            pipeline.snapshot(new SourceConfig.Snapshot(1, null));
            pipeline.capture("q", new TableRules(null, null, List.of("Card"), null, List.of("id"), false));
            assertThat(attempt(copy(pipeline, sound)).reason()).isEqualTo("ColumnMissing");
            assertThat(attempt(copy(pipeline.capture("keyless"), sound)).reason())
                    .isEqualTo("PrimaryKeyMissing");

            assertThat(database.number("SELECT count(*) FROM t")).isEqualTo(2);
            assertThat(pipeline.records("q")).isEmpty();
        }
    }

    /** One attempt of the worker's job, in this JVM, which must fail. */
    private static Problem attempt(WorkerConfig config) {
        Path folder = Scratch.folder("copy");
        String temporary = System.setProperty("java.io.tmpdir", folder.toString());
        try {
            Path file = Scratch.write(folder.resolve("config.json"), Json.text(config));
            CopyJob job = Unchecked.get(() -> new CopyJob(
                    new ConfigFile(file),
                    new PostgresOriginal.Driver(config.id(), config.source()),
                    new Health(),
                    new SimpleMeterRegistry()));
            Throwable failure = catchThrowable(job::attempt);
            assertThat(failure).as("the failure of " + config.source().copy()).isNotNull();
            return Failures.explain(failure, job::explain);
        } finally {
            System.setProperty("java.io.tmpdir", temporary);
        }
    }

    private static Pipeline withoutReplication() {
        Pipeline pipeline = new Pipeline();
        pipeline.source()
                .asSuperuser()
                .execute("ALTER ROLE " + pipeline.source().user() + " NOREPLICATION");
        return pipeline;
    }

    private static WorkerConfig copy(Pipeline pipeline, Map<String, String> queries) {
        ObjectNode config = Json.MAPPER.valueToTree(pipeline.sourceConfig());
        config.putPOJO(
                "copy",
                new CopyOptions(queries.entrySet().stream()
                        .map(query -> new CopyOptions.Query(TableName.parse(query.getKey()), query.getValue()))
                        .toList()));
        return pipeline.workerConfig(Json.read(Json.write(config), SourceConfig.class), WorkerConfig.Intent.Run);
    }

    private static TableRules keyed(String column) {
        return new TableRules(null, null, null, null, List.of(column), false);
    }

    private static List<String> rows(Pipeline pipeline, String table) {
        return Events.of(pipeline, table).stream()
                .map(event -> event.after().toString())
                .toList();
    }

    private static TableSchema schema(Pipeline pipeline, String table) {
        return pipeline.kafka().read(pipeline.schemaTopic()).stream()
                .map(record -> Json.read(record.value(), TableSchema.class))
                .filter(schema -> schema.table().equals(TableName.parse(table)))
                .findFirst()
                .orElseThrow();
    }
}
