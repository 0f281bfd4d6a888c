package dev.continuo.operator.oneoff;

import dev.continuo.operator.status.Verdict;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Outcome.Kind;
import dev.continuo.protocol.Outcome.Phase;
import dev.continuo.protocol.Requests;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The latest look at a source or sink, as far as one-offs care.
 *
 * @param outcomes of all its replicas
 */
public record Sighting(Verdict verdict, int pods, Requests requests, List<Outcome> outcomes) {
    private static final Comparator<Outcome> BY_ADVANCE = Comparator.comparing(
                    (Outcome outcome) -> outcome.phase().isFinal())
            .thenComparing(outcome -> outcome.phase() != Phase.Blocked)
            .thenComparing(outcome -> outcome.tables().size());

    /** The most advanced one. Every replica has the request, and one of them runs it. */
    Optional<Outcome> outcome(Kind kind, String name) {
        return outcomes.stream()
                .filter(outcome -> outcome.kind() == kind && outcome.name().equals(name))
                .max(BY_ADVANCE);
    }

    /** When to ask the workers again: soon, unless every request waits for a person. */
    public Duration nextLook() {
        boolean busy = pods > 0
                && Stream.of(Kind.values())
                        .flatMap(kind -> requests.names(kind).stream()
                                .map(name ->
                                        outcome(kind, name).map(Outcome::phase).orElse(Phase.Running)))
                        .anyMatch(phase -> phase != Phase.Blocked && phase != Phase.Checked);
        return busy ? Duration.ofSeconds(1) : verdict.nextLook();
    }
}
