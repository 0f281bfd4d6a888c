package dev.continuo.worker.capture;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus.State;
import dev.continuo.worker.event.HashKey;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.ConfigFile;
import dev.continuo.worker.runtime.Health;
import dev.continuo.worker.runtime.Restart;
import dev.continuo.worker.source.Comparisons;
import dev.continuo.worker.source.KafkaSession;
import dev.continuo.worker.source.Monitor;
import dev.continuo.worker.source.Outcomes;
import dev.continuo.worker.source.Overtakes;
import dev.continuo.worker.source.ProcessMemory;
import dev.continuo.worker.source.Selector;
import dev.continuo.worker.source.SourceJob;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** The job of a source that follows a {@link Database}'s log. */
public final class CaptureJob extends SourceJob {
    private final Database.Driver driver;
    private final ProcessMemory memory = new ProcessMemory();

    public CaptureJob(ConfigFile file, Database.Driver driver, Health health, MeterRegistry metrics)
            throws IOException {
        super(file, health, metrics);
        this.driver = driver;
    }

    @Override
    public void attempt() throws Exception {
        if (health.state() != State.CleanedUp) {
            attempts.run(this::run, () -> progress.snapshot(null));
        }
    }

    private void run(Attempt attempt) throws Exception {
        KafkaSession kafka = openKafka(attempt);
        Checkpoint checkpoint = new Checkpoint(kafka, progress);
        Database database = driver.connect(attempt, kafka);
        if (config.intent() == WorkerConfig.Intent.CleanUp) {
            cleanUp(database, checkpoint);
            return;
        }
        requireValidRules();
        Selector selector = new Selector(source, new Matches(database, checkpoint), kafka, progress);
        Context context = new Context(
                config.id(),
                selector.settle(Duration.ZERO),
                database,
                selector,
                HashKey.read(source),
                kafka,
                checkpoint,
                new Outcomes(file::requests, kafka, progress),
                health,
                progress,
                memory,
                scratch);
        boolean suspended = config.intent() == WorkerConfig.Intent.Suspend;
        // A hand-over that has begun is finished first, or the application would stay fenced.
        if ((suspended || checkpoint.usage().reaches(source.limits())) && checkpoint.handover() == null) {
            pause(context, suspended);
        } else {
            capture(context, attempt);
        }
    }

    private void cleanUp(Database database, Checkpoint checkpoint) throws Exception {
        Fence fence = database.fence();
        Handover handover = checkpoint.handover();
        if (fence != null && handover != null && handover.fenced()) {
            fence.lift();
        }
        database.cleanUp(source.tables());
        health.enter(State.CleanedUp);
    }

    /** Moves no data, and keeps the guard. */
    private void pause(Context context, boolean suspended) throws Exception {
        context.pending();
        if (context.checkpoint().position() == null) {
            health.enter(suspended ? State.Suspended : State.LimitReached);
            return;
        }
        Continuity continuity = new Continuity(context, true);
        Monitor monitor = new Monitor(context, new MarkProbe(context, continuity));
        continuity.establish();
        monitor.enter(suspended ? Monitor.Phase.SUSPENDED : Monitor.Phase.LIMIT_REACHED);
        monitor.run();
    }

    private void capture(Context context, Attempt attempt) throws Exception {
        Upgrader upgrader = new Upgrader(context);
        upgrader.beforeStreaming();
        Continuity continuity = new Continuity(context, false);
        MarkProbe probe = new MarkProbe(context, continuity);
        Monitor monitor = new Monitor(context, probe);
        continuity.establish();
        context.startCounting(context.checkpoint().handover() != null);

        Overtakes overtakes = new Overtakes(scratch);
        LogStarts logStarts =
                new LogStarts(context.database().readsAtAMoment() ? continuity.unstartedLogs() : Set.of());
        CountDownLatch started = new CountDownLatch(1);
        Changes changes = new Changes(context, continuity.active(), overtakes, logStarts, () -> {
            // The guard's connection is older than the reader's. While it lives, both are to one server.
            if (context.database()
                    .guard(requireNonNull(context.checkpoint().position()))
                    .isPresent()) {
                throw new Restart("the stream broke as it began");
            }
            started.countDown();
        });
        probe.follow(changes);
        Comparisons comparisons = new Comparisons(
                context,
                new LiveTables(context, continuity, driver, overtakes, logStarts, changes),
                continuity.aside());
        monitor.troubleFrom(comparisons::trouble);
        attempt.fork("monitor", () -> {
            started.await();
            attempt.fork("comparisons", comparisons::run);
            attempt.fork("hand-over", () -> upgrader.whileStreaming(continuity));
            monitor.enter(Monitor.Phase.STREAMING);
            monitor.run();
        });
        context.database().stream(changes.committed(), continuity.active(), changes);
    }

    @Override
    public @Nullable Problem explain(Throwable failure) {
        return driver.explain(failure);
    }
}
