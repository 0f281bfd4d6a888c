package dev.continuo.operator.oneoff;

import dev.continuo.api.OneOffStatus;
import dev.continuo.operator.status.Conditions;
import dev.continuo.operator.status.Verdict;
import dev.continuo.operator.status.Verdict.Phase;
import dev.continuo.protocol.Outcome;
import io.fabric8.kubernetes.api.model.Condition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where one request stands, decided from the worker's outcome and the state of its source or sink.
 *
 * @param outcome null while the worker gives none
 */
record Progress(Verdict verdict, @Nullable Outcome outcome) {
    static final String COMPLETE = "Complete";
    private static final int MOST_WARNINGS = 100;

    /** A source's reason while an upgrade has drained it, which is no news to that upgrade. */
    private static final String UPGRADING = "Upgrading";

    static Progress of(Outcome.Kind kind, String request, Target target) {
        return of(kind, request, target, target.outcome(kind, request).orElse(null));
    }

    static Progress of(Outcome.Kind kind, String request, Target target, @Nullable Outcome outcome) {
        Sighting seen = target.sighting();
        if (seen == null) {
            return without(
                    Phase.Retrying,
                    target.kind().replace("Cdc", "") + "Missing",
                    target.title() + " does not exist in this namespace, or is being deleted. This waits for it.");
        }
        Verdict theirs = seen.verdict();
        boolean ownDoing = kind == Outcome.Kind.Upgrade && theirs.reason().equals(UPGRADING);
        String state = ownDoing ? "" : " " + target.title() + " is " + theirs.reason() + ": " + theirs.message();
        if (outcome == null) {
            // A gap is what a repair is for.
            boolean stalled = theirs.phase() == Phase.Stalled
                    && !(kind == Outcome.Kind.Repair && theirs.continuity().isGap());
            return without(
                    stalled ? Phase.Stalled : Phase.Progressing,
                    "WaitingForWorker",
                    whyNoOutcome(seen.requests().names(kind), request) + (theirs.phase() == Phase.Ready ? "" : state));
        }
        boolean heldUp = !outcome.phase().isFinal()
                && (theirs.isTrouble() || theirs.phase() == Phase.Paused)
                && !theirs.reason().equals(outcome.reason());
        Phase phase = switch (outcome.phase()) {
            case Running, Drained, Aborted -> Phase.Progressing;
            case Checked, Complete -> Phase.Ready;
            case Blocked, Failed -> Phase.Stalled;
        };
        return new Progress(verdict(phase, outcome.reason(), outcome.message() + (heldUp ? state : "")), outcome);
    }

    static Progress without(Phase phase, String reason, String message) {
        return new Progress(verdict(phase, reason, message), null);
    }

    private static Verdict verdict(Phase phase, String reason, String message) {
        return new Verdict(phase, reason, message, List.of(), Verdict.Continuity.UNKNOWN);
    }

    private static String whyNoOutcome(List<String> requested, String request) {
        if (!requested.contains(request) && requested.size() >= RequestLists.LIMIT) {
            return "A worker is given " + RequestLists.LIMIT
                    + " of a kind at a time, and older ones have not finished.";
        }
        return "The worker has no word on this at present."
                + (requested.indexOf(request) > 0 ? " It takes the older " + requested.get(0) + " first." : "");
    }

    Progress saying(Phase phase, String reason, String message) {
        return new Progress(verdict(phase, reason, message), outcome);
    }

    boolean is(Outcome.Phase phase) {
        return outcome != null && outcome.phase() == phase;
    }

    @Nullable
    String finishedAt() {
        return outcome == null || !outcome.phase().isFinal() ? null : outcome.finishedAt();
    }

    /** Silence keeps what the worker last said: a fence's statement is needed most when the worker is gone. */
    @Nullable
    List<String> requiredSql(@Nullable OneOffStatus before) {
        if (outcome == null) {
            return before == null ? null : before.requiredSql();
        }
        return outcome.requiredSql().isEmpty() ? null : outcome.requiredSql();
    }

    @Nullable
    List<String> warnings() {
        return outcome == null || outcome.warnings().isEmpty()
                ? null
                : outcome.warnings().stream().limit(MOST_WARNINGS).toList();
    }

    Condition complete(Conditions make) {
        return make.terse(COMPLETE, is(Outcome.Phase.Complete), verdict);
    }
}
