package dev.continuo.worker.amqp;

import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Position;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Where the sink stands in one partition, as one holder wrote it. This is a stored format.
 *
 * @param epoch one more than that of the stand from which the holder took over
 * @param deleted the digest of the last record's key, if that was a delete event
 * @param acceptedGap the last value of that annotation which was acted on
 */
record Stand(
        int version,
        String topic,
        int partition,
        long epoch,
        String holder,
        Position position,
        CatchUp catchUp,
        @Nullable String deleted,
        @Nullable String acceptedGap) {
    static final String KIND = "position";

    /** The greatest counts, in whatever order they were written. So neither a late write nor compaction changes which. */
    static final Comparator<Stand> PRECEDENCE =
            Comparator.comparingLong(Stand::epoch).thenComparing(Stand::holder);

    Stand {
        Stream.of(topic, holder, position, catchUp).forEach(Objects::requireNonNull);
    }

    static Stand first(TopicPartition partition, String topicId, long nowMillis, @Nullable String acceptGap) {
        return new Stand(
                State.VERSION,
                partition.topic(),
                partition.partition(),
                0,
                "none",
                new Position(topicId, 0, 0),
                new CatchUp(nowMillis, Long.MAX_VALUE, false),
                null,
                acceptGap);
    }

    /** Each holder has its own, and cannot overwrite another's. */
    String key() {
        return KIND + " " + topic + " " + partition + " " + epoch + " " + holder;
    }

    TopicPartition where() {
        return new TopicPartition(topic, partition);
    }

    Stand takenBy(String next) {
        return new Stand(version, topic, partition, epoch + 1, next, position, catchUp, deleted, acceptedGap);
    }

    Stand at(Position next, @Nullable String deletedKey) {
        return new Stand(version, topic, partition, epoch, holder, next, catchUp, deletedKey, acceptedGap);
    }

    Stand with(CatchUp next) {
        return new Stand(version, topic, partition, epoch, holder, position, next, deleted, acceptedGap);
    }

    Stand accepting(String token) {
        return new Stand(version, topic, partition, epoch, holder, position, catchUp, deleted, token);
    }

    /** Where the sink goes on if it has a gap: at the oldest record that it has not sent. */
    Optional<Stand> pastGap(String topicId, long start, long end, long nowMillis) {
        boolean stands =
                position.topicId().equals(topicId) && position.nextOffset() >= start && position.nextOffset() <= end;
        if (stands && !catchUp.expired()) {
            return Optional.empty();
        }
        Stand moved = stands ? this : at(new Position(topicId, start, position.events()), null);
        return Optional.of(moved.with(new CatchUp(nowMillis, Long.MAX_VALUE, false)));
    }
}
