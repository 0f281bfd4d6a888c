package dev.continuo.e2e.soak.peer;

import dev.continuo.e2e.kafka.ConnectWorker;
import dev.continuo.e2e.kafka.KafkaBroker;
import dev.continuo.e2e.postgres.Database;
import java.util.Map;

/** Debezium's connector on Kafka Connect, with its defaults but for {@code snapshot.mode}. */
final class PeerContender implements Contender {
    private final ConnectWorker connect;
    private final String name;
    private final Map<String, String> settings;
    private boolean created;

    PeerContender(KafkaBroker kafka, ConnectWorker connect, Database database, String snapshotMode) {
        this.connect = connect;
        name = database.name() + "_" + snapshotMode;
        settings = ConnectWorker.postgresSource(database, name, name);
        settings.put("snapshot.mode", snapshotMode);
        settings.put("publication.name", name);
        kafka.createTopic(name + ".public.t", 1, Map.of());
    }

    @Override
    public String topic() {
        return name + ".public.t";
    }

    @Override
    public String slot() {
        return name;
    }

    @Override
    public void start() {
        if (created) {
            connect.resume(name);
        } else {
            connect.create(name, settings);
            created = true;
        }
    }

    @Override
    public void stop() {
        connect.stop(name);
    }

    @Override
    public boolean saysSo() {
        return connect.status(name).findValuesAsText("state").contains("FAILED");
    }

    @Override
    public boolean isHalted() {
        return saysSo();
    }

    /** Without offsets, it takes a new snapshot. */
    @Override
    public int mend() {
        stop();
        connect.resetOffsets(name);
        start();
        return 3;
    }

    @Override
    public void close() {
        if (created) {
            stop();
        }
    }
}
