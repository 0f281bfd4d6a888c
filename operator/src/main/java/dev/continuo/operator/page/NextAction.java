package dev.continuo.operator.page;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.api.CdcSink;
import dev.continuo.api.CdcSource;
import dev.continuo.api.Conditioned;
import dev.continuo.api.OnCall;
import dev.continuo.operator.page.Standing.Tone;
import dev.continuo.operator.status.Conditions;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.CustomResource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The most urgent thing that a pipeline asks of a person.
 *
 * @param subject the resource that says so, or empty
 */
record NextAction(Tone tone, String subject, String text, List<String> sql) {
    private static final NextAction NONE = new NextAction(Tone.GOOD, "", "None.", List.of());

    /** Among equals the earlier wins, so a cause in the source comes before its effect on a sink. */
    static NextAction of(Chain chain) {
        List<NextAction> all = new ArrayList<>();
        CdcSource source = chain.source();
        if (source != null) {
            all.add(ofState(
                    source,
                    source.getStatus() == null ? null : source.getStatus().requiredSql()));
            Conditions.find(source, "RetentionHealthy")
                    .filter(retention -> retention.getStatus().equals("False"))
                    .ifPresent(retention ->
                            all.add(new NextAction(Tone.WAITING, title(source), retention.getMessage(), List.of())));
        }
        for (CdcSink sink : chain.sinks()) {
            all.add(ofState(
                    sink, sink.getStatus() == null ? null : sink.getStatus().requiredSql()));
            long letters = sink.getStatus() == null
                    ? 0
                    : requireNonNullElse(sink.getStatus().deadLetters(), 0L);
            if (letters > 0) {
                all.add(new NextAction(
                        Tone.WAITING,
                        title(sink),
                        "The destination lacks the changes of " + letters
                                + " dead letters. Remove their cause, and set the annotation " + OnCall.REPLAY.key()
                                + " to a new value.",
                        List.of()));
            }
        }
        // An upgrade's SQL lifts its fence, which is for an emergency and never the next step, once it has begun.
        chain.oneOffs()
                .forEach(oneOff -> all.add(ofState(
                        oneOff,
                        Standing.of(oneOff).tone() == Tone.BAD && !Standing.is(oneOff, "Drained", "True")
                                ? oneOff.getStatus().requiredSql()
                                : null)));
        return all.stream().min(Comparator.comparing(NextAction::tone)).orElse(NONE);
    }

    private static NextAction ofState(CustomResource<?, ? extends Conditioned> resource, @Nullable List<String> sql) {
        Standing standing = Standing.of(resource);
        return standing.tone() == Tone.GOOD
                ? NONE
                : new NextAction(
                        standing.tone(), title(resource), standing.message(), requireNonNullElse(sql, List.of()));
    }

    static String title(HasMetadata resource) {
        return resource.getKind() + " " + resource.getMetadata().getName();
    }
}
