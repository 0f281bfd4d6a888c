package dev.continuo.worker.preview;

import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.PreviewSource;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TlsProblems;
import dev.continuo.protocol.UnusableTlsFileException;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.ConfigFile;
import dev.continuo.worker.runtime.Health;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.source.KafkaSession;
import dev.continuo.worker.source.Monitor;
import dev.continuo.worker.source.ProcessMemory;
import dev.continuo.worker.source.SourceJob;
import dev.continuo.worker.source.Words;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The job of a source whose snapshot and stream are all Debezium's. It names a gap, and cannot repair one. */
public final class PreviewJob extends SourceJob {
    private final PreviewSource preview;
    private final Dialect dialect;
    private final ProcessMemory memory = new ProcessMemory();
    private final Refusals refusals = new Refusals();

    public PreviewJob(ConfigFile file, Dialect dialect, Health health, MeterRegistry metrics) throws IOException {
        super(file, health, metrics);
        this.preview = (PreviewSource) source.database();
        this.dialect = dialect;
        progress.warnings(List.of(
                "The " + dialect.traits().title() + " source is a preview: it has not been run against a server."));
    }

    @Override
    public void attempt() throws Exception {
        if (file.config().intent() == WorkerConfig.Intent.CleanUp) {
            health.enter(WorkerStatus.State.CleanedUp);
        } else {
            attempts.run(this::run, () -> {});
        }
    }

    private void run(Attempt attempt) throws Exception {
        Words.together(Refusals.of(source)).ifPresent(ProblemException::raise);
        Path trustStore = Files.createTempFile("trust", ".jks");
        attempt.onClose(() -> Files.deleteIfExists(trustStore));
        Login login = Login.of(preview, dialect.traits().port(), trustStore);
        Server server = new Server(dialect, login, attempt);
        KafkaSession kafka = openKafka(attempt);
        Checkpoint checkpoint = new Checkpoint(kafka, progress);
        Selection selection = Selection.settle(
                source,
                dialect,
                server.recorded(),
                checkpoint.position() == null ? null : checkpoint.captured(),
                server::primaryKey);
        useTopics(selection, kafka);
        Context context = new Context(
                source.withTables(selection.tables()), kafka, checkpoint, health, progress, memory, scratch);
        Run run = new Run(context, dialect, server, selection.captured());
        run.establish();
        boolean suspended = file.config().intent() == WorkerConfig.Intent.Suspend;
        if (suspended || checkpoint.usage().reaches(source.limits())) {
            Monitor monitor = new Monitor(context, run);
            monitor.enter(suspended ? Monitor.Phase.SUSPENDED : Monitor.Phase.LIMIT_REACHED);
            monitor.run();
        } else {
            context.startCounting(false);
            run.stream(preview, login, attempt);
        }
    }

    /** All the topics must be there before the one snapshot begins. */
    private void useTopics(Selection selection, KafkaSession kafka) throws Exception {
        progress.tables(selection.captured().names());
        progress.selectionWarnings(Words.bounded(selection.warnings()));
        Set<String> topics = kafka.existing(
                selection.tables().stream().map(SourceConfig.Table::topic).toList());
        List<TableName> waiting = selection.tables().stream()
                .filter(table -> !topics.contains(table.topic()))
                .map(SourceConfig.Table::name)
                .toList();
        if (!waiting.isEmpty()) {
            throw new ProblemException(Words.waitingFor(waiting));
        }
        kafka.use(selection.tables());
    }

    @Override
    public @Nullable Problem explain(Throwable failure) {
        String server = dialect.traits().title();
        if (failure instanceof UnusableTlsFileException) {
            return TlsProblems.explain(failure, server);
        }
        return failure instanceof SQLException sql ? Server.explain(sql, server) : null;
    }

    @Override
    public List<Outcome> outcomes() {
        return refusals.answer(file.requests());
    }
}
