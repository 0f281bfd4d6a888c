package dev.continuo.e2e.soak;

import dev.continuo.e2e.soak.check.Event;
import dev.continuo.e2e.soak.check.History;
import dev.continuo.e2e.soak.check.Injection;
import dev.continuo.e2e.soak.check.Timeline;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Times how long after a kill a change that was written since then gets through. */
final class Recoveries {
    /** @param alone whether no other fault lasted into that time, and no gap was open in it */
    record Recovery(long millis, boolean alone) {}

    private Recoveries() {}

    /** After a source's kill, to a consumer. After a sink's, to the destination in every partition. */
    static List<Recovery> after(Fault kill, History history, List<Applied> applied) {
        Timeline timeline = new Timeline(history);
        return history.faults().stream()
                .filter(fault -> fault.kind().equals(kill.name()))
                .flatMap(fault -> resumedAt(fault, timeline, applied).stream()
                        .mapToObj(end -> new Recovery(end - fault.startMillis(), isAlone(fault, end, history))))
                .toList();
    }

    private static OptionalLong resumedAt(Injection kill, Timeline timeline, List<Applied> applied) {
        if (kill.kind().equals(Fault.KillSource.name())) {
            return timeline.flowAfter(kill.endMillis())
                    .mapToLong(Event::seenMillis)
                    .min();
        }
        Map<Integer, Long> first = Applied.firstOffsets(timeline.flowAfter(kill.endMillis()));
        return applied.stream()
                .filter(sample -> sample.passes(first))
                .mapToLong(Applied::millis)
                .min();
    }

    private static boolean isAlone(Injection kill, long endMillis, History history) {
        return history.faults().stream()
                        .noneMatch(other -> !other.equals(kill)
                                && other.startMillis() < endMillis
                                && other.endMillis() > kill.startMillis())
                && history.gaps().stream()
                        .noneMatch(gap -> gap.repair() != null
                                && gap.detectedMillis() < endMillis
                                && gap.repair().millis() >= kill.startMillis());
    }
}
