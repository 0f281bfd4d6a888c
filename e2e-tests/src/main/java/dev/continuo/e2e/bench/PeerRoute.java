package dev.continuo.e2e.bench;

import dev.continuo.e2e.kafka.ConnectWorker;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Kafka Connect with Debezium's PostgreSQL connector and JDBC sink, tuned for rate or for latency. */
final class PeerRoute implements Route {
    private static final List<String> JVM =
            List.of("-Xms256m", "-Xmx2g", "-XX:+UseParallelGC", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    private static final Map<String, String> SOURCE_FOR_RATE = Map.of(
            "max.batch.size", "16384",
            "max.queue.size", "65536",
            "poll.interval.ms", "20",
            "snapshot.fetch.size", "20000",
            "producer.override.acks", "all",
            "producer.override.batch.size", "524288",
            "producer.override.linger.ms", "50",
            "producer.override.compression.type", "lz4");
    private static final Map<String, String> SOURCE_FOR_LATENCY =
            Map.of("poll.interval.ms", "1", "producer.override.linger.ms", "0");
    private static final Map<String, String> SINK = Map.of(
            "connector.class", "io.debezium.connector.jdbc.JdbcSinkConnector",
            "collection.name.format", Orders.TABLE.table(),
            "insert.mode", "upsert",
            "primary.key.mode", "record_key",
            "delete.enabled", "true",
            "batch.size", "10000",
            "consumer.override.max.poll.records", "10000",
            "consumer.override.max.partition.fetch.bytes", "4194304",
            "use.reduction.buffer", "true");

    private final Rig rig;
    private final String name;
    private final Orders source;
    private final Stage stage;
    private final Topic topic;
    private final Path jars = ConnectWorker.install();

    PeerRoute(Rig rig, String name, Orders source, Stage stage) {
        this.rig = rig;
        this.name = name;
        this.source = source;
        this.stage = stage;
        topic = new Topic(rig.kafka, prefix() + "." + Orders.TABLE);
    }

    @Override
    public Topic topic() {
        return topic;
    }

    @Override
    public void subscribe() {
        source.createSlot(name);
    }

    @Override
    public void startSource(Launch launch) {
        Map<String, String> settings = ConnectWorker.postgresSource(source.database(), prefix(), name);
        settings.putAll(SOURCE_FOR_RATE);
        if (stage == Stage.latency) {
            settings.putAll(SOURCE_FOR_LATENCY);
        }
        settings.put("publication.name", Orders.PUBLICATION);
        settings.put("publication.autocreate.mode", "disabled");
        settings.put("snapshot.mode", stage == Stage.snapshot ? "initial" : "no_data");
        // Schemas cost time, and only the JDBC sink needs them.
        if (stage == Stage.snapshot || stage == Stage.capture) {
            for (String converter : List.of("key.converter", "value.converter")) {
                settings.put(converter, ConnectWorker.JSON_CONVERTER);
                settings.put(converter + ".schemas.enable", "false");
            }
        }
        launch.connect(this::startWorker).create(name, settings);
    }

    @Override
    public String startSink(Launch launch, Warehouse destination) {

        Map<String, String> settings = new HashMap<>(SINK);
        settings.put("topics", topic.name());
        settings.putAll(destination.peerSettings());
        String connector = rig.name(name, "sink");
        launch.connect(this::startWorker).create(connector, settings);
        return "connect-" + connector;
    }

    /** As long as Continuo's, since every event repeats it. */
    private String prefix() {
        return "bench." + name.replace('_', '-') + "-source";
    }

    private ConnectWorker startWorker() {
        return ConnectWorker.start(
                rig.kafka, jars.resolve("connect") + "/*", JVM, "plugin.path=" + jars.resolve("plugins"));
    }
}
