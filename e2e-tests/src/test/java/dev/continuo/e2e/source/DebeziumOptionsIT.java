package dev.continuo.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.kafka.ConnectWorker;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.TableComparison;
import dev.continuo.e2e.postgres.Writer;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.DebeziumOptions;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.WorkerStatus;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Debezium's properties on real topics, and Debezium's own sink as their consumer. */
class DebeziumOptionsIT {
    private static final String TABLE = """
            CREATE TABLE t (id int PRIMARY KEY, amount numeric(12,2), at timestamp, data bytea, span interval,
               tries int DEFAULT 3, attrs hstore, words tsquery, note varchar(9))""";

    @Test
    void eachPropertyShapesSnapshotAndStreamAlike() {
        try (Pipeline pipeline = connectFormat()) {
            Database database = pipeline.source();
            database.execute(
                    "CREATE EXTENSION hstore",
                    TABLE,
                    "ALTER TABLE t ALTER data SET STORAGE EXTERNAL, ALTER attrs SET STORAGE EXTERNAL",
                    insert(1),
                    "CREATE TABLE by_time (id timestamp PRIMARY KEY, n int, large text); ALTER TABLE by_time ALTER large SET STORAGE EXTERNAL",
                    "INSERT INTO by_time VALUES ('2024-01-02 03:04:05.678901', 0, repeat('x', 9000))");
            WorkerProcess source = start(
                    pipeline.capture("t", "by_time").watchful(),
                    Map.ofEntries(
                            Map.entry("decimal.handling.mode", "string"),
                            Map.entry("time.precision.mode", "connect"),
                            Map.entry("binary.handling.mode", "hex"),
                            Map.entry("interval.handling.mode", "string"),
                            Map.entry("hstore.handling.mode", "map"),
                            Map.entry("include.unknown.datatypes", "true"),
                            Map.entry("schema.name.adjustment.mode", "avro"),
                            Map.entry("column.propagate.source.type", "public\\.t\\.note"),
                            Map.entry("datatype.propagate.source.type", ".+\\.numeric"),
                            Map.entry("value.converter.replace.null.with.default", "false"),
                            Map.entry("tombstones.on.delete", "false"),
                            Map.entry("plugin.name", "pgoutput"),
                            Map.entry("max.batch.size", "1"),
                            Map.entry("max.queue.size", "2"),
                            Map.entry("poll.interval.ms", "5"),
                            Map.entry("snapshot.fetch.size", "1")));
            source.awaitState(WorkerStatus.State.Streaming);
            database.execute(
                    insert(2),
                    "DELETE FROM t WHERE id = 1",
                    "UPDATE t SET data = decode(repeat('ab', 9000), 'hex'), attrs = hstore('k', repeat('v', 9000))",
                    "UPDATE t SET note = 'later'");
            Events.drain(source, database);

            List<JsonNode> events = pipeline.records("t").stream()
                    .map(record -> record.value() == null ? null : parse(record.value()))
                    .toList();
            assertThat(events)
                    .as("no tombstone")
                    .doesNotContainNull()
                    .extracting(event -> event.at("/payload/op").asText())
                    .containsExactly("r", "c", "d", "u", "u");
            for (int i = 0; i < 2; i++) {
                JsonNode event = events.get(i);
                assertThat(event.at("/payload/after")).isEqualTo(parse("""
                        {"id": %d, "amount": "1234.50", "at": 86400123, "data": "00ff", "span": "P0Y1M2DT0H0M3S",
                         "tries": null, "attrs": {"k": "v"}, "words": "276127", "note": "x"}""".formatted(i + 1)));
                assertThat(event.at("/schema/name").asText())
                        .isEqualTo(pipeline.topic("t").replace('-', '_') + ".Envelope");
                assertThat(event.at("/schema/fields/1/fields").findValuesAsText("__debezium.source.column.type"))
                        .containsExactly("NUMERIC", "VARCHAR");
            }
            // The log leaves out both large values of the last update, and each mode has a placeholder of its own.
            assertThat(events.get(4).at("/payload/after/data").asText()).isEqualTo("ab".repeat(9000));
            assertThat(events.get(4).at("/payload/after/attrs/k").asText()).isEqualTo("v".repeat(9000));

            // Debezium looks this row up by its key in milliseconds, and does not find it.
            database.execute("UPDATE by_time SET n = 1");
            Wait.until(
                    "the real value after the stand-in",
                    Wait.DEADLINE,
                    () -> pipeline.records("by_time").size() == 3,
                    source::describe);
            assertThat(pipeline.records("by_time"))
                    .extracting(record ->
                            parse(record.value()).at("/payload/after/large").asText())
                    .containsExactly("x".repeat(9000), "__debezium_unavailable_value", "x".repeat(9000));

            source.kill();
            Map<String, String> changed =
                    new HashMap<>(pipeline.sourceConfig().debezium().properties());
            changed.put("value.converter.replace.null.with.default", "true");
            WorkerProcess next = start(pipeline, changed);
            Wait.until(
                    "the live row in its new shape",
                    Wait.DEADLINE,
                    () -> pipeline.records("t").size() > 5,
                    next::describe);
            assertThat(Asks.verify(next, "reshaped", false).reason()).isEqualTo("Equal");
            assertThat(pipeline.records("t"))
                    .as("the key that was deleted without a tombstone counts as deleted")
                    .hasSize(6);
            assertThat(parse(pipeline.records("t").get(5).value())
                            .at("/payload/after/tries")
                            .asInt())
                    .isEqualTo(3);
        }
    }

    @Test
    void aPropertyThatWouldLoseChangesStopsTheSourceBeforeItMakesASlot() {
        try (Pipeline pipeline = connectFormat()) {
            Writer.createTable(pipeline.source(), "t", 1);
            assertThat(start(pipeline.capture("t"), Map.of("skipped.operations", "d"))
                            .awaitProblem("InvalidRules")
                            .message())
                    .contains("skipped.operations");
            assertThat(pipeline.source()
                            .strings("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
                    .isEmpty();
        }
    }

    @Test
    void debeziumsJdbcSinkMakesAnEqualTable() {
        Path jars = ConnectWorker.install();
        try (Pipeline pipeline = connectFormat();
                ConnectWorker connect = ConnectWorker.start(
                        pipeline.kafka(),
                        jars.resolve("connect") + "/*",
                        Tools.QUICK_JVM,
                        "plugin.path=" + jars.resolve("plugins"),
                        "consumer.isolation.level=read_committed")) {
            Database database = pipeline.source();
            String table = """
                    CREATE TABLE orders (id bigint PRIMARY KEY, note text, amount numeric(12,2), ratio float8, ok bool,
                      at timestamptz, local timestamp, day date, attrs jsonb, ref uuid, data bytea)""";
            String rows = """
                    INSERT INTO orders SELECT n, 'Grüße "' || n, n * 1.25, n / 7.0, n %% 2 = 0, '2024-01-02 03:04:05.678901+01',
                      '2024-01-02 03:04:05.6', '2024-02-29', '{"a": [1, null]}', gen_random_uuid(), '\\x00ff' FROM generate_series(%d, %d) n""";
            pipeline.destination().execute(table);
            database.execute(
                    table,
                    rows.formatted(1, 50),
                    "CREATE TABLE prices (id money PRIMARY KEY); INSERT INTO prices VALUES (1.25)");
            WorkerProcess source = start(pipeline.capture("orders", "prices"), Map.of("money.fraction.digits", "3"));
            connect.create("jdbc", ConnectWorker.jdbcSink(pipeline.destination(), pipeline.topic("orders"), "orders"));
            source.awaitState(WorkerStatus.State.Streaming);
            TableComparison comparison =
                    new TableComparison(database, pipeline.destination(), TableName.parse("orders"));
            comparison.awaitEqual(Wait.DEADLINE, connect.process()::logTail);

            // A truncate's deletes are tombstones alone.
            database.execute(
                    "TRUNCATE orders",
                    rows.formatted(40, 100),
                    "UPDATE orders SET note = NULL, amount = -0.01 WHERE id < 60",
                    "DELETE FROM orders WHERE id % 5 = 0",
                    "UPDATE orders SET id = id + 1000 WHERE id > 90");

            comparison.awaitEqual(Wait.DEADLINE, connect.process()::logTail);
            assertThat(pipeline.destination().number("SELECT count(*) FROM orders"))
                    .isEqualTo(48);
            // The unscaled 1250, in base64.
            assertThat(pipeline.records("prices").get(0).key()).contains("\"scale\":\"3\"", "\"id\":\"BOI=\"");
        }
    }

    private static Pipeline connectFormat() {
        return new Pipeline().reader(SourceConfig.Reader.Debezium).format(SourceConfig.Format.JsonWithSchema);
    }

    private static WorkerProcess start(Pipeline pipeline, Map<String, String> properties) {
        return pipeline.debezium(new DebeziumOptions(properties)).startSource();
    }

    private static String insert(int id) {
        return "INSERT INTO t VALUES (" + id
                + ", 1234.5, '1970-01-02 00:00:00.123', '\\x00ff', '1 mon 2 days 3 s', NULL, 'k=>v', 'a', 'x')";
    }

    private static JsonNode parse(String json) {
        return Json.read(json, JsonNode.class);
    }
}
