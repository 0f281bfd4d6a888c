package dev.continuo.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.worker.event.TableSchema;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Map;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class SinkGuardIT {
    private static final String IDS = "SELECT id FROM items ORDER BY id";

    @Test
    void deletedRecordsAreAGapButMarkersAndAbortedRecordsAreNot() throws Exception {
        try (Pipeline pipeline = new Pipeline();
                Events events = new Events(pipeline)) {
            TableSchema items = events.simpleTable("items");
            // Only a topic that is not purely compacted lets records be deleted.
            Events.replaceTopic(pipeline, items.topic());
            events.upsert(items, 1, "a").commit();
            WorkerProcess sink = pipeline.startSink();
            events.upsert(items, 2, "aborted").abort();
            Expect.rows(pipeline, sink, "SELECT next_offset FROM _continuo.sink_offsets", "4");
            Expect.caughtUp(sink, 1);
            sink.stop();

            deleteBefore(pipeline, items, 4);
            events.upsert(items, 3, "c").commit();
            sink = pipeline.startSink();
            Expect.caughtUp(sink, 2);
            assertThat(sink.status().continuous()).isTrue();
            sink.stop();

            events.upsert(items, 4, "lost").upsert(items, 5, "e").commit();
            deleteBefore(pipeline, items, 7);
            sink = pipeline.startSink();
            assertThat(sink.awaitProblem("TopicTruncated").message()).contains("starts at offset 7", "needs offset 6");
            assertThat(sink.status().continuous()).isFalse();
            assertThat(pipeline.destination().strings(IDS)).containsExactly("1", "3");

            pipeline.destination().execute("DROP TABLE items");
            sink.await("a new load to be refused", s -> s.problem().message().contains("needs offset 0"));
            assertThat(pipeline.destination().strings(IDS)).isEmpty();

            // A person accepts the loss, and the source sends the rows again.
            pipeline.destination().execute("UPDATE _continuo.sink_offsets SET next_offset = 7");
            events.upsertRange(items, 3, 4, "again").commit();
            Expect.rows(pipeline, sink, IDS, "3", "4", "5");
            assertThat(sink.status().continuous()).isTrue();
        }
    }

    @Test
    void aTopicThatEndedBeforeTheOffsetStaysAGapWhenItGrowsUntilAMend() {
        try (Pipeline pipeline = new Pipeline();
                Events events = new Events(pipeline)) {
            TableSchema items = events.simpleTable("items");
            events.upsert(items, 1, "a").commit();
            WorkerProcess sink = pipeline.startSink();
            Expect.caughtUp(sink, 1);
            sink.stop();

            // As if the sink had applied records that Kafka then lost.
            pipeline.destination()
                    .execute(
                            "INSERT INTO items VALUES (9, 'lost')",
                            "UPDATE _continuo.sink_offsets SET next_offset = 4");
            sink = pipeline.startSink();
            assertThat(sink.awaitProblem("TopicTruncated").message()).contains("ends before offset 4");

            events.upsertRange(items, 2, 5, "b").commit();
            sink.await(
                    "the gap to outlast the growth",
                    s -> s.problem() != null && s.problem().message().contains("mend: true"));
            assertThat(sink.status().continuous()).isFalse();
            assertThat(pipeline.destination().strings(IDS)).containsExactly("1", "9");

            Expect.verified(sink, "heal", true, "Mended");
            events.upsert(items, 6, "c").commit();
            Expect.rows(pipeline, sink, IDS, "1", "2", "3", "4", "5", "6");
            assertThat(sink.status().continuous()).isTrue();
        }
    }

    @Test
    void recordsThatKafkaLosesUnderARunningSinkAreAGapThoughThePartitionHasGrownBack() throws Exception {
        try (Pipeline pipeline = new Pipeline();
                Events before = new Events(pipeline);
                Connection blocker = pipeline.destination().connect()) {
            TableSchema items = before.simpleTable("items");
            before.upsert(items, 1, "a").commit();
            WorkerProcess sink = pipeline.startSink();
            Expect.rows(pipeline, sink, "SELECT next_offset FROM _continuo.sink_offsets", "2");
            Path segment = pipeline.kafka().firstSegment(items.topic());
            byte[] onDisk = Files.readAllBytes(segment);

            // The lock keeps the sink from looking while the partition is short, for longer than it would wait for a
            // row.
            pipeline.destination()
                    .execute(
                            "CREATE FUNCTION gate() RETURNS bool LANGUAGE sql SET lock_timeout = 0"
                                    + " AS 'SELECT pg_advisory_xact_lock(1) IS NOT NULL'",
                            "ALTER TABLE items ADD CHECK (gate())");
            blocker.setAutoCommit(false);
            blocker.createStatement().execute("SELECT gate()");
            before.upsert(items, 1, "lost").upsert(items, 9, "lost").commit();
            pipeline.destination()
                    .await("SELECT count(*) > 0 FROM pg_stat_activity"
                            + " WHERE datname = current_database() AND wait_event_type = 'Lock'");
            pipeline.kafka().kill();
            try {
                Files.write(segment, onDisk);
            } finally {
                pipeline.kafka().start();
            }
            try (Events after = new Events(pipeline)) {
                after.upsertRange(items, 2, 6, "b").commit();
                blocker.rollback();

                assertThat(sink.awaitProblem("TopicTruncated").message()).contains("lost records", "mend: true");
                assertThat(sink.status().continuous()).isFalse();
                assertThat(pipeline.destination().strings(IDS)).containsExactly("1", "9");

                Expect.verified(sink, "heal", true, "Mended");
                after.upsert(items, 7, "c").commit();
            }
            Expect.rows(
                    pipeline, sink, "SELECT id || v FROM items ORDER BY id", "1a", "2b", "3b", "4b", "5b", "6b", "7c");
            assertThat(sink.status().continuous()).isTrue();
        }
    }

    @Test
    void aDroppedTableIsLoadedAgainAndAReplacedTopicIsAGapUntilThen() throws Exception {
        try (Pipeline pipeline = new Pipeline()) {
            TableSchema items;
            WorkerProcess sink;
            try (Events events = new Events(pipeline)) {
                items = events.simpleTable("items");
                events.upsertRange(items, 1, 3, "a").tombstone(items, 2).commit();
            }
            sink = pipeline.startSink();
            Expect.rows(pipeline, sink, IDS, "1", "3");

            pipeline.destination().execute("DROP TABLE items");
            Expect.rows(pipeline, sink, IDS, "1", "3");

            Events.replaceTopic(pipeline, items.topic());
            sink.awaitProblem("TopicReplaced");
            try (Events events = new Events(pipeline)) {
                events.upsertRange(items, 1, 9, "b").tombstone(items, 1).commit();
            }
            assertThat(sink.status().continuous()).isFalse();
            assertThat(pipeline.destination().strings(IDS)).containsExactly("1", "3");

            pipeline.destination().execute("DROP TABLE items");
            Expect.caughtUp(sink, 9);
            assertThat(pipeline.destination().strings(IDS)).hasSize(8);
            assertThat(sink.status().continuous()).isTrue();
        }
    }

    private static void deleteBefore(Pipeline pipeline, TableSchema table, long offset) throws Exception {
        pipeline.kafka()
                .admin()
                .deleteRecords(Map.of(new TopicPartition(table.topic(), 0), RecordsToDelete.beforeOffset(offset)))
                .all()
                .get();
    }
}
