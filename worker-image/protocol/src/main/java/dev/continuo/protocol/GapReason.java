package dev.continuo.protocol;

/** The reasons for {@code Continuous=False}. */
public enum GapReason {
    SlotMissing,
    SlotAhead,
    SlotInvalidated,
    DifferentDatabase,
    HistoryDiverged,
    TableChanged,
    LogPurged,
    SchemaHistoryLost,
    ChangeUnreadable,
    NotificationsMissed,
    SnapshotUnfinished,
    CheckpointLost,
    TopicReplaced,
    TopicTruncated
}
