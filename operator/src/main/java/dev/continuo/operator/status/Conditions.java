package dev.continuo.operator.status;

import dev.continuo.api.Conditioned;
import dev.continuo.api.Pipeline;
import dev.continuo.operator.status.Verdict.Continuity;
import dev.continuo.operator.status.Verdict.Phase;
import dev.continuo.protocol.Timestamps;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ConditionBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a resource's conditions. Each keeps its transition time while its status stays the same. */
public record Conditions(CustomResource<?, ? extends Conditioned> resource, Instant now) {
    public static final String READY = "Ready";
    static final String CONTINUOUS = "Continuous";

    private static final int MAX_MESSAGE_LENGTH = 4000;

    /** Those of a source or sink. */
    public static List<Condition> of(Pipeline<?, ?> pipeline, Verdict verdict, Instant now) {
        Conditions make = new Conditions(pipeline, now);
        Continuity continuity = verdict.continuity();
        return make.standard(
                verdict, make.build(CONTINUOUS, continuity.status(), continuity.reason(), continuity.message()));
    }

    public static Continuity continuity(Pipeline<?, ?> pipeline) {
        return find(pipeline, CONTINUOUS)
                .map(condition -> new Continuity(condition.getStatus(), condition.getReason(), condition.getMessage()))
                .orElse(Continuity.UNKNOWN);
    }

    public static Optional<Condition> find(CustomResource<?, ? extends Conditioned> resource, String type) {
        return Optional.<Conditioned>ofNullable(resource.getStatus())
                .map(Conditioned::conditions)
                .flatMap(all -> all.stream()
                        .filter(condition -> type.equals(condition.getType()))
                        .findFirst());
    }

    public static String shortened(String message) {
        return message.length() <= MAX_MESSAGE_LENGTH ? message : message.substring(0, MAX_MESSAGE_LENGTH - 3) + "...";
    }

    /** The three that kstatus reads, and then the kind's own. */
    public List<Condition> standard(Verdict verdict, Condition... own) {
        Phase phase = verdict.phase();
        return Stream.concat(
                        Stream.of(
                                condition(READY, phase == Phase.Ready, verdict.reason(), verdict.message()),
                                terse("Reconciling", phase == Phase.Progressing || phase == Phase.Retrying, verdict),
                                terse("Stalled", phase == Phase.Stalled, verdict)),
                        Stream.of(own))
                .toList();
    }

    /** @param holds null for unknown */
    public Condition condition(String type, @Nullable Boolean holds, String reason, String message) {
        return build(type, holds == null ? "Unknown" : holds ? "True" : "False", reason, message);
    }

    /** One that has a message only while it holds. */
    public Condition terse(String type, boolean holds, Verdict verdict) {
        return condition(type, holds, verdict.reason(), holds ? verdict.message() : "");
    }

    private Condition build(String type, String status, String reason, String message) {
        return new ConditionBuilder()
                .withType(type)
                .withStatus(status)
                .withReason(reason)
                .withMessage(shortened(message))
                .withObservedGeneration(resource.getMetadata().getGeneration())
                .withLastTransitionTime(find(resource, type)
                        .filter(before -> status.equals(before.getStatus()))
                        .map(Condition::getLastTransitionTime)
                        .orElse(Timestamps.of(now)))
                .build();
    }
}
