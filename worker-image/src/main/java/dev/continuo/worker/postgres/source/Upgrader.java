package dev.continuo.worker.postgres.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.Gap;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Outcome.Kind;
import dev.continuo.protocol.Outcome.Phase;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.postgres.source.Handover.Ending;
import dev.continuo.worker.postgres.source.Handover.Step;
import dev.continuo.worker.runtime.Restart;
import dev.continuo.worker.source.Upgrades;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out a {@link Handover}: it begins, drains and ends it here, and {@link Resumer} has the part between. */
final class Upgrader {
    private static final Logger LOG = LoggerFactory.getLogger(Upgrader.class);
    private static final Duration TICK = Duration.ofMillis(200);
    private static final Duration SLOW_TICK = Duration.ofSeconds(2);

    private final Context context;
    private final Checkpoint checkpoint;
    private final Provisioner provisioner;
    private final Fence fence;

    private final List<TableName> tables;
    private final Set<String> fenced = new HashSet<>();
    private @Nullable String fenceRevision;
    private @Nullable Marker marker;

    Upgrader(Context context, Provisioner provisioner) {
        this.context = context;
        this.checkpoint = context.checkpoint();
        this.provisioner = provisioner;
        this.fence =
                new Fence(context.source().postgres(), context.connections().connector());

        this.tables = context.source().tableNames();
    }

    /** The steps that need no stream, or must not wait for one. */
    void beforeStreaming(Reader reader) throws Exception {
        Handover handover = checkpoint.handover();
        if (handover == null) {
            return;
        }
        switch (handover.step()) {
            case Draining -> {
                showDraining(handover, "Waiting for the source to stream.");
                endIfAsked(
                        handover,
                        handover.whileDraining(new Handover.Draining(
                                System.currentTimeMillis(), isAborted(handover), false, null, false)));
            }
            case DroppingSlot, Drained -> new Resumer(context, provisioner, reader, fence).run();
            case Lifting, Repairing, Over -> {}
        }
        finishIfDone();
    }

    void whileStreaming(Continuity continuity) throws Exception {
        boolean leftovers = fence.exists(context.control());
        while (true) {
            Handover handover = checkpoint.handover();
            if (handover == null) {
                Optional<Requests.Upgrade> next = Upgrades.next(context);
                leftovers = leftovers && !removeLeftovers();
                if (next.isPresent() ? !begin(next.get(), continuity) : leftovers) {
                    Thread.sleep(SLOW_TICK.toMillis());
                }
            } else if (handover.step() == Step.Draining) {
                drain(handover, continuity);
            } else {
                finishIfDone();
            }
            Thread.sleep(TICK.toMillis());
        }
    }

    private boolean removeLeftovers() {
        try {
            fence.lift();
            return fence.remove();
        } catch (SQLException e) {
            LOG.warn("Cannot remove what the fence left, and will try again at the next start", e);
            return true;
        }
    }

    private boolean begin(Requests.Upgrade request, Continuity continuity) throws Exception {
        if (Upgrades.mayBegin(
                context,
                request,
                continuity.isSettled(),
                () -> fence.preflight(context.control(), tables, provisioner.settings()))) {
            save(Handover.begin(request, System.currentTimeMillis()));
        }
        return checkpoint.handover() != null;
    }

    private void drain(Handover handover, Continuity continuity) throws Exception {
        Boolean passed = marker == null ? null : Boolean.valueOf(marker.isPassed(checkpoint));
        if (Boolean.TRUE.equals(passed)) {
            continuity.recheck();
        }
        boolean up = fenceRevision != null && fenceRevision.equals(fence.revision(context.control(), tables));
        Handover.Action action = handover.whileDraining(new Handover.Draining(
                System.currentTimeMillis(), isAborted(handover), up, passed, continuity.isSettled()));
        endIfAsked(handover, action);
        switch (action) {
            case RAISE_FENCE -> raiseFence(handover);
            case WRITE_MARKER -> {
                marker = Marker.write(
                        context.control(), context.source().postgres().slot());
                showDraining(handover, "Sending the last changes.");
            }
            case SAVE_DRAINED -> {
                int version = context.control().getMetaData().getDatabaseMajorVersion();
                save(handover.with(new Handover.Drain(
                                version, requireNonNull(marker).xid(), requireNonNullElse(fenceRevision, ""), false))
                        .at(Step.DroppingSlot));
                throw new Restart("the source is drained");
            }
            default -> {}
        }
    }

    private void raiseFence(Handover handover) throws SQLException {
        if (fenceRevision != null) {
            fenced.clear();
        }
        marker = null;
        fenceRevision = null;
        showDraining(handover, "Raising the fence.");
        String message = Upgrades.fenceMessage(context.id(), handover.name());
        Optional<String> busy =
                fence.raise(tables, message, new Fence.Term(handover.name(), handover.deadlineMillis()), fenced);
        if (busy.isPresent()) {
            showDraining(
                    handover, "Waiting for an open or prepared transaction that has written to " + busy.get() + ".");
        } else {
            fenceRevision = fence.revision(context.control(), tables);
            fenced.clear();
        }
    }

    private void endIfAsked(Handover handover, Handover.Action action) throws InterruptedException {
        if (action == Handover.Action.ABORT || action == Handover.Action.GIVE_UP) {
            save(handover.lifting(action == Handover.Action.ABORT ? Ending.Aborted : Ending.TimedOut));
        }
    }

    private void finishIfDone() throws SQLException, InterruptedException {
        Handover handover = checkpoint.handover();
        if (handover == null || (handover.step() != Step.Lifting && handover.step() != Step.Repairing)) {
            return;
        }
        if (handover.step() == Step.Lifting) {
            if (handover.isFenced()) {
                fence.lift();
            }
            save(handover.at(Step.Repairing));
        }
        Ending ending = isAborted(handover) ? Ending.Aborted : handover.ending();
        List<Gap> gaps = checkpoint.gaps().open();
        if (ending == Ending.Complete && !gaps.isEmpty()) {
            show(
                    handover.name(),
                    Phase.Running,
                    "Repairing",
                    "Writes are allowed, and the source is repairing its topics. See its status.");
            return;
        }
        context.outcomes().finish(outcome(handover.name(), ending), Map.of(Handover.KEY, handover.at(Step.Over)));

        throw new Restart("the hand-over has ended");
    }

    private static Outcome outcome(String name, Ending ending) {
        return switch (ending) {
            case Complete ->
                Outcome.of(
                        Kind.Upgrade,
                        name,
                        Phase.Complete,
                        "Complete",
                        "The source has its new slot, and writes are allowed.");
            case Aborted ->
                Outcome.of(
                        Kind.Upgrade, name, Phase.Aborted, "Aborted", "The source has a slot, and writes are allowed.");
            case TimedOut -> Upgrades.drainTimedOut(name);
        };
    }

    private boolean isAborted(Handover handover) {
        return context.pending().upgrades().stream().anyMatch(one -> one.name().equals(handover.name()) && one.abort());
    }

    private void save(Handover next) throws InterruptedException {
        checkpoint.save(Map.of(Handover.KEY, next));

        LOG.info("CdcUpgrade {}: {}", next.name(), next.step());
    }

    private void showDraining(Handover handover, String doing) {
        context.outcomes()
                .show(Outcome.of(
                                Kind.Upgrade,
                                handover.name(),
                                Phase.Running,
                                "Draining",
                                doing + " Do not upgrade yet.")
                        .withSql(handover.isFenced() ? List.of(fence.liftSql()) : List.of()));
    }

    private void show(String name, Phase phase, String reason, String message) {
        context.outcomes().show(Outcome.of(Kind.Upgrade, name, phase, reason, message));
    }
}
