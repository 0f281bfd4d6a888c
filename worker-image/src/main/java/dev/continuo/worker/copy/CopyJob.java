package dev.continuo.worker.copy;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus.State;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.ConfigFile;
import dev.continuo.worker.runtime.Failures;
import dev.continuo.worker.runtime.Health;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.source.KafkaSession;
import dev.continuo.worker.source.SnapshotMeter;
import dev.continuo.worker.source.SourceJob;
import dev.continuo.worker.source.TopicGuard;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The job of a source that copies its database once. */
public final class CopyJob extends SourceJob {
    private static final Duration CLAIM_INTERVAL = Duration.ofSeconds(5);
    // A fault that needs a person would otherwise have the database read without a break.
    private static final int REST_PER_WORK = 5;

    private final Original.Driver driver;
    private final Map<List<Object>, Outcome> refused = new ConcurrentHashMap<>();
    private volatile long restNanos;

    public CopyJob(ConfigFile file, Original.Driver driver, Health health, MeterRegistry metrics) throws IOException {
        super(file, health, metrics);
        this.driver = driver;
    }

    @Override
    public void attempt() throws Exception {
        if (config.intent() == WorkerConfig.Intent.CleanUp) {
            health.enter(State.CleanedUp);
        } else if (health.state() != State.Complete && health.state() != State.Suspended) {
            attemptOnce();
        }
    }

    private void attemptOnce() throws InterruptedException, ExecutionException {
        long rest = restNanos;
        long start = System.nanoTime() + rest;
        restNanos = 0;
        try {
            attempts.run(
                    attempt -> {
                        TimeUnit.NANOSECONDS.sleep(rest);
                        run(attempt);
                    },
                    () -> {});
        } catch (ExecutionException e) {
            progress.snapshot(null);
            if (Failures.explain(e, this::explain).kind() == Problem.Kind.Blocked) {
                restNanos = REST_PER_WORK * Math.max(0, System.nanoTime() - start - CLAIM_INTERVAL.toNanos());
            }
            throw e;
        }
    }

    private void run(Attempt attempt) throws Exception {
        KafkaSession kafka = openKafka(attempt);
        CopyState stored = kafka.entry(CopyState.KEY, CopyState.class);
        if (stored != null && stored.rows() != null) {
            kafka.use(stored.tables().stream()
                    .map(table -> new SourceConfig.Table(table.name(), table.topic()))
                    .toList());
            complete(stored, kafka.inspectTopics());
        } else if (config.intent() == WorkerConfig.Intent.Suspend) {
            health.enter(State.Suspended);
        } else {
            CopyState whole = copy(attempt, kafka, stored);
            complete(whole, kafka.inspectTopics());
        }
    }

    private CopyState copy(Attempt attempt, KafkaSession kafka, @Nullable CopyState stored) throws Exception {
        List<String> faults = source.faults();
        if (!faults.isEmpty()) {
            throw new ProblemException(Problem.blocked("InvalidSpec", String.join(" ", faults)));
        }
        attempt.fork("claim", () -> {
            while (!Thread.currentThread().isInterrupted()) {
                Thread.sleep(CLAIM_INTERVAL.toMillis());
                kafka.renewClaim();
            }
        });
        Original original = driver.choose(attempt, kafka.publisher());
        progress.tables(original.tables().stream().map(SourceConfig.Table::name).toList());
        progress.warnings(original.warnings());
        kafka.use(original.tables());
        // It fails until the operator has made the topics of the tables that were just reported.
        TopicGuard.Findings topics = kafka.inspectTopics();
        if (topics.lost()) {
            throw new ProblemException(
                    Problem.gap(
                            GapReason.CheckpointLost,
                            "The topics hold records, and no checkpoint says of what. Delete them to copy again, or choose another prefix."));
        }
        List<Original.Part> parts = original.open();
        CopyState begun = CopyState.begun(parts, original.warnings());
        if (stored != null) {
            stored.conflictWith(begun).ifPresent(ProblemException::raise);
        }
        Map<String, Object> entries = new HashMap<>(topics.entry());
        entries.put(CopyState.KEY, begun);
        kafka.publisher().save(entries);
        Transfer transfer = new Transfer(source, parts, kafka, scratch);
        progress.snapshot(transfer.meter());
        health.continuous();
        health.enter(State.Snapshotting);
        return transfer.run(begun);
    }

    private void complete(CopyState whole, TopicGuard.Findings topics) {
        progress.tables(whole.tables().stream().map(CopyState.Table::name).toList());
        progress.warnings(whole.warnings());
        if (!topics.replaced().isEmpty()) {
            throw new ProblemException(Problem.gap(
                    GapReason.TopicReplaced,
                    "The copy was whole, but " + String.join(", ", topics.replaced())
                            + " has been deleted since. To copy again, make a source of another name."));
        }
        long rows = requireNonNull(whole.rows());
        SnapshotMeter all = new SnapshotMeter(rows, null);
        all.read(rows);
        progress.snapshot(all);
        health.continuous();
        health.enter(State.Complete);
    }

    @Override
    public @Nullable Problem explain(Throwable failure) {
        return driver.explain(failure);
    }

    @Override
    public List<Outcome> outcomes() {
        Requests requests = file.requests();
        List<Outcome> outcomes = new ArrayList<>();
        requests.upgrades().forEach(request -> outcomes.add(refuse(Outcome.Kind.Upgrade, request.name())));
        requests.repairs().forEach(request -> outcomes.add(refuse(Outcome.Kind.Repair, request.name())));
        requests.resends().forEach(request -> outcomes.add(refuse(Outcome.Kind.Resend, request.name())));
        requests.verifications().forEach(request -> outcomes.add(refuse(Outcome.Kind.Verification, request.name())));
        refused.values().retainAll(outcomes);
        return outcomes;
    }

    /** The answer is kept, so that its time does not change with each look. */
    private Outcome refuse(Outcome.Kind kind, String name) {
        return refused.computeIfAbsent(
                List.of(kind, name),
                unused -> Outcome.of(
                        kind,
                        name,
                        Outcome.Phase.Failed,
                        "NotForCopy",
                        "The source is a one-off copy. Its snapshot has ended, or will, and no stream follows the database."));
    }
}
