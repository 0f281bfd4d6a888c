package dev.continuo.e2e.soak;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.process.Relay;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.soak.check.Injection;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Injects faults, and undoes what does not end by itself. */
final class Nemesis {
    private static final Duration LONGEST_AIM = Duration.ofSeconds(30);
    private static final Duration AIMING_TICK = Duration.ofMillis(100);

    private final Rig rig;
    private final OnCall onCall;
    private final Witness witness;
    private final Journal journal;
    private final Queue<Injection> injected = new ConcurrentLinkedQueue<>();

    Nemesis(Rig rig, OnCall onCall, Witness witness, Journal journal) {
        this.rig = rig;
        this.onCall = onCall;
        this.witness = witness;
        this.journal = journal;
    }

    List<Injection> injected() {
        return List.copyOf(injected);
    }

    /** Runs the steps side by side, and returns when all have ended. */
    void strike(Schedule.Burst burst) {
        CompletableFuture.allOf(burst.steps().stream()
                        .map(step -> CompletableFuture.runAsync(
                                () -> Unchecked.run(() -> run(step)),
                                work -> new Thread(work, step.fault().name()).start()))
                        .toArray(CompletableFuture[]::new))
                .join();
    }

    private void run(Schedule.Step step) throws Exception {
        // A fault need not lead to a gap, and a repair can pass between two looks.
        long giveUp = System.nanoTime() + LONGEST_AIM.toNanos();
        while (step.aimed() && !List.of("Repairing", "Upgrading").contains(activity()) && System.nanoTime() < giveUp) {
            Thread.sleep(AIMING_TICK.toMillis());
        }
        Thread.sleep(step.delay().toMillis());
        Fault fault = step.fault();
        String during = activity();
        long start = System.currentTimeMillis();
        journal.note("> " + fault);
        String proof = "it did not end";
        try {
            proof = inject(step).replace("\n", "");
        } finally {
            injected.add(new Injection(
                    fault.name(),
                    fault.effect.reasons,
                    fault.effect == Fault.Effect.Rewinds,
                    start,
                    System.currentTimeMillis(),
                    during,
                    proof));
            journal.note("< " + fault + ": " + proof);
        }
    }

    private String activity() {
        JsonNode status = rig.source.status();
        return onCall.isUpgrading() ? "Upgrading" : status.path("state").asText("Starting");
    }

    private String inject(Schedule.Step step) throws Exception {
        Duration hold = step.hold();
        Pod sink = rig.sinks.get(step.replica());
        return switch (step.fault()) {
            case KillSource -> rig.source.kill();
            case FreezeSource -> rig.source.freeze(hold);
            case KillSink -> sink.kill();
            case FreezeSink -> sink.freeze(hold);
            case ReplaceFrozenSource, CrashKafka, CutKafka, StallKafka, KillOperator, FreezeOperator ->
                rig.platform.suffer(step.fault(), hold);
            case CompactTopics -> rig.topics.compact(witness, rig.writers);
            case DeleteRecords -> deleteRecords(hold);
            case CrashDestination -> crashDestination(hold);
            case RotateDestinationPassword ->
                published(Passwords.rotateInPostgres(rig.sinkCredentials, hold, rig.destination));
            case RotatePassword -> published(rig.origin.suffer(step.fault(), hold, onCall));
            case CutSource -> cut(rig.toSource, hold);
            case StallSource -> stall(rig.toSource, hold);
            case CutDestination -> cut(rig.toDestination, hold);
            case StallDestination -> stall(rig.toDestination, hold);
            default -> rig.origin.suffer(step.fault(), hold, onCall);
        };
    }

    private String published(String rotation) {
        rig.platform.passwordsChanged();
        return rotation;
    }

    /** The sinks are cut off meanwhile, so that they fall behind and miss some of the records. */
    private String deleteRecords(Duration hold) throws InterruptedException {
        rig.toDestination.cut();
        try {
            long version = rig.writers.latestVersion();
            Thread.sleep(hold.toMillis());
            Wait.until("a record that the sinks lack", () -> witness.newest(Table.accounts) > version);
            return rig.topics.deleteRecords(witness);
        } finally {
            rig.toDestination.mend();
        }
    }

    private String crashDestination(Duration hold) throws InterruptedException {
        rig.destinationServer.crash();
        int code = rig.destinationServer.process().awaitExit();
        Thread.sleep(hold.toMillis());
        rig.destinationServer.start();
        return "it ended with code " + code;
    }

    static String cut(Relay relay, Duration hold) throws InterruptedException {
        int connections = relay.cut();
        Thread.sleep(hold.toMillis());
        relay.mend();
        return "ended " + connections + " connections";
    }

    static String stall(Relay relay, Duration hold) throws InterruptedException {
        int connections = relay.stall();
        Thread.sleep(hold.toMillis());
        relay.release();
        return "held " + connections + " connections";
    }
}
