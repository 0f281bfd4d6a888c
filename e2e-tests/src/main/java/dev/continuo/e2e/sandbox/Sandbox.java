package dev.continuo.e2e.sandbox;

import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;

/** The sandbox's Kafka and PostgreSQL, for a JVM that runs inside it. A test that kills one starts it again. */
public final class Sandbox {
    private static final Duration DEADLINE = Wait.DEADLINE.multipliedBy(2);
    private static final String SCRIPT =
            Tools.CHECKOUT.resolve("e2e-tests/scripts/sandbox").toString();

    private Sandbox() {}

    /** A database of the sandbox's server, as the superuser. */
    public static Database database(String name) {
        return new Database(
                variable("PGHOST") + ":" + variable("PGPORT"), name, variable("PGUSER"), variable("PGPASSWORD"));
    }

    /** Client settings for Kafka's superuser, in a new map. */
    public static Map<String, Object> kafkaProperties() {
        Properties file = new Properties();
        Unchecked.run(() -> {
            try (var in = Files.newInputStream(Path.of(variable("KAFKA_ADMIN_CONFIG")))) {
                file.load(in);
            }
        });
        Map<String, Object> properties = new HashMap<>();
        file.forEach((name, value) -> properties.put(name.toString(), value));
        return properties;
    }

    public static void killKafka() {
        request("/kafka/kill");
    }

    public static void startKafka() {
        request("/kafka/start");
    }

    public static void killPostgres() {
        request("/postgres/kill");
    }

    public static void startPostgres() {
        request("/postgres/start");
    }

    /** The packaged chart that is installed. */
    public static String chart() {
        return variable("SANDBOX_CHART");
    }

    /** Kubernetes itself sends SIGKILL only after a SIGTERM, and never SIGSTOP. */
    public static void signalContainer(String id, String signal) {
        Command.run(SCRIPT, "ctr", "tasks", "kill", "--signal=" + signal, id.replace("containerd://", ""));
    }

    /** Kills every pod, and starts a cluster that holds only the operator. Kafka and PostgreSQL run on. */
    public static void replaceKubernetes() {
        Command.run(SCRIPT, "replace");
    }

    private static void request(String path) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(variable("SANDBOX_CONTROL") + path))
                .timeout(DEADLINE)
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        HttpResponse<String> response =
                Unchecked.get(() -> HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString()));
        if (response.statusCode() != 204) {
            throw new IllegalStateException(path + " failed: " + response.body());
        }
    }

    private static String variable(String name) {
        return Objects.requireNonNull(System.getenv(name), "This JVM is not in the sandbox. Use './dev cluster-it'.");
    }
}
