package dev.continuo.worker.postgres.source;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.worker.event.HashKey;
import dev.continuo.worker.postgres.PostgresProblems;
import dev.continuo.worker.postgres.Primaries;
import dev.continuo.worker.postgres.source.debezium.DebeziumReader;
import dev.continuo.worker.postgres.source.pgoutput.NativeReader;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.ConfigFile;
import dev.continuo.worker.runtime.Health;
import dev.continuo.worker.source.KafkaSession;
import dev.continuo.worker.source.Outcomes;
import dev.continuo.worker.source.Selector;
import dev.continuo.worker.source.SourceJob;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The job of a source that reads PostgreSQL. */
public final class PostgresSource extends SourceJob {
    /** The first snapshot is the cheap way to load a table, so it waits for as long as topics keep coming. */
    private static final Duration TOPICS_SETTLE = Duration.ofSeconds(3);

    private final Memory memory = new Memory();

    public PostgresSource(ConfigFile file, Health health, MeterRegistry metrics) throws IOException {
        super(file, health, metrics);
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
            attempt.fork("watchdog", new Watchdog(source, connections, progress, memory, file::requests)::run);
            attempt.fork("standbys", new Standbys(postgres, connections, progress)::run);
        }
        KafkaSession kafka = openKafka(attempt);
        Checkpoint checkpoint = new Checkpoint(kafka, progress);
        memory.remember(checkpoint);
        Outcomes outcomes = new Outcomes(file::requests, kafka, progress);
        boolean cleaning = intent == WorkerConfig.Intent.CleanUp;
        if (!cleaning) {
            requireValidRules();
            Decoderbufs.checkSlot(source, control);
        }
        // A clean-up must not wait for the hash's key, or for any table.
        Rulebook rules = new Rulebook(source, cleaning ? null : HashKey.read(source));
        Selector selector = new Selector(source, new Matches(rules, control, checkpoint), kafka, progress);
        SourceConfig selected = cleaning
                ? source
                : checkpoint.position() == null ? selector.settle(TOPICS_SETTLE) : selector.settleAtOnce();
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
    public @Nullable Problem explain(Throwable failure) {
        return PostgresProblems.ofSource(failure);
    }
}
