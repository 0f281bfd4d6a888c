package dev.continuo.e2e.worker;

import dev.continuo.e2e.process.Network;
import dev.continuo.protocol.KafkaConnection;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.WorkerConfig;
import org.jspecify.annotations.Nullable;

/** Makes the configs of workers that run as plain processes, each with a status port of its own. */
public record WorkerConfigs(KafkaConnection kafka, WorkerConfig.Intent intent) {
    public static WorkerConfigs toRun(KafkaConnection kafka) {
        return new WorkerConfigs(kafka, WorkerConfig.Intent.Run);
    }

    public WorkerConfig of(ResourceId id, SourceConfig source) {
        return of(id, source, null);
    }

    public WorkerConfig of(ResourceId id, SinkConfig sink) {
        return of(id, null, sink);
    }

    private WorkerConfig of(ResourceId id, @Nullable SourceConfig source, @Nullable SinkConfig sink) {
        return new WorkerConfig(
                WorkerConfig.VERSION, id, intent, Network.HOST, Network.freePort(), kafka, source, sink);
    }
}
