package dev.continuo.e2e.sink;

import static dev.continuo.e2e.sink.DestinationCase.SIMPLE;
import static dev.continuo.e2e.sink.Replica.shape;
import static dev.continuo.e2e.sink.SinkAuditIT.change;
import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.SinkConfig.Deletes;
import dev.continuo.protocol.SinkConfig.WriteMode;
import dev.continuo.protocol.SinkConfig.Writing;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.Audit;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Comparison;
import dev.continuo.worker.sink.SchemaHistory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The destination's side of a verification, with each step chosen by the test. */
class MySqlSinkAuditIT {
    @ParameterizedTest
    @EnumSource(Flavor.class)
    void aMendNeitherRevivesNorOverwritesWhatTheSinkWroteSinceTheSnapshot(Flavor flavor) throws Exception {
        MySqlTarget target = MySqlTarget.on(flavor);
        try (Replica replica = target.replica(SIMPLE);
                Audit audit = target.audit(Writing.DEFAULT);
                Audit second = target.audit(Writing.DEFAULT)) {
            assertThat(audit.tryToLead()).isTrue();
            assertThat(second.tryToLead()).isFalse();
            replica.upsert(1, "a").upsert(2, "a").upsert(3, "a").write();
            target.execute("DELETE FROM t WHERE id = 1", "UPDATE t SET v = 'A'", "INSERT INTO t VALUES (4, 'x')");
            Comparison comparison = audit.compare(MySqlTarget.TOPIC, new SchemaHistory(List.of(SIMPLE)));
            comparison.snapshot();
            comparison.addApplied(
                    List.of(change(SIMPLE, 0, 1, "a"), change(SIMPLE, 1, 2, "a"), change(SIMPLE, 2, 3, "a")));

            replica.tombstone(1).upsert(2, "new").upsert(4, "new").write();
            assertThat(comparison.compare(true, 3).samples())
                    .containsExactly(
                            new Outcome.Sample(Outcome.Difference.Missing, "{\"id\":1}"),
                            new Outcome.Sample(Outcome.Difference.Extra, "{\"id\":4}"),
                            new Outcome.Sample(Outcome.Difference.Changed, "{\"id\":2}"));

            assertThat(comparison.lock().get(MySqlTarget.TOPIC.all().get(0)).nextOffset())
                    .isEqualTo(6);
            comparison.addLater(
                    List.of(change(SIMPLE, 3, 1), change(SIMPLE, 4, 2, "new"), change(SIMPLE, 5, 4, "new")));
            assertThat(comparison.mendSome()).isEqualTo(new Comparison.Step(1, 0, false));
            assertThat(target.rows()).containsExactly("2|new", "3|a", "4|new");

            comparison.lock();
            comparison.addLater(List.of(change(SIMPLE, 6, 3)));
            CatchUp mended = new CatchUp(1_000_000, 60_000, false);
            comparison.endGap(mended);
            assertThat(target.rows()).containsExactly("2|new", "4|new");
            assertThat(replica.catchUp()).isEqualTo(mended);
        }
    }

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void aSoftMendMarksManyExtraRowsAndTellsKeysByTheirCase(Flavor flavor) throws Exception {
        MySqlTarget target = MySqlTarget.on(flavor);
        Writing soft = new Writing(WriteMode.Upsert, Deletes.Soft, true, false);
        TableSchema shape = shape("id text", "v character varying(3)");
        try (Replica replica = target.replica(soft, shape);
                Audit audit = target.audit(soft)) {
            replica.upsert("a", "1")
                    .upsert("A", "2")
                    .upsert("a ", "3")
                    .tombstone("A")
                    .tombstone("a ");
            IntStream.range(0, 5100).forEach(n -> replica.upsert("extra " + n, "x"));
            replica.write();
            Comparison comparison = audit.compare(MySqlTarget.TOPIC, new SchemaHistory(List.of(shape)));
            comparison.addApplied(List.of(
                    change(shape, 0, "a", "too long, and overtaken"),
                    change(shape, 1, "a", "1"),
                    change(shape, 2, "A", "2"),
                    change(shape, 3, "a "),
                    change(shape, 4, "skipped", "too long")));
            comparison.snapshot();
            Outcome.Table found = comparison.compare(true, 0);
            assertThat(List.of(found.rowsRead(), found.missing(), found.extra(), found.changed()))
                    .containsExactly(3L, 2L, 5100L, 0L);

            List<Comparison.Step> steps = new ArrayList<>();
            do {
                comparison.lock();
                steps.add(comparison.mendSome());
            } while (steps.get(steps.size() - 1).more());
            assertThat(steps).hasSize(3).endsWith(new Comparison.Step(1101, 1, false));
            assertThat(target.lines("SELECT id, v FROM t WHERE NOT _continuo_deleted ORDER BY id"))
                    .containsExactly("A|2", "a|1");
            assertThat(target.lines("SELECT count(*) FROM t")).containsExactly("5103");
        }
    }
}
