package dev.continuo.e2e.soak;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Draws bursts of faults from a seed. Faults are dealt from shuffled decks, so each kind comes before any comes twice. */
final class Schedule {
    private static final int MOST_COMPANIONS = 3;
    private static final int BURSTS_PER_LONE_KILL = 4;

    /**
     * @param aimed whether it waits for a repair or a hand-over to be under way
     * @param delay from the burst's start, or from that moment
     * @param hold how long its effect is kept up
     * @param replica which sink it strikes, if it strikes one
     */
    record Step(Fault fault, boolean aimed, Duration delay, Duration hold, int replica) {}

    /** @param heals whether flow must resume before the next burst; otherwise that one strikes the recovery */
    record Burst(List<Step> steps, boolean heals) {}

    private final Random random;
    private final Set<Fault> faults;
    private final List<Fault> deck = new ArrayList<>();

    private Schedule(long seed, Set<Fault> faults) {
        // Random's first draws are alike for seeds that are close.
        this.random = new Random(new Random(seed).nextLong() * 31 + seed);
        this.faults = faults;
    }

    /** Endless, unless there are no faults. The first burst is meant for the snapshot. */
    static Stream<Burst> of(long seed, Set<Fault> faults) {
        Schedule schedule = new Schedule(seed, faults);
        return faults.isEmpty() ? Stream.of() : Stream.iterate(0, n -> n + 1).map(schedule::burst);
    }

    private Burst burst(int number) {
        if (faults.contains(Fault.KillSource) && number % BURSTS_PER_LONE_KILL == BURSTS_PER_LONE_KILL - 1) {
            // Nothing else slows the recovery from these, so it can be timed.
            return new Burst(
                    Stream.of(
                                    number / BURSTS_PER_LONE_KILL % 2 == 0 || !faults.contains(Fault.KillSink)
                                            ? Fault.KillSource
                                            : Fault.KillSink)
                            .map(fault -> step(fault, false))
                            .toList(),
                    true);
        }
        List<Step> steps = new ArrayList<>();
        if (number > 0) {
            deal(fault -> fault.target == Fault.Target.Database).ifPresent(fault -> steps.add(step(fault, false)));
        }
        boolean work = steps.stream().anyMatch(step -> step.fault().leadsToWork());
        // A run on Kubernetes is for the operator's sake, so every burst strikes it.
        deal(fault -> fault.target == Fault.Target.Operator)
                .ifPresent(fault -> steps.add(step(fault, work && random.nextBoolean())));
        for (int left = 2 + random.nextInt(MOST_COMPANIONS - 1); left > 0; left--) {
            deal(fault -> fault.target != Fault.Target.Database
                            && steps.stream().noneMatch(step -> step.fault().target == fault.target))
                    .ifPresent(fault -> steps.add(step(fault, work && random.nextInt(3) > 0)));
        }
        boolean killFollows = number % BURSTS_PER_LONE_KILL == BURSTS_PER_LONE_KILL - 2;
        return new Burst(List.copyOf(steps), random.nextInt(3) > 0 || killFollows);
    }

    private Step step(Fault fault, boolean aimed) {
        // A long hold outlasts a sink's session, which is 10 seconds.
        int holdMillis = random.nextInt(4) == 0 ? 11_000 + random.nextInt(5000) : 1000 + random.nextInt(4000);
        return new Step(
                fault,
                aimed,
                Duration.ofMillis(random.nextInt(aimed && random.nextBoolean() ? 500 : 5000)),
                Duration.ofMillis(holdMillis),
                random.nextInt(Rig.REPLICAS));
    }

    private Optional<Fault> deal(Predicate<Fault> wanted) {
        if (deck.stream().noneMatch(wanted)) {
            List<Fault> more =
                    new ArrayList<>(faults.stream().filter(wanted).sorted().toList());
            Collections.shuffle(more, random);
            deck.addAll(more);
        }
        Optional<Fault> dealt = deck.stream().filter(wanted).findFirst();
        dealt.ifPresent(deck::remove);
        return dealt;
    }
}
