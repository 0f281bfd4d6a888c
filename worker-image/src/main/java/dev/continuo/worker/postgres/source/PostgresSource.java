package dev.continuo.worker.postgres.source;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.worker.event.HashKey;
import dev.continuo.worker.image.Scratch;
import dev.continuo.worker.postgres.PostgresProblems;
import dev.continuo.worker.postgres.Primaries;
import dev.continuo.worker.postgres.source.debezium.DebeziumReader;
import dev.continuo.worker.postgres.source.debezium.Decoderbufs;
import dev.continuo.worker.postgres.source.pgoutput.NativeReader;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.Attempts;
import dev.continuo.worker.runtime.ConfigFile;
import dev.continuo.worker.runtime.Health;
import dev.continuo.worker.runtime.Job;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.source.KafkaSession;
import dev.continuo.worker.source.Outcomes;
import dev.continuo.worker.source.SourceProgress;
import dev.continuo.worker.source.Succession;
import dev.continuo.worker.source.Words;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The job of a source that reads PostgreSQL. */
public final class PostgresSource implements Job {
    private final WorkerConfig config;
    private final SourceConfig source;
    private final Health health;
    private final SourceProgress progress;
    private final Succession succession = new Succession();
    private final Memory memory = new Memory();
    private final Supplier<Requests> requests;
    private final Scratch scratch;
    private final Attempts attempts = new Attempts();

    public PostgresSource(ConfigFile file, Health health, MeterRegistry metrics) throws IOException {
        this.config = file.config();
        this.source = requireNonNull(config.source());
        this.requests = file::requests;
        this.scratch = new Scratch(config.id());
        this.health = health;
        this.progress = new SourceProgress(metrics);
    }

    @Override
    public void attempt() throws Exception {
        if (health.state() != WorkerStatus.State.CleanedUp) {
            attempts.run(this::run, () -> progress.snapshot(null));
        }
    }

    private void run(Attempt attempt) throws Exception {
        SourceConfig.Postgres postgres = source.postgres();
        Connections connections = new Connections(
                Primaries.find(postgres.connection(), config.id().defaultSlot()), attempt);
        Connection control = connections.open();
        WorkerConfig.Intent intent = config.intent();
        // All this comes before Kafka, since the database needs it most when Kafka is away.
        if (intent == WorkerConfig.Intent.CleanUp) {
            Fence fence = new Fence(postgres, connections.connector());
            if (fence.exists(control)) {
                fence.lift();
                fence.remove();
            }
        } else {
            attempt.fork("watchdog", new Watchdog(source, connections, progress, memory, requests)::run);
            attempt.fork("standbys", new Standbys(postgres, connections, progress)::run);
        }
        KafkaSession kafka = new KafkaSession(config, source, succession, attempt, progress);
        Checkpoint checkpoint = new Checkpoint(kafka, progress);
        memory.remember(checkpoint);
        Outcomes outcomes = new Outcomes(requests, kafka, progress);
        boolean cleaning = intent == WorkerConfig.Intent.CleanUp;
        if (!cleaning) {
            Words.together(source.faults().stream()
                            .map(fault -> Problem.blocked("InvalidRules", fault))
                            .toList())
                    .ifPresent(ProblemException::raise);
            Decoderbufs.checkSlot(source, control);
        }
        // A clean-up must not wait for the hash's key, or for any table.
        Rulebook rules = new Rulebook(source, cleaning ? null : HashKey.read(source));
        Selector selector = new Selector(rules, control, kafka, checkpoint, progress);
        SourceConfig selected = cleaning ? source : selector.settle();
        if (!cleaning && source.adopts()) {
            kafka.inspectCleanup();
        }
        Session session = new Session(new Context(
                config.id(),
                selected,
                rules,
                selector,
                connections,
                control,
                kafka,
                checkpoint,
                outcomes,
                health,
                progress,
                memory,
                scratch));
        boolean suspended = intent == WorkerConfig.Intent.Suspend;
        if (cleaning) {
            session.cleanUp();
        } else if ((suspended || checkpoint.usage().reaches(source.limits())) && checkpoint.handover() == null) {
            // A hand-over that has begun is finished first, or the application would stay fenced.
            session.pause(!suspended);
        } else {
            session.capture(
                    switch (postgres.reader()) {
                        case Native -> new NativeReader(selected, connections);
                        case Debezium -> {
                            Reader reader = new DebeziumReader(selected, connections.connector());
                            yield selected.tables().stream()
                                            .anyMatch(table -> table.rules().hidesValues())
                                    ? new DiscreetReader(reader)
                                    : reader;
                        }
                    });
        }
    }

    @Override
    public void stop() {
        attempts.stop();
    }

    @Override
    public @Nullable Problem explain(Throwable failure) {
        return explainSql(failure);
    }

    static @Nullable Problem explainSql(Throwable failure) {
        return failure instanceof SQLException sql ? PostgresProblems.explain(sql, "the source database") : null;
    }

    @Override
    public WorkerStatus.Source sourceProgress() {
        return progress.status();
    }

    @Override
    public List<Outcome> outcomes() {
        return progress.outcomes(requests.get());
    }
}
