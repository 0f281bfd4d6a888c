package dev.continuo.operator.page;

import dev.continuo.api.CdcSink;
import dev.continuo.api.CdcSnapshot;
import dev.continuo.api.CdcSource;
import dev.continuo.api.CdcUpgrade;
import dev.continuo.api.CdcVerification;
import dev.continuo.api.OneOff;
import dev.continuo.operator.tenancy.SourceReference;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline: a source and all that names it.
 *
 * @param id the source's {@code namespace/name}
 */
record Chain(String id, List<HasMetadata> members) {

    /** Those that need a person come first. */
    static List<Chain> of(Collection<? extends HasMetadata> resources) {
        Map<String, String> sourceOfSink = new HashMap<>();
        for (HasMetadata resource : resources) {
            if (resource instanceof CdcSink sink) {
                sourceOfSink.put(id(sink), id(sink, sink.getSpec().source()));
            }
        }
        return resources.stream()
                .sorted(Comparator.comparing(Chain::id))
                .collect(Collectors.groupingBy(
                        resource -> sourceOf(resource, sourceOfSink), TreeMap::new, Collectors.<HasMetadata>toList()))
                .entrySet()
                .stream()
                .map(entry -> new Chain(entry.getKey(), entry.getValue()))
                .sorted(Comparator.comparing(chain -> NextAction.of(chain).tone()))
                .toList();
    }

    private static String sourceOf(HasMetadata resource, Map<String, String> sourceOfSink) {
        if (resource instanceof CdcSink sink) {
            return id(sink, sink.getSpec().source());
        }
        if (resource instanceof CdcUpgrade upgrade) {
            return id(upgrade, upgrade.getSpec().source());
        }
        if (resource instanceof CdcSnapshot snapshot) {
            return id(snapshot, snapshot.getSpec().source());
        }
        if (resource instanceof CdcVerification verification) {
            String sink = verification.getSpec().sink();
            return sink == null
                    ? id(verification, String.valueOf(verification.getSpec().source()))
                    : sourceOfSink.getOrDefault(id(verification, sink), id(verification));
        }
        return id(resource);
    }

    static String id(HasMetadata resource) {
        return id(resource, resource.getMetadata().getName());
    }

    private static String id(HasMetadata asker, String reference) {
        SourceReference source = SourceReference.of(asker, reference);
        return source.namespace() + "/" + source.name();
    }

    @Nullable
    CdcSource source() {
        return all(CdcSource.class).findFirst().orElse(null);
    }

    List<CdcSink> sinks() {
        return all(CdcSink.class).toList();
    }

    /** The unfinished ones, and the latest to finish of each kind. */
    List<OneOff<?, ?>> oneOffs() {
        return Stream.<Class<? extends OneOff<?, ?>>>of(CdcUpgrade.class, CdcSnapshot.class, CdcVerification.class)
                .flatMap(this::current)
                .toList();
    }

    private Stream<OneOff<?, ?>> current(Class<? extends OneOff<?, ?>> kind) {
        return Stream.concat(
                all(kind).filter(oneOff -> !oneOff.hasFinished()),
                all(kind)
                        .filter(OneOff::hasFinished)
                        .max(Comparator.comparing(
                                oneOff -> String.valueOf(oneOff.getStatus().finishedAt())))
                        .stream());
    }

    boolean touches(String namespace) {
        return members.stream()
                .anyMatch(member -> namespace.equals(member.getMetadata().getNamespace()));
    }

    private <T> Stream<T> all(Class<T> kind) {
        return members.stream().filter(kind::isInstance).map(kind::cast);
    }
}
