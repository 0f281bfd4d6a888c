package dev.continuo.worker.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.protocol.Check;
import dev.continuo.protocol.Gap;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.protocol.WorkerStatus.SnapshotProgress;
import dev.continuo.protocol.WorkerStatus.Source;
import dev.continuo.protocol.WorkerStatus.State;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import org.junit.jupiter.api.Test;

class StatusMetricsTest {
    private static final List<TableName> TABLES = List.of(TableName.parse("orders"));
    private static final Gap OPEN =
            new Gap(2, GapReason.TableChanged, "", TABLES, TABLES, "0/1", null, "1970-01-01T00:03:00Z", null);
    private static final Gap REPAIRED = new Gap(
            1,
            GapReason.SlotMissing,
            "",
            TABLES,
            List.of(),
            "0/1",
            "0/2",
            "1970-01-01T00:01:00Z",
            "1970-01-01T00:02:00Z");

    private final StatusMetrics metrics = new StatusMetrics(new PrometheusMeterRegistry(PrometheusConfig.DEFAULT));

    @Test
    void aSourceShowsEachFigureThatItKnows() {
        assertThat(scrape(State.Snapshotting, null, true, source(REPAIRED), null))
                .containsExactlyInAnyOrder(
                        "continuo_worker_state{state=\"Snapshotting\"} 1.0",
                        "continuo_worker_continuous 1.0",
                        "continuo_source_lag_seconds 3.0",
                        "continuo_source_lag_bytes 40.0",
                        "continuo_source_retained_log_bytes 500.0",
                        "continuo_source_open_gaps 0.0",
                        "continuo_source_gap_repaired_timestamp_seconds 120.0",
                        "continuo_source_snapshot_read_rows 10.0",
                        "continuo_source_snapshot_estimated_rows 70.0",
                        "continuo_source_snapshot_remaining_seconds 6.0",
                        "continuo_source_image_complete{reason=\"Whole\"} 1.0",
                        "continuo_source_retention_healthy{reason=\"RetainedLogHigh\"} 0.0");
    }

    @Test
    void aStoppedSourceShowsItsProblemInPlaceOfAnOldLag() {
        scrape(State.Streaming, null, true, source(), null);
        assertThat(scrape(State.Stopped, Problem.transientFault("KafkaUnreachable", "Words"), true, source(), null))
                .contains(
                        "continuo_worker_problem{reason=\"KafkaUnreachable\",type=\"Transient\"} 1.0",
                        "continuo_source_retained_log_bytes 500.0")
                .noneMatch(line -> line.contains("_lag_") || line.contains("Streaming"));
        assertThat(scrape(State.Streaming, null, true, source(), null)).noneMatch(line -> line.contains("problem"));
    }

    @Test
    void anOpenGapShowsWhateverTheGuardLastSaid() {
        assertThat(scrape(State.Starting, null, null, source(REPAIRED, OPEN), null))
                .contains("continuo_worker_continuous 0.0", "continuo_source_open_gaps 1.0");
        assertThat(scrape(State.Stopped, Problem.gap(GapReason.TopicTruncated, "Words"), null, null, null))
                .contains("continuo_worker_continuous 0.0");
    }

    @Test
    void aSinksFiguresGoWhenItNoLongerKnowsThem() {
        assertThat(scrape(State.Streaming, null, true, null, new WorkerStatus.Sink(4, 30, 2, 99, 1, List.of())))
                .contains(
                        "continuo_sink_partitions 4.0",
                        "continuo_sink_lag_records 30.0",
                        "continuo_sink_lag_seconds 2.0",
                        "continuo_sink_dead_letters 1.0");
        assertThat(scrape(State.Starting, null, null, null, null))
                .containsExactly("continuo_worker_state{state=\"Starting\"} 1.0");
    }

    private static Source source(Gap... gaps) {
        return new Source(
                "0/1",
                3L,
                40L,
                500L,
                0,
                new SnapshotProgress(10, 70, 6L),
                List.of(),
                List.of(gaps),
                Check.yes("Whole", ""),
                Check.unknown("NoStandby", ""),
                Check.no("RetainedLogHigh", ""));
    }

    /** Without the states that the worker is not in. */
    private List<String> scrape(
            State state, Problem problem, Boolean continuous, Source source, WorkerStatus.Sink sink) {
        return metrics.scrape(new WorkerStatus("", state, problem, continuous, source, sink))
                .lines()
                .filter(line -> !line.startsWith("#") && !line.matches("continuo_worker_state.* 0.0"))
                .toList();
    }
}
