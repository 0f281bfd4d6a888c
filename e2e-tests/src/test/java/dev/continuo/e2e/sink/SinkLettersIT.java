package dev.continuo.e2e.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.postgres.Sql;
import java.sql.Connection;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class SinkLettersIT {
    private static final String ROWS = "SELECT t::text FROM items t ORDER BY id";

    @Test
    void badRecordsBecomeLettersThatSurviveAStopAndAReplayYieldsToNewerRows() throws Exception {
        try (Pipeline pipeline = new Pipeline();
                Events events = new Events(pipeline)) {
            Database destination = pipeline.destination();
            String box = pipeline.sinkId().qualified() + ".letters";
            pipeline.kafka().createTopic(box, 1, SinkConfig.DeadLetters.topicSettings(1 << 20));
            destination.execute(
                    "CREATE TABLE items (id int PRIMARY KEY, v text CONSTRAINT tame CHECK (v !~ 'secret'))",
                    "CREATE TABLE log (n int CONSTRAINT small CHECK (n < 10))");
            TableSchema items = events.simpleTable("items");
            TableSchema log = events.keylessTable("log");
            events.upsertRange(items, 1, 4, "a").commit();
            WorkerProcess sink = start(pipeline, box, "first");
            Expect.caughtUp(sink, 4);

            try (Connection blocker = destination.connect()) {
                blocker.setAutoCommit(false);
                Sql.execute(blocker, "LOCK _continuo.sink_dead_letters IN SHARE MODE");
                events.upsert(items, 1, "secret-1").commit();
                destination.await(
                        "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'");
                sink.stop();
            }
            assertThat(pipeline.kafka().read(box))
                    .as("the letter, whose offset was not committed")
                    .hasSize(1);
            assertThat(destination.number("SELECT count(*) FROM _continuo.sink_dead_letters"))
                    .isZero();

            events.upsert(items, 2, "secret-2").upsert(items, 3, "secret-3").upsert(items, 5, "nul\0");
            events.send(new ProducerRecord<>(items.topic(), "no header", "{}"))
                    .event(items, "junk", "junk")
                    .upsert(items, 6, "good");
            for (int n : new int[] {1, 11, 11}) {
                events.event(log, null, Events.envelope("c", "null", Events.row(log, n)));
            }
            events.commit();
            sink = start(pipeline, box, "first");
            awaitLetters(sink, 8, 6);
            events.upsert(items, 2, "newer").bareDelete(items, 3).commit();
            awaitLetters(sink, 8, 8);
            assertThat(destination.strings(ROWS)).containsExactly("(1,a)", "(2,newer)", "(4,a)", "(6,good)");
            assertThat(pipeline.kafka().read(box))
                    .hasSize(9)
                    .filteredOn(letter -> "{\"id\":5}".equals(letter.key()))
                    .singleElement()
                    .satisfies(letter -> {
                        assertThat(letter.value()).contains("nul\\u0000");
                        assertThat(Stream.of("topic", "table", "column", "cause")
                                        .map(name -> new String(
                                                letter.headers()
                                                        .lastHeader("continuo.letter." + name)
                                                        .value(),
                                                UTF_8)))
                                .containsExactly(
                                        items.topic(),
                                        "public.items",
                                        "v",
                                        "PostgreSQL cannot store the character U+0000");
                    });
            assertThat(sink.status().sink().warnings())
                    .singleElement()
                    .asString()
                    .contains("dead letters");
            assertThat(sink.log() + sink.status()).doesNotContain("secret");

            destination.execute(
                    "ALTER TABLE items DROP CONSTRAINT tame",
                    "ALTER TABLE log DROP CONSTRAINT small",
                    "INSERT INTO items VALUES (3, 'deleted')");
            Outcome found = Expect.verified(sink, "with-letters", true, "DifferencesFound");
            assertThat(found.message()).contains("Not mended: 2", "dead letters");
            assertThat(found.tables().get(0).samples())
                    .extracting(Outcome.Sample::key)
                    .containsExactlyInAnyOrder("{\"id\":1}", "{\"id\":3}", "{\"id\":5}");
            assertThat(destination.strings(ROWS))
                    .as("under the same token")
                    .containsExactly("(1,a)", "(2,newer)", "(4,a)", "(6,good)");
            sink.stop();

            sink = start(pipeline, box, "second");
            awaitLetters(sink, 3, 11);
            events.upsert(items, 7, "on").commit();
            awaitLetters(sink, 3, 12);
            assertThat(destination.strings(ROWS))
                    .containsExactly("(1,secret-1)", "(2,newer)", "(4,a)", "(6,good)", "(7,on)");
            assertThat(destination.strings("SELECT n FROM log ORDER BY n")).containsExactly("1", "11", "11");
            assertThat(destination.strings("SELECT DISTINCT tried FROM _continuo.sink_dead_letters"))
                    .containsExactly("second");
            assertThat(pipeline.kafka().read(box)).hasSize(9);
            assertThat(sink.get("/metrics")).contains("continuo_sink_dead_letters 3.0");
        }
    }

    private static void awaitLetters(WorkerProcess sink, long letters, long events) {
        Expect.caughtUp(sink, events);
        sink.await(letters + " dead letters", status -> status.sink().deadLetters() == letters);
    }

    private static WorkerProcess start(Pipeline pipeline, String box, String token) {
        SinkConfig plain = pipeline.sinkConfig();
        SinkConfig config = new SinkConfig(
                plain.destination(),
                plain.schemaTopic(),
                plain.tables(),
                plain.writing(),
                new SinkConfig.DeadLetters(box, token),
                null);
        return pipeline.start(pipeline.workerConfig(config, WorkerConfig.Intent.Run));
    }
}
