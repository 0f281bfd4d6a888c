package dev.continuo.worker.sink;

import dev.continuo.protocol.WorkerStatus;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The partitions that this replica holds, and how far behind it is in each. Status reads it from another thread. */
final class Holdings {
    private static final long CAUGHT_UP = Long.MAX_VALUE;

    private static final class Held {
        /** Where the next batch begins. */
        Position position;

        /** What status counts. It is behind only while a batch is still running in the destination. */
        Position stored;

        long end;
        long oldestWaitingMillis = CAUGHT_UP;
        boolean moved;

        /** When the source committed the last change of a batch that is still running. */
        @Nullable
        Long runningUpToMillis;

        Held(Position position) {
            this.position = position;
            stored = position;
        }

        void confirm() {
            stored = position;
            moved = true;
            oldestWaitingMillis =
                    lag() == 0 ? CAUGHT_UP : Objects.requireNonNullElse(runningUpToMillis, oldestWaitingMillis);
            runningUpToMillis = null;
        }

        boolean isRunning() {
            return !position.equals(stored);
        }

        long lag() {
            return Math.max(0, end - stored.nextOffset());
        }
    }

    private final Map<TopicPartition, Held> held = new HashMap<>();

    synchronized void take(TopicPartition partition, Position position) {
        held.put(partition, new Held(position));
    }

    synchronized void release(Collection<TopicPartition> partitions) {
        partitions.forEach(held::remove);
    }

    synchronized Set<TopicPartition> partitions() {
        return Set.copyOf(held.keySet());
    }

    synchronized Position position(TopicPartition partition) {
        return get(partition).position;
    }

    synchronized Batch.Advance move(TopicPartition partition, long nextOffset, long events) {
        Position from = position(partition);
        return new Batch.Advance(from, new Position(from.topicId(), nextOffset, from.events() + events));
    }

    /** The partition can be read up to {@code end}. What waits there is at least as old as {@code sinceMillis}. */
    synchronized void waiting(TopicPartition partition, long end, long sinceMillis) {
        Held one = get(partition);
        one.end = Math.max(one.end, end);
        if (one.lag() > 0) {
            one.oldestWaitingMillis = Math.min(one.oldestWaitingMillis, sinceMillis);
        }
    }

    synchronized void advance(TopicPartition partition, Position position) {
        Held one = get(partition);
        one.position = position;
        one.confirm();
    }

    /** The figures stay as they are until {@link #confirm}. */
    synchronized void sent(TopicPartition partition, Position position) {
        get(partition).position = position;
    }

    synchronized void confirm() {
        held.values().stream().filter(Held::isRunning).forEach(Held::confirm);
    }

    synchronized boolean hasUnsent() {
        return held.values().stream().anyMatch(one -> one.end > one.position.nextOffset());
    }

    /** What still waits is no older than the last change applied. */
    synchronized void appliedUpTo(TopicPartition partition, long commitMillis) {
        Held one = get(partition);
        if (one.isRunning()) {
            one.runningUpToMillis = commitMillis;
        } else {
            one.oldestWaitingMillis = one.lag() == 0 ? CAUGHT_UP : commitMillis;
        }
    }

    /** Until each partition has moved or has nothing to apply, the last attempt's problem may still be there. */
    synchronized boolean allFlowing() {
        return held.values().stream().allMatch(one -> one.moved || one.lag() == 0);
    }

    synchronized WorkerStatus.Sink figures(long nowMillis) {
        long lag = 0;
        long events = 0;
        long oldest = nowMillis;
        for (Held one : held.values()) {
            lag += one.lag();
            events += one.stored.events();
            oldest = Math.min(oldest, one.oldestWaitingMillis);
        }
        return new WorkerStatus.Sink(held.size(), lag, (nowMillis - oldest) / 1000, events);
    }

    private Held get(TopicPartition partition) {
        return Objects.requireNonNull(held.get(partition));
    }
}
