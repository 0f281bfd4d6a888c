package dev.continuo.worker.amqp;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.LetterLedger;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The ledger of dead letters, on the positions topic. Each step is stored before the position that depends on it. */
final class Letters implements LetterLedger {
    /** Every replica has them all in memory. */
    private static final int MOST_WAITING = 100_000;

    private final StateTopic log;
    private final Positions positions;
    private final String token;

    Letters(StateTopic log, Positions positions, SinkConfig.@Nullable DeadLetters config) {
        this.log = log;
        this.positions = positions;
        token = config == null ? "" : requireNonNullElse(config.replay(), "");
    }

    /** Halts the partition of a bad record that would be one too many. */
    void requireRoom() {
        if (log.state().letterCount() >= MOST_WAITING) {
            throw new ProblemException(Problem.blocked(
                    "TooManyLetters",
                    MOST_WAITING + " dead letters wait, so the sink waits at the next bad record and skips nothing."
                            + " Remove their cause, and replay them."));
        }
    }

    @Override
    public void add(TopicPartition partition, Batch.Advance advance, Entry entry) throws Exception {
        WaitingLetter letter = new WaitingLetter(
                State.VERSION,
                partition.topic(),
                positions.held(partition).position().topicId(),
                partition.partition(),
                entry.offset(),
                entry.letterOffset(),
                token);
        log.write(Map.of(letter.key(), letter));
        positions.advance(Map.of(partition, advance), Map.of());
    }

    /** A crash between a letter and its position leaves the letter, and this time its record went through. */
    void forgetPassed(Map<TopicPartition, Batch.Advance> advances) throws Exception {
        log.remove(advances.entrySet().stream()
                .flatMap(one -> log
                        .state()
                        .lettersBetween(
                                one.getKey(),
                                one.getValue().from().nextOffset(),
                                one.getValue().to().nextOffset())
                        .stream())
                .map(WaitingLetter::key)
                .toList());
    }

    @Override
    public Map<TopicPartition, Count> counts() {
        State state = log.read();
        Map<TopicPartition, Count> counts = new HashMap<>();
        for (Stand stand : state.stands()) {
            List<WaitingLetter> waiting = state.waiting(stand);
            if (!waiting.isEmpty()) {
                counts.put(
                        stand.where(),
                        new Count(
                                waiting.size(),
                                waiting.stream().filter(this::isDue).count()));
            }
        }
        return counts;
    }

    @Override
    public List<Entry> due(TopicPartition partition, int limit) {
        return log.read().waiting(positions.held(partition)).stream()
                .filter(this::isDue)
                .limit(limit)
                .map(letter -> new Entry(letter.offset(), letter.letterOffset()))
                .toList();
    }

    @Override
    public void tried(TopicPartition partition, Collection<Long> offsets) throws Exception {
        State state = log.read();
        log.write(offsets.stream()
                .flatMap(offset -> state.lettersBetween(partition, offset, offset + 1).stream())
                .collect(Collectors.toMap(WaitingLetter::key, letter -> letter.triedUnder(token))));
    }

    @Override
    public void remove(TopicPartition partition, Collection<Long> offsets) throws Exception {
        log.remove(offsets.stream()
                .map(offset -> WaitingLetter.key(partition, offset))
                .toList());
    }

    private boolean isDue(WaitingLetter letter) {
        return !token.isEmpty() && !token.equals(letter.tried());
    }
}
