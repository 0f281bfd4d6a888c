package dev.continuo.e2e.soak;

import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerConfigs;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SourceConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Workers as plain processes. It plays the operator's part: it makes the topics, and hands the source its requests. */
final class Processes implements Platform {
    private final Broker broker;
    private final Pipeline pipeline;
    private final List<Path> overlay;
    private final List<ProcessPod> pods = new ArrayList<>();

    /** @param overlay classes that stand in for the product's in the source's worker */
    Processes(Broker broker, PostgresServer server, List<Path> overlay) {
        this.broker = broker;
        this.pipeline = new Pipeline(server, server, broker.kafka);
        this.overlay = overlay;
    }

    @Override
    public ResourceId sourceId() {
        return pipeline.sourceId();
    }

    @Override
    public Map<String, Object> kafka() {
        return broker.kafka.quickConnection().clientProperties();
    }

    @Override
    public void deploy(Plan plan) {
        plan.origin().configure(pipeline);
        pipeline.destinationConnection(plan.destination())
                .partitions(Topics.PARTITIONS)
                .onGap(plan.onGap())
                .snapshot(new SourceConfig.Snapshot(SourceConfig.Snapshot.DEFAULT_PARALLELISM, ROWS_PER_SECOND))
                .capture(Stream.of(Table.values()).map(Table::qualified).toArray(String[]::new));
        WorkerConfigs configs = WorkerConfigs.toRun(broker.kafka.connection());
        pods.add(new ProcessPod("source", () -> configs.of(sourceId(), pipeline.sourceConfig()), overlay));
        for (int n = 0; n < Rig.REPLICAS; n++) {
            pods.add(
                    new ProcessPod("sink " + n, () -> configs.of(pipeline.sinkId(), pipeline.sinkConfig()), List.of()));
        }
    }

    @Override
    public List<Pod> pods() {
        return List.copyOf(pods);
    }

    @Override
    public void request(Requests latest) {
        pods.get(0).request(latest);
    }

    @Override
    public void passwordsChanged() {
        // The workers read those very files.
    }

    @Override
    public boolean showsFlow() {
        // With no resources, the workers' own status is all there is to see.
        return true;
    }

    @Override
    public String describe() {
        return "";
    }

    @Override
    public String suffer(Fault fault, Duration hold) throws InterruptedException {
        return switch (fault) {
            case ReplaceFrozenSource -> pods.get(0).replaceFrozen(hold);
            case CrashKafka -> crashKafka();
            case CutKafka -> Nemesis.cut(broker.relay, hold);
            case StallKafka -> Nemesis.stall(broker.relay, hold);
            default -> throw new IllegalArgumentException(fault + " needs Kubernetes");
        };
    }

    private String crashKafka() {
        broker.kafka.kill();
        int code = broker.kafka.process().awaitExit();
        broker.kafka.start();
        return "it ended with code " + code;
    }

    @Override
    public void close() {
        pods.forEach(ProcessPod::close);
    }
}
