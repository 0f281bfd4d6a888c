package dev.continuo.worker.amqp;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One replica's hold on the sink's positions. Taking a partition over raises its epoch, which fences the holder before. */
final class Positions {
    private static final Logger LOG = LoggerFactory.getLogger(Positions.class);

    /** How long a replica sends without a look at who holds its partitions. */
    private static final Duration TRUST = Duration.ofSeconds(1);

    private final StateTopic log;
    private final String holder = UUID.randomUUID().toString();

    Positions(StateTopic log) {
        this.log = log;
    }

    /** A partition that is new takes the token as used, so that an old annotation accepts no later gap. */
    void provide(Topic topic, @Nullable String acceptGap) throws Exception {
        long now = System.currentTimeMillis();
        State state = log.wasReadWithin(TRUST) ? log.state() : log.read();
        store(topic.all().stream()
                .filter(partition -> state.stand(partition).isEmpty())
                .map(partition -> Stand.first(partition, topic.id(), now, acceptGap))
                .toList());
        if (acceptGap != null
                && topic.all().stream()
                        .anyMatch(
                                partition -> !acceptGap.equals(stand(partition).acceptedGap()))) {
            accept(topic, acceptGap, now);
        }
    }

    /** A table that is out of the sink has shown nobody its gap, so the token must not accept that on its return. */
    void spendOutside(Set<String> topics, String token) throws Exception {
        takeOver(log.state().stands().stream()
                .filter(stand -> !topics.contains(stand.topic()) && !token.equals(stand.acceptedGap()))
                .map(stand -> stand.accepting(token))
                .toList());
    }

    /** The ends are read after the positions, which other replicas move meanwhile. */
    private void accept(Topic topic, String token, long now) throws Exception {
        Map<TopicPartition, Long> starts = log.starts(topic.all());
        log.read();
        Map<TopicPartition, Long> ends = log.ends(topic.all());
        List<Stand> next = new ArrayList<>();
        for (TopicPartition partition : topic.all()) {
            Stand stand = stand(partition);
            if (!token.equals(stand.acceptedGap())) {
                Optional<Stand> past = stand.pastGap(
                        topic.id(), requireNonNull(starts.get(partition)), requireNonNull(ends.get(partition)), now);
                past.ifPresent(moved -> LOG.warn(
                        "Accepted the gap of {} at offset {}, and going on at {}",
                        partition,
                        stand.position().nextOffset(),
                        moved.position().nextOffset()));
                next.add(past.orElse(stand).accepting(token));
            }
        }
        takeOver(next);
    }

    <T> Map<TopicPartition, T> all(Function<Stand, T> part) {
        return log.read().stands().stream().collect(Collectors.toMap(Stand::where, part));
    }

    List<Stand> claim(Collection<TopicPartition> partitions) throws Exception {
        log.read();
        takeOver(partitions.stream().map(this::stand).toList());
        return partitions.stream().map(this::held).toList();
    }

    /** The older stands go only once Kafka has the new ones. */
    private void takeOver(List<Stand> stands) throws Exception {
        List<Stand> taken = stands.stream().map(stand -> stand.takenBy(holder)).toList();
        store(taken);
        log.remove(taken.stream()
                .flatMap(stand -> log.state().outrankedBy(stand).stream())
                .map(Stand::key)
                .toList());
    }

    void noteCaughtUp(Map<TopicPartition, CatchUp> reached) throws Exception {
        store(reached.entrySet().stream()
                .filter(one -> {
                    Stand stand = stand(one.getKey());
                    return stand.holder().equals(holder) && !stand.catchUp().expired();
                })
                .map(one -> stand(one.getKey()).with(one.getValue()))
                .toList());
    }

    /** It takes the partition over, since only a holder's word counts. The gap halts every replica anyway. */
    void noteExpired(TopicPartition partition, CatchUp seen) throws Exception {
        log.read();
        Stand stand = stand(partition);
        if (stand.catchUp().equals(seen)) {
            takeOver(List.of(stand.with(new CatchUp(seen.atMillis(), seen.retentionMillis(), true))));
        }
    }

    /** @param deleted as in {@link Selection#of} */
    void advance(Map<TopicPartition, Batch.Advance> advances, Map<TopicPartition, String> deleted) throws Exception {
        List<Stand> next = new ArrayList<>();
        advances.forEach((partition, advance) -> {
            Stand stand = held(partition);
            require(stand.position().equals(advance.from()));
            next.add(stand.at(advance.to(), deleted.get(partition)));
        });
        store(next);
        advances.keySet().forEach(this::held);
    }

    /** Looks again if the last look is old, as it is after a freeze. */
    void refresh(Collection<TopicPartition> partitions) {
        if (!log.wasReadWithin(TRUST)) {
            log.read();
            partitions.forEach(this::held);
        }
    }

    Stand held(TopicPartition partition) {
        Stand stand = stand(partition);
        require(stand.holder().equals(holder));
        return stand;
    }

    private Stand stand(TopicPartition partition) {
        return log.state().stand(partition).orElseThrow(Positions::fenced);
    }

    private void store(List<Stand> stands) throws Exception {
        log.write(stands.stream().collect(Collectors.toMap(Stand::key, stand -> stand)));
    }

    private static void require(boolean held) {
        if (!held) {
            throw fenced();
        }
    }

    private static ProblemException fenced() {
        return new ProblemException(Problem.transientFault(
                "Fenced",
                "Another replica took over a partition. This one sends nothing more, and starts again from the stored"
                        + " positions. Messages may repeat."));
    }
}
