package dev.continuo.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.Writer;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.Topics;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.protocol.WorkerStatus.State;
import dev.continuo.worker.postgres.source.Lsn;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The test plays the connector, so that it can stop at any place in the log. */
class AdoptionGuardIT {
    private static final String PEEK =
            "pg_logical_slot_peek_binary_changes(?, NULL, NULL, 'proto_version', '1', 'publication_names', ?)";

    private final Pipeline pipeline = new Pipeline().onGap(SourceConfig.OnGap.Repair);
    private final Database database = pipeline.source();
    private final Connector connector = new Connector(pipeline.capture("items"));

    private record Commit(long xid, long end) {}

    AdoptionGuardIT() {
        Writer.createTable(database, "items", 3);
        database.execute("CREATE PUBLICATION " + Connector.PUBLICATION + " FOR TABLE items");
        database.string("SELECT pg_create_logical_replication_slot(?, 'pgoutput')", connector.slot());
    }

    @AfterEach
    void close() {
        pipeline.close();
    }

    @Test
    void aTransactionThatWasPartlySentComesWholeAndTheOffsetsAreUsedOnce() {
        Writer.createTable(database, "fresh", 2);
        database.execute("ALTER PUBLICATION " + Connector.PUBLICATION + " ADD TABLE fresh");
        pipeline.selection(SourceConfig.Selection.allBut(List.of()));
        send(1, 2, 3, 99, 10, 20);
        Commit sent = insert(10, 10);
        Commit partlySent = insert(20, 22);
        insert(30, 30);
        String offsets = streamed(sent.end(), partlySent.xid(), "INSERT");
        WorkerProcess source = connector.adopt(offsets);
        source.awaitProblem("TopicMissing");
        assertThat(source.status().source().position())
                .as("no table is left behind at the seam")
                .isNull();
        pipeline.createTopic(TableName.parse("fresh"));
        source.awaitState(State.Streaming);
        Events.drain(source, database);
        assertThat(Events.ops(pipeline, "fresh"))
                .as("a table with an empty topic is loaded")
                .containsExactly("r", "r");
        assertThat(ids()).containsExactly(1, 2, 3, 99, 10, 20, 20, 21, 22, 30);

        // The topic has lost its start, as under Debezium's usual retention.
        source.close();
        deleteRecordsBefore(1);
        insert(40, 40);
        source = connector.adopt("no longer JSON");
        Asks.awaitCheck(source, WorkerStatus.Source::imageComplete, "Adopted");
        assertThat(Asks.repair(source, "whole", "items").tables())
                .singleElement()
                .satisfies(table -> assertThat(List.of(table.missing(), table.extra(), table.changed()))
                        .containsExactly(1L, 1L, 0L));
        Asks.awaitCheck(source, WorkerStatus.Source::imageComplete, "Complete");
        Events.awaitImage(pipeline, database, "items");
        assertThat(source.status().source().gaps()).isEmpty();
        deleteRecordsBefore(2);
        Asks.awaitCheck(source, WorkerStatus.Source::imageComplete, "RecordsDeleted");

        source.close();
        String checkpoint = pipeline.sourceId().checkpointTopic();
        Unchecked.run(() ->
                pipeline.kafka().admin().deleteTopics(List.of(checkpoint)).all().get());
        Wait.until(
                "the topic to go",
                () -> !pipeline.kafka().admin().listTopics().names().get().contains(checkpoint));
        pipeline.kafka().createTopic(checkpoint, 1, Topics.stateSettings());
        pipeline.onGap(SourceConfig.OnGap.Halt);
        connector.refusal(connector.offsets("\"lsn\": " + connector.confirmed()), "CheckpointLost");
    }

    /** Until its first commit, a connector stores and confirms the place of a change, within a transaction. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFirstTransactionThatWasPartlySentComesWhole(boolean confirmed) {
        send(1, 2, 3, 10, 11);
        long xid = insert(10, 12).xid();
        long second = database.number(
                "SELECT lsn - '0/0' FROM " + PEEK
                        + " WHERE get_byte(data, 0) = ascii('I') ORDER BY lsn OFFSET 1 LIMIT 1",
                connector.slot(),
                Connector.PUBLICATION);
        if (confirmed) {
            database.string("SELECT pg_replication_slot_advance(?, '0/0'::pg_lsn + ?)", connector.slot(), second);
        }
        Lsn slot = new Lsn(connector.confirmed());
        WorkerProcess source = connector.adopt(
                connector.offsets("\"lsn\": %1$d, \"lsn_proc\": %1$d, \"txId\": %2$d, \"messageType\": \"INSERT\""
                        .formatted(second, xid)));
        source.awaitState(State.Streaming);
        Events.drain(source, database);
        assertThat(source.log()).contains("Adopted the slot " + connector.slot() + " at " + slot + ",");
        assertThat(ids()).containsExactly(1, 2, 3, 10, 11, 10, 11, 12);
    }

    /** Debezium's default publication is for all tables. */
    @Test
    void tablesThatWouldNotGoOnAreNamedBeforeTheConnectorIsStopped() {
        Writer.createTable(database, "forgotten", 0);
        Writer.createTable(database, "routed", 0);
        database.asSuperuser()
                .execute(
                        "DROP PUBLICATION " + Connector.PUBLICATION,
                        "CREATE PUBLICATION " + Connector.PUBLICATION + " FOR ALL TABLES");
        pipeline.capture("routed");
        send(1, 2, 3, 10);
        String[] named = {"not selected: public.forgotten.", "empty topic: public.routed."};
        assertThat(connector.refusal("", "OffsetsMissing")).contains(named);

        Commit last = insert(10, 10);
        insert(20, 20);
        WorkerProcess source = connector.adopt(streamed(last.end(), last.xid(), "COMMIT"));
        source.awaitState(State.Streaming);
        Events.drain(source, database);
        assertThat(source.log()).contains(named);
        assertThat(ids()).containsExactly(1, 2, 3, 10, 20);
    }

    @Test
    void wrongOffsetsChangeNothingAndTheRightOnesAreTakenAfterwards() {
        long start = connector.confirmed();
        Commit first = insert(10, 10);
        Commit last = insert(20, 20);
        insert(30, 30);
        String offsets = streamed(last.end(), last.xid(), "COMMIT");
        assertThat(connector.refusal(offsets, "TopicUnusable")).contains("has ever had a record");
        send(1, 10, 20);

        assertThat(connector.refusal(offsets.replace(connector.prefix(), "other"), "OffsetsUnusable"))
                .contains("prefix other");
        assertThat(connector.refusal(streamed(last.end(), first.xid(), "INSERT"), "HistoryDiverged"))
                .contains("another connector's");
        connector.refusal(connector.offsets("\"lsn\": " + start + ", \"snapshot\": \"INITIAL\""), "SnapshotUnfinished");
        assertThat(connector.confirmed()).isEqualTo(start);

        pipeline.limits(new SourceConfig.Limits(1L, null));
        try (WorkerProcess source = connector.adopt(offsets)) {
            source.awaitState(State.LimitReached);
            assertThat(source.status().source().gaps()).isEmpty();
        }
        assertThat(ids()).containsExactly(1, 10, 20, 30);

        connector.adopt(offsets, WorkerConfig.Intent.CleanUp).awaitState(State.CleanedUp);
        assertThat(database.strings("SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
                .isEmpty();
        assertThat(database.strings("SELECT pubname FROM pg_publication")).containsExactly(Connector.PUBLICATION);
    }

    @Test
    void aGapAtTheSeamWaitsForARepairWhateverThePolicy() {
        send(1, 2, 3, 10);
        Commit last = insert(10, 10);
        String offsets = streamed(last.end(), last.xid(), "COMMIT");
        database.execute(
                "ALTER PUBLICATION " + Connector.PUBLICATION + " DROP TABLE items",
                "DELETE FROM items WHERE id = 2",
                "ALTER PUBLICATION " + Connector.PUBLICATION + " ADD TABLE items");
        assertThat(connector.refusal(offsets, "TableChanged")).contains("publication");
        try (WorkerProcess cleaner = connector.adopt(offsets, WorkerConfig.Intent.CleanUp)) {
            cleaner.awaitState(State.CleanedUp);
        }
        assertThat(connector.confirmed())
                .as("a slot that was never taken over stays")
                .isPositive();

        WorkerProcess source = connector.adopt(offsets);
        source.awaitProblem("TableChanged");
        Asks.repair(source, "seam");
        assertThat(Asks.awaitRepaired(source))
                .singleElement()
                .satisfies(gap -> assertThat(gap.reason()).isEqualTo(GapReason.TableChanged));
        database.execute("INSERT INTO items VALUES (20, 0, 'later')");
        Events.awaitImage(pipeline, database, "items");
        Asks.awaitCheck(source, WorkerStatus.Source::imageComplete, "Complete");
    }

    /** Only while no worker reads the slot. */
    private Commit insert(int from, int to) {
        database.execute(
                "INSERT INTO items SELECT n, 0, md5(n::text) FROM generate_series(%d, %d) n".formatted(from, to));
        long xid = database.number("SELECT xmin::text::bigint FROM items WHERE id = " + from);
        connector.awaitIdleSlot();
        return new Commit(
                xid, database.number("SELECT max(lsn) - '0/0' FROM " + PEEK, connector.slot(), Connector.PUBLICATION));
    }

    private String streamed(long lsn, long xid, String type) {
        return connector.offsets(
                "\"lsn\": %1$d, \"lsn_proc\": %1$d, \"lsn_commit\": %1$d, \"txId\": %2$d, \"messageType\": \"%3$s\""
                        .formatted(lsn, xid, type));
    }

    private void send(int... ids) {
        String topic = pipeline.topic("items");
        try (var producer = new KafkaProducer<>(
                pipeline.kafka().connection().clientProperties(), new StringSerializer(), new StringSerializer())) {
            for (int id : ids) {
                String key = """
                        {"schema":{"type":"struct","fields":[{"type":"int64","optional":false,"field":"id"}],\
                        "optional":false,"name":"%s.Key"},"payload":{"id":%d}}""".formatted(topic, id);
                String value = """
                        {"schema":{},"payload":{"after":{"id":%d,"version":0,"note":"%s"},"op":"c",\
                        "source":{"name":"%s","db":"%s","schema":"public","table":"items"}}}""".formatted(
                                id, database.string("SELECT md5(?)", "" + id), connector.prefix(), database.name());
                Unchecked.run(() ->
                        producer.send(new ProducerRecord<>(topic, key, value)).get());
            }
        }
    }

    /** Kafka deletes records only from a topic whose policy allows it. */
    private void deleteRecordsBefore(long offset) {
        connector.cleanupPolicy("items", "compact,delete");
        Wait.until(
                "the records to be deleted",
                () -> pipeline.kafka()
                        .admin()
                        .deleteRecords(Map.of(
                                new TopicPartition(pipeline.topic("items"), 0), RecordsToDelete.beforeOffset(offset)))
                        .all()
                        .toCompletionStage()
                        .handle((done, failure) -> failure == null)
                        .toCompletableFuture()
                        .get());
        connector.cleanupPolicy("items", "compact");
    }

    private List<Integer> ids() {
        return Events.of(pipeline, "items").stream()
                .map(event -> event.after().get("id").asInt())
                .toList();
    }
}
