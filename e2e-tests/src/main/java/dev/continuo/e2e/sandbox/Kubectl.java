package dev.continuo.e2e.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.protocol.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** kubectl in one of the sandbox's namespaces. */
public record Kubectl(String namespace) {
    public String run(String... arguments) {
        return Command.run(command(arguments));
    }

    public void apply(String yaml, String... options) {
        List<String> command = command("apply", "-f", "-");
        command.addAll(List.of(options));
        Command.run(command, yaml);
    }

    public void apply(String apiVersion, String kind, String name, String field, Object content) {
        apply(Json.text(
                Map.of("apiVersion", apiVersion, "kind", kind, "metadata", Map.of("name", name), field, content)));
    }

    public void secret(String name, Map<String, String> texts) {
        apply("v1", "Secret", name, "stringData", texts);
    }

    /** A missing node if there is no such object. */
    public JsonNode get(String... what) {
        List<String> command = command("get", "--ignore-not-found", "-o", "json");
        command.addAll(List.of(what));
        return Unchecked.get(() -> Json.MAPPER.readTree(Command.run(command)));
    }

    /** A missing node if the resource has none of that type. */
    public static JsonNode condition(JsonNode resource, String type) {
        return resource.at("/status/conditions")
                .valueStream()
                .filter(condition -> condition.path("type").asText().equals(type))
                .findFirst()
                .orElse(Json.MAPPER.missingNode());
    }

    /** As when its node dies: the pod gets no warning, and another takes its place. */
    public void killPod(String pod) {
        Sandbox.signalContainer(container(pod), "KILL");
        run("delete", "pod", pod, "--grace-period=0", "--force");
    }

    public void freezePod(String pod, Duration hold) throws InterruptedException {
        String container = container(pod);
        Sandbox.signalContainer(container, "STOP");
        Thread.sleep(hold.toMillis());
        try {
            Sandbox.signalContainer(container, "CONT");
        } catch (IllegalStateException failed) {
            // A roll-out may have ended the pod meanwhile.
            if (get("pod/" + pod).at("/status/containerStatuses/0/state").has("running")) {
                throw failed;
            }
        }
    }

    private String container(String pod) {
        return run("get", "pod", pod, "-o", "jsonpath={.status.containerStatuses[0].containerID}");
    }

    public List<String> command(String... arguments) {
        List<String> command = new ArrayList<>(List.of("kubectl", "--namespace", namespace));
        command.addAll(List.of(arguments));
        return command;
    }
}
