package dev.continuo.operator.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.continuo.api.CdcSource;
import dev.continuo.api.SourceSpec;
import dev.continuo.api.SourceStatus;
import dev.continuo.api.TableTopic;
import dev.continuo.operator.database.SourceKind;
import dev.continuo.operator.status.Completion;
import dev.continuo.operator.status.Conditions;
import dev.continuo.operator.status.Events;
import dev.continuo.operator.status.Figures;
import dev.continuo.operator.status.Notice;
import dev.continuo.operator.status.Report;
import dev.continuo.operator.status.Verdict;
import dev.continuo.protocol.Check;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.Topics;
import dev.continuo.protocol.WorkerStatus;
import io.fabric8.kubernetes.api.model.Condition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds a source's status. */
final class SourceStatuses {
    private static final WorkerStatus.Source NO_FIGURES =
            new WorkerStatus.Source(null, null, null, null, 0, null, List.of(), null, null, null, null);

    private static final Check NOT_CHECKED =
            Check.unknown("NotChecked", "The worker has not checked since it started.");
    private static final int MOST_FORMER_TOPICS = 1000;
    private static final String IMAGE = "ImageComplete";
    private static final String FAILOVER = "FailoverReady";
    private static final String RETENTION = "RetentionHealthy";

    private SourceStatuses() {}

    /** @param applied the config that is now in effect, with every table that has its topic; without one, the topics and the slot stay as they were */
    static SourceStatus of(
            CdcSource source, Report shared, @Nullable SourceConfig applied, List<WorkerStatus> answers, Instant now) {
        WorkerStatus.Source figures = answers.stream()
                .map(WorkerStatus::source)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(NO_FIGURES);
        // A stopped worker keeps its last lag, which is usually 0 and no longer true.
        WorkerStatus.Source measured = answers.stream().anyMatch(answer -> answer.state() == WorkerStatus.State.Stopped)
                ? NO_FIGURES
                : figures;
        SourceKind kind = SourceKind.of(source);
        // The worker may say the same as the kind.
        Report report = shared.warning(Stream.concat(kind.warnings().stream(), figures.warnings().stream())
                .distinct()
                .toList());
        String slot = applied == null || applied.copy() != null ? null : kind.slot();
        WorkerStatus.SnapshotProgress snapshot = figures.snapshot();
        Optional<SourceStatus> before = Optional.ofNullable(source.getStatus());
        return new SourceStatus(
                source.getMetadata().getGeneration(),
                conditions(source, report.verdict(), figures, now),
                report.requiredSql(),
                report.requiredAcls(),
                report.warnings(),
                GapHistory.of(figures.gaps(), before.map(SourceStatus::gaps).orElse(null)),
                kind.title(),
                slot == null ? before.map(SourceStatus::slot).orElse(null) : slot,
                slot == null
                        ? before.map(SourceStatus::slotHosts).orElse(null)
                        : kind.endpoint().hosts(),
                applied == null ? before.map(SourceStatus::topics).orElse(null) : topics(applied),
                applied == null
                        ? before.map(SourceStatus::schemaTopic).orElse(null)
                        : Topics.forSchemas(applied.topicPrefix()),
                applied == null
                        ? before.map(SourceStatus::historyTopic).orElse(null)
                        : SourcePlan.historyTopic(applied),
                applied == null
                        ? before.map(SourceStatus::formerTopics).orElse(null)
                        : formerTopics(source.getStatus(), topics(applied)),
                applied == null
                        ? before.map(SourceStatus::topicConfig).orElse(null)
                        : Optional.ofNullable(source.getSpec().topics().config())
                                .map(config -> config.keySet().stream().sorted().toList())
                                .orElse(null),
                figures.position(),
                Figures.duration(measured.lagSeconds()),
                measured.lagSeconds(),
                measured.lagBytes(),
                Figures.size(figures.retainedLogBytes()),
                figures.retainedLogBytes(),
                figures.equals(NO_FIGURES) ? null : figures.eventsSent(),
                snapshot == null
                        ? null
                        : new SourceStatus.Snapshot(snapshot.rowsDone(), snapshot.rowsTotal(), snapshot.secondsLeft()),
                report.deletionStart());
    }

    /** The events for what has happened between the source's status and the next. */
    static List<Notice> notices(CdcSource source, SourceStatus next, Verdict verdict) {
        List<Notice> notices = new ArrayList<>(GapHistory.notices(
                source.getStatus() == null ? null : source.getStatus().gaps(), next.gaps()));
        notices.addAll(Notice.ofChange(source, verdict));
        for (Condition condition : requireNonNull(next.conditions())) {
            // ImageComplete has none: it is false during every first load, and gaps have their own.
            if (Set.of(FAILOVER, RETENTION).contains(condition.getType())
                    && condition.getStatus().equals("False")
                    && Conditions.find(source, condition.getType())
                            .filter(old -> condition.getReason().equals(old.getReason()))
                            .isEmpty()) {
                notices.add(new Notice(
                        Events.Type.Warning,
                        condition.getReason(),
                        condition.getType() + " is false. " + condition.getMessage()));
            }
        }
        return notices;
    }

    private static List<Condition> conditions(
            CdcSource source, Verdict verdict, WorkerStatus.Source figures, Instant now) {
        Conditions make = new Conditions(source, now);
        List<Condition> all = new ArrayList<>(Conditions.of(source, verdict, now));
        if (source.getSpec().mode() == SourceSpec.Mode.Copy) {
            all.add(Completion.condition(source, verdict, now));
            return all;
        }
        all.add(condition(make, IMAGE, figures.imageComplete()));
        all.add(condition(make, FAILOVER, figures.failoverReady()));
        all.add(condition(make, RETENTION, figures.retentionHealthy()));
        return all;
    }

    private static Condition condition(Conditions make, String type, @Nullable Check reported) {
        Check check = requireNonNullElse(reported, NOT_CHECKED);
        return make.condition(type, check.holds(), check.reason(), check.message());
    }

    private static @Nullable List<String> formerTopics(@Nullable SourceStatus before, List<TableTopic> now) {
        if (before == null || before.topics() == null) {
            return null;
        }
        Set<String> inUse = now.stream().map(TableTopic::topic).collect(Collectors.toSet());
        List<String> former = Stream.concat(
                        before.topics().stream().map(TableTopic::topic),
                        requireNonNullElse(before.formerTopics(), List.<String>of()).stream())
                .filter(topic -> !inUse.contains(topic))
                .distinct()
                .limit(MOST_FORMER_TOPICS)
                .toList();
        return former.isEmpty() ? null : former;
    }

    private static List<TableTopic> topics(SourceConfig config) {
        return config.tables().stream()
                .map(table -> new TableTopic(table.name().toString(), table.topic()))
                .toList();
    }
}
