package dev.continuo.e2e.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.process.ChildProcess;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.protocol.Digest;
import dev.continuo.protocol.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A real Kafka Connect worker in distributed mode, as a new cluster of its own. */
public final class ConnectWorker implements AutoCloseable {
    public static final String JSON_CONVERTER = "org.apache.kafka.connect.json.JsonConverter";

    private static final byte[] NO_BODY = {};
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private final ChildProcess process;
    private final String url;

    private ConnectWorker(ChildProcess process, String url) {
        this.process = process;
        this.url = url;
    }

    /**
     * Does not wait.
     *
     * @param settings each {@code name=value}
     */
    public static ConnectWorker start(KafkaBroker kafka, String classpath, List<String> jvmFlags, String... settings) {
        Path folder = Scratch.folder("connect");
        String group = folder.getFileName().toString();
        String url = "http://127.0.0.1:" + Network.freePort();
        List<String> lines = new ArrayList<>(List.of(
                "group.id=" + group,
                "listeners=" + url,
                "key.converter=" + JSON_CONVERTER,
                "value.converter=" + JSON_CONVERTER,
                "plugin.discovery=service_load",
                "offset.storage.partitions=1",
                "status.storage.partitions=1"));
        for (String store : List.of("config", "offset", "status")) {
            lines.add(store + ".storage.topic=" + group + "-" + store);
            lines.add(store + ".storage.replication.factor=1");
        }
        for (String client : List.of("", "producer.", "consumer.", "admin.")) {
            kafka.connection().clientProperties().forEach((name, value) -> lines.add(client + name + "=" + value));
        }
        lines.addAll(List.of(settings));
        Path config = Scratch.write(folder.resolve("worker.properties"), String.join("\n", lines));
        List<String> command = new ArrayList<>(List.of(
                Tools.java(),
                "--enable-native-access=ALL-UNNAMED",
                "-Duser.timezone=UTC",
                "-Djava.io.tmpdir=" + folder));
        command.addAll(jvmFlags);
        command.addAll(List.of("-cp", classpath, "org.apache.kafka.connect.cli.ConnectDistributed", config.toString()));
        return new ConnectWorker(ChildProcess.start(command, Scratch.log("connect")), url);
    }

    /** The folder of a stock Kafka Connect and of Debezium's plugins, downloaded once for each version of their POM. */
    public static Path install() {
        Path pom = Tools.CHECKOUT.resolve("e2e-tests/peer/pom.xml");
        Path folder =
                Tools.folder("home").resolve("tools/peer-" + Digest.of(Unchecked.get(() -> Files.readString(pom))));
        Path installed = folder.resolve(".installed");
        if (!Files.exists(installed)) {
            System.err.println("Installing Kafka Connect and Debezium in " + folder);
            Map.of("connect", "connect", "source", "plugins/source", "sink", "plugins/sink")
                    .forEach((profile, target) -> Command.run(
                            Tools.CHECKOUT.resolve("mvnw").toString(),
                            "--batch-mode",
                            "--quiet",
                            "--file",
                            pom.toString(),
                            "-P" + profile,
                            "-DoutputDirectory=" + folder.resolve(target)));
            Scratch.write(installed, "");
        }
        return folder;
    }

    /** The least that Debezium's JDBC sink needs to keep a table equal, in a new map. */
    public static Map<String, String> jdbcSink(Database database, String topic, String table) {
        return new HashMap<>(Map.of(
                "connector.class",
                "io.debezium.connector.jdbc.JdbcSinkConnector",
                "topics",
                topic,
                "collection.name.format",
                table,
                "insert.mode",
                "upsert",
                "primary.key.mode",
                "record_key",
                "delete.enabled",
                "true",
                "connection.url",
                "jdbc:postgresql://" + database.address() + "/" + database.name(),
                "connection.username",
                database.user(),
                "connection.password",
                database.password()));
    }

    /** The least that Debezium's PostgreSQL connector needs, in a new map. */
    public static Map<String, String> postgresSource(Database database, String topicPrefix, String slot) {
        URI server = URI.create("//" + database.address());
        return new HashMap<>(Map.of(
                "connector.class",
                "io.debezium.connector.postgresql.PostgresConnector",
                "plugin.name",
                "pgoutput",
                "database.hostname",
                server.getHost(),
                "database.port",
                Integer.toString(server.getPort()),
                "database.dbname",
                database.name(),
                "database.user",
                database.user(),
                "database.password",
                database.password(),
                "topic.prefix",
                topicPrefix,
                "slot.name",
                slot,
                // A worker's heartbeats in the same database would become events, for a topic that nobody has made.
                "message.prefix.exclude.list",
                "continuo\\.heartbeat"));
    }

    /** Waits until the worker serves, and adds a connector. */
    public void create(String name, Map<String, String> settings) {
        process.await("Kafka Connect to start", Wait.DEADLINE, this::isHealthy, () -> "");
        call("PUT", name + "/config", Json.write(settings));
    }

    /** Returns once its tasks have ended, and so have stored their last offsets. */
    public void stop(String name) {
        call("PUT", name + "/stop", NO_BODY);
        process.await(
                name + " to stop",
                Wait.DEADLINE,
                () -> {
                    JsonNode status = status(name);
                    return status.at("/connector/state").asText().equals("STOPPED")
                            && status.path("tasks").isEmpty();
                },
                () -> "");
    }

    public JsonNode status(String name) {
        return Unchecked.get(() -> Json.MAPPER.readTree(call("GET", name + "/status", NO_BODY)));
    }

    public void resetOffsets(String name) {
        call("DELETE", name + "/offsets", NO_BODY);
    }

    public void resume(String name) {
        call("PUT", name + "/resume", NO_BODY);
    }

    /** As the REST API writes them. */
    public String offsets(String name) {
        return call("GET", name + "/offsets", NO_BODY);
    }

    public void alterOffsets(String name, String offsets) {
        call("PATCH", name + "/offsets", offsets.getBytes(UTF_8));
    }

    public ChildProcess process() {
        return process;
    }

    @Override
    public void close() {
        process.end("KILL");
    }

    private String call(String method, String connectorPath, byte[] body) {
        HttpResponse<String> response = Unchecked.get(() -> send(request("/connectors/" + connectorPath)
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body))));
        if (response.statusCode() / 100 != 2) {
            throw new IllegalStateException("Kafka Connect refused " + method + " " + connectorPath + ": "
                    + response.body() + "\n" + process.logTail());
        }
        return response.body();
    }

    private boolean isHealthy() throws InterruptedException {
        try {
            return send(request("/health")).statusCode() == 200;
        } catch (IOException notListeningYet) {
            return false;
        }
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(url + path)).timeout(Wait.DEADLINE);
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
