package dev.continuo.worker.redis.sink;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.runtime.ProblemException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Keeps all replicas from writing one topic's keys. It runs out, so a verifier that dies holds up nobody for long. */
record MendLock(Marks marks, Rounds rounds, String topic, String token) {
    private static final Duration LEASE = Duration.ofSeconds(20);

    /** On every anchor that any replica may be using. A lock that is taken from another mend fails that one's next write. */
    void take() {
        keys().forEach(key -> marks.servers().call("SET", key, token, "PX", LEASE.toMillis()));
    }

    /** Fails if the lock has run out meanwhile, and otherwise extends it. */
    void write(List<Op> ops) throws InterruptedException {
        Layout layout = marks.servers().layout();
        List<Step> round = new ArrayList<>();
        for (int anchor : layout.anchors()) {
            String key = marks.keys().mendLock(topic, anchor);
            Op extension = Op.own(List.<byte[][]>of(Op.command("PEXPIRE", key, LEASE.toMillis())));
            round.add(new Step(List.of(Step.Guard.holds(key, token)), new ArrayList<>(List.of(extension))));
        }
        ops.forEach(op -> round.get(layout.shardOf(op.key())).ops().add(op));
        try {
            rounds.run(round);
        } catch (Rounds.FencedException e) {
            throw new ProblemException(Problem.transientFault("Fenced", "The mend of " + topic + " lost its lock."));
        }
    }

    void release() {
        keys().forEach(key -> marks.servers().call("DEL", key));
    }

    private List<String> keys() {
        return marks.servers().knownAnchors().stream()
                .map(anchor -> marks.keys().mendLock(topic, anchor))
                .toList();
    }
}
