package dev.continuo.worker.redis.sink;

import static java.util.Objects.requireNonNull;

import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Position;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Writes a batch in rounds of bounded size, each with the offsets that it leads to. The next round is encoded and staged, and its
 * keys' types are asked for, while Redis works on the last. A batch that is rejected comes again in halves, and what was written of it is then skipped.
 */
final class BatchWriter {
    private final Servers servers;
    private final Claims claims;
    private final Rounds rounds;
    private final int roundSize;

    /** Further questions about types undo the staging, and in a load over existing keys each round has them. */
    private boolean askedTwice;

    BatchWriter(Servers servers, Claims claims, Rounds rounds, int roundSize) {
        this.servers = servers;
        this.claims = claims;
        this.rounds = rounds;
        this.roundSize = roundSize;
    }

    /** Leaves the last round running. */
    void begin(Batch batch, Function<Batch.Table, Encoder> encoders) throws InterruptedException {
        try {
            Draft draft = new Draft();
            for (Batch.Table table : batch.tables()) {
                draft = add(draft, batch, table, encoders.apply(table));
            }
            Draft last = draft;
            batch.advances().forEach((partition, advance) -> last.reached.put(partition, advance.to()));
            send(last);
        } catch (RejectedException | ProblemException e) {
            rounds.finish();
            throw e;
        }
    }

    /** Answers the draft that is not full yet. */
    private Draft add(Draft first, Batch batch, Batch.Table table, Encoder encoder) throws InterruptedException {
        Draft draft = first;
        List<Change> changes = table.changes();
        int at = 0;
        while (at < changes.size()) {
            TopicPartition partition = changes.get(at).partition();
            Position from = requireNonNull(batch.advances().get(partition)).from();
            long events = from.events();
            while (at < changes.size() && changes.get(at).partition().equals(partition)) {
                if (draft.records == roundSize) {
                    send(draft);
                    draft = new Draft();
                }
                Change change = changes.get(at++);
                events += change.value() == null ? 0 : 1;
                draft.add(change, encoder.encode(change));
                draft.reached.put(partition, new Position(from.topicId(), change.offset() + 1, events));
            }
            draft.latest.clear();
        }
        return draft;
    }

    private void send(Draft draft) throws InterruptedException {
        List<Op> ops = draft.ops.stream().filter(Objects::nonNull).toList();
        Map<TopicPartition, Standing> next = new HashMap<>();
        KeyTypes types = KeyTypes.ask(servers, ops);
        draft.reached.forEach((partition, to) ->
                next.put(partition, claims.standing(partition).advance(to)));
        List<Step> round = claims.steps(ops, next);
        if (!askedTwice) {
            rounds.stage(round);
        }
        try {
            rounds.finish();
            askedTwice = types.needsMore();
            if (askedTwice) {
                rounds.withdraw();
            }
            types.require();
            claims.begin(round, next);
        } finally {
            rounds.withdraw();
        }
    }

    /** One round's ops. Changes are folded only within it, so that its offsets are true of the data. */
    private final class Draft {
        final List<@Nullable Op> ops = new ArrayList<>();
        final Map<TopicPartition, Position> reached = new HashMap<>();

        /** The place of each row's last op, in the partition that is being added. */
        final Map<ByteBuffer, Integer> latest = new HashMap<>();

        int records;

        void add(Change change, @Nullable Op op) {
            records++;
            if (op == null || !claims.lacks(change, op)) {
                return;
            }
            if (op.effect() != Op.Effect.Adds) {
                Integer earlier = latest.put(change.key(), ops.size());
                if (earlier != null && op.outdates(requireNonNull(ops.get(earlier)))) {
                    ops.set(earlier, null);
                }
            }
            ops.add(op);
        }
    }
}
