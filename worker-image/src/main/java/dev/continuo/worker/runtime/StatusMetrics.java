package dev.continuo.worker.runtime;

import dev.continuo.protocol.Check;
import dev.continuo.protocol.Gap;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.protocol.WorkerStatus.Sink;
import dev.continuo.protocol.WorkerStatus.SnapshotProgress;
import dev.continuo.protocol.WorkerStatus.Source;
import dev.continuo.protocol.WorkerStatus.State;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.MultiGauge.Row;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Shows a worker's status as gauges, so that every kind of source and sink has the same ones. A figure that is not known has no
 * series: a zero would hide trouble, and a NaN would spoil a sum.
 */
final class StatusMetrics {
    private final PrometheusMeterRegistry registry;
    private final List<Consumer<WorkerStatus>> gauges = new ArrayList<>();

    StatusMetrics(PrometheusMeterRegistry registry) {
        this.registry = registry;
        ofWorker();
        ofSource();
        ofSink();
    }

    /** All gauges are of this one status, so they never contradict each other. */
    synchronized String scrape(WorkerStatus status) {
        gauges.forEach(gauge -> gauge.accept(status));
        return registry.scrape();
    }

    private void ofWorker() {
        gauge(
                "worker.state",
                "1 for the worker's state, and 0 for the others",
                status -> Stream.of(State.values())
                        .map(state -> Row.of(Tags.of("state", state.name()), state == status.state() ? 1 : 0)));
        gauge(
                "worker.problem",
                "1 while this problem holds the worker up",
                status -> Stream.ofNullable(status.problem())
                        .map(problem -> Row.of(Tags.of("type", problem.kind().name(), "reason", problem.reason()), 1)));
        figure(
                "worker.continuous",
                "1 where no change is missing, and 0 while there is a gap",
                status -> continuous(status).map(holds -> holds ? 1 : 0));
    }

    private void ofSource() {
        figure(
                "source.lag.seconds",
                "Age of the last transaction sent, or 0 once the latest heartbeat is through",
                status -> measuring(status).map(Source::lagSeconds));
        figure(
                "source.lag.bytes",
                "Log between the checkpoint and the server's end",
                status -> measuring(status).map(Source::lagBytes));
        figure(
                "source.retained.log.bytes",
                "Log that the server keeps for the source",
                status -> source(status).map(Source::retainedLogBytes));
        figure(
                "source.open.gaps",
                "Gaps not yet repaired",
                status -> gaps(status).map(StatusMetrics::countOpen));
        figure(
                "source.gap.repaired.timestamp.seconds",
                "When a gap was last repaired",
                status -> gaps(status).flatMap(StatusMetrics::lastRepair).map(Instant::getEpochSecond));
        figure(
                "source.snapshot.read.rows",
                "Rows that the running snapshot has read",
                status -> snapshot(status).map(SnapshotProgress::rowsDone));
        figure(
                "source.snapshot.estimated.rows",
                "Rows that it will have read, by the database's estimate",
                status -> snapshot(status).map(SnapshotProgress::rowsTotal));
        figure(
                "source.snapshot.remaining.seconds",
                "Time that it will still take, at its rate so far",
                status -> snapshot(status).map(SnapshotProgress::secondsLeft));
        check(
                "source.retention.healthy",
                "RetentionHealthy",
                status -> source(status).map(Source::retentionHealthy));
        check("source.failover.ready", "FailoverReady", status -> source(status).map(Source::failoverReady));
        check("source.image.complete", "ImageComplete", status -> source(status).map(Source::imageComplete));
    }

    private void ofSink() {
        figure("sink.partitions", "Partitions held", status -> sink(status).map(Sink::partitions));
        figure(
                "sink.dead.letters",
                "Dead letters not yet replayed",
                status -> sink(status).map(Sink::deadLetters));
        figure(
                "sink.lag.records",
                "Kafka offsets not yet applied",
                status -> sink(status).map(Sink::lagRecords));
        figure(
                "sink.lag.seconds",
                "Age of the oldest change not yet applied",
                status -> sink(status).map(Sink::lagSeconds));
    }

    /** An open gap counts even where the guard has not looked yet, as in the condition {@code Continuous}. */
    private static Optional<Boolean> continuous(WorkerStatus status) {
        Problem problem = status.problem();
        boolean gap = (problem != null && problem.kind() == Problem.Kind.Gap)
                || countOpen(gaps(status).orElse(List.of())) > 0;
        return gap ? Optional.of(false) : Optional.ofNullable(status.continuous());
    }

    private static long countOpen(List<Gap> gaps) {
        return gaps.stream().filter(gap -> !gap.unrepaired().isEmpty()).count();
    }

    private static Optional<Instant> lastRepair(List<Gap> gaps) {
        return gaps.stream()
                .map(Gap::repairedAt)
                .filter(Objects::nonNull)
                .map(Instant::parse)
                .max(Comparator.naturalOrder());
    }

    /** A stopped source keeps its last lag, which is usually 0 and no longer true. */
    private static Optional<Source> measuring(WorkerStatus status) {
        return status.state() == State.Stopped ? Optional.empty() : source(status);
    }

    private static Optional<Source> source(WorkerStatus status) {
        return Optional.ofNullable(status.source());
    }

    private static Optional<List<Gap>> gaps(WorkerStatus status) {
        return source(status).map(Source::gaps);
    }

    private static Optional<SnapshotProgress> snapshot(WorkerStatus status) {
        return source(status).map(Source::snapshot);
    }

    private static Optional<Sink> sink(WorkerStatus status) {
        return Optional.ofNullable(status.sink());
    }

    private void check(String name, String condition, Function<WorkerStatus, Optional<Check>> check) {
        gauge(
                name,
                "The condition " + condition + ", as 1 or 0",
                status -> check.apply(status).stream()
                        .flatMap(found -> Stream.ofNullable(found.holds())
                                .map(holds -> Row.of(Tags.of("reason", found.reason()), holds ? 1 : 0))));
    }

    private void figure(String name, String description, Function<WorkerStatus, Optional<? extends Number>> figure) {
        gauge(name, description, status -> figure.apply(status).stream().map(value -> Row.of(Tags.empty(), value)));
    }

    private void gauge(String name, String description, Function<WorkerStatus, Stream<Row<?>>> rows) {
        MultiGauge gauge =
                MultiGauge.builder("continuo." + name).description(description).register(registry);
        gauges.add(status -> gauge.register(rows.apply(status).toList(), true));
    }
}
