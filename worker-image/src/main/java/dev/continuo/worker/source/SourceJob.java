package dev.continuo.worker.source;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.worker.image.Scratch;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.Attempts;
import dev.continuo.worker.runtime.ConfigFile;
import dev.continuo.worker.runtime.Health;
import dev.continuo.worker.runtime.Job;
import dev.continuo.worker.runtime.ProblemException;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** What every source's job keeps from one attempt to the next. */
public abstract class SourceJob implements Job {
    protected final ConfigFile file;
    protected final WorkerConfig config;
    protected final SourceConfig source;
    protected final Health health;
    protected final SourceProgress progress;
    protected final Scratch scratch;
    protected final Attempts attempts = new Attempts();
    private final Succession succession = new Succession();

    protected SourceJob(ConfigFile file, Health health, MeterRegistry metrics) throws IOException {
        this.file = file;
        this.config = file.config();
        this.source = requireNonNull(config.source());
        this.health = health;
        this.progress = new SourceProgress(metrics);
        this.scratch = new Scratch(config.id());
    }

    protected final KafkaSession openKafka(Attempt attempt) throws ExecutionException, InterruptedException {
        return new KafkaSession(config, source, succession, attempt, progress);
    }

    protected final void requireValidRules() {
        Words.together(source.faults().stream()
                        .map(fault -> Problem.blocked("InvalidRules", fault))
                        .toList())
                .ifPresent(ProblemException::raise);
    }

    @Override
    public final void stop() {
        attempts.stop();
    }

    @Override
    public final WorkerStatus.Source sourceProgress() {
        return progress.status();
    }

    @Override
    public List<Outcome> outcomes() {
        return progress.outcomes(file.requests());
    }
}
