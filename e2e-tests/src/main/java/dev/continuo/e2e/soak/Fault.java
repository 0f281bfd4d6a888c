package dev.continuo.e2e.soak;

import java.util.Set;

/** What can go wrong. Faults of different targets may overlap. */
enum Fault {
    KillSource(Target.SourceWorker),
    FreezeSource(Target.SourceWorker),
    ReplaceFrozenSource(Target.SourceWorker),
    KillSink(Target.SinkWorker),
    FreezeSink(Target.SinkWorker),
    CrashKafka(Target.Kafka),
    CompactTopics(Target.Kafka),
    DeleteRecords(Target.Kafka, Effect.TruncatesTopic),
    CrashDestination(Target.Destination),
    RotateDestinationPassword(Target.Destination),
    CutSource(Target.SourceLink),
    StallSource(Target.SourceLink),
    CutKafka(Target.KafkaLink),
    StallKafka(Target.KafkaLink),
    CutDestination(Target.DestinationLink),
    StallDestination(Target.DestinationLink),
    CrashDatabase(Target.Database),
    RestartDatabase(Target.Database),
    RotatePassword(Target.Database),
    DropSlot(Target.Database, Effect.LosesSlot),
    RecreateSlot(Target.Database, Effect.LosesSlot),
    InvalidateSlot(Target.Database, Effect.InvalidatesSlot),
    PurgeLog(Target.Database, Effect.PurgesLog),
    PromoteSynced(Target.Database),
    PromoteLagging(Target.Database, Effect.Rewinds),
    RestoreBackup(Target.Database, Effect.Rewinds),
    RestoreDisk(Target.Database, Effect.Rewinds),
    UpgradeFenced(Target.Database),
    UpgradeUnfenced(Target.Database, Effect.LosesSlot),
    KillOperator(Target.Operator),
    FreezeOperator(Target.Operator);

    enum Target {
        Database,
        SourceWorker,
        SinkWorker,
        Kafka,
        Destination,
        SourceLink,
        KafkaLink,
        DestinationLink,
        Operator
    }

    /**
     * The gaps that a fault explains. A worker that dies while it replaces a lost slot leaves none or a new one, so whatever
     * loses a slot can show as either.
     */
    enum Effect {
        None(Set.of()),
        LosesSlot(Set.of("SlotMissing", "SlotAhead")),
        InvalidatesSlot(Set.of("SlotInvalidated", "SlotMissing", "SlotAhead")),
        PurgesLog(Set.of("LogPurged")),
        Rewinds(Set.of("HistoryDiverged", "SlotMissing", "SlotAhead")),
        TruncatesTopic(Set.of("TopicTruncated"));

        @SuppressWarnings("ImmutableEnumChecker") // Set.of gives an immutable set.
        final Set<String> reasons;

        Effect(Set<String> reasons) {
            this.reasons = reasons;
        }
    }

    final Target target;
    final Effect effect;

    Fault(Target target) {
        this(target, Effect.None);
    }

    Fault(Target target, Effect effect) {
        this.target = target;
        this.effect = effect;
    }

    /** Whether a repair or a hand-over comes of it, which other faults can aim at. */
    boolean leadsToWork() {
        return target == Target.Database && (effect != Effect.None || this == UpgradeFenced);
    }
}
