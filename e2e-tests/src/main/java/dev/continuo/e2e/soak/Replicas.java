package dev.continuo.e2e.soak;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.sandbox.Kubectl;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The pods of one Deployment, by number. Each keeps its number for as long as it runs, and the extra one of a roll-out waits for one. */
final class Replicas {
    /** Starting kubectl more often would take CPU from the pods. */
    private static final Duration LIST_EVERY = Duration.ofSeconds(1);

    final Kubectl kubectl;
    private final String selector;
    private final int count;
    private final Map<Integer, Replica> numbered = new HashMap<>();
    private final Set<String> explained = new HashSet<>();
    private long listedAtNanos = System.nanoTime() - LIST_EVERY.toNanos();

    /** @param lastEnd of its container, which is missing unless that was restarted */
    record Replica(String name, String address, JsonNode lastEnd) {}

    Replicas(Kubectl kubectl, String selector, int count) {
        this.count = count;
        this.kubectl = kubectl;
        this.selector = selector;
    }

    /** As last listed. */
    synchronized Optional<Replica> get(int number) {
        return Optional.ofNullable(numbered.get(number));
    }

    synchronized void list() {
        if (System.nanoTime() - listedAtNanos < LIST_EVERY.toNanos()) {
            return;
        }
        List<Replica> running = kubectl.get("pods", "-l", selector)
                .path("items")
                .valueStream()
                .filter(pod ->
                        pod.path("status").has("podIP") && !pod.path("metadata").has("deletionTimestamp"))
                .map(pod -> new Replica(
                        pod.at("/metadata/name").asText(),
                        pod.at("/status/podIP").asText(),
                        pod.at("/status/containerStatuses/0/lastState/terminated")))
                .toList();
        listedAtNanos = System.nanoTime();
        Map<String, Replica> unnumbered = new HashMap<>();
        running.forEach(replica -> unnumbered.put(replica.name(), replica));
        for (Integer number : Set.copyOf(numbered.keySet())) {
            numbered.computeIfPresent(number, (same, before) -> unnumbered.remove(before.name()));
        }
        Iterator<Replica> waiting = unnumbered.values().iterator();
        for (int number = 0; number < count && waiting.hasNext(); number++) {
            numbered.computeIfAbsent(number, free -> waiting.next());
        }
    }

    /** Answers whether its end had no explanation before. */
    synchronized boolean explain(Replica replica) {
        return explained.add(replica.name());
    }
}
