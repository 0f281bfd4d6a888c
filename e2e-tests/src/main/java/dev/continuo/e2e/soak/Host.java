package dev.continuo.e2e.soak;

import java.util.Set;
import java.util.stream.Collectors;

/** Where a campaign's workers run. */
enum Host {
    Processes,
    Kubernetes;

    /** The sandbox's Kafka has no relay, the operator takes back a topic's settings, and the kubelet ends a replaced pod. */
    Set<Fault> faults(Source source) {
        Set<Fault> impossible = this == Processes
                ? Set.of(Fault.KillOperator, Fault.FreezeOperator)
                : Set.of(
                        Fault.CutKafka,
                        Fault.StallKafka,
                        Fault.CompactTopics,
                        Fault.DeleteRecords,
                        Fault.ReplaceFrozenSource);
        return source.faults().stream()
                .filter(fault -> !impossible.contains(fault))
                .collect(Collectors.toSet());
    }
}
