package dev.continuo.e2e.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerConfigs;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.PostgresSink;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.SinkConfig.Deletes;
import dev.continuo.protocol.SinkConfig.WriteMode;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TableRules;
import dev.continuo.protocol.TableRules.Mask;
import dev.continuo.protocol.TableRules.Operation;
import dev.continuo.protocol.WorkerStatus.State;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

/** A real source with masks and filters, and a sink with other names, soft deletes and dead letters. */
class SinkRulesIT {
    private static final String KEY = "a key of sixteen bytes or more";
    private static final String PEOPLE =
            "SELECT concat_ws(',', age, pin, card, _continuo_deleted) FROM crm.customers ORDER BY age";
    private static final String ORDERS = "SELECT t::text FROM crm.sales t ORDER BY id";
    private static final String ARCHIVE = "SELECT t::text FROM archive t ORDER BY id";

    @Test
    void hiddenValuesShowNowhereAndVerificationStaysRight() {
        try (Pipeline pipeline = new Pipeline().watchful().hashKey(KEY)) {
            Database database = pipeline.source();
            Database destination = pipeline.destination();
            database.asSuperuser().execute("CREATE EXTENSION pgcrypto");
            database.execute(
                    "CREATE TABLE people (email text PRIMARY KEY, ssn text, card text, age int, pin int)",
                    "ALTER TABLE people REPLICA IDENTITY FULL",
                    "INSERT INTO people SELECT 'secret-' || n, 'secret', 'secret', n, n * 11 FROM generate_series(1, 3) n",
                    "CREATE TABLE orders (id int PRIMARY KEY, v text); INSERT INTO orders VALUES (1, 'a'), (2, 'b')",
                    "CREATE TABLE archive (id int PRIMARY KEY, v text); INSERT INTO archive VALUES (1, 'a'), (2, 'b')");
            destination.execute(
                    "CREATE SCHEMA crm",
                    "CREATE TABLE crm.customers (email text PRIMARY KEY, card text, age int CONSTRAINT alive CHECK (age < 150), pin int)");
            pipeline.capture("people", hiding(Map.of("email", Mask.Hash, "card", Mask.Null)))
                    .capture("orders")
                    .capture(
                            "archive",
                            new TableRules(
                                    List.of(Operation.Insert, Operation.Update),
                                    List.of(),
                                    List.of(),
                                    Map.of(),
                                    List.of(),
                                    false));
            String box = pipeline.sinkId().qualified() + ".letters";
            pipeline.kafka().createTopic(box, 1, SinkConfig.DeadLetters.topicSettings(1 << 20));
            WorkerProcess source = pipeline.startSource();
            WorkerProcess sink = startSink(pipeline, box);
            source.awaitState(State.Streaming);
            Expect.caughtUp(sink, 7);

            database.execute(
                    "UPDATE people SET age = 200, ssn = 'secret-new' WHERE age = 1",
                    "DELETE FROM people WHERE age = 2",
                    "DELETE FROM orders WHERE id = 1",
                    "DELETE FROM archive WHERE id = 1; UPDATE archive SET v = 'c'");
            Expect.caughtUp(sink, 10);
            sink.await("a dead letter", status -> status.sink().deadLetters() == 1);
            assertThat(destination.strings(PEOPLE)).containsExactly("1,11,f", "2,22,t", "3,33,f");
            assertThat(destination.strings(ORDERS)).containsExactly("(1,a,t)", "(2,b,f)");
            assertThat(destination.strings(ARCHIVE)).containsExactly("(1,a,f)", "(2,c,f)");
            assertThat(sink.status().sink().warnings())
                    .filteredOn(warning -> warning.contains("REPLICA IDENTITY FULL"))
                    .singleElement()
                    .asString()
                    .contains("public.orders")
                    .doesNotContain("people");

            String hashedKey = "{\"email\":\"" + hash(database, "secret-1") + "\"}";
            Outcome lettered = Expect.verified(sink, "lettered", false, "DifferencesFound");
            assertThat(lettered.tables())
                    .flatExtracting(Outcome.Table::samples)
                    .containsExactly(new Outcome.Sample(Outcome.Difference.Changed, hashedKey));
            List<ConsumerRecord<String, String>> letters = pipeline.kafka().read(box);
            assertThat(letters).extracting(ConsumerRecord::key).containsExactly(hashedKey);
            assertThat(text(letters.get(0)))
                    .contains("\"before\":{\"email\"", "\"age\":200", "constraint alive", "crm.customers")
                    .doesNotContain("secret", "ssn");

            // A new mask turns the column into text, and the rewritten image reaches every live row.
            source.stop();
            database.execute("UPDATE people SET age = 1 WHERE age = 200", "TRUNCATE orders, archive");
            pipeline.capture("people", hiding(Map.of("email", Mask.Hash, "card", Mask.Null, "pin", Mask.Hash)))
                    .startSource();
            Expect.rows(
                    pipeline,
                    sink,
                    PEOPLE,
                    "1," + hash(database, "11") + ",f",
                    "2,22,t",
                    "3," + hash(database, "33") + ",f");
            Expect.rows(pipeline, sink, ORDERS, "(1,a,t)", "(2,b,t)");
            sink.await("no lag", status -> status.sink().lagRecords() == 0);
            assertThat(Expect.verified(sink, "equal", false, "Equal").tables())
                    .extracting(table -> table.name() + " " + table.rowsRead())
                    .containsExactly("crm.customers 2", "crm.sales 0", "public.archive 2");

            destination.execute(
                    "UPDATE crm.customers SET card = 'planted' WHERE age = 3",
                    "UPDATE crm.sales SET _continuo_deleted = false WHERE id = 1",
                    "DELETE FROM archive WHERE id = 1");
            Outcome mended = Expect.verified(sink, "mend", true, "Mended");
            assertThat(mended.tables())
                    .flatExtracting(Outcome.Table::samples)
                    .extracting(Outcome.Sample::difference)
                    .containsExactly(Outcome.Difference.Changed, Outcome.Difference.Extra, Outcome.Difference.Missing);
            assertThat(destination.strings("SELECT card FROM crm.customers")).containsOnlyNulls();
            assertThat(destination.strings(ORDERS)).containsExactly("(1,a,t)", "(2,b,t)");
            assertThat(destination.strings(ARCHIVE)).containsExactly("(1,a,f)", "(2,c,f)");

            assertThat(sink.log() + sink.get("/status") + sink.get("/metrics") + lettered + mended)
                    .doesNotContain("secret");
            assertThat(destination.string("SELECT database_to_xml(false, false, '')"))
                    .contains("sink_verifications", hash(database, "secret-1"))
                    .doesNotContain("secret", "<ssn>");
        }
    }

    private static TableRules hiding(Map<String, Mask> masks) {
        return new TableRules(null, List.of(), List.of("ssn"), masks, List.of(), false);
    }

    private static String hash(Database database, String value) {
        return database.string("SELECT encode(hmac(?::text, ?::text, 'sha256'), 'hex')", value, KEY);
    }

    private static String text(ConsumerRecord<String, String> letter) {
        StringBuilder text = new StringBuilder(letter.key()).append(letter.value());
        letter.headers().forEach(header -> text.append(new String(header.value(), UTF_8)));
        return text.toString();
    }

    /** By mutual TLS, which the letters' producer and a verification's consumers must use too. */
    private static WorkerProcess startSink(Pipeline pipeline, String box) {
        SinkConfig sink = new SinkConfig(
                new PostgresSink(pipeline.destination().connection()),
                pipeline.schemaTopic(),
                List.of(
                        new SinkConfig.Table(pipeline.topic("people"), TableName.parse("crm.customers")),
                        new SinkConfig.Table(pipeline.topic("orders"), TableName.parse("crm.sales")),
                        new SinkConfig.Table(pipeline.topic("archive"), TableName.parse("archive"))),
                new SinkConfig.Writing(WriteMode.Upsert, Deletes.Soft, true, false),
                new SinkConfig.DeadLetters(box, null),
                null);
        return pipeline.start(WorkerConfigs.toRun(pipeline.kafka().mutualTlsConnection("admin"))
                .of(pipeline.sinkId(), sink));
    }
}
