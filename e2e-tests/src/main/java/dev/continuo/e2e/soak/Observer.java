package dev.continuo.e2e.soak;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.soak.check.Gap;
import dev.continuo.e2e.soak.check.Growth;
import dev.continuo.e2e.soak.check.History;
import dev.continuo.e2e.soak.check.Violation;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Watches the workers and the destination, records what they show, and passes each status to the person on call. */
final class Observer implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(400);
    private static final Duration SAMPLING = Duration.ofSeconds(5);

    final Queue<History.SinkGap> sinkGaps = new ConcurrentLinkedQueue<>();
    final Queue<Growth.Sample> samples = new ConcurrentLinkedQueue<>();
    final Queue<Applied> applied = new ConcurrentLinkedQueue<>();
    final Set<Violation> violations = ConcurrentHashMap.newKeySet();

    private final Rig rig;
    private final OnCall onCall;
    private final Journal journal;
    private final Map<String, Gap> gaps = new ConcurrentHashMap<>();
    private final Map<Pod, String> states = new ConcurrentHashMap<>();
    // A frozen worker holds up the thread that asks it.
    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(Rig.REPLICAS + 3);

    Observer(Rig rig, OnCall onCall, Journal journal) {
        this.rig = rig;
        this.onCall = onCall;
        this.journal = journal;
        rig.pods().forEach(pod -> every(POLL, () -> watch(pod)));
        every(POLL.multipliedBy(2), () -> whileDestinationIsUp(() -> applied.add(rig.applied())));
        every(SAMPLING, () -> rig.pods().forEach(pod -> pod.footprint().ifPresent(samples::add)));
    }

    List<Gap> gaps() {
        return gaps.values().stream().sorted(Comparator.comparing(Gap::id)).toList();
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private void watch(Pod pod) {
        pod.death().ifPresent(log -> violations.add(new Violation(Violation.Kind.Died, log)));
        JsonNode status = pod.poll();
        if (status.isMissingNode()) {
            return;
        }
        String reason = status.at("/problem/reason").asText();
        String state = (status.path("state").asText() + " " + reason).strip();
        if (!state.equals(states.put(pod, state))) {
            journal.note(pod.name() + " is " + state);
            if (!pod.equals(rig.source) && status.at("/problem/kind").asText().equals("Gap")) {
                sinkGaps.add(new History.SinkGap(reason, System.currentTimeMillis()));
            }
        }
        if (pod.equals(rig.source)) {
            status.at("/source/gaps").forEach(this::record);
            onCall.attendToSource(status);
        } else {
            whileDestinationIsUp(() -> onCall.attendToSink(status));
        }
    }

    private void record(JsonNode entry) {
        Gap gap = Gap.parse(entry);
        if (!gap.equals(gaps.put(gap.id() + " " + gap.detectedMillis(), gap))) {
            journal.note("Gap " + gap.id() + ", " + gap.reason()
                    + (gap.repair() == null
                            ? ", from " + entry.path("from").asText() + ": "
                                    + entry.path("message").asText()
                            : ", is repaired at " + entry.path("to").asText()));
        }
    }

    private static void whileDestinationIsUp(Runnable work) {
        try {
            work.run();
        } catch (IllegalStateException away) {
            // The next poll tries again. If that never works, the pipeline shows as stuck.
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Failures are recorded.
    private void every(Duration pause, Runnable work) {
        threads.scheduleWithFixedDelay(
                () -> {
                    try {
                        work.run();
                    } catch (RuntimeException e) {
                        if (!threads.isShutdown()) {
                            violations.add(new Violation(Violation.Kind.Inconclusive, "observing failed: " + e));
                        }
                    }
                },
                0,
                pause.toMillis(),
                TimeUnit.MILLISECONDS);
    }
}
