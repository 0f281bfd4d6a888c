package dev.continuo.worker.sink;

import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.worker.runtime.ConfigFile;
import dev.continuo.worker.runtime.Failures;
import dev.continuo.worker.runtime.Health;
import dev.continuo.worker.runtime.Job;
import dev.continuo.worker.runtime.ProblemException;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** One replica of a sink. */
public final class SinkJob implements Job {
    private final WorkerConfig config;
    private final SinkConfig sink;
    private final Destination.Driver driver;
    private final Health health;
    private final SinkMetrics metrics;
    private final Verifier verifier;
    private final CountDownLatch stopping = new CountDownLatch(1);
    private volatile @Nullable Session session;

    public SinkJob(ConfigFile file, SinkConfig sink, Destination.Driver driver, Health health, MeterRegistry registry) {
        this.config = file.config();
        this.sink = sink;
        this.driver = driver;
        this.health = health;
        this.metrics = new SinkMetrics(registry);
        this.verifier = new Verifier(file, sink, driver, health, failure -> Failures.explain(failure, this::explain));
    }

    @Override
    public void attempt() throws Exception {
        verifier.startOnce();
        if (config.intent() != WorkerConfig.Intent.Run) {
            // A sink leaves its tables and offsets behind, so it has nothing to clean up.
            boolean suspend = config.intent() == WorkerConfig.Intent.Suspend;
            health.enter(suspend ? WorkerStatus.State.Suspended : WorkerStatus.State.CleanedUp);
            stopping.await();
            return;
        }
        if (sink.tables().isEmpty()) {
            throw new ProblemException(Problem.blocked("NoTables", "The sink has no table to apply."));
        }
        try (Brokers brokers = new Brokers(config.kafka());
                Consumers consumers = new Consumers(config.kafka(), config.id().sinkGroup(), driver.mostRecords())) {
            Schemas schemas = new Schemas(consumers.schemas(), sink.schemaTopic());
            try (Destination destination = driver.open(topic -> schemas.latest(brokers, topic));
                    Session running = new Session(
                            config,
                            new Session.Connections(brokers, consumers, schemas, destination),
                            driver,
                            health,
                            metrics)) {
                session = running;
                running.run(() -> stopping.getCount() == 0);
            } finally {
                session = null;
            }
        }
    }

    @Override
    public void stop() {
        stopping.countDown();
        verifier.stop();
        Session running = session;
        if (running != null) {
            running.interrupt();
        }
    }

    @Override
    public @Nullable Problem explain(Throwable failure) {
        return driver.explain(failure);
    }

    @Override
    public List<Outcome> outcomes() {
        return verifier.outcomes();
    }

    @Override
    public WorkerStatus.@Nullable Sink sinkProgress() {
        Session running = session;
        return running == null ? null : running.figures();
    }
}
