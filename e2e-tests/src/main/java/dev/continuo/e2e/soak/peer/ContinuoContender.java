package dev.continuo.e2e.soak.peer;

import static java.util.Objects.requireNonNull;

import dev.continuo.e2e.kafka.KafkaBroker;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A source with the native reader. */
final class ContinuoContender implements Contender {
    private final Pipeline pipeline;
    private @Nullable WorkerProcess worker;

    ContinuoContender(KafkaBroker kafka, PostgresServer server, Database database, SourceConfig.OnGap onGap) {
        pipeline = new Pipeline(server, server, kafka)
                .sourceConnection(database.connection())
                .onGap(onGap)
                .capture("t");
    }

    @Override
    public String topic() {
        return pipeline.topic("t");
    }

    @Override
    public String slot() {
        return pipeline.slot();
    }

    @Override
    public void start() {
        worker = WorkerProcess.startDisposable(
                pipeline.workerConfig(pipeline.sourceConfig(), WorkerConfig.Intent.Run), List.of());
        worker.await("the guard's answer", status -> status.state() != WorkerStatus.State.Starting);
    }

    @Override
    public void stop() {
        requireNonNull(worker).stop();
    }

    @Override
    public boolean saysSo() {
        List<?> gaps = requireNonNull(requireNonNull(worker).status().source()).gaps();
        return gaps != null && !gaps.isEmpty();
    }

    @Override
    public boolean isHalted() {
        Problem problem = requireNonNull(worker).status().problem();
        return problem != null && problem.kind() == Problem.Kind.Gap;
    }

    @Override
    public int mend(Incident incident) {
        requireNonNull(worker)
                .request(new Requests(List.of(), List.of(new Requests.Repair("repair", List.of())), List.of()));
        worker.awaitOutcome("repair", Outcome.Phase.Complete);
        return 1;
    }

    @Override
    public void close() {
        if (worker != null) {
            worker.kill();
        }
    }
}
