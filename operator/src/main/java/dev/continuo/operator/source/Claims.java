package dev.continuo.operator.source;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.api.CdcSource;
import dev.continuo.api.SourceSpec;
import dev.continuo.api.SourceStatus;
import dev.continuo.api.SourceTable;
import dev.continuo.api.TableTopic;
import dev.continuo.operator.Obstacle;
import dev.continuo.operator.tenancy.SourceReference;
import dev.continuo.operator.tenancy.Tenant;
import dev.continuo.operator.worker.WorkerId;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.Topics;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps two sources off one topic prefix, topic or slot. Who already uses it keeps it, and otherwise the older does. */
final class Claims {
    private static final Comparator<CdcSource> BY_AGE = Comparator.comparing(
                    (CdcSource source) -> source.getMetadata().getCreationTimestamp())
            .thenComparing(source -> WorkerId.of(source).resource().qualified());

    /** @param topics those with a name of their own; the others come with the prefix */
    private record Claim(Set<String> prefixes, Set<String> topics, Set<String> slots) {
        static final Claim NONE = new Claim(Set.of(), Set.of(), Set.of());

        /** What both claim, in words. */
        Set<String> overlap(Claim other) {
            return Stream.of(
                            prefixes.stream()
                                    .filter(other.prefixes()::contains)
                                    .map(prefix -> "topic prefix " + prefix),
                            Stream.concat(
                                            topics.stream().filter(other::covers),
                                            other.topics().stream().filter(this::covers))
                                    .map(topic -> "topic " + topic),
                            slots.stream().filter(other.slots()::contains))
                    .flatMap(some -> some)
                    .collect(Collectors.toCollection(TreeSet::new));
        }

        boolean covers(String topic) {
            return topics.contains(topic) || prefixes.stream().anyMatch(prefix -> topic.startsWith(prefix + "."));
        }
    }

    private Claims() {}

    static void check(CdcSource source, List<CdcSource> all, Function<String, Tenant> tenants) {
        Claim wanted = wanted(source, tenants);
        Claim held = held(source);
        for (CdcSource other : others(source, all).sorted(BY_AGE).toList()) {
            Set<String> lost = wanted.overlap(held(other));
            if (BY_AGE.compare(other, source) < 0) {
                Claim wantedByOther = wanted(other, tenants);
                Set<String> bothWant = wanted.overlap(wantedByOther);
                bothWant.removeAll(held.overlap(wantedByOther));
                lost.addAll(bothWant);
            } else {
                lost.removeAll(held.overlap(held(other)));
            }
            if (!lost.isEmpty()) {
                throw Obstacle.blocked(
                        "Conflict",
                        "The " + lost.iterator().next() + " belongs to the CdcSource "
                                + WorkerId.of(other).resource()
                                + ". Two sources cannot share one: give this source another, or delete that source.");
            }
        }
    }

    /** The topics that go with the source under {@code deletionPolicy.topics: Delete}. */
    static Set<String> ownTopics(CdcSource source, List<CdcSource> all) {
        SourceStatus status = source.getStatus();
        if (status == null || status.schemaTopic() == null) {
            return Set.of();
        }
        Set<String> topics = new TreeSet<>(Set.of(status.schemaTopic()));
        // Nothing here tells a connector's topics from those that were made since.
        if (source.getSpec().adopt() == null) {
            topics.addAll(SourceReference.readableTopics(source));
            topics.addAll(requireNonNullElse(status.formerTopics(), List.of()));
        }
        topics.add(SourceNames.of(source).id().checkpointTopic());
        if (status.historyTopic() != null) {
            topics.add(status.historyTopic());
        }
        others(source, all).map(SourceReference::readableTopics).forEach(theirs -> theirs.forEach(topics::remove));
        return topics;
    }

    private static Stream<CdcSource> others(CdcSource source, List<CdcSource> all) {
        return all.stream().filter(other -> !WorkerId.of(other).equals(WorkerId.of(source)));
    }

    private static Claim wanted(CdcSource source, Function<String, Tenant> tenants) {
        SourceNames names = SourceNames.of(source);
        Tenant tenant = tenants.apply(names.id().namespace());
        Set<String> topics = requireNonNullElse(source.getSpec().tables(), List.<SourceTable>of()).stream()
                .map(SourceTable::topic)
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
        // A spec that cannot be applied asks for nothing, or any namespace could block another's names.
        return names.refusal(tenant) == null && topics.stream().allMatch(tenant::mayUse)
                ? new Claim(
                        Set.of(names.prefix()),
                        topics,
                        source.getSpec().mode() == SourceSpec.Mode.Copy
                                ? Set.of()
                                : slots(names, names.kind().endpoint().hosts()))
                : Claim.NONE;
    }

    private static Claim held(CdcSource source) {
        SourceStatus status = source.getStatus();
        if (status == null || status.topics() == null) {
            return Claim.NONE;
        }
        SourceNames names = SourceNames.of(source);
        return new Claim(
                Set.of(names.prefix()),
                status.topics().stream()
                        .filter(table ->
                                !table.topic().equals(Topics.forTable(names.prefix(), TableName.parse(table.table()))))
                        .map(TableTopic::topic)
                        .collect(Collectors.toSet()),
                slots(names, requireNonNullElse(status.slotHosts(), List.of())));
    }

    private static Set<String> slots(SourceNames names, List<String> hosts) {
        String slot = names.kind().slot();
        if (slot == null) {
            return Set.of();
        }
        return hosts.stream()
                .map(host ->
                        "slot " + slot + " on " + qualified(host, names.id().namespace()))
                .collect(Collectors.toSet());
    }

    // A bare name is a Service of the source's own namespace.
    private static String qualified(String host, String namespace) {
        return host.toLowerCase(Locale.ROOT)
                .replaceFirst(":5432$", "")
                .replaceFirst("\\.svc(\\.cluster\\.local\\.?)?(:\\d+)?$", "$2")
                .replaceFirst("^([a-z0-9-]+)(:\\d+)?$", "$1." + namespace + "$2");
    }
}
