package dev.continuo.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.worker.event.TableSchema;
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
