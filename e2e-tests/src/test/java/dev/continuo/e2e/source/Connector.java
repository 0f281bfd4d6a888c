package dev.continuo.e2e.source;

import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Adoption;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.WorkerConfig;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;

/** The names of a Debezium connector on a pipeline's database, and the sources that adopt it. */
record Connector(Pipeline pipeline) {
    static final String PUBLICATION = "dbz_publication";

    Connector {
        pipeline.reader(SourceConfig.Reader.Debezium)
                .format(SourceConfig.Format.JsonWithSchema)
                .watchful();
    }

    String prefix() {
        return pipeline.sourceId().qualified();
    }

    String slot() {
        return pipeline.slot().replace("continuo", "debezium");
    }

    /** Where the slot is, as a number like those of the offsets. */
    long confirmed() {
        return pipeline.source()
                .number("SELECT confirmed_flush_lsn - '0/0' FROM pg_replication_slots WHERE slot_name = ?", slot());
    }

    void awaitIdleSlot() {
        pipeline.source().await("SELECT NOT active FROM pg_replication_slots WHERE slot_name = ?", slot());
    }

    String offsets(String fields) {
        return "{\"offsets\": [{\"partition\": {\"server\": \"%s\"}, \"offset\": {%s}}]}".formatted(prefix(), fields);
    }

    void cleanupPolicy(String table, String policy) {
        Unchecked.run(() -> pipeline.kafka()
                .admin()
                .incrementalAlterConfigs(Map.of(
                        new ConfigResource(ConfigResource.Type.TOPIC, pipeline.topic(table)),
                        List.of(new AlterConfigOp(
                                new ConfigEntry("cleanup.policy", policy), AlterConfigOp.OpType.SET))))
                .all()
                .get());
    }

    WorkerProcess adopt(String offsets) {
        return adopt(offsets, WorkerConfig.Intent.Run);
    }

    WorkerProcess adopt(String offsets, WorkerConfig.Intent intent) {
        SourceConfig config = pipeline.sourceConfig();
        SourceConfig.Postgres own = config.postgres();
        return pipeline.start(pipeline.workerConfig(
                config.withDatabase(new SourceConfig.Postgres(
                        own.connection(),
                        null,
                        own.reader(),
                        slot(),
                        PUBLICATION,
                        own.createPublication(),
                        Adoption.of(offsets, prefix()))),
                intent));
    }

    /** Answers with the message, once that worker has ended. */
    String refusal(String offsets, String reason) {
        try (WorkerProcess source = adopt(offsets)) {
            return source.awaitProblem(reason).message();
        }
    }
}
