package dev.continuo.worker.sink;

import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Problem;
import java.time.Duration;
import java.time.Instant;
import org.apache.kafka.common.TopicPartition;

/**
 * Decides whether compaction may have removed a tombstone that the sink has not applied. The log's start does not move
 * when it does, so only time can tell.
 *
 * <p>Kafka keeps a tombstone for {@code delete.retention.ms} from the first cleaning that passes it. That cleaning comes
 * after the tombstone became readable, and it removes the key's earlier values. So a tombstone lasts that long from any
 * time at which the sink had applied all that was readable, and from the start of a load that read an earlier value.
 */
final class TombstoneGuard {
    private TombstoneGuard() {}

    /**
     * @param end how far the partition can be read
     * @param retentionMillis the topic's present setting
     * @param untilMillis the verdict must hold for what is fetched up to this time
     */
    record Facts(CatchUp catchUp, long nextOffset, long end, long retentionMillis, long untilMillis) {

        /** A longer retention brings no tombstone back. */
        long shortestRetentionMillis() {
            return Math.min(retentionMillis, catchUp.retentionMillis());
        }

        /** Tombstones that were written before this time may be gone. */
        long horizonMillis() {
            return Math.max(0, untilMillis - shortestRetentionMillis());
        }
    }

    /** Whether the verdict depends on the age of the records that wait. */
    static boolean overdue(Facts facts) {
        return facts.nextOffset() > 0
                && facts.nextOffset() < facts.end()
                && facts.catchUp().atMillis() < facts.horizonMillis();
    }

    /** @param firstYoung the first offset with a timestamp at or after the horizon, or -1 for none */
    static boolean expired(Facts facts, long firstYoung) {
        boolean onlyYoungWait = firstYoung >= 0 && firstYoung <= facts.nextOffset();
        return facts.catchUp().expired() || (overdue(facts) && !onlyYoungWait);
    }

    static Problem gap(TopicPartition partition, Facts facts, Remedies remedies) {
        if (!overdue(facts)) {
            return Problem.gap(
                    GapReason.TopicTruncated,
                    "The sink has found partition " + partition.partition() + " of " + partition.topic()
                            + " to have lost records before its offset, or to have dropped tombstones that it had not read. "
                            + remedies.tombstonesExpired());
        }
        return Problem.gap(
                GapReason.TopicTruncated,
                "The sink was last caught up with partition " + partition.partition() + " of " + partition.topic()
                        + " at " + Instant.ofEpochMilli(facts.catchUp().atMillis()) + ", and the topic's"
                        + " delete.retention.ms, " + Duration.ofMillis(facts.shortestRetentionMillis())
                        + ", has passed since. " + remedies.tombstonesExpired());
    }
}
