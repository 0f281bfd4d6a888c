package dev.continuo.worker.runtime;

import dev.continuo.protocol.Problem;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts a failure in the user's words. */
public final class Failures {
    private static final int MAX_CAUSES = 20;

    private Failures() {}

    /** @param driver explains what only the job knows, or answers null */
    public static Problem explain(Throwable failure, Function<Throwable, @Nullable Problem> driver) {
        List<Throwable> causes = causes(failure);
        for (Throwable cause : causes) {
            if (cause instanceof ProblemException known) {
                return known.problem();
            }
        }
        for (Throwable cause : causes) {
            Problem problem = driver.apply(cause);
            if (problem == null) {
                problem = KafkaProblems.explain(cause);
            }
            if (problem != null) {
                return problem;
            }
        }
        return Problem.transientFault(
                "WorkerError", "The worker failed and is trying again: " + causes.get(causes.size() - 1));
    }

    /** The failure itself, and then what led to it. */
    public static List<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .toList();
    }

    /** For hosts of which none would do. It has all their messages, and the reason of the first that needs a person. */
    public static ProblemException ofAllHosts(List<Problem> failures) {
        Problem worst = failures.stream()
                .filter(problem -> problem.kind() == Problem.Kind.Blocked)
                .findFirst()
                .orElse(failures.get(0));
        String all = failures.stream().map(Problem::message).distinct().collect(Collectors.joining(" "));
        return new ProblemException(new Problem(worst.kind(), worst.reason(), all, worst.requiredSql()));
    }
}
