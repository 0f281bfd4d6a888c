package dev.continuo.e2e.soak;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.soak.check.Checker;
import dev.continuo.e2e.soak.check.Event;
import dev.continuo.e2e.soak.check.Growth;
import dev.continuo.e2e.soak.check.History;
import dev.continuo.e2e.soak.check.Key;
import dev.continuo.e2e.soak.check.Row;
import dev.continuo.e2e.soak.check.Violation;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run: load and faults, then healing, then the checker's verdict. */
final class Campaign {
    private static final Duration TICK = Duration.ofMillis(500);

    private final Rig rig;
    private final Journal journal;
    private final Witness witness;
    private final OnCall onCall;
    private final Observer observer;
    private final Nemesis nemesis;
    private final List<Violation> violations = new ArrayList<>();
    private Set<Long> kept = Set.of();

    private Campaign(Rig rig, Journal journal, Witness witness, OnCall onCall, Observer observer) {
        this.rig = rig;
        this.journal = journal;
        this.witness = witness;
        this.onCall = onCall;
        this.observer = observer;
        this.nemesis = new Nemesis(rig, onCall, witness, journal);
    }

    /**
     * @param bursts run until they or the options' time are used up. With none, the load runs alone for that time.
     */
    static Report run(
            Options options,
            Stream<Schedule.Burst> bursts,
            Function<PostgresServer, Platform> platforms,
            Journal journal) {
        try (Rig rig = new Rig(options, platforms);
                Witness witness = new Witness(rig.topics)) {
            OnCall onCall = new OnCall(rig.platform, rig.destination, rig.topics, journal);
            try (Observer observer = new Observer(rig, onCall, journal)) {
                journal.note("onGap is " + rig.onGap);
                return new Campaign(rig, journal, witness, onCall, observer).run(options, bursts.iterator());
            }
        }
    }

    private Report run(Options options, Iterator<Schedule.Burst> bursts) {
        try {
            strike(options, bursts);
            judge();
        } catch (RuntimeException | AssertionError e) {
            Throwable cause = e instanceof CompletionException && e.getCause() != null ? e.getCause() : e;
            // A wait that ran out throws an AssertionError.
            violations.add(
                    cause instanceof AssertionError
                            ? new Violation(Violation.Kind.Stuck, cause.getMessage() + "\n" + statuses())
                            : new Violation(Violation.Kind.Inconclusive, Report.traceOf(cause)));
        }
        List<Growth.Sample> samples = List.copyOf(observer.samples);
        violations.addAll(observer.violations);
        if (options.faults().isEmpty()) {
            violations.addAll(Growth.check(samples));
        }
        return new Report(options, history(), List.copyOf(violations), List.copyOf(observer.applied), samples, journal);
    }

    private void strike(Options options, Iterator<Schedule.Burst> bursts) {
        // What is written before the stream has a start is the snapshot's to bring, and has no event.
        Wait.until(
                "the stream's start", () -> rig.source.status().path("source").has("position"));
        rig.writers.start(options.seed(), options.rate());
        Instant end = Instant.now().plus(options.length());
        if (!bursts.hasNext()) {
            Unchecked.run(() -> Thread.sleep(options.length().toMillis()));
        }
        while (Instant.now().isBefore(end) && bursts.hasNext()) {
            Schedule.Burst burst = bursts.next();
            nemesis.strike(burst);
            if (burst.heals()) {
                awaitFlow();
            }
        }
        awaitFlow();
    }

    /** Waits until changes that are written from now on reach the destination, with nothing left to repair. */
    private void awaitFlow() {
        long version = rig.writers.latestVersion();
        Wait.until("changes to be streamed", () -> witness.newest(Table.items) > version && isAtRest());
        Wait.until("changes to be applied", () -> {
            Map<Integer, Long> first =
                    Applied.firstOffsets(witness.events().stream().filter(event -> event.streamedVersion() > version));
            return isAtRest() && rig.applied().passes(first);
        });
        Wait.until("the resources to show it", () -> isAtRest() && rig.platform.showsFlow());
        journal.note("Changes flow");
    }

    private boolean isAtRest() {
        return onCall.isIdle()
                && rig.pods().stream().map(Pod::status).allMatch(Campaign::isStreaming)
                && rig.source
                        .status()
                        .at("/source/gaps")
                        .valueStream()
                        .allMatch(gap -> gap.path("unrepaired").isEmpty());
    }

    private static boolean isStreaming(JsonNode status) {
        return status.path("state").asText().equals("Streaming");
    }

    private void judge() {
        long last = rig.writers.finish();
        kept = rig.writers.kept();
        Wait.until("the last change", () -> witness.newest(Table.documents) == last && isAtRest());
        witness.catchUp();
        journal.note("The writers have stopped, and their last change is streamed");
        // A copy that lacks a change would never become equal, so there is nothing to wait for.
        boolean whole = Checker.check(history()).stream().noneMatch(found -> found.kind() == Violation.Kind.Lost);
        Duration patience = whole ? Wait.DEADLINE : Duration.ZERO;
        compare("a consumer", () -> Event.image(witness.events()), patience);
        compare("the destination", () -> read(rig.destination::connect), patience);
        // Only now, or the repair would hide a sink that had skipped the deleted records.
        if (rig.source.status().at("/source/imageComplete/reason").asText().equals("RecordsDeleted")) {
            onCall.repair();
        }
        compare("the topic", () -> Event.image(rig.topics.read(Table.values())), patience);
        violations.addAll(0, Checker.check(history()));
    }

    /** A comparison after DDL, and the sinks, may still be at work. */
    private void compare(String name, Supplier<Map<Key, Row>> copy, Duration patience) {
        Map<Key, Row> source = read(rig.origin::connect);
        Instant deadline = Instant.now().plus(patience);
        List<Violation> found = Checker.compare(source, name, copy.get());
        while (!found.isEmpty() && Instant.now().isBefore(deadline)) {
            Unchecked.run(() -> Thread.sleep(TICK.toMillis()));
            found = Checker.compare(source, name, copy.get());
        }
        violations.addAll(found);
        journal.note("Compared " + source.size() + " rows with " + name + ": " + found.size() + " differ");
    }

    private Map<Key, Row> read(Callable<Connection> database) {
        return Unchecked.get(() -> {
            try (Connection connection = database.call();
                    Connection source = rig.origin.connect()) {
                return Table.read(connection, source);
            }
        });
    }

    private History history() {
        return new History(
                rig.writers.transactions(),
                kept,
                witness.events(),
                observer.gaps(),
                List.copyOf(observer.sinkGaps),
                nemesis.injected());
    }

    private String statuses() {
        return rig.pods().stream().map(pod -> pod.name() + ": " + pod.status()).collect(Collectors.joining("\n"))
                + "\nThe writers' last failure: " + rig.writers.lastFailure() + "\n" + rig.platform.describe();
    }
}
