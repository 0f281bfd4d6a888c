package dev.continuo.worker.redis.sink;

import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Position;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Where each shard goes on in one partition. The partition is read from the lowest offset, and a shard that is ahead skips
 * what it has.
 *
 * @param marks in the order of the shards
 */
record Standing(List<Mark> marks) {

    /**
     * @param found by anchor, of any layout
     * @param start the mark of a shard that has nothing, under the present basis
     */
    static Standing of(Map<Integer, Mark> found, Mark start) {
        Mark.Basis basis = start.basis();
        Collection<Mark> all = found.values();
        for (Mark mark : all) {
            if (!mark.position().topicId().equals(start.position().topicId())) {
                // It is for the guard to refuse.
                return new Standing(Collections.nCopies(basis.anchors().size(), mark));
            }
        }
        boolean sameForm = all.stream().allMatch(mark -> mark.basis().form().equals(basis.form()));
        boolean noneLost = all.stream()
                .anyMatch(mark -> found.keySet().containsAll(mark.basis().anchors()));
        Mark lowest = sameForm && noneLost ? Collections.min(all, Comparator.comparingLong(Mark::nextOffset)) : start;
        CatchUp catchUp = oldest(all.isEmpty() ? List.of(start) : all);
        // The guard trusts a load from the start, but this one goes over keys that may have missed their deletes.
        boolean staleKeys = lowest.nextOffset() == 0
                && all.stream().anyMatch(mark -> mark.nextOffset() > 0 && isOverdue(mark.catchUp(), start));
        Mark floor = new Mark(
                Mark.VERSION,
                lowest.position(),
                new CatchUp(catchUp.atMillis(), catchUp.retentionMillis(), catchUp.expired() || staleKeys),
                lowest.holder(),
                lowest.lastLetter(),
                basis);
        // A slot that moved may lack what its new shard has passed. A shard that passed a letter lacks its record.
        boolean maySkip = !floor.catchUp().expired()
                && all.stream().allMatch(mark -> mark.basis().equals(basis) && mark.lastLetter() < floor.nextOffset());
        return new Standing(basis.anchors().stream()
                .map(anchor -> maySkip ? found.getOrDefault(anchor, floor) : floor)
                .toList());
    }

    private static boolean isOverdue(CatchUp catchUp, Mark start) {
        return start.catchUp().atMillis() - catchUp.atMillis() > catchUp.retentionMillis();
    }

    private static CatchUp oldest(Collection<Mark> marks) {
        return marks.stream()
                .map(Mark::catchUp)
                .reduce((one, other) -> new CatchUp(
                        Math.min(one.atMillis(), other.atMillis()),
                        Math.min(one.retentionMillis(), other.retentionMillis()),
                        one.expired() || other.expired()))
                .orElseThrow();
    }

    Position position() {
        return Collections.min(marks, Comparator.comparingLong(Mark::nextOffset))
                .position();
    }

    CatchUp catchUp() {
        return oldest(marks);
    }

    Standing map(UnaryOperator<Mark> change) {
        return new Standing(marks.stream().map(change).toList());
    }

    /** No shard goes back. */
    Standing advance(Position to) {
        return map(mark -> mark.nextOffset() > to.nextOffset() ? mark : mark.at(to));
    }
}
