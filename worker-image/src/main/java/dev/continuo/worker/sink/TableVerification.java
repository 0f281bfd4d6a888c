package dev.continuo.worker.sink;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.runtime.ProblemException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Compares one table with its topic while the sink goes on, and mends it. Rows and offsets are committed together, so
 * in a snapshot each row should equal its key's last record before the snapshot's offsets.
 */
final class TableVerification {
    private static final Duration TAIL_DEADLINE = Duration.ofHours(6);
    /** The sink waits meanwhile. */
    private static final Duration LOCKED_DEADLINE = Duration.ofSeconds(5);

    /**
     * @param unmended differences that a mend could not remove
     * @param unchecked says which kind of difference was not looked for, if any
     * @param behind says which keys were still on their way, if any
     */
    record Result(
            Outcome.Table table,
            long unmended,
            @Nullable String unchecked,
            @Nullable String behind) {}

    private final Brokers brokers;
    private final Topic topic;
    private final TopicScan scan;
    private final Comparison comparison;
    private final Runnable requireWanted;
    private final Mode mode;
    private final Remedies remedies;
    private final long startMillis = System.currentTimeMillis();
    private Map<TopicPartition, Long> applied = Map.of();

    /** @param requireWanted throws once the request is withdrawn */
    TableVerification(
            Brokers brokers,
            Topic topic,
            TopicScan scan,
            Comparison comparison,
            Mode mode,
            Remedies remedies,
            Runnable requireWanted) {
        this.remedies = remedies;
        this.mode = mode;
        this.brokers = brokers;
        this.topic = topic;
        this.scan = scan;
        this.comparison = comparison;
        this.requireWanted = requireWanted;
    }

    Result run(Requests.Verification request) throws Exception {
        // Most of the topic is read before the snapshot, which holds back vacuum while it is open.
        Map<TopicPartition, Position> positions = comparison.positions();
        requireReadable(positions);
        scan.readExactlyTo(offsets(positions), comparison::addApplied);
        scan.readExactlyTo(offsets(comparison.snapshot()), comparison::addApplied);
        long behind = brokers.stableEnds(topic.all()).entrySet().stream()
                .mapToLong(end -> Math.max(0, end.getValue() - applied.getOrDefault(end.getKey(), 0L)))
                .sum();
        // Compaction may have taken the record that a row matches, if its key has a later one.
        readToEnd();
        requireReadable(positions);
        String partial = mode.deletes() == SinkConfig.Deletes.Ignore
                ? "the sink ignores deletes"
                : brokers.starts(topic.all()).values().stream().anyMatch(start -> start > 0)
                        ? "its topic has lost its oldest records"
                        : comparison.shared() ? "the table of offsets has rows of another sink or topic for it" : null;
        long retention = requireNonNull(
                brokers.tombstoneRetentions(List.of(topic.name())).get(topic.name()));
        requireInTime(retention);
        Outcome.Table found = comparison.compare(partial == null, request.sampleKeys());
        String unchecked = partial == null
                ? null
                : "Extra rows in " + found.name() + " were not looked for, since " + partial + ".";
        String late = behind == 0
                ? null
                : "The sink was " + behind + " offsets behind for " + found.name()
                        + ", and the keys in those were not compared.";
        if (!request.mend()) {
            return new Result(found, found.differences(), unchecked, late);
        }
        long written = 0;
        long failed = 0;
        for (boolean more = found.differences() > 0; more; ) {
            lock(retention);
            Comparison.Step step = comparison.mendSome();
            written += step.written();
            failed += step.failed();
            more = step.more();
        }
        if (partial == null && failed == 0 && comparison.halted()) {
            // The tombstones that wait may be about to expire, so they are applied now. The table then stands as one
            // whose load began with this scan.
            lock(retention);
            comparison.endGap(new CatchUp(startMillis, retention, false));
        }
        return new Result(
                new Outcome.Table(
                        found.name(),
                        found.rowsRead(),
                        found.missing(),
                        found.extra(),
                        found.changed(),
                        written,
                        found.samples()),
                failed,
                unchecked,
                late);
    }

    /** On return, each key that the sink has written since the snapshot is known, and it can write no other. */
    private void lock(long retentionMillis) throws Exception {
        requireWanted.run();
        readToEnd();
        scan.readPast(offsets(comparison.lock()), LOCKED_DEADLINE, comparison::addLater);
        requireInTime(retentionMillis);
    }

    private void readToEnd() throws Exception {
        scan.readPast(brokers.stableEnds(topic.all()), TAIL_DEADLINE, comparison::addLater);
    }

    /** A scan can miss a tombstone just as the sink can, and a mend would then bring the row back. */
    private void requireInTime(long retentionMillis) {
        if (System.currentTimeMillis() - startMillis > retentionMillis) {
            throw new UnverifiableException(
                    "HistoryTooShort",
                    "Verifying " + topic.name() + " took longer than its delete.retention.ms, so tombstones may have"
                            + " expired meanwhile. Raise the topic's history, and verify again.");
        }
    }

    private void requireReadable(Map<TopicPartition, Position> positions) {
        Topic now = requireNonNull(brokers.describe(List.of(topic.name())).get(topic.name()));
        Map<TopicPartition, Long> ends = brokers.ends(topic.all());
        positions.forEach((partition, position) -> SinkGuard.gap(
                        new SinkGuard.Facts(now, partition.partition(), 0, position, ends.getOrDefault(partition, 0L)),
                        remedies)
                .ifPresent(gap -> {
                    throw new UnverifiableException(gap.reason(), gap.message());
                }));
    }

    private Map<TopicPartition, Long> offsets(Map<TopicPartition, Position> positions) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        for (TopicPartition partition : topic.all()) {
            Position position = positions.get(partition);
            if (position == null || position.nextOffset() < applied.getOrDefault(partition, 0L)) {
                throw new ProblemException(Problem.transientFault(
                        "Fenced", "The sink's offsets for " + topic.name() + " are missing or went back."));
            }
            offsets.put(partition, position.nextOffset());
        }
        applied = offsets;
        return offsets;
    }
}
