package dev.continuo.e2e.soak;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.soak.Replicas.Replica;
import dev.continuo.e2e.soak.check.Event;
import dev.continuo.e2e.soak.check.Growth;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;

/** A worker that the operator made, and that Kubernetes replaces. */
final class ClusterPod extends Pod {
    private static final Duration ANSWER_DEADLINE = Duration.ofSeconds(3);
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final Replicas replicas;
    private final int number;

    ClusterPod(String name, Replicas replicas, int number) {
        super(name);
        this.replicas = replicas;
        this.number = number;
    }

    @Override
    JsonNode ask() {
        JsonNode status = replicas.get(number).map(ClusterPod::statusOf).orElse(MissingNode.getInstance());
        if (status.isMissingNode()) {
            replicas.list();
        }
        return status;
    }

    private static JsonNode statusOf(Replica replica) {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + replica.address() + ":8080/status"))
                .timeout(ANSWER_DEADLINE)
                .build();
        return Unchecked.get(() -> {
            try {
                return Event.read(
                        HTTP.send(request, HttpResponse.BodyHandlers.ofString()).body());
            } catch (IOException noAnswer) {
                return MissingNode.getInstance();
            }
        });
    }

    @Override
    public Optional<String> death() {
        return replicas.get(number)
                .filter(replica -> !replica.lastEnd().isMissingNode() && replicas.explain(replica))
                .map(replica -> replica.name() + " ended: " + replica.lastEnd());
    }

    @Override
    public Optional<Growth.Sample> footprint() {
        return Optional.empty();
    }

    @Override
    public String kill() {
        Replica replica = awaitAnswer();
        replicas.explain(replica);
        replicas.kubectl.killPod(replica.name());
        return replica.name() + " is gone";
    }

    @Override
    public String freeze(Duration hold) throws InterruptedException {
        Replica replica = awaitAnswer();
        replicas.kubectl.freezePod(replica.name(), hold);
        return replica.name() + " stood still for " + hold.toMillis() + " ms";
    }

    private Replica awaitAnswer() {
        Wait.until(name() + " to run", () -> !poll().isMissingNode());
        return replicas.get(number).orElseThrow();
    }
}
