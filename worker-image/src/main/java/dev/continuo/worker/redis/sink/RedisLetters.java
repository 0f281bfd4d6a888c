package dev.continuo.worker.redis.sink;

import dev.continuo.worker.redis.Reply;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.LetterLedger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * The ledger of dead letters. A partition has two sorted sets, scored by the records' offsets: all of its letters, and
 * those that are due under the token beside them.
 *
 * @param token the present replay's, or empty for none
 * @param partitions all of the sink's
 */
record RedisLetters(Marks marks, Claims claims, String token, Supplier<List<TopicPartition>> partitions)
        implements LetterLedger {

    /** A partition that went back meets its records again, and a new token makes every letter due. */
    void tookOver(TopicPartition partition, long nextOffset) throws InterruptedException {
        if (marks.servers().call("EXISTS", all(partition)).number() == 0) {
            return;
        }
        List<byte[][]> commands = new ArrayList<>();
        Reply stored = marks.servers().call("GET", tokenKey(partition));
        if (!token.isEmpty() && (stored.isNil() || !stored.text().equals(token))) {
            commands.add(Op.command("ZUNIONSTORE", due(partition), 1, all(partition)));
            commands.add(Op.command("SET", tokenKey(partition), token));
        }
        commands.add(Op.command("ZREMRANGEBYSCORE", due(partition), nextOffset, "+inf"));
        commands.add(Op.command("ZREMRANGEBYSCORE", all(partition), nextOffset, "+inf"));
        change(partition, commands);
    }

    @Override
    public void add(TopicPartition partition, Batch.Advance advance, Entry entry) throws InterruptedException {
        Op add = Op.own(List.of(
                Op.command("ZADD", all(partition), entry.offset(), entry.offset() + ":" + entry.letterOffset()),
                Op.command("SET", tokenKey(partition), token)));
        claims.commit(
                partition,
                List.of(add),
                standing -> standing.advance(advance.to()).map(mark -> mark.withLetter(entry.offset())));
    }

    @Override
    public Map<TopicPartition, Count> counts() {
        List<TopicPartition> asked = partitions.get();
        Iterator<Reply> replies = marks.servers()
                .ask(asked.stream()
                        .flatMap(partition ->
                                Stream.of(Op.command("ZCARD", all(partition)), Op.command("ZCARD", due(partition))))
                        .toList())
                .iterator();
        Map<TopicPartition, Count> counts = new HashMap<>();
        for (TopicPartition partition : asked) {
            long waiting = replies.next().number();
            long due = replies.next().number();
            if (waiting > 0) {
                counts.put(partition, new Count(waiting, token.isEmpty() ? 0 : due));
            }
        }
        return counts;
    }

    @Override
    public List<Entry> due(TopicPartition partition, int limit) {
        return marks.servers().call("ZRANGE", due(partition), 0, limit - 1).items().stream()
                .map(member -> member.text().split(":", 2))
                .map(parts -> new Entry(Long.parseLong(parts[0]), Long.parseLong(parts[1])))
                .toList();
    }

    @Override
    public void tried(TopicPartition partition, Collection<Long> offsets) throws InterruptedException {
        change(partition, removals(offsets, due(partition)));
    }

    @Override
    public void remove(TopicPartition partition, Collection<Long> offsets) throws InterruptedException {
        change(partition, removals(offsets, all(partition), due(partition)));
    }

    Op removal(TopicPartition partition, Collection<Long> offsets) {
        return Op.own(removals(offsets, all(partition), due(partition)));
    }

    private static List<byte[][]> removals(Collection<Long> offsets, String... keys) {
        return offsets.stream()
                .flatMap(offset -> Stream.of(keys).map(key -> Op.command("ZREMRANGEBYSCORE", key, offset, offset)))
                .toList();
    }

    private void change(TopicPartition partition, List<byte[][]> commands) throws InterruptedException {
        if (!commands.isEmpty()) {
            claims.commit(partition, List.of(Op.own(commands)), UnaryOperator.identity());
        }
    }

    private String all(TopicPartition partition) {
        return marks.keys().ledger("letters", partition);
    }

    private String due(TopicPartition partition) {
        return marks.keys().ledger("due", partition);
    }

    private String tokenKey(TopicPartition partition) {
        return marks.keys().ledger("replay", partition);
    }
}
