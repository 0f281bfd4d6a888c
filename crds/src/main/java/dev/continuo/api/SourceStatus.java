package dev.continuo.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A figure is absent while the worker does not report it. */
public record SourceStatus(
        @JsonPropertyDescription("The generation of the spec that this status describes.") @Nullable
        Long observedGeneration,

        @JsonPropertyDescription(
                "Ready, Reconciling, Stalled, Continuous, ImageComplete, FailoverReady and RetentionHealthy. A copy has Complete in place of the last three.")
        @Nullable
        List<Condition> conditions,

        @JsonPropertyDescription("Statements for you to run in the database.") @Nullable
        List<String> requiredSql,

        @JsonPropertyDescription("What to grant the worker's Kafka user, where the operator does not.") @Nullable
        List<String> requiredAcls,

        @JsonPropertyDescription("Things to know that do not stop the capture.") @Nullable
        List<String> warnings,

        @JsonPropertyDescription("The open gaps and the latest repaired ones, oldest first.") @Nullable
        List<SourceGap> gaps,

        @JsonPropertyDescription("The kind of database, and whether it is a preview.") @Nullable
        String database,

        @JsonPropertyDescription("PostgreSQL's replication slot, once a worker has been started.") @Nullable
        String slot,

        @JsonPropertyDescription("The hosts on which this source holds that slot.") @Nullable
        List<String> slotHosts,

        @JsonPropertyDescription("The topics that this source writes.") @Nullable
        List<TableTopic> topics,

        @JsonPropertyDescription("The topic that holds the tables' column types.") @Nullable
        String schemaTopic,

        @JsonPropertyDescription("The topic that holds the database's DDL, where it takes that to read the log.")
        @Nullable
        String historyTopic,

        @JsonPropertyDescription(
                "The topics of the last 1,000 tables that are no longer captured. deletionPolicy.topics covers them too.")
        @Nullable
        List<String> formerTopics,

        @JsonPropertyDescription("The keys of topics.config that are in effect.") @Nullable
        List<String> topicConfig,

        @JsonPropertyDescription("The checkpoint's place in the database's log.") @Nullable
        String position,

        @JsonPropertyDescription("lagSeconds, for reading.") @Nullable
        String lag,

        @JsonPropertyDescription("How far Kafka is behind the database, in time.") @Nullable
        Long lagSeconds,

        @JsonPropertyDescription("How far Kafka is behind the database, in bytes of log.") @Nullable
        Long lagBytes,

        @JsonPropertyDescription("retainedLogBytes, for reading.") @Nullable
        String retainedLog,

        @JsonPropertyDescription("The log that the database keeps.") @Nullable
        Long retainedLogBytes,

        @JsonPropertyDescription("Events sent since the worker started.") @Nullable
        Long eventsSent,

        @JsonPropertyDescription("The progress of a running snapshot.") @Nullable
        Snapshot snapshot,

        @JsonPropertyDescription("When the clean-up of a deletion began.") @Nullable
        String deletionStartedAt)
        implements PipelineStatus {

    public record Snapshot(
            @JsonPropertyDescription("Rows read so far.") Long rowsDone,

            @JsonPropertyDescription("The database's estimate of all rows.")
            Long rowsTotal,

            @JsonPropertyDescription("An estimate of the time left.") @Nullable
            Long secondsLeft) {}
}
