package dev.continuo.worker.redis.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.RedisSink;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.image.DiskMaps;
import dev.continuo.worker.image.Scratch;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Comparison;
import dev.continuo.worker.sink.Position;
import dev.continuo.worker.sink.UnverifiableException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Compares a table's keys with its topic, on the worker's disk. Redis has no snapshots, so the keys are read after the
 * offsets. One that the sink writes meanwhile has a later record, which leaves it out.
 */
final class RedisComparison implements Comparison, AutoCloseable {
    private static final int OPS_PER_STEP = 1000;
    private static final int BYTES_PER_STEP = 8 << 20;
    private static final byte[] DELETED = {1};
    private static final byte[] WRITTEN = {0};

    private final Target target;
    private final Marks marks;
    private final Rounds rounds;
    private final Set<String> allTopics;
    private final Runnable alive;
    private final Encoders encoders;
    private final MendLock lock;
    private final DiskMaps disk;

    // All by Holding.id.
    private final DiskMaps.Table wanted;
    private final DiskMaps.Table found;
    private final DiskMaps.Table later;
    private final DiskMaps.Table differences;

    private Iterator<String> unmended = Collections.emptyIterator();
    private long expiredUpToMillis = Long.MIN_VALUE;

    /** @param alive is called often, between uses of the servers */
    RedisComparison(Target target, Marks marks, Rounds rounds, Set<String> allTopics, Runnable alive)
            throws IOException {
        this.target = target;
        this.marks = marks;
        this.rounds = rounds;
        this.allTopics = allTopics;
        this.alive = alive;
        encoders = new Encoders(target);
        encoders.of(target.history().current().orElseThrow());
        lock = new MendLock(
                marks, rounds, target.topic().name(), UUID.randomUUID().toString());
        disk = new DiskMaps(new Scratch(marks.keys().sink()));
        wanted = disk.open("wanted");
        found = disk.open("found");
        later = disk.open("later");
        differences = disk.open("differences");
    }

    @Override
    public Map<TopicPartition, Position> positions() {
        Mark start = marks.start(target.topic(), target.form());
        Map<TopicPartition, Position> positions = new HashMap<>();
        marks.read(target.topic().all())
                .forEach((partition, one) ->
                        positions.put(partition, Standing.of(one.marks(), start).position()));
        return positions;
    }

    /** {@link Neighbours} lets no other sink write these keys. */
    @Override
    public boolean shared() {
        return false;
    }

    @Override
    public void addApplied(List<Change> changes) {
        each(changes, (place, want) -> wanted.put(place.id(), want.bytes()));
    }

    @Override
    public void addLater(List<Change> changes) {
        each(changes, (place, want) -> later.put(place.id(), want.state() == Wanted.State.Absent ? DELETED : WRITTEN));
    }

    private void each(List<Change> changes, BiConsumer<Holding, Wanted> keep) {
        alive.run();
        for (Change change : changes) {
            Encoder encoder = encoders.of(change.schema());
            Holding place;
            try {
                place = Holding.of(encoder.removalOf(change));
            } catch (RejectedException e) {
                throw new UnverifiableException(
                        "BadRecord",
                        "The key at offset " + change.offset() + " of " + change.partition() + " is unreadable: "
                                + e.getMessage() + ".");
            }
            keep.accept(place, wanted(encoder, change));
        }
    }

    private Wanted wanted(Encoder encoder, Change change) {
        try {
            Op op = encoder.encode(change);
            if (op == null || op.effect() == Op.Effect.Adds) {
                return Wanted.UNKNOWN;
            }
            return op.effect() == Op.Effect.Removes
                    ? Wanted.ABSENT
                    : new Wanted(
                            Wanted.State.Present,
                            Holding.content(target.type(), op),
                            change.commitMillis(),
                            op.commands());
        } catch (RejectedException e) {
            return Wanted.UNREADABLE;
        }
    }

    @Override
    public Map<TopicPartition, Position> snapshot() {
        Map<TopicPartition, Position> before = positions();
        new KeyScan(marks.servers(), target, (place, content) -> found.put(place.id(), content.getBytes(UTF_8)))
                .run(alive);
        if (target.table().ttlSeconds() > 0) {
            expiredUpToMillis = System.currentTimeMillis() - target.table().ttlSeconds() * 1000;
        }
        // A scan can miss a key that moves.
        if (marks.servers().followSlots()) {
            throw Servers.topologyChanged();
        }
        positions().forEach((partition, now) -> {
            if (now.nextOffset() < requireNonNull(before.get(partition)).nextOffset()) {
                throw new ProblemException(Problem.transientFault(
                        "Fenced", "The sink's offsets for " + partition.topic() + " went back while it was verified."));
            }
        });
        return before;
    }

    @Override
    public Outcome.Table compare(boolean findExtra, int sampleKeys) {
        long rows = 0;
        Map<Outcome.Difference, Long> counts = new EnumMap<>(Outcome.Difference.class);
        List<Outcome.Sample> samples = new ArrayList<>();
        BiConsumer<String, Outcome.@Nullable Difference> note = (id, difference) -> {
            alive.run();
            if (difference != null && (findExtra || difference != Outcome.Difference.Extra)) {
                differences.put(id, difference == Outcome.Difference.Extra ? DELETED : WRITTEN);
                counts.merge(difference, 1L, Long::sum);
                if (samples.size() < sampleKeys) {
                    samples.add(Outcome.Sample.of(difference, Holding.parse(id).shown()));
                }
            }
        };
        for (String id : wanted.keys()) {
            if (!later.has(id)) {
                Wanted want = Wanted.read(requireNonNull(wanted.get(id)));
                String content = foundAt(id);
                rows += want.state() != Wanted.State.Absent || content != null ? 1 : 0;
                note.accept(id, want.against(content, expiredUpToMillis));
            }
        }
        for (String id : found.keys()) {
            // A key of another type is somebody else's, unless a row belongs there.
            if (!wanted.has(id) && !later.has(id) && !Holding.OTHER_TYPE.equals(foundAt(id))) {
                rows++;
                note.accept(id, Outcome.Difference.Extra);
            }
        }
        unmended = differences.keys().iterator();
        return new Outcome.Table(
                target.name(),
                rows,
                counts.getOrDefault(Outcome.Difference.Missing, 0L),
                counts.getOrDefault(Outcome.Difference.Extra, 0L),
                counts.getOrDefault(Outcome.Difference.Changed, 0L),
                0,
                samples);
    }

    private @Nullable String foundAt(String id) {
        byte[] content = found.get(id);
        return content == null ? null : new String(content, UTF_8);
    }

    /** Any shard may have written up to its own offset, so the highest counts. */
    @Override
    public Map<TopicPartition, Position> lock() {
        alive.run();
        lock.take();
        Map<TopicPartition, Position> positions = new HashMap<>();
        marks.read(target.topic().all())
                .forEach((partition, one) -> positions.put(
                        partition,
                        one.marks().values().stream()
                                .map(Mark::position)
                                .max(Comparator.comparingLong(Position::nextOffset))
                                .orElse(new Position(target.topic().id(), 0, 0))));
        return positions;
    }

    @Override
    public Comparison.Step mendSome() throws InterruptedException {
        List<Op> ops = new ArrayList<>();
        long failed = 0;
        long bytes = 0;
        while (unmended.hasNext() && ops.size() < OPS_PER_STEP && bytes < BYTES_PER_STEP) {
            String id = unmended.next();
            if (later.has(id)) {
                continue;
            }
            Holding place = Holding.parse(id);
            Op removal = place.removal();
            if (Arrays.equals(differences.get(id), DELETED)) {
                ops.add(removal);
                continue;
            }
            byte[] stored = requireNonNull(wanted.get(id));
            Wanted want = Wanted.read(stored);
            // As the sink does, a mend leaves a key of another type to a person, but for SET.
            boolean taken = target.type() != RedisSink.Type.String
                    && Holding.OTHER_TYPE.equals(foundAt(place.whole().id()));
            if (want.state() == Wanted.State.Unreadable || taken) {
                failed++;
            } else {
                bytes += stored.length;
                ops.add(new Op(removal.key(), removal.member(), want.commands(), Op.Effect.Replaces, null));
            }
        }
        lock.write(ops);
        lock.release();
        return new Comparison.Step(ops.size(), failed, unmended.hasNext());
    }

    @Override
    public boolean halted() {
        Mark start = marks.start(target.topic(), target.form());
        return marks.read(target.topic().all()).values().stream()
                        .anyMatch(
                                one -> Standing.of(one.marks(), start).catchUp().expired())
                || allTopics.stream().anyMatch(this::isMarkedExpired);
    }

    /** The topic's partitions are not known here, but each that was ever claimed has marks. */
    private boolean isMarkedExpired(String topic) {
        for (int number = 0; ; number++) {
            Collection<Mark> some =
                    marks.read(new TopicPartition(topic, number)).marks().values();
            if (some.isEmpty() || some.stream().anyMatch(mark -> mark.catchUp().expired())) {
                return !some.isEmpty();
            }
        }
    }

    @Override
    public void endGap(CatchUp catchUp) throws InterruptedException {
        List<Op> ops = new ArrayList<>();
        for (String id : later.keys()) {
            if (Arrays.equals(later.get(id), DELETED)) {
                ops.add(Holding.parse(id).removal());
            }
            if (ops.size() == OPS_PER_STEP) {
                lock.write(ops);
                ops.clear();
            }
        }
        lock.write(ops);
        for (TopicPartition partition : target.topic().all()) {
            marks.amend(partition, marks.read(partition), catchUp, rounds);
        }
        lock.release();
    }

    @Override
    public void close() throws IOException {
        disk.close();
    }
}
