package dev.continuo.e2e.soak.check;

import dev.continuo.e2e.soak.check.Transaction.Change;
import dev.continuo.e2e.soak.check.Violation.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Follows one key's events along its writes. A row names its write by its version. A delete has none, so the deletes between
 * two rows are counted.
 */
final class KeyOrder {
    /**
     * @param owed whether the database has it and it lies within no gap, so that the stream must bring it
     * @param kept whether the database has it
     */
    record Write(Change change, long transaction, boolean owed, boolean kept) {}

    private final Key key;
    private final List<Write> writes;
    private final Predicate<Event> fromRepair;
    private final Map<Long, Integer> indexByVersion = new HashMap<>(Map.of(Change.FIRST, -1));
    private final Set<Long> streamed = new HashSet<>();
    private final List<Violation> found = new ArrayList<>();
    private int reached = -1;
    private int deletes;
    private int streamedDeletes;

    /** The row that a repair took the key back to, for as long as it is the topic's last. */
    private @Nullable Long takenBackTo;

    private KeyOrder(Key key, List<Write> writes, Predicate<Event> fromRepair) {
        this.key = key;
        this.writes = writes;
        this.fromRepair = fromRepair;
        for (int i = 0; i < writes.size(); i++) {
            if (!writes.get(i).change().isDelete()) {
                indexByVersion.put(writes.get(i).change().version(), i);
            }
        }
    }

    /** @param fromRepair whether an event was made while a gap of its table was being repaired */
    static List<Violation> check(Key key, List<Write> writes, List<Event> events, Predicate<Event> fromRepair) {
        // A truncate deletes the keys that are on the topic, and a load that is still to come has put none there.
        boolean neverSent = !writes.isEmpty()
                && writes.get(0).change().version() == Change.TRUNCATED
                && events.stream().map(Event::row).noneMatch(row -> row != null && row.version() == Change.FIRST);
        KeyOrder order = new KeyOrder(key, neverSent ? writes.subList(1, writes.size()) : writes, fromRepair);
        events.stream()
                .filter(event -> event.origin() != Event.Origin.Tombstone)
                .forEach(order::follow);
        order.advanceTo(order.writes.size());
        writes.stream()
                .filter(write -> write.owed()
                        && !write.change().isDelete()
                        && !order.streamed.contains(write.change().version()))
                .forEach(write -> order.report(
                        Kind.Lost,
                        "version " + write.change().version() + " of transaction " + write.transaction()
                                + " was not streamed"));
        return order.found;
    }

    private void follow(Event event) {
        Row row = event.row();
        boolean fromLog = event.origin() == Event.Origin.Stream;
        Long restored = takenBackTo;
        takenBackTo = null;
        if (row == null) {
            streamedDeletes += fromLog ? 1 : 0;
            deletes += undoes(event) ? 0 : 1;
            return;
        }
        Integer index = indexByVersion.get(row.version());
        if (index == null || !row.isIntact()) {
            report(Kind.Invented, "nobody wrote " + row + ", at " + event.place());
        } else if (fromLog && !streamed.add(row.version())) {
            report(Kind.Repeated, "version " + row.version() + " came again at " + event.place());
        } else if (index > reached) {
            advanceTo(index);
        } else if (!fromLog && (undoes(event) || Objects.equals(restored, row.version()))) {
            takenBackTo = row.version();
        } else if (fromLog || index < reached || deletes > 0) {
            report(Kind.Reordered, "version " + row.version() + " follows a later change, at " + event.place());
        }
    }

    /** Only the repair after a restore or a promotion may take a key back, and only one that lost a write there. */
    private boolean undoes(Event event) {
        return fromRepair.test(event) && writes.stream().anyMatch(write -> !write.kept());
    }

    private void advanceTo(int index) {
        List<Write> passed = writes.subList(reached + 1, index).stream()
                .filter(write -> write.change().isDelete())
                .toList();
        List<Long> owed =
                passed.stream().filter(Write::owed).map(Write::transaction).toList();
        String where = reached < 0
                ? "before its first change"
                : "after version " + writes.get(reached).change().version();
        if (streamedDeletes < owed.size()) {
            report(Kind.Lost, streamedDeletes + " deletes were streamed " + where + ", for the transactions " + owed);
        } else if (deletes > passed.size()) {
            report(
                    passed.isEmpty() ? Kind.Invented : Kind.Repeated,
                    deletes + " deletes came " + where + ", and " + passed.size() + " were written");
        }
        reached = index;
        deletes = 0;
        streamedDeletes = 0;
    }

    private void report(Kind kind, String detail) {
        found.add(new Violation(kind, key + ": " + detail));
    }
}
