package dev.continuo.worker.postgres.source;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Adoption;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Problem;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decides where a stopped connector's stream goes on. It only compares facts.
 *
 * <p>Offsets name no server and no slot. So nothing that the slot still holds is skipped, unless the log has the offsets'
 * own transaction at their place. That transaction comes again unless it is known to have ended, since the connector may
 * have stopped in the middle of it.
 */
final class Seam {
    sealed interface Verdict {}

    record Start(Position position) implements Verdict {}

    record Gap(Problem problem) implements Verdict {}

    /** Where the log has the offsets' transaction, seen from their place. */
    enum Own {
        EndsThere,
        IsNext,
        Elsewhere
    }

    /** @param first the first transaction that the slot would send */
    record Replayed(@Nullable Transaction first, Own own) {}

    private Seam() {}

    /**
     * What shows without reading the log.
     *
     * @param republished whether the publication, or a table's place in it, is younger than the offsets
     */
    static Optional<Problem> obstacle(
            Adoption.Offset offset, String name, @Nullable Slot slot, Lsn walEnd, boolean republished) {
        Lsn stop = new Lsn(offset.lsn());
        if (slot == null || !slot.usable()) {
            return gap(
                    GapReason.SlotMissing,
                    "This database has no logical slot " + name + ", so the changes after the offsets' " + stop
                            + " cannot be read. Check hosts and database, and that postgres.slot is the connector's slot.name.");
        }
        if (slot.invalidation() != null) {
            return gap(
                    GapReason.SlotInvalidated,
                    "PostgreSQL invalidated the connector's slot " + name + " (" + slot.invalidation()
                            + "), so the changes after the offsets' " + stop + " cannot be read.");
        }
        if (offset.inSnapshot()) {
            return gap(
                    GapReason.SnapshotUnfinished,
                    "The offsets were stored in the middle of a snapshot, so the topics may lack rows. Let the connector"
                            + " finish it, stop it, and export them again.");
        }
        if (stop.isAfter(walEnd)) {
            return Optional.of(foreign("The offsets are at " + stop + ", past the end of this server's log."));
        }
        return republished
                ? gap(
                        GapReason.TableChanged,
                        "The publication was made or altered after the offsets were stored, so it may have hidden"
                                + " changes. Resume the connector until it has sent a change, stop it, and export them again.")
                : Optional.empty();
    }

    /** @param confirmed where the slot is */
    static Verdict locate(Adoption.Offset offset, String name, Lsn confirmed, Replayed log) {
        Lsn stop = new Lsn(offset.lsn());
        Position atSlot = Position.at(confirmed);
        Transaction first = log.first();
        if (confirmed.isAfter(stop)) {
            // Whatever the slot has passed was committed before a transaction that the connector had reached.
            boolean nothingBetween = offset.streamed() && first != null && first.xid() == requireNonNull(offset.xid());
            return nothingBetween
                    ? new Start(atSlot)
                    : new Gap(Problem.gap(
                            GapReason.SlotAhead,
                            "The slot " + name + " is at " + confirmed + ", past the offsets' " + stop
                                    + ", and nothing shows that the changes between were sent. If the offsets are from"
                                    + " before the connector stopped, export them again."));
        }
        if (confirmed.equals(stop) || !offset.streamed()) {
            return new Start(atSlot);
        }
        if (log.own() == Own.Elsewhere || first == null) {
            return new Gap(foreign(
                    "This server's log does not have the offsets' transaction " + offset.xid() + " at " + stop + "."));
        }
        // The slot stays behind until the stream runs. Till then the guard tells this history by its first transaction,
        // which it looks for only up to the position. Where that one ends later, there is nothing to skip.
        boolean firstEndsLater = log.own() == Own.IsNext && first.xid() == requireNonNull(offset.xid());
        return new Start(firstEndsLater ? atSlot : atSlot.after(first, stop));
    }

    private static Problem foreign(String seen) {
        return Problem.gap(
                GapReason.HistoryDiverged,
                seen + " They are another connector's, or the server was restored. Check the offsets, hosts,"
                        + " and the names of the slot and the publication.");
    }

    private static Optional<Problem> gap(GapReason reason, String message) {
        return Optional.of(Problem.gap(reason, message));
    }
}
