package dev.continuo.operator.source;

import dev.continuo.api.CdcSource;
import dev.continuo.api.SourceSpec;
import dev.continuo.operator.database.Leftovers;
import dev.continuo.operator.database.SourceKind;
import dev.continuo.operator.deletion.Deletion;
import dev.continuo.operator.status.Conditions;
import dev.continuo.operator.status.Observation;
import dev.continuo.operator.status.Report;
import dev.continuo.operator.status.Verdict;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.WorkerStatus;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of a deleted source's slot, or of what else it made in its database. With neither part,
 * nothing is left there.
 *
 * @param waiting the status to show while the worker may yet drop it
 * @param warning what to tell people if it stays
 */
record SlotOutcome(@Nullable Report waiting, @Nullable Problem warning) {
    private static final SlotOutcome GONE = new SlotOutcome(null, null);

    /** @param cleanUp asks a worker to drop the slot; called only where that is wanted and possible */
    static SlotOutcome of(CdcSource source, boolean everRan, Deletion deletion, Supplier<Observation> cleanUp) {
        Leftovers leftovers = SourceKind.of(source).leftovers();
        if (leftovers == null || source.getSpec().mode() == SourceSpec.Mode.Copy) {
            return GONE;
        }
        if (!everRan) {
            // The slot that it names may be another's, so no SQL is offered. On a rebuilt cluster, it may be its own.
            return stays(
                    leftovers.noun() + "Unchecked",
                    "No worker ran for this source in this cluster. If it ran in an earlier one, look for "
                            + leftovers.description() + ". " + leftovers.harm());
        }
        String leftBehind = leftovers.noun() + "LeftBehind";
        if (leftovers.retainable() && source.getSpec().deletionPolicy().slot() == SourceSpec.SlotPolicy.Retain) {
            return stays(leftovers.noun() + "Retained", leftovers.warning("deletionPolicy.slot is Retain."));
        }
        String whyNoWorker = deletion.whyNoWorker();
        if (whyNoWorker != null) {
            return stays(leftBehind, leftovers.warning(whyNoWorker));
        }
        Observation seen = cleanUp.get();
        if (seen.allAre(WorkerStatus.State.CleanedUp)) {
            return GONE;
        }
        String cause = Verdict.of(seen, Verdict.Continuity.UNKNOWN).message();
        if (!deletion.mayWait()) {
            return stays(
                    leftBehind,
                    leftovers.warning("The clean-up did not end within "
                            + deletion.timeout().toSeconds() + " s: " + cause));
        }
        return new SlotOutcome(
                deletion.waiting(
                        Conditions.continuity(source),
                        cause + " The worker has yet to drop " + leftovers.description() + ".",
                        leftovers.sql()),
                null);
    }

    private static SlotOutcome stays(String reason, String message) {
        return new SlotOutcome(null, Problem.blocked(reason, message));
    }
}
