package dev.continuo.worker.sink;

import dev.continuo.protocol.SinkConfig;

/**
 * How a person ends each kind of gap in one kind of destination. Each is whole sentences, which follow what was seen.
 *
 * @param recordsDeleted the topic starts after the position
 * @param recordsLost the topic ends before the position
 * @param tombstonesExpired also for a partition that has grown past the position again. It says what is at risk
 */
public record Remedies(String recordsDeleted, String recordsLost, String topicReplaced, String tombstonesExpired) {
    private static final String CLEAR =
            "set caught_up_at to now and tombstones_expired to false in the sink's offsets.";

    /** For a SQL database. */
    public static Remedies forTables(SinkConfig.Writing writing) {
        return new Remedies(
                "Have the source fill a new topic, then drop the target table.",
                "Once the topic is whole, drop the target table to load it again.",
                "Once the source has filled the new topic, drop or rename the target table to load it again.",
                writing.mode() == SinkConfig.WriteMode.Append || writing.deletes() == SinkConfig.Deletes.Ignore
                        ? "The table may lack changes, and no mend brings them back. To go on without them, " + CLEAR
                        : "The table may lack changes, or keep rows that were deleted. Create a CdcVerification of this sink with mend: true, or drop the target table to load it again. No mend ends this for a table without a key, or whose topic has dropped its oldest records: there, "
                                + CLEAR);
    }
}
