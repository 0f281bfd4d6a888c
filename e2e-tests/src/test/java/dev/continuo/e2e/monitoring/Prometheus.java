package dev.continuo.e2e.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.continuo.e2e.process.ChildProcess;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.protocol.Json;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** A real Prometheus with the chart's rules. It takes its scrape settings from the PodMonitors, as the Prometheus Operator would. */
final class Prometheus implements AutoCloseable {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

    private final String address = Network.HOST + ":" + Network.freePort();
    private final long startSeconds = Instant.now().getEpochSecond();
    private final ChildProcess process;

    /** @param labels the pod's own */
    record Pod(String namespace, String name, int port, Map<String, String> labels) {}

    Prometheus(Rendered chart, List<Pod> operators, List<Pod> workers) {
        Path folder = Scratch.folder("prometheus");
        ObjectNode config = Json.MAPPER.createObjectNode();
        config.putObject("global").put("evaluation_interval", "500ms");
        config.putArray("rule_files").add(chart.writeRules(folder).toString());
        config.putArray("scrape_configs")
                .add(scrapeConfig(chart.get("PodMonitor", "r-operator"), operators))
                .add(scrapeConfig(chart.get("PodMonitor", "r-workers"), workers));
        process = ChildProcess.start(
                List.of(
                        program("prometheus"),
                        "--config.file=" + Scratch.write(folder.resolve("config.json"), config.toString()),
                        "--storage.tsdb.path=" + folder.resolve("data"),
                        "--web.listen-address=" + address),
                Scratch.log("prometheus"));
    }

    static String program(String name) {
        return Tools.folder("prometheus").resolve("usr/bin").resolve(name).toString();
    }

    private static ObjectNode scrapeConfig(JsonNode podMonitor, List<Pod> pods) {
        JsonNode endpoint = podMonitor.at("/spec/podMetricsEndpoints/0");
        ObjectNode config = Json.MAPPER
                .createObjectNode()
                .put("job_name", podMonitor.at("/metadata/name").asText())
                .put("scrape_interval", endpoint.path("interval").asText())
                .put("honor_labels", endpoint.path("honorLabels").asBoolean());
        ArrayNode relabelings = config.putArray("relabel_configs");
        for (JsonNode given : endpoint.path("relabelings")) {
            ObjectNode relabeling = relabelings.addObject();
            given.forEachEntry((key, value) -> relabeling.set(key.replace("Label", "_label"), value));
        }
        ArrayNode targets = config.putArray("static_configs");
        for (Pod pod : pods) {
            ObjectNode target = targets.addObject();
            target.putArray("targets").add(Network.HOST + ":" + pod.port());
            ObjectNode labels =
                    target.putObject("labels").put("namespace", pod.namespace()).put("pod", pod.name());
            pod.labels()
                    .forEach((key, value) ->
                            labels.put("__meta_kubernetes_pod_label_" + key.replaceAll("\\W", "_"), value));
        }
        return config;
    }

    /** Those that fire, each with its labels, annotations and {@code activeAt}. */
    List<JsonNode> firing() {
        return get("alerts")
                .path("alerts")
                .valueStream()
                .filter(alert -> alert.path("state").asText().equals("firing"))
                .toList();
    }

    /** The labels of each series that the query has given at any time so far. */
    List<JsonNode> everGiven(String query) {
        return get("query_range?step=0.5&start=%d&end=%d&query=%s"
                        .formatted(startSeconds, Instant.now().getEpochSecond() + 1, URLEncoder.encode(query, UTF_8)))
                .findValues("metric");
    }

    /** The labels of each series that the selector has matched. */
    List<JsonNode> series(String selector) {
        return get("series?match%5B%5D=" + URLEncoder.encode(selector, UTF_8))
                .valueStream()
                .toList();
    }

    void awaitResult(String query) {
        await(
                query,
                () -> !get("query?query=" + URLEncoder.encode(query, UTF_8))
                        .path("result")
                        .isEmpty());
    }

    void await(String what, Callable<Boolean> condition) {
        process.await(what, Wait.DEADLINE, () -> isReady() && condition.call(), () -> "Alerts: " + get("alerts"));
    }

    private boolean isReady() throws InterruptedException {
        try {
            return send("/-/ready").statusCode() == 200;
        } catch (IOException notListeningYet) {
            return false;
        }
    }

    private JsonNode get(String path) {
        HttpResponse<String> response = Unchecked.get(() -> send("/api/v1/" + path));
        if (response.statusCode() != 200) {
            throw new AssertionError(path + " answered " + response.body());
        }
        return Unchecked.get(() -> Json.MAPPER.readTree(response.body())).path("data");
    }

    private HttpResponse<String> send(String path) throws IOException, InterruptedException {
        return HTTP.send(
                HttpRequest.newBuilder(URI.create("http://" + address + path))
                        .timeout(Wait.DEADLINE)
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @Override
    public void close() {
        process.end("KILL");
    }
}
