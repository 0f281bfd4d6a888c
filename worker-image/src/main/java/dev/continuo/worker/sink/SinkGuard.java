package dev.continuo.worker.sink;

import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Problem;
import java.util.Optional;

/** Decides whether a partition still holds everything that the destination has yet to apply. */
final class SinkGuard {
    private SinkGuard() {}

    /**
     * Other replicas move on meanwhile, so the start must be read before the position, and the end after it.
     *
     * @param end the high watermark
     */
    record Facts(Topic topic, int partition, long start, Position position, long end) {
        boolean endsTooSoon() {
            return position.topicId().equals(topic.id()) && position.nextOffset() > end;
        }
    }

    static Optional<Problem> gap(Facts facts, Remedies remedies) {
        Position position = facts.position();
        String where = "Partition " + facts.partition() + " of " + facts.topic().name();
        if (!position.topicId().equals(facts.topic().id())) {
            return Optional.of(replaced(facts.topic(), position.topicId(), remedies));
        }
        if (position.nextOffset() < facts.start()) {
            return Optional.of(Problem.gap(
                    GapReason.TopicTruncated,
                    where + " starts at offset " + facts.start() + ", but the sink needs offset "
                            + position.nextOffset() + ". The records between were deleted, so the destination would"
                            + " miss them. " + remedies.recordsDeleted()));
        }
        if (facts.endsTooSoon()) {
            return Optional.of(Problem.gap(
                    GapReason.TopicTruncated,
                    where + " ends before offset " + position.nextOffset() + ", which the sink has reached. Kafka has"
                            + " lost records. " + remedies.recordsLost()));
        }
        return Optional.empty();
    }

    static Problem replaced(Topic topic, String knownId, Remedies remedies) {
        return Problem.gap(
                GapReason.TopicReplaced,
                "Topic " + topic.name() + " was deleted and made again: its ID is " + topic.id() + ", and the sink's"
                        + " offsets are for " + knownId + ". Changes may be missing. " + remedies.topicReplaced());
    }
}
