package dev.continuo.operator.oneoff;

import static java.util.Objects.requireNonNull;

import dev.continuo.api.CdcVerification;
import dev.continuo.api.VerificationStatus;
import dev.continuo.api.VerificationStatus.Half;
import dev.continuo.operator.status.Conditions;
import dev.continuo.operator.status.Verdict;
import dev.continuo.operator.status.Verdict.Phase;
import dev.continuo.operator.tenancy.SourceReference;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Timestamps;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one look at an unfinished CdcVerification leads to. The source's half is saved in the status before the sink's begins. */
record VerificationStep(Verdict verdict, VerificationStatus status) {
    static final String DIFFERENCES_FOUND = "DifferencesFound";

    private static final String PARTLY_CHECKED = "PartlyChecked";
    private static final List<String> RESULTS_WORST_FIRST = List.of(DIFFERENCES_FOUND, "Mended", PARTLY_CHECKED);

    static VerificationStep atSource(CdcVerification verification, Target source, Instant now) {
        Progress progress = Progress.of(Outcome.Kind.Verification, RequestLists.nameAtSource(verification), source);
        Half half = half(verification, source, progress);
        if (verification.getSpec().sink() != null && progress.is(Outcome.Phase.Complete)) {
            progress = Progress.without(
                    Phase.Progressing,
                    "SourceCompared",
                    "Database to topics: " + half.message() + " The destination is next.");
        }
        return of(verification, progress, half, null, now);
    }

    /** A source's half reads its database, and may mend. A share allows neither, and a copy does not follow its database. */
    static VerificationStep pastSource(CdcVerification verification, String source, Instant now) {
        String message = "Not compared, since the source "
                + (SourceReference.of(verification, source).isForeign()
                        ? "belongs to another namespace."
                        : "is a one-off copy.");
        Half half = new Half(source, Outcome.NOT_COMPARED, message, null, null, null, null, null, Timestamps.of(now));
        return of(
                verification,
                Progress.without(Phase.Progressing, "SourceSkipped", message + " The destination is next."),
                half,
                null,
                now);
    }

    /** Also for a sink that is missing, whose source is therefore unknown. */
    static VerificationStep atSink(CdcVerification verification, Target sink, Instant now) {
        Progress progress = Progress.of(
                Outcome.Kind.Verification, verification.getMetadata().getName(), sink);
        if (!RequestLists.isPastSource(verification)) {
            return of(verification, progress, null, null, now);
        }
        Half first = requireNonNull(verification.getStatus().source());
        Half second = half(verification, sink, progress);
        if (progress.is(Outcome.Phase.Complete)) {
            String reason = RESULTS_WORST_FIRST.stream()
                    .filter(result -> result.equals(first.reason()) || result.equals(second.reason()))
                    .findFirst()
                    .orElse(second.reason().equals(Outcome.NOT_COMPARED) ? PARTLY_CHECKED : second.reason());
            boolean nothing = Stream.of(first, second).map(Half::reason).allMatch(Outcome.NOT_COMPARED::equals);
            progress = progress.saying(
                    nothing ? Phase.Stalled : Phase.Ready,
                    nothing ? "NotVerifiable" : reason,
                    "Database to topics: " + first.message() + " Topics to destination: " + second.message());
        }
        return of(verification, progress, first, second, now);
    }

    private static Half half(CdcVerification verification, Target target, Progress progress) {
        Findings found = Findings.of(progress, verification.getSpec().sampleKeys());
        return new Half(
                target.name(),
                progress.verdict().reason(),
                Conditions.shortened(progress.verdict().message()),
                progress.warnings(),
                found.rowsRead(),
                found.differences(),
                found.mended(),
                found.tables(),
                progress.finishedAt());
    }

    private static VerificationStep of(
            CdcVerification verification, Progress progress, @Nullable Half source, @Nullable Half sink, Instant now) {
        Conditions make = new Conditions(verification, now);
        Long differences = Stream.of(source, sink)
                .filter(Objects::nonNull)
                .map(Half::differences)
                .filter(Objects::nonNull)
                .reduce(Long::sum)
                .orElse(null);
        return new VerificationStep(
                progress.verdict(),
                new VerificationStatus(
                        verification.getMetadata().getGeneration(),
                        make.standard(progress.verdict(), progress.complete(make)),
                        progress.requiredSql(verification.getStatus()),
                        differences,
                        source,
                        sink,
                        progress.finishedAt()));
    }
}
