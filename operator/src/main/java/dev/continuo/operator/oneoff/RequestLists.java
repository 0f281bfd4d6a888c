package dev.continuo.operator.oneoff;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.api.CdcSnapshot;
import dev.continuo.api.CdcSource;
import dev.continuo.api.CdcUpgrade;
import dev.continuo.api.CdcVerification;
import dev.continuo.api.OneOff;
import dev.continuo.api.SnapshotSpec;
import dev.continuo.api.UpgradeSpec;
import dev.continuo.api.VerificationStatus;
import dev.continuo.operator.Obstacle;
import dev.continuo.operator.database.SourceKind;
import dev.continuo.operator.deletion.Deletions;
import dev.continuo.operator.spec.TableNames;
import dev.continuo.protocol.Requests;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides what a worker is asked to do: its unfinished one-offs, oldest first. */
final class RequestLists {
    /** Of each kind. It bounds the worker's ConfigMap and its status. */
    static final int LIMIT = 10;

    private static final Comparator<HasMetadata> BY_AGE = Comparator.comparing(
                    (HasMetadata resource) -> resource.getMetadata().getCreationTimestamp())
            .thenComparing(resource -> resource.getMetadata().getName());

    private RequestLists() {}

    static Requests forSource(
            CdcSource resource,
            Collection<CdcUpgrade> upgrades,
            Collection<CdcSnapshot> snapshots,
            Collection<CdcVerification> verifications) {
        String source = resource.getMetadata().getName();
        // Without its finalizer, an upgrade could raise the fence and be gone before it is aborted.
        List<Requests.Upgrade> wanted = unfinished(upgrades)
                .filter(upgrade ->
                        upgrade.getSpec().source().equals(source) && upgrade.hasFinalizer(Deletions.FINALIZER))
                .map(RequestLists::upgrade)
                .toList();
        return new Requests(
                // An abort does not queue behind others.
                Stream.concat(
                                wanted.stream().filter(one -> !one.abort()).limit(LIMIT),
                                wanted.stream().filter(Requests.Upgrade::abort).limit(LIMIT))
                        .toList(),
                snapshots(resource, snapshots, SnapshotSpec.Mode.Repair)
                        .map(one -> new Requests.Repair(
                                one.getMetadata().getName(),
                                tables(one, resource).stream()
                                        .map(Requests.Rows::table)
                                        .toList()))
                        .toList(),
                unfinished(verifications)
                        .filter(one -> source.equals(sourceOf(one)) && !isPastSource(one))
                        .map(one -> verification(one, nameAtSource(one)))
                        .limit(LIMIT)
                        .toList(),
                snapshots(resource, snapshots, SnapshotSpec.Mode.Resend)
                        .map(one -> new Requests.Resend(one.getMetadata().getName(), tables(one, resource)))
                        .toList());
    }

    static Requests forSink(String sink, Collection<CdcVerification> verifications) {
        return new Requests(
                List.of(),
                List.of(),
                unfinished(verifications)
                        .filter(one -> sink.equals(one.getSpec().sink()) && isPastSource(one))
                        .map(one -> verification(one, one.getMetadata().getName()))
                        .limit(LIMIT)
                        .toList());
    }

    /** For a sink's verification, null until the sink has been found. */
    static @Nullable String sourceOf(CdcVerification verification) {
        return verification.getSpec().source() != null
                ? verification.getSpec().source()
                : sourceHalf(verification).map(VerificationStatus.Half::name).orElse(null);
    }

    static boolean isPastSource(CdcVerification verification) {
        return sourceHalf(verification).map(VerificationStatus.Half::finishedAt).isPresent();
    }

    /** No resource's name holds an {@code @}, so the half of one cannot get the stored outcome of another. */
    static String nameAtSource(CdcVerification verification) {
        String sink = verification.getSpec().sink();
        return verification.getMetadata().getName() + (sink == null ? "" : "@" + sink);
    }

    /** @throws Obstacle for a name that no table can have */
    static List<Requests.Rows> tables(CdcSnapshot snapshot, CdcSource source) {
        TableNames names = SourceKind.of(source).tableNames();
        return requireNonNullElse(snapshot.getSpec().tables(), List.<SnapshotSpec.Table>of()).stream()
                .map(table -> new Requests.Rows(names.parse(table.name()), table.filter()))
                .toList();
    }

    private static Optional<VerificationStatus.Half> sourceHalf(CdcVerification verification) {
        return Optional.ofNullable(verification.getStatus()).map(VerificationStatus::source);
    }

    private static <R extends OneOff<?, ?>> Stream<R> unfinished(Collection<R> resources) {
        return resources.stream().filter(resource -> !resource.hasFinished()).sorted(BY_AGE);
    }

    private static Requests.Upgrade upgrade(CdcUpgrade upgrade) {
        UpgradeSpec spec = upgrade.getSpec();
        return new Requests.Upgrade(
                upgrade.getMetadata().getName(),
                Requests.Fence.valueOf(spec.fence().name()),
                Duration.parse("PT" + spec.drainTimeout()).toSeconds(),
                spec.resume(),
                spec.preflightOnly(),
                upgrade.isMarkedForDeletion());
    }

    private static Stream<CdcSnapshot> snapshots(
            CdcSource source, Collection<CdcSnapshot> all, SnapshotSpec.Mode mode) {
        return unfinished(all)
                .filter(one ->
                        one.getSpec().source().equals(source.getMetadata().getName())
                                && one.getSpec().mode() == mode
                                && isValid(one, source))
                .limit(LIMIT);
    }

    private static boolean isValid(CdcSnapshot snapshot, CdcSource source) {
        try {
            tables(snapshot, source);
            return true;
        } catch (Obstacle invalid) {
            // Its own status says so, and the source is not held up.
            return false;
        }
    }

    private static Requests.Verification verification(CdcVerification verification, String name) {
        return new Requests.Verification(
                name, verification.getSpec().mend(), verification.getSpec().sampleKeys());
    }
}
