package dev.continuo.e2e.soak;

import dev.continuo.e2e.soak.check.Event;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** @param offsets the destination's next offset in each partition of {@link Table#items}, at that time */
record Applied(long millis, Map<Integer, Long> offsets) {
    /** The first of these events in each partition of that table. */
    static Map<Integer, Long> firstOffsets(Stream<Event> events) {
        return events.filter(event -> event.key().table().equals(Table.items.name()))
                .collect(Collectors.toMap(Event::partition, Event::offset, Math::min));
    }

    /** Whether there is such an offset for every partition, and each is applied. */
    boolean passes(Map<Integer, Long> firstOffsets) {
        return firstOffsets.size() == Topics.PARTITIONS
                && firstOffsets.entrySet().stream()
                        .allMatch(first -> offsets.getOrDefault(first.getKey(), 0L) > first.getValue());
    }
}
