package dev.continuo.operator.oneoff;

import static dev.continuo.operator.oneoff.Targets.GAP;
import static dev.continuo.operator.oneoff.Targets.STREAMING;
import static dev.continuo.operator.oneoff.Targets.sink;
import static dev.continuo.operator.oneoff.Targets.source;
import static dev.continuo.operator.oneoff.Targets.summary;
import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.api.CdcSnapshot;
import dev.continuo.api.CdcVerification;
import dev.continuo.api.ComparedTable;
import dev.continuo.api.SnapshotStatus;
import dev.continuo.operator.Resources;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Outcome.Kind;
import dev.continuo.protocol.Outcome.Phase;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.TableName;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The statuses of snapshots and verifications. */
class ComparisonsTest {
    private final CdcVerification check = Resources.verification("check", "{sink: warehouse, sampleKeys: 7}");

    private static Outcome.Table table(String name, int missing, int mended) {
        return new Outcome.Table(
                TableName.parse(name),
                100,
                missing,
                0,
                0,
                mended,
                Collections.nCopies(missing, Outcome.Sample.of(Outcome.Difference.Missing, "k")));
    }

    private static Outcome compared(String name, Outcome.Table... tables) {
        return Outcome.compared(Kind.Verification, name, List.of(tables));
    }

    private static SnapshotStatus snapshot(String spec, Target source) {
        CdcSnapshot snapshot = Resources.snapshot("fix", spec);
        return SnapshotReconciler.status(snapshot, SnapshotReconciler.progress(snapshot, source), Instant.EPOCH);
    }

    private String atSource(Target source) {
        check.setStatus(VerificationStep.atSource(check, source, Instant.EPOCH).status());
        return summary(check.getStatus());
    }

    private String atSink(Target sink) {
        check.setStatus(VerificationStep.atSink(check, sink, Instant.EPOCH).status());
        return summary(check.getStatus());
    }

    @Test
    void aRepairSumsItsTablesAndIsNotStalledByItsGap() {
        assertThat(summary(snapshot("{}", source(GAP)))).isEqualTo("WaitingForWorker: Reconciling");
        assertThat(summary(snapshot("tables: [{name: " + "a".repeat(64) + "}]", source(GAP))))
                .isEqualTo("InvalidSpec: Stalled");
        SnapshotStatus done = snapshot(
                "{}",
                source(STREAMING, Outcome.compared(Kind.Repair, "fix", List.of(table("a", 2, 2), table("b", 3, 3)))));
        assertThat(summary(done)).isEqualTo("Mended: Ready Complete");
        assertThat(List.of(done.rowsRead(), done.eventsSent())).containsExactly(200L, 5L);
    }

    @Test
    void aSinksVerificationTakesItsSourceFirstAndShowsTheWorseResult() {
        assertThat(atSink(new Target("CdcSink", "warehouse", null, null))).isEqualTo("SinkMissing: Reconciling");
        assertThat(atSource(source(STREAMING, compared("check")))).isEqualTo("WaitingForWorker: Reconciling");
        assertThat(check.getStatus().differences()).isNull();
        assertThat(RequestLists.forSource(Resources.source("shop", "{}"), List.of(), List.of(), List.of(check))
                        .verifications())
                .containsExactly(new Requests.Verification("check@warehouse", false, 7));
        assertThat(RequestLists.forSink("warehouse", List.of(check))).isEqualTo(Requests.NONE);

        assertThat(atSource(source(STREAMING, compared("check@warehouse", table("a", 2, 0)))))
                .isEqualTo("SourceCompared: Reconciling");
        assertThat(RequestLists.forSource(Resources.source("shop", "{}"), List.of(), List.of(), List.of(check)))
                .isEqualTo(Requests.NONE);
        assertThat(RequestLists.forSink("warehouse", List.of(check)).verifications())
                .containsExactly(new Requests.Verification("check", false, 7));

        Outcome blocked = Outcome.of(Kind.Verification, "check", Phase.Blocked, "TableNotReady", "");
        Outcome running = Outcome.of(Kind.Verification, "check", Phase.Running, "Comparing", "");
        assertThat(atSink(sink(blocked, running))).isEqualTo("Comparing: Reconciling");
        assertThat(atSink(sink(running, compared("check", table("a", 0, 0)), blocked)))
                .isEqualTo("DifferencesFound: Ready Complete");
        assertThat(check.getStatus().differences()).isEqualTo(2);
        assertThat(check.getStatus().sink().reason()).isEqualTo("Equal");
        assertThat(RequestLists.forSink("warehouse", List.of(check))).isEqualTo(Requests.NONE);
    }

    @Test
    void aDestinationThatCannotBeReadBackIsNeverCalledEqual() {
        Outcome skipped = Outcome.of(Kind.Verification, "check", Phase.Complete, Outcome.NOT_COMPARED, "Not compared.");
        atSource(source(STREAMING, compared("check@warehouse", table("a", 0, 0))));
        assertThat(atSink(sink(skipped))).isEqualTo("PartlyChecked: Ready Complete");
        assertThat(check.getStatus().sink().differences()).isNull();

        check.setStatus(
                VerificationStep.pastSource(check, "other/shop", Instant.EPOCH).status());
        assertThat(atSink(sink(skipped))).isEqualTo("NotVerifiable: Stalled Complete");
        assertThat(check.getStatus().differences()).isNull();
    }

    @Test
    void aFailedFirstHalfEndsIt() {
        assertThat(atSource(source(
                        STREAMING, Outcome.of(Kind.Verification, "check@warehouse", Phase.Failed, "Broken", ""))))
                .isEqualTo("Broken: Stalled");
        assertThat(RequestLists.forSink("warehouse", List.of(check))).isEqualTo(Requests.NONE);
    }

    @Test
    void theListsAreBoundedAndTheSumsAreNot() {
        atSource(source(
                STREAMING,
                compared(
                        "check@warehouse",
                        IntStream.range(0, 1000)
                                .mapToObj(i -> table("t" + i, i < 800 ? 0 : 20, 0))
                                .toArray(Outcome.Table[]::new))));
        List<ComparedTable> tables = check.getStatus().source().tables();
        assertThat(check.getStatus().differences()).isEqualTo(4000);
        assertThat(tables).hasSize(100).allMatch(table -> table.missing() == 20);
        assertThat(tables.get(0).samples()).hasSize(7);
        assertThat(tables.stream()
                        .map(ComparedTable::samples)
                        .filter(Objects::nonNull)
                        .flatMap(List::stream))
                .hasSize(200);
    }
}
