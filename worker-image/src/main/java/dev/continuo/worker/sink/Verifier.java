package dev.continuo.worker.sink;

import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.worker.runtime.ConfigFile;
import dev.continuo.worker.runtime.Daemons;
import dev.continuo.worker.runtime.Health;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes up the config's verifications, on a thread and connections of its own, whether the sink runs or is halted. One
 * replica runs them, oldest first. The others say nothing until the outcome is stored.
 */
final class Verifier {
    private static final Logger LOG = LoggerFactory.getLogger(Verifier.class);
    private static final Duration IDLE_PAUSE = Duration.ofMillis(500);
    private static final Duration WAITING_PAUSE = Duration.ofSeconds(2);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(5);

    private final ConfigFile file;
    private final SinkConfig sink;
    private final Destination.Driver driver;
    private final Health health;
    private final Function<Throwable, Problem> explain;
    private final CountDownLatch stopping = new CountDownLatch(1);
    private final Thread thread = Daemons.named("verifier").newThread(this::run);
    private volatile List<Verification> requested = List.of();
    private volatile @Nullable Audit open;

    Verifier(
            ConfigFile file,
            SinkConfig sink,
            Destination.Driver driver,
            Health health,
            Function<Throwable, Problem> explain) {
        this.file = file;
        this.sink = sink;
        this.driver = driver;
        this.health = health;
        this.explain = explain;
    }

    void startOnce() {
        if (thread.getState() == Thread.State.NEW) {
            thread.start();
        }
    }

    void stop() {
        stopping.countDown();
        Audit audit = open;
        if (audit != null) {
            audit.abort();
        }
    }

    List<Outcome> outcomes() {
        return requested.stream()
                .map(Verification::outcome)
                .filter(Objects::nonNull)
                .toList();
    }

    private void run() {
        try {
            Duration pause = Duration.ZERO;
            while (!stopping.await(pause.toMillis(), TimeUnit.MILLISECONDS)) {
                pause = pass();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Answers how long to wait before the next. */
    private Duration pass() {
        try {
            requested =
                    file.requests().verifications().stream().map(this::known).toList();
            // The guard speaks first, so that a mend knows of the gap that it is to end.
            if (pending().isEmpty() || health.state() == WorkerStatus.State.Starting) {
                return IDLE_PAUSE;
            }
            if (file.config().intent() != WorkerConfig.Intent.Run) {
                Problem suspended = Problem.blocked("Suspended", "The sink is suspended. Resume it to verify it.");
                pending().forEach(verification -> verification.heldBy(suspended));
                return IDLE_PAUSE;
            }
            try (Audit audit = driver.audit()) {
                if (audit == null) {
                    pending().forEach(Verification::skip);
                    return IDLE_PAUSE;
                }
                open = audit;
                return serve(audit);
            } finally {
                open = null;
            }
        } catch (CancellationException withdrawn) {
            return IDLE_PAUSE;
        } catch (Exception failure) {
            if (stopping.getCount() > 0) {
                Problem problem = explain.apply(failure);
                LOG.warn("Verification is held up by {}: {}", problem.reason(), problem.message());
                pending().forEach(verification -> verification.heldBy(problem));
            }
            return RETRY_PAUSE;
        }
    }

    private Duration serve(Audit audit) throws Exception {
        // The lead comes first: the replica that had it may have stored an outcome just before.
        boolean leads = audit.tryToLead();
        for (Verification verification : pending()) {
            audit.stored(verification.name()).ifPresent(verification::show);
        }
        List<Verification> pending = pending();
        if (pending.isEmpty()) {
            return IDLE_PAUSE;
        }
        if (!leads) {
            pending.forEach(verification -> verification.show(null));
            return WAITING_PAUSE;
        }
        Verification first = pending.get(0);
        audit.store(finish(first, audit));
        Outcome outcome = audit.stored(first.name()).orElseThrow();
        first.show(outcome);
        LOG.info("Verification {} ended with {}: {}", first.name(), outcome.reason(), outcome.message());
        return Duration.ZERO;
    }

    private Outcome finish(Verification verification, Audit audit) throws Exception {
        try {
            return verification.run(file.config(), sink, driver, audit, () -> wanted(verification));
        } catch (Exception failure) {
            Outcome failed = wanted(verification) ? verification.giveUpAfter(explain.apply(failure)) : null;
            if (failed == null) {
                throw failure;
            }
            return failed;
        }
    }

    private boolean wanted(Verification verification) {
        return stopping.getCount() > 0
                && file.requests().verifications().stream()
                        .anyMatch(request -> request.name().equals(verification.name()));
    }

    private Verification known(Requests.Verification request) {
        return requested.stream()
                .filter(verification -> verification.name().equals(request.name()))
                .findFirst()
                .orElseGet(() -> new Verification(request));
    }

    private List<Verification> pending() {
        return requested.stream()
                .filter(verification -> !verification.finished())
                .toList();
    }
}
