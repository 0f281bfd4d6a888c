package dev.continuo.operator.page;

import dev.continuo.api.CdcUpgrade;
import dev.continuo.api.Conditioned;
import dev.continuo.operator.status.Conditions;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.client.CustomResource;
import java.util.Set;

/** A resource's state in one word and one colour, read from its conditions. */
record Standing(Tone tone, String reason, String message) {
    private static final Set<String> USERS_TURN = Set.of("Drained", "WaitingForResume");

    /** The most urgent comes first. */
    enum Tone {
        BAD,
        WAITING,
        BUSY,
        PAUSED,
        GOOD
    }

    static Standing of(CustomResource<?, ? extends Conditioned> resource) {
        return Conditions.find(resource, Conditions.READY)
                .filter(ready -> resource.getMetadata().getGeneration().equals(ready.getObservedGeneration()))
                .map(ready -> new Standing(tone(resource, ready), ready.getReason(), message(resource, ready)))
                .orElse(new Standing(Tone.BUSY, "Pending", "The operator has not looked at this spec yet."));
    }

    /** Suspending a pipeline takes its gap out of Ready, and must not hide it. */
    private static String message(CustomResource<?, ? extends Conditioned> resource, Condition ready) {
        return Conditions.find(resource, "Continuous")
                .filter(continuous -> continuous.getStatus().equals("False")
                        && ready.getReason().equals("Suspended"))
                .map(gap -> gap.getMessage() + " " + ready.getMessage())
                .orElse(ready.getMessage());
    }

    private static Tone tone(CustomResource<?, ? extends Conditioned> resource, Condition ready) {
        String reason = ready.getReason();
        if (resource instanceof CdcUpgrade && USERS_TURN.contains(reason)) {
            return Tone.WAITING;
        }
        if (reason.equals("Upgrading") || reason.equals("Repairing")) {
            return Tone.BUSY;
        }
        if (is(resource, "Stalled", "True")
                || is(resource, "Continuous", "False")
                || reason.equals("DifferencesFound")) {
            return Tone.BAD;
        }
        if (ready.getStatus().equals("True")) {
            return Tone.GOOD;
        }
        return is(resource, "Reconciling", "True") ? Tone.BUSY : Tone.PAUSED;
    }

    static boolean is(CustomResource<?, ? extends Conditioned> resource, String type, String status) {
        return Conditions.find(resource, type)
                .filter(condition -> status.equals(condition.getStatus()))
                .isPresent();
    }
}
