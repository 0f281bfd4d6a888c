package dev.continuo.e2e.monitoring;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.chart.Helm;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.protocol.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The chart's objects, as the release {@code r} in the namespace {@code ns}. */
record Rendered(List<JsonNode> objects) {

    /** @param settings each as for Helm's {@code --set} */
    static Rendered of(List<String> settings) {
        return new Rendered(Helm.objects("kafka: {bootstrapServers: 'kafka:9092'}", settings));
    }

    static Rendered withMonitoring(String... settings) {
        return of(Stream.concat(
                        Stream.of("podMonitors", "alerts", "dashboard").map("monitoring.%s.enabled=true"::formatted),
                        Stream.of(settings))
                .toList());
    }

    JsonNode get(String kind, String name) {
        return objects.stream()
                .filter(object -> object.path("kind").asText().equals(kind)
                        && object.at("/metadata/name").asText().equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("The chart has no " + kind + " " + name));
    }

    List<JsonNode> alerts() {
        return ruleGroups().at("/groups/0/rules").valueStream().toList();
    }

    /** A PrometheusRule's spec is a rule file. */
    Path writeRules(Path folder) {
        return Scratch.write(folder.resolve("rules.json"), ruleGroups().toString());
    }

    JsonNode dashboard() {
        return Unchecked.get(() -> Json.MAPPER.readTree(
                get("ConfigMap", "r-dashboard").at("/data/continuo.json").asText()));
    }

    private JsonNode ruleGroups() {
        return get("PrometheusRule", "r-alerts").path("spec");
    }
}
