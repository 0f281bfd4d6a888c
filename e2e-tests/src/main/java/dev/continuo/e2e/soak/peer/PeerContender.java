package dev.continuo.e2e.soak.peer;

import dev.continuo.e2e.kafka.ConnectWorker;
import dev.continuo.e2e.kafka.KafkaBroker;
import dev.continuo.e2e.postgres.Database;
import java.util.Map;

/** Debezium's connector on Kafka Connect, with its defaults but for one setting. */
final class PeerContender implements Contender {
    private final ConnectWorker connect;
    private final String name;
    private final Map<String, String> settings;
    private boolean created;

    PeerContender(KafkaBroker kafka, ConnectWorker connect, Database database, String setting, String value) {
        this.connect = connect;
        name = database.name() + "_" + value;
        settings = ConnectWorker.postgresSource(database, name, name);
        settings.put(setting, value);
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

    /** Without offsets it takes a new snapshot, which has no deletes. A slot that has every change is the better start. */
    @Override
    public int mend(Incident incident) {
        stop();
        connect.resetOffsets(name);
        if (incident.makesNewSlots()) {
            settings.put("snapshot.mode", "no_data");
            connect.create(name, settings);
        }
        start();
        return incident.makesNewSlots() ? 4 : 3;
    }

    @Override
    public void close() {
        if (created) {
            stop();
        }
    }
}
