package dev.continuo.worker.redis.sink;

import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Position;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.TopicPartition;

/**
 * The partitions that this connection has claimed. Each write is guarded by their marks as it left them, so it fails once
 * another replica has claimed one, or Redis has lost anything that was written here.
 */
final class Claims {
    private static final int MOST_TRIES = 20;

    private final Servers servers;
    private final OwnKeys keys;
    private final Marks marks;
    private final Rounds rounds;
    private final String holder = UUID.randomUUID().toString();
    private final Map<TopicPartition, Standing> held = new HashMap<>();

    Claims(Marks marks, Rounds rounds) {
        this.servers = marks.servers();
        this.keys = marks.keys();
        this.marks = marks;
        this.rounds = rounds;
    }

    /** Stores the start of each partition that has no marks, so that a person can move it when the guard refuses it. */
    void provide(Collection<TopicPartition> partitions, Mark start) throws InterruptedException {
        for (Map.Entry<TopicPartition, Marks.Found> one : marks.read(partitions).entrySet()) {
            if (one.getValue().marks().isEmpty()) {
                try {
                    replace(one.getKey(), one.getValue(), Standing.of(Map.of(), start));
                } catch (Rounds.FencedException raced) {
                    // Another replica is storing them.
                }
            }
        }
    }

    /**
     * The earlier holder may still be writing, which takes another try.
     *
     * @param decide is given the marks that were found, by anchor
     */
    Position claim(TopicPartition partition, Function<Map<Integer, Mark>, Standing> decide)
            throws InterruptedException {
        for (int tries = 1; ; tries++) {
            Marks.Found found = marks.read(partition);
            Standing standing = decide.apply(found.marks()).map(mark -> mark.heldBy(holder));
            try {
                replace(partition, found, standing);
                held.put(partition, standing);
                return standing.position();
            } catch (Rounds.FencedException e) {
                if (tries == MOST_TRIES) {
                    throw e;
                }
            }
        }
    }

    /** New marks come first and old ones go last, so that a crash between them does not look like a loss. */
    private void replace(TopicPartition partition, Marks.Found found, Standing standing) throws InterruptedException {
        List<Integer> anchors = servers.layout().anchors();
        List<Step.Guard> guards = new ArrayList<>();
        for (int shard = 0; shard < anchors.size(); shard++) {
            String before = found.texts().getOrDefault(anchors.get(shard), "");
            guards.add(
                    before.isEmpty() ? 0 : guards.size(),
                    Step.Guard.moves(
                            keys.mark(partition, anchors.get(shard)),
                            before,
                            standing.marks().get(shard).json()));
        }
        found.texts().forEach((anchor, text) -> {
            if (!anchors.contains(anchor)) {
                guards.add(Step.Guard.moves(keys.mark(partition, anchor), text, ""));
            }
        });
        for (Step.Guard guard : guards) {
            rounds.runAlone(guard);
        }
    }

    Set<TopicPartition> partitions() {
        return Set.copyOf(held.keySet());
    }

    boolean holdsInAnotherForm(TopicPartition partition, String form) {
        Standing standing = held.get(partition);
        return standing != null
                && standing.marks().stream()
                        .anyMatch(mark -> !mark.basis().form().equals(form));
    }

    Standing standing(TopicPartition partition) {
        Standing standing = held.get(partition);
        if (standing == null) {
            throw new Rounds.FencedException(
                    keys.mark(partition, servers.layout().anchors().get(0)), false);
        }
        return standing;
    }

    /** Whether the op's shard lacks it. */
    boolean lacks(Change change, Op op) {
        int shard = servers.layout().shardOf(op.key());
        return change.offset()
                >= standing(change.partition()).marks().get(shard).nextOffset();
    }

    /** The round that writes the ops with the new marks. */
    List<Step> steps(List<Op> ops, Map<TopicPartition, Standing> next) {
        Layout layout = servers.layout();
        List<Step> round = new ArrayList<>();
        for (int shard = 0; shard < layout.shards(); shard++) {
            int anchor = layout.anchors().get(shard);
            Set<Step.Guard> guards = new LinkedHashSet<>();
            for (Map.Entry<TopicPartition, Standing> one : next.entrySet()) {
                guards.add(Step.Guard.moves(
                        keys.mark(one.getKey(), anchor),
                        standing(one.getKey()).marks().get(shard).json(),
                        one.getValue().marks().get(shard).json()));
                if (!ops.isEmpty()) {
                    guards.add(Step.Guard.unlocked(keys.mendLock(one.getKey().topic(), anchor)));
                }
            }
            round.add(new Step(List.copyOf(guards), new ArrayList<>()));
        }
        ops.forEach(op -> round.get(layout.shardOf(op.key())).ops().add(op));
        return round;
    }

    /** The caller finishes the round, and a failure of that is final. */
    void begin(List<Step> round, Map<TopicPartition, Standing> next) {
        held.putAll(next);
        rounds.begin(round);
    }

    void commit(TopicPartition partition, List<Op> ops, UnaryOperator<Standing> change) throws InterruptedException {
        rounds.finish();
        Map<TopicPartition, Standing> next = Map.of(partition, change.apply(standing(partition)));
        begin(steps(ops, next), next);
        rounds.finish();
    }

    /** Nobody says when a partition has left this replica, so one that is found gone is forgotten. */
    void amendIfHeld(TopicPartition partition, UnaryOperator<Standing> change) throws InterruptedException {
        try {
            commit(partition, List.of(), change);
        } catch (Rounds.FencedException e) {
            held.remove(partition);
        }
    }

    void check(Collection<TopicPartition> partitions) {
        List<Integer> anchors = servers.layout().anchors();
        marks.read(partitions).forEach((partition, found) -> {
            for (int shard = 0; shard < anchors.size(); shard++) {
                Mark mark = found.marks().get(anchors.get(shard));
                if (mark == null || !mark.equals(standing(partition).marks().get(shard))) {
                    throw new Rounds.FencedException(keys.mark(partition, anchors.get(shard)), mark == null);
                }
            }
        });
    }
}
