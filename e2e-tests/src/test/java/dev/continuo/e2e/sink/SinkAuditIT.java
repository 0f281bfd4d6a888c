package dev.continuo.e2e.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.postgres.sink.PostgresDriver;
import dev.continuo.worker.sink.Audit;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Comparison;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sink.Topic;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The destination's side of a verification, with each step chosen by the test. */
class SinkAuditIT extends DestinationCase {
    private static final Topic TOPIC = new Topic(SIMPLE.topic(), "topic-id", 1);

    @Test
    void outcomesOfVersionOneAreReadAndLaterVersionsAreRefused() throws Exception {
        try (InputStream dump = getClass().getResourceAsStream("/sink/verifications-v1.sql")) {
            database.execute(new String(dump.readAllBytes(), UTF_8));
        }
        try (Audit audit = audit()) {
            Outcome stored = audit.stored("monthly").orElseThrow();
            assertThat(stored.phase()).isEqualTo(Outcome.Phase.Complete);
            assertThat(stored.tables())
                    .containsExactly(new Outcome.Table(
                            TableName.parse("t"),
                            9,
                            1,
                            2,
                            3,
                            5,
                            List.of(new Outcome.Sample(Outcome.Difference.Extra, "{\"id\":7}"))));
            assertThat(audit.stored("other")).isEmpty();
            database.execute("UPDATE _continuo.sink_verifications SET version = 2");
            halts("OutcomeUnreadable", () -> audit.stored("monthly"));
        }
    }

    @Test
    void aMendNeitherRevivesNorOverwritesWhatTheSinkWroteSinceTheSnapshot() throws Exception {
        try (Replica replica = new Replica(database, SIMPLE);
                Audit audit = audit()) {
            replica.upsert(1, "a").upsert(2, "a").upsert(3, "a").write();
            database.execute("DELETE FROM t WHERE id = 1", "UPDATE t SET v = 'x'", "INSERT INTO t VALUES (4, 'x')");
            Comparison comparison = audit.compare(TOPIC, new SchemaHistory(List.of(SIMPLE)));
            comparison.snapshot();
            comparison.addApplied(
                    List.of(change(SIMPLE, 0, 1, "a"), change(SIMPLE, 1, 2, "a"), change(SIMPLE, 2, 3, "a")));
            replica.tombstone(1).upsert(2, "new").upsert(4, "new").write();
            assertThat(comparison.compare(true, 0).differences()).isEqualTo(4);

            assertThat(comparison.lock().get(TOPIC.all().get(0)).nextOffset()).isEqualTo(6);
            comparison.addLater(
                    List.of(change(SIMPLE, 3, 1), change(SIMPLE, 4, 2, "new"), change(SIMPLE, 5, 4, "new")));
            assertThat(comparison.mendSome()).isEqualTo(new Comparison.Step(1, 0, false));
            assertThat(rows()).containsExactly("(2,new)", "(3,a)", "(4,new)");
        }
    }

    @Test
    void keysMeetAsInTheIndexAndOddNamesStayNames() throws Exception {
        database.execute(
                "CREATE COLLATION folded (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
                "CREATE TABLE t (\"k?%s\" text COLLATE folded PRIMARY KEY, \"{fn}\" text)");
        TableSchema shape = Replica.shape("k?%s text", "{fn} text");
        try (Replica replica = new Replica(database, shape);
                Audit audit = audit()) {
            replica.upsert("a", "1").upsert("A", "2").write();
            database.execute("UPDATE t SET \"k?%s\" = 'a'");
            Comparison comparison = audit.compare(TOPIC, new SchemaHistory(List.of(shape)));
            comparison.snapshot();
            comparison.addApplied(List.of(change(shape, 0, "a", "1"), change(shape, 1, "A", "2")));
            assertThat(comparison.compare(true, 5).samples())
                    .containsExactly(new Outcome.Sample(Outcome.Difference.Changed, "{\"k?%s\":\"A\"}"));
            comparison.lock();
            comparison.mendSome();
            assertThat(database.strings("SELECT t::text FROM t")).containsExactly("(A,2)");
        }
    }

    private Audit audit() throws Exception {
        SinkConfig config = new SinkConfig(
                database.connection(), "schemas", List.of(new SinkConfig.Table(TOPIC.name(), TableName.parse("t"))));
        return new PostgresDriver(new ResourceId("team", "warehouse"), config).audit();
    }

    /** A key alone gives a tombstone. */
    static Change change(TableSchema shape, long offset, Object... values) {
        return new Change(
                TOPIC.all().get(0),
                offset,
                shape,
                bytes(Events.row(shape, values[0])),
                values.length == 1 ? null : bytes(Events.envelope("u", "null", Events.row(shape, values))));
    }

    private static ByteBuffer bytes(String json) {
        return ByteBuffer.wrap(json.getBytes(UTF_8));
    }
}
