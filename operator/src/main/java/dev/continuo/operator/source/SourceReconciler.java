package dev.continuo.operator.source;

import dev.continuo.api.CdcSource;
import dev.continuo.api.OnCall;
import dev.continuo.api.SourceSpec;
import dev.continuo.api.SourceStatus;
import dev.continuo.operator.Settings;
import dev.continuo.operator.deletion.Deletion;
import dev.continuo.operator.deletion.Deletions;
import dev.continuo.operator.oneoff.RequestWatches;
import dev.continuo.operator.oneoff.Sighting;
import dev.continuo.operator.oneoff.Sightings;
import dev.continuo.operator.status.Completion;
import dev.continuo.operator.status.Report;
import dev.continuo.operator.status.StatusWriter;
import dev.continuo.operator.worker.WorkerId;
import dev.continuo.operator.worker.WorkerPlan;
import dev.continuo.operator.worker.Workers;
import dev.continuo.operator.worker.Workers.Rollout;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import io.javaoperatorsdk.operator.api.reconciler.Cleaner;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.DeleteControl;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.MaxReconciliationInterval;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps a worker running for each CdcSource, and has it clean up in its database before the source goes. */
@ControllerConfiguration(
        name = "cdcsource",
        finalizerName = Deletions.FINALIZER,
        generationAwareEventProcessing = false,
        maxReconciliationInterval = @MaxReconciliationInterval(interval = 15, timeUnit = TimeUnit.SECONDS))
public final class SourceReconciler implements Reconciler<CdcSource>, Cleaner<CdcSource> {
    private final Settings settings;
    private final Workers workers;
    private final StatusWriter statuses;
    private final Deletions deletions;
    private final Sightings sightings;
    private final Selections selections = new Selections();

    public SourceReconciler(
            Settings settings, Workers workers, StatusWriter statuses, Deletions deletions, Sightings sightings) {
        this.settings = settings;
        this.workers = workers;
        this.statuses = statuses;
        this.deletions = deletions;
        this.sightings = sightings;
    }

    @Override
    public List<EventSource<?, CdcSource>> prepareEventSources(EventSourceContext<CdcSource> context) {
        return Stream.concat(
                        Workers.watches(WorkerId.Role.SOURCE, context).stream(),
                        RequestWatches.ofSource(context).stream())
                .toList();
    }

    @Override
    public UpdateControl<CdcSource> reconcile(CdcSource source, Context<CdcSource> context) {
        return UpdateControl.<CdcSource>noUpdate().rescheduleAfter(run(source, context));
    }

    private Duration run(CdcSource source, Context<CdcSource> context) {
        Requests requests = RequestWatches.requestsFor(source, context);
        List<TableName> selected = selections.of(source);
        boolean rests = Completion.mayRest(source, requests);
        Rollout rollout = workers.rollOut(source, context, requests, around -> {
            WorkerPlan plan = SourcePlan.toRun(source, selected, around);
            Claims.check(source, context.getPrimaryCache().list().toList(), settings::tenant);
            return rests ? plan.withoutPods() : plan;
        });
        if (rollout.applied() == null) {
            workers.restrict(source, Set.of());
        }
        if (rests) {
            // The status keeps the worker's last figures.
            workers.stop(source, context);
            return sightings
                    .post(source, Completion.VERDICT, rollout.observation(), requests)
                    .nextLook();
        }
        Report report =
                Report.of(source, rollout.observation(), rollout.requiredAcls()).warning(rollout.warnings());
        SourceConfig applied =
                rollout.applied() == null ? null : rollout.applied().source();
        if (applied != null) {
            applied = applied.withTables(SourcePlan.captured(applied, selected));
        }
        Sighting sighting = sightings.post(source, report.verdict(), rollout.observation(), requests);
        SourceStatus status =
                SourceStatuses.of(source, report, applied, rollout.observation().answers(), Instant.now());
        statuses.write(context, new CdcSource(), status, SourceStatuses.notices(source, status, report.verdict()));
        return selections.note(source, rollout.observation().answers()) ? Duration.ZERO : sighting.nextLook();
    }

    @Override
    public DeleteControl cleanup(CdcSource source, Context<CdcSource> context) {
        if (OnCall.PROTECT.isSetOn(source)) {
            return DeleteControl.noFinalizerRemoval().rescheduleAfter(run(source, context));
        }
        Deletion deletion = deletions.observe(source);
        boolean everRan = workers.exist(source, context) || source.hasStreamed();
        SlotOutcome outcome = SlotOutcome.of(
                source,
                everRan,
                deletion,
                () -> workers.rollOut(source, context, Requests.NONE, around -> SourcePlan.toCleanUp(source, around))
                        .observation());

        Set<String> topics = source.getSpec().deletionPolicy().topics() == SourceSpec.TopicsPolicy.Delete
                ? Claims.ownTopics(source, context.getPrimaryCache().list().toList())
                : Set.of();
        Optional<Report> waiting =
                Optional.ofNullable(outcome.waiting()).or(() -> deletions.release(source, deletion, topics));
        if (waiting.isPresent()) {
            Report report = waiting.get();
            statuses.write(
                    context,
                    new CdcSource(),
                    SourceStatuses.of(source, report, null, List.of(), deletion.now()),
                    report.verdict());
            return DeleteControl.noFinalizerRemoval()
                    .rescheduleAfter(report.verdict().nextLook());
        }
        if (outcome.warning() != null) {
            // Only a worker's clean-up lifts a fence.
            String fenced = RequestWatches.requestsFor(source, context).upgrades().stream()
                    .limit(1)
                    .map(upgrade -> "Writes may still be fenced: run status.requiredSql of the CdcUpgrade "
                            + upgrade.name() + ". ")
                    .collect(Collectors.joining());
            deletions.warn(
                    source,
                    outcome.warning().reason(),
                    fenced + outcome.warning().message());
        }
        selections.forget(source);
        return DeleteControl.defaultDelete();
    }
}
