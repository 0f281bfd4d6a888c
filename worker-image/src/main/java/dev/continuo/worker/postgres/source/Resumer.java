package dev.continuo.worker.postgres.source;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Outcome.Kind;
import dev.continuo.protocol.Outcome.Phase;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.Timestamps;
import dev.continuo.worker.image.Comparison;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.postgres.source.Handover.Step;
import dev.continuo.worker.source.Gaps;
import dev.continuo.worker.source.TableComparer;
import dev.continuo.worker.source.Upgrades;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The part of a {@link Handover} without a slot: it drops the old one, waits for the new server, and starts there. */
final class Resumer {
    private static final Logger LOG = LoggerFactory.getLogger(Resumer.class);
    private static final Duration TICK = Duration.ofMillis(500);
    private static final Duration COMPARE_AGAIN_AFTER = Duration.ofMinutes(1);

    /**
     * {@code pg_upgrade} carries the transaction counter over, and makes a new catalog for the old files. So a table's
     * rows are older than the drain, and its catalog row is younger. No restore gives that, whatever OIDs it happens on.
     */
    private static final String HAS_OLD_FILES = """
        SELECT EXISTS (SELECT FROM pg_class c JOIN pg_type t ON t.oid = c.reltype WHERE c.oid = ANY (?::bigint[]::oid[])
            AND c.relkind = 'r' AND age(c.relfrozenxid) >= age(?::text::xid) AND age(t.xmin) < age(?::text::xid))
        """;

    private final Context context;
    private final Checkpoint checkpoint;
    private final Provisioner provisioner;
    private final Reader reader;
    private final Fence fence;
    private @Nullable String fenceRevision;
    private @Nullable Outlet outlet;
    private long compareAtNanos = System.nanoTime();

    Resumer(Context context, Provisioner provisioner, Reader reader, Fence fence) {
        this.context = context;
        this.checkpoint = context.checkpoint();
        this.provisioner = provisioner;
        this.reader = reader;
        this.fence = fence;
    }

    /** Returns once the source has a slot again. The server's shutdown ends the attempt, and the next one comes back here. */
    void run() throws Exception {
        Handover handover = requireNonNull(checkpoint.handover());
        Handover.Server server = observeServer(handover);
        if (handover.step() == Step.DroppingSlot) {
            if (handover.isFenced()) {
                fence.holdForGood();
            }
            if (server == Handover.Server.Same) {
                if (mayHoldLaterWrites(handover)) {
                    checkpoint.save(Map.of(Handover.KEY, handover.lifting(Handover.Ending.TimedOut)));
                    return;
                }
                // One that is left would make pg_upgrade and managed services refuse.
                Slot.drop(context.control(), context.source().postgres().slot());
            }
            checkpoint.save(Map.of(Handover.KEY, handover.at(Step.Drained)));
            LOG.info("CdcUpgrade {}: {}", handover.name(), Step.Drained);
        }
        while (requireNonNull(checkpoint.handover()).step() == Step.Drained) {
            if (step(requireNonNull(checkpoint.handover()), server)) {
                context.kafka().renewClaim();
                Thread.sleep(TICK.toMillis());
            }
        }
    }

    /** The fence's deadline can pass between the drain and the drop, as while the worker is away. */
    private boolean mayHoldLaterWrites(Handover handover) throws SQLException {
        return handover.isFenced()
                && !requireNonNull(handover.drain()).fenceRevision().equals(observeFence(handover))
                && Slot.observe(context.control(), context.source().postgres().slot()) != null;
    }

    /** Answers whether to wait. */
    private boolean step(Handover handover, Handover.Server server) throws Exception {
        Requests pending = context.pending();
        Optional<Requests.Upgrade> request = pending.upgrades().stream()
                .filter(one -> one.name().equals(handover.name()))
                .findFirst();
        boolean abort = request.map(Requests.Upgrade::abort).orElse(false);
        fenceRevision = observeFence(handover);
        Handover.Action action = handover.whileDrained(new Handover.Waiting(
                server,
                fenceRevision,
                abort,
                request.map(Requests.Upgrade::resume).orElse(false),
                !pending.repairs().isEmpty()));
        Handover lifting = handover.lifting(abort ? Handover.Ending.Aborted : Handover.Ending.Complete);
        Handover.Drain drain = requireNonNull(handover.drain());
        switch (action) {
            case WAIT ->
                show(
                        handover,
                        "Drained",
                        "Every change is in Kafka and the slot is gone. Upgrade the database now, and"
                                + " change the source's hosts if its address moves."
                                + (drain.breached() ? " The fence was touched, so a repair will follow." : ""));
            case WAIT_FOR_RESUME ->
                show(
                        handover,
                        "WaitingForResume",
                        "Another server answers. Set resume: true once it has all the data.");
            case NOTE_BREACH ->
                checkpoint.save(Map.of(
                        Handover.KEY, handover.with(new Handover.Drain(drain.majorVersion(), drain.xid(), "", true))));
            case RESUME ->
                anchor(lifting, server == Handover.Server.Same ? (old, now) -> old : Layout::withRevisionOf, null);
            case COMPARE_AND_RESUME -> {
                Set<Layout> compared = provisioner.observeCatalog().tables().stream()
                        .map(CatalogFacts.Table::layout)
                        .collect(Collectors.toSet());
                if (System.nanoTime() - compareAtNanos >= 0 && copyIsEqual(handover)) {
                    anchor(lifting, (old, now) -> compared.contains(now) ? now : Layout.UNKNOWN, null);
                }
            }
            case RESUME_AND_REPAIR -> anchor(lifting, (old, now) -> old, Gaps.Consent.Given);
            case RESUME_WITH_GAP -> anchor(lifting, (old, now) -> old, Gaps.Consent.Explicit);
            default -> throw new IllegalStateException(action + " is no action for a drained source");
        }
        return handover.equals(checkpoint.handover());
    }

    private Handover.Server observeServer(Handover handover) throws SQLException {
        Lineage lineage = requireNonNull(checkpoint.lineage());
        if (Guard.server(lineage, requireNonNull(checkpoint.position()), provisioner.identity())
                .isEmpty()) {
            return Handover.Server.Same;
        }
        Handover.Drain drain = requireNonNull(handover.drain());
        List<CatalogFacts.Table> tables = provisioner.observeCatalog().tables();
        boolean sameOids = drainedTables().stream()
                .allMatch(name -> tables.stream()
                        .anyMatch(table -> table.name().equals(name)
                                && table.oid()
                                        == lineage.find(name).orElseThrow().oid()));
        long[] leaves = tables.stream()
                .flatMap(table -> table.layout().partitions().stream())
                .mapToLong(Long::longValue)
                .toArray();
        String xid = Long.toString(drain.xid());
        return sameOids
                        && context.control().getMetaData().getDatabaseMajorVersion() > drain.majorVersion()
                        && Sql.row(context.control(), HAS_OLD_FILES, row -> row.getBoolean(1), leaves, xid, xid)
                ? Handover.Server.Upgraded
                : Handover.Server.Other;
    }

    /** Without any that were added to the spec since. */
    private List<TableName> drainedTables() {
        return context.source().tables().stream()
                .map(SourceConfig.Table::name)
                .filter(requireNonNull(checkpoint.lineage())::isLoaded)
                .toList();
    }

    private boolean copyIsEqual(Handover handover) throws Exception {
        show(
                handover,
                "Comparing",
                "Comparing the new server's tables with the topics. Writes stay fenced until then.");
        provisioner.preflightAnchor();
        if (outlet == null) {
            outlet = Outlet.open(context, List.of(), provisioner.identity().database());
        }
        List<CapturedTable> tables = provisioner.tablesUnchecked(drainedTables());
        TableComparer comparer = new TableComparer(context, new SnapshotScans(outlet, reader, tables), () -> {});
        for (CapturedTable table : tables) {
            Outcome.Table found = comparer.compare(
                    table.entry(),
                    new Comparison.Scope(
                            context.coverage(table.name(), table.rules()).checked(), false),
                    0,
                    counts -> false);
            if (found.differences() > 0) {
                compareAtNanos = System.nanoTime() + COMPARE_AGAIN_AFTER.toNanos();
                hold(
                        handover,
                        Phase.Blocked,
                        Problem.blocked(
                                "CopyDiffers",
                                "On the new server, " + table.name() + " lacks " + found.extra() + " rows, has "
                                        + found.missing() + " more and "
                                        + found.changed()
                                        + " changed. Writes stay fenced. Restore it again, or accept it as it is with a"
                                        + " CdcSnapshot of mode Repair."));
                return false;
            }
        }
        return true;
    }

    /** @param repair who may repair the gap that this leaves; null where it leaves none */
    private void anchor(Handover lifting, BinaryOperator<Layout> carry, Gaps.@Nullable Consent repair)
            throws Exception {
        show(lifting, "Resuming", "Making the new slot. If this lasts, see the source's status.");
        provisioner.anchor(carry, () -> {
            // Comparing and making a slot can take long, and the fence may have been lifted by hand meanwhile.
            Gaps.Consent consent = repair == null && !Objects.equals(fenceRevision, observeFence(lifting))
                    ? Gaps.Consent.Given
                    : repair;
            if (consent == null) {
                return Map.of(Handover.KEY, lifting);
            }
            Problem cause = Problem.gap(
                    consent == Gaps.Consent.Given ? GapReason.SlotMissing : GapReason.DifferentDatabase,
                    "The tables may have changed while the CdcUpgrade " + lifting.name() + " had no slot.");
            return Map.of(
                    Handover.KEY,
                    lifting,
                    Gaps.KEY,
                    checkpoint
                            .gaps()
                            .opening(cause, drainedTables(), checkpoint.positionText(), consent, Timestamps.now()));
        });
    }

    private @Nullable String observeFence(Handover handover) throws SQLException {
        return handover.isFenced() ? fence.revision(context.control(), drainedTables()) : null;
    }

    private void show(Handover handover, String reason, String message) {
        hold(handover, Phase.Drained, Problem.transientFault(reason, message));
    }

    private void hold(Handover handover, Phase phase, Problem why) {
        context.outcomes()
                .show(Outcome.of(Kind.Upgrade, handover.name(), phase, why.reason(), why.message())
                        .withSql(handover.isFenced() ? List.of(fence.liftSql()) : List.of()));
        context.health().undecided();
        context.health().stopped(Upgrades.drained(handover.name(), why.message()));
    }
}
