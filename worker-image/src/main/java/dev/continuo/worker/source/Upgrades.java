package dev.continuo.worker.source;

import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.ResourceId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;

/** What a CdcUpgrade goes through in every source. */
public final class Upgrades {
    private static final Problem RESUME_TOO_EARLY = Problem.blocked(
            "ResumeTooEarly", "Unset resume. It says that the new server is ready, so it comes after Drained.");
    private static final Problem NOT_SETTLED = Problem.blocked(
            "SourceNotSettled",
            "A table is still being loaded or compared, or has a gap or a CdcSnapshot. The upgrade waits for that.");

    private Upgrades() {}

    /** The oldest that is not being deleted. */
    public static Optional<Requests.Upgrade> next(Workplace place) {
        return place.pending().upgrades().stream().filter(one -> !one.abort()).findFirst();
    }

    /**
     * Runs the preflight. Where the upgrade goes no further, its outcome says why.
     *
     * @param settled whether each topic is known to equal its table
     * @param fenceFaults asked only where the request wants a fence
     */
    public static boolean mayBegin(
            Workplace place, Requests.Upgrade request, boolean settled, Callable<List<Problem>> fenceFaults)
            throws Exception {
        List<Problem> found = new ArrayList<>();
        if (request.resume()) {
            found.add(RESUME_TOO_EARLY);
        }
        if (!settled
                || !place.pending().repairs().isEmpty()
                || !place.pending().resends().isEmpty()) {
            found.add(NOT_SETTLED);
        }
        if (request.fence() == Requests.Fence.Triggers) {
            found.addAll(fenceFaults.call());
        }
        Optional<Problem> verdict = Words.together(found);
        if (verdict.isPresent()) {
            place.outcomes().show(Outcome.held(Outcome.Kind.Upgrade, request.name(), verdict.get()));
            return false;
        }
        if (request.preflightOnly()) {
            place.outcomes().show(preflightPassed(request.name()));
            return false;
        }
        return true;
    }

    /** What the application is told when the fence rejects its write. */
    public static String fenceMessage(ResourceId source, String upgrade) {
        return "Writes are paused for the CdcUpgrade " + source.namespace() + "/" + upgrade + ".";
    }

    /** The source's own problem while it waits for the new server. */
    public static Problem drained(String upgrade, String waitingFor) {
        return Problem.transientFault(
                "Upgrading", "The CdcUpgrade " + upgrade + " has drained the source. " + waitingFor);
    }

    public static Outcome drainTimedOut(String name) {
        return Outcome.of(
                Outcome.Kind.Upgrade,
                name,
                Outcome.Phase.Failed,
                "DrainTimeout",
                "The source was not drained within drainTimeout, so writes are allowed again. Do not upgrade. End long"
                        + " transactions, let the source catch up, and apply a CdcUpgrade with another name.");
    }

    private static Outcome preflightPassed(String upgrade) {
        return Outcome.of(
                Outcome.Kind.Upgrade,
                upgrade,
                Outcome.Phase.Checked,
                "PreflightPassed",
                "Nothing stands in the way. Set preflightOnly: false to begin.");
    }
}
