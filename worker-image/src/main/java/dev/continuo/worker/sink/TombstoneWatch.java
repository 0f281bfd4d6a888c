package dev.continuo.worker.sink;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.runtime.ProblemException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** Gathers the facts for {@link TombstoneGuard}, halts at its verdict, and stores when the sink was caught up. */
final class TombstoneWatch {
    private static final Duration SHORTEST_INTERVAL = Duration.ofMillis(100);
    private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(30);
    private static final int LOOKS_PER_RETENTION = 10;

    /** A busy sink is never at the end, but it passes where the end was. */
    private record Mark(long atMillis, long end) {}

    private final Brokers brokers;
    private final Destination destination;
    private final Holdings holdings;
    private final Remedies remedies;
    private final Map<TopicPartition, Mark> marks = new HashMap<>();
    // By the wall clock, as retention is: a monotonic one may stand still while the machine is suspended.
    private long nextLookMillis;

    TombstoneWatch(Brokers brokers, Destination destination, Holdings holdings, Remedies remedies) {
        this.remedies = remedies;
        this.brokers = brokers;
        this.destination = destination;
        this.holdings = holdings;
    }

    /** Call it before the partitions' first fetch, which is when a load's time starts. */
    void tookOver(Collection<TopicPartition> partitions) throws Exception {
        long now = System.currentTimeMillis();
        for (TopicPartition partition : partitions) {
            marks.remove(partition);
            if (holdings.position(partition).nextOffset() == 0) {
                marks.put(partition, new Mark(now, 0));
            }
        }
        look(holdings.partitions());
    }

    /** Call it between a fetch and its write, since the replica may have been frozen for any time before. */
    void lookIfDue() throws Exception {
        if (System.currentTimeMillis() >= nextLookMillis) {
            look(holdings.partitions());
        }
    }

    void look(Collection<TopicPartition> partitions) throws Exception {
        if (partitions.isEmpty()) {
            return;
        }
        long now = System.currentTimeMillis();
        Map<String, Long> retentions = brokers.tombstoneRetentions(
                partitions.stream().map(TopicPartition::topic).collect(Collectors.toSet()));
        long interval = retentions.values().stream()
                .map(retention -> Math.max(SHORTEST_INTERVAL.toMillis(), retention / LOOKS_PER_RETENTION))
                .reduce(LONGEST_INTERVAL.toMillis(), Math::min);
        // Other replicas move on meanwhile. In this order, that can only make a partition look less overdue.
        Map<TopicPartition, Long> ends = brokers.stableEnds(partitions);
        Map<TopicPartition, Position> positions = destination.positions();
        Map<TopicPartition, CatchUp> catchUps = destination.catchUps();
        Map<TopicPartition, TombstoneGuard.Facts> facts = new HashMap<>();
        for (TopicPartition partition : partitions) {
            Position position = positions.get(partition);
            CatchUp catchUp = catchUps.get(partition);
            if (position == null || catchUp == null) {
                throw new ProblemException(
                        Problem.transientFault("Fenced", "The offsets of " + partition.topic() + " were removed."));
            }
            facts.put(
                    partition,
                    new TombstoneGuard.Facts(
                            catchUp,
                            position.nextOffset(),
                            requireNonNull(ends.get(partition)),
                            requireNonNull(retentions.get(partition.topic())),
                            now + interval));
        }
        haltIfExpired(facts);
        noteProgress(facts, now);
        nextLookMillis = now + interval;
    }

    private void haltIfExpired(Map<TopicPartition, TombstoneGuard.Facts> facts) throws Exception {
        Map<TopicPartition, Long> horizons = new HashMap<>();
        facts.forEach((partition, one) -> {
            if (TombstoneGuard.overdue(one)) {
                horizons.put(partition, one.horizonMillis());
            }
        });
        Map<TopicPartition, Long> young = brokers.firstSince(horizons);
        Problem gap = null;
        for (Map.Entry<TopicPartition, TombstoneGuard.Facts> entry : facts.entrySet()) {
            TombstoneGuard.Facts one = entry.getValue();
            if (TombstoneGuard.expired(one, young.getOrDefault(entry.getKey(), -1L))) {
                if (!one.catchUp().expired()) {
                    destination.noteExpired(entry.getKey(), one.catchUp());
                }
                gap = gap == null ? TombstoneGuard.gap(entry.getKey(), one, remedies) : gap;
            }
        }
        if (gap != null) {
            throw new ProblemException(gap);
        }
    }

    private void noteProgress(Map<TopicPartition, TombstoneGuard.Facts> facts, long now) throws Exception {
        Map<TopicPartition, CatchUp> reached = new HashMap<>();
        for (TopicPartition partition : holdings.partitions()) {
            TombstoneGuard.Facts one = requireNonNull(facts.get(partition));
            Mark present = new Mark(now, one.end());
            Mark mark = one.nextOffset() >= one.end() ? present : marks.computeIfAbsent(partition, unmarked -> present);
            if (one.nextOffset() >= mark.end()) {
                reached.put(partition, new CatchUp(mark.atMillis(), one.retentionMillis(), false));
                marks.put(partition, present);
            }
        }
        if (!reached.isEmpty()) {
            destination.noteCaughtUp(reached);
        }
    }
}
