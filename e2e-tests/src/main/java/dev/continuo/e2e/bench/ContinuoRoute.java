package dev.continuo.e2e.bench;

import dev.continuo.e2e.worker.WorkerConfigs;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.Topics;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import java.util.List;

/** Continuo's workers, with the settings that the operator gives by default. */
final class ContinuoRoute implements Route {
    private final Rig rig;
    private final WorkerConfigs configs;
    private final ResourceId id;
    private final Topic topic;
    private final SourceConfig source;

    ContinuoRoute(Rig rig, String name, Orders orders, SourceConfig.Reader reader) {
        this.rig = rig;
        configs = WorkerConfigs.toRun(rig.kafka.connection());
        id = id(name + "_source");
        topic = new Topic(rig.kafka, Topics.forTable(id.qualified(), Orders.TABLE));
        rig.kafka.createTopic(id.checkpointTopic(), 1, Topics.stateSettings());
        rig.kafka.createTopic(Topics.forSchemas(id.qualified()), 1, Topics.stateSettings());
        source = new SourceConfig(
                new SourceConfig.Postgres(
                        orders.database().connection(),
                        null,
                        reader,
                        name,
                        name,
                        SourceConfig.PublicationCreate.Filtered),
                List.of(new SourceConfig.Table(Orders.TABLE, topic.name())),
                id.qualified(),
                SourceConfig.Format.Json,
                Topics.DEFAULT_MAX_EVENT_BYTES,
                new SourceConfig.Snapshot(SourceConfig.Snapshot.DEFAULT_PARALLELISM, null),
                SourceConfig.OnGap.Halt,
                SourceConfig.Retention.DEFAULT);
    }

    @Override
    public Topic topic() {
        return topic;
    }

    /** A source accepts only a slot that its checkpoint knows, so a worker has to make it. */
    @Override
    public void subscribe() {
        try (WorkerProcess worker = WorkerProcess.start(sourceConfig())) {
            worker.awaitState(WorkerStatus.State.Streaming);
            worker.stop();
        }
    }

    @Override
    public void startSource(Launch launch) {
        launch.addJvm(Figure.SOURCE_RSS, WorkerJvm.start(sourceConfig(), rig.options.workerFlags()));
    }

    @Override
    public String startSink(Launch launch, Warehouse destination) {
        ResourceId sinkId = id(rig.name(source.postgres().slot(), "sink"));
        SinkConfig sink = new SinkConfig(
                destination.destination(),
                Topics.forSchemas(id.qualified()),
                List.of(new SinkConfig.Table(topic.name(), destination.table())));
        launch.addJvm(Figure.SINK_RSS, WorkerJvm.start(configs.of(sinkId, sink), rig.options.workerFlags()));
        return sinkId.sinkGroup();
    }

    WorkerConfig sourceConfig() {
        return configs.of(id, source);
    }

    private static ResourceId id(String name) {
        return new ResourceId("bench", name.replace('_', '-'));
    }
}
