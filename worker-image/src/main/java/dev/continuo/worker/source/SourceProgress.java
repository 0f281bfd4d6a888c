package dev.continuo.worker.source;

import dev.continuo.protocol.Check;
import dev.continuo.protocol.Gap;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.WorkerStatus;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The figures that a source shows in its status and metrics. They outlast an attempt. */
public final class SourceProgress {
    private final AtomicLong eventsSent = new AtomicLong();
    private volatile @Nullable String position;
    private volatile @Nullable Long lagSeconds;
    private volatile @Nullable Long lagBytes;
    private volatile @Nullable Long retainedLogBytes;
    private volatile @Nullable SnapshotMeter snapshot;
    private volatile List<String> warnings = List.of();
    private volatile List<String> selectionWarnings = List.of();
    private volatile @Nullable List<TableName> tables;
    private volatile @Nullable List<Gap> gaps;
    private volatile @Nullable Check imageComplete;
    private volatile @Nullable Check failoverReady;
    private volatile @Nullable Check retentionHealthy;
    private final Map<String, Outcome> outcomes = new ConcurrentSkipListMap<>();

    public SourceProgress(MeterRegistry metrics) {
        FunctionCounter.builder("continuo.source.events", eventsSent, AtomicLong::get)
                .description("Events committed to Kafka")
                .register(metrics);
    }

    void sent(long events) {
        eventsSent.addAndGet(events);
    }

    public void position(String position, @Nullable Long lagSeconds, @Nullable Long lagBytes) {
        this.position = position;
        this.lagSeconds = lagSeconds;
        this.lagBytes = lagBytes;
    }

    public void retention(@Nullable Long bytes, @Nullable Check healthy) {
        retainedLogBytes = bytes;
        retentionHealthy = healthy;
    }

    public void failoverReady(Check check) {
        failoverReady = check;
    }

    public void imageComplete(Check check) {
        imageComplete = check;
    }

    public void gaps(List<Gap> all) {
        gaps = all;
    }

    void outcome(Outcome outcome) {
        outcomes.put(Outcomes.key(outcome.kind(), outcome.name()), outcome);
    }

    /** Forgets those that are no longer asked for. */
    public List<Outcome> outcomes(Requests requests) {
        outcomes.values().removeIf(outcome -> requests.lacks(outcome.kind(), outcome.name()));
        return List.copyOf(outcomes.values());
    }

    public boolean isReadingSnapshot() {
        return snapshot != null;
    }

    public void snapshot(@Nullable SnapshotMeter meter) {
        snapshot = meter;
    }

    public void warnings(List<String> warnings) {
        this.warnings = warnings;
    }

    public void selectionWarnings(List<String> found) {
        selectionWarnings = found;
    }

    /** All that the config selects, for the operator to make their topics. */
    public void tables(List<TableName> selected) {
        tables = selected;
    }

    public WorkerStatus.Source status() {
        SnapshotMeter meter = snapshot;
        return new WorkerStatus.Source(
                position,
                lagSeconds,
                lagBytes,
                retainedLogBytes,
                eventsSent.get(),
                meter == null ? null : meter.progress(),
                Stream.concat(selectionWarnings.stream(), warnings.stream()).toList(),
                gaps,
                imageComplete,
                failoverReady,
                retentionHealthy,
                tables);
    }
}
