package dev.continuo.operator.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.api.CdcSource;
import dev.continuo.api.SourceStatus;
import dev.continuo.operator.Resources;
import dev.continuo.operator.status.Notice;
import dev.continuo.operator.status.Observation;
import dev.continuo.operator.status.Report;
import dev.continuo.protocol.Check;
import dev.continuo.protocol.Gap;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.WorkerStatus;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SourceStatusesTest {
    private static final List<TableName> TABLES =
            IntStream.range(0, 30).mapToObj(i -> TableName.parse("t" + i)).toList();
    private static final Gap OPEN = gap("noon", null);

    private final CdcSource source = Resources.source("shop", "{}");

    private static Gap gap(String detectedAt, String repairedAt) {
        return new Gap(
                1,
                GapReason.SlotMissing,
                "Gone.",
                TABLES,
                repairedAt == null ? TABLES : List.of(),
                "0/1",
                null,
                detectedAt,
                repairedAt);
    }

    /** Writes the status for this answer, and returns its events, without those for the state. */
    private List<String> look(List<Gap> gaps, Check retention) {
        WorkerStatus answer = new WorkerStatus(
                "d",
                WorkerStatus.State.Streaming,
                null,
                true,
                new WorkerStatus.Source(
                        null, null, null, null, 0, null, List.of(), gaps, Check.yes("Whole", ""), null, retention),
                null);
        Report report =
                Report.of(source, new Observation(null, 1, 1, List.of(answer), List.of(), List.of()), List.of());
        SourceStatus status = SourceStatuses.of(source, report, null, List.of(answer), Instant.EPOCH);
        List<Notice> notices = SourceStatuses.notices(source, status, report.verdict());
        source.setStatus(status);
        return notices.stream()
                .filter(notice -> !notice.reason().equals(report.verdict().reason()))
                .map(notice -> notice.type() + " " + notice.reason())
                .toList();
    }

    @Test
    void eachGapAndEachRepairIsOneEventThroughRestarts() {
        assertThat(look(List.of(OPEN), null)).containsExactly("Warning GapDetected");
        assertThat(look(null, null)).isEmpty();
        assertThat(source.getStatus().gaps()).singleElement().satisfies(gap -> {
            assertThat(gap.tables()).hasSize(20).isEqualTo(gap.unrepaired());
            assertThat(gap.tableCount()).isEqualTo(30);
        });
        assertThat(look(List.of(OPEN), null)).isEmpty();
        assertThat(look(List.of(gap("noon", "night")), null)).containsExactly("Normal GapRepaired");
        assertThat(look(List.of(gap("noon", "night")), null)).isEmpty();
    }

    @Test
    void aGapThatCameAndWentUnseenOrTookOverAnIdIsStillTold() {
        look(List.of(OPEN), null);
        assertThat(look(List.of(gap("evening", "night")), null))
                .containsExactly("Warning GapDetected", "Normal GapRepaired");
    }

    @Test
    void aStoppedSourceShowsNoLagButStillItsRetainedLog() {
        assertThat(statusWhile(WorkerStatus.State.Streaming))
                .extracting(SourceStatus::lag, SourceStatus::lagSeconds, SourceStatus::lagBytes)
                .containsExactly("0s", 0L, 8L);
        assertThat(statusWhile(WorkerStatus.State.Stopped))
                .extracting(
                        SourceStatus::lag,
                        SourceStatus::lagSeconds,
                        SourceStatus::lagBytes,
                        SourceStatus::retainedLogBytes)
                .containsExactly(null, null, null, 64L);
    }

    private SourceStatus statusWhile(WorkerStatus.State state) {
        WorkerStatus.Source figures =
                new WorkerStatus.Source("0/1", 0L, 8L, 64L, 5, null, List.of(), null, null, null, null);
        List<WorkerStatus> answers = List.of(new WorkerStatus("d", state, null, true, figures, null));
        Report report = Report.of(source, new Observation(null, 1, 1, answers, List.of(), List.of()), List.of());
        return SourceStatuses.of(source, report, null, answers, Instant.EPOCH);
    }

    @Test
    void aFailedCheckWarnsOnceAndLeavesReadyAlone() {
        Check high = Check.no("RetainedLogHigh", "Much.");
        assertThat(look(List.of(), high)).containsExactly("Warning RetainedLogHigh");
        assertThat(look(List.of(), high)).isEmpty();
        assertThat(source.getStatus().conditions())
                .extracting(condition -> condition.getType() + "=" + condition.getStatus())
                .contains("Ready=True", "ImageComplete=True", "FailoverReady=Unknown", "RetentionHealthy=False");
    }
}
