package dev.continuo.worker.sink;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Writes changes with the positions that they lead to, and keeps the replica's figures in step. */
final class Batches {
    private final Tables tables;
    private final Destination destination;
    private final Holdings holdings;
    private final Advice advice;
    private final SinkMetrics metrics;
    private @Nullable Written unconfirmed;

    /** Without the changes, which are not kept through the next poll. */
    private record Written(long events, long nanos) {}

    Batches(Tables tables, Destination destination, Holdings holdings, Advice advice, SinkMetrics metrics) {
        this.tables = tables;
        this.destination = destination;
        this.holdings = holdings;
        this.advice = advice;
        this.metrics = metrics;
    }

    Tables tables() {
        return tables;
    }

    Destination destination() {
        return destination;
    }

    Holdings holdings() {
        return holdings;
    }

    /** @param ends where partitions stand afterwards, if that is past their last change */
    void write(List<Change> changes, Map<TopicPartition, Long> ends) throws Exception {
        Batch batch = batch(changes, ends);
        if (batch.advances().isEmpty()) {
            return;
        }
        long start = System.nanoTime();
        boolean running = destination.begin(batch);
        sent(batch, start);
        if (!running) {
            confirm();
        } else if (!holdings.hasUnsent()) {
            finish();
        }
    }

    /** Waits for the batch that was left running, if there is one. */
    void finish() throws Exception {
        if (unconfirmed != null) {
            Written written = unconfirmed;
            long start = System.nanoTime();
            destination.finish();
            unconfirmed = new Written(written.events(), written.nanos() + System.nanoTime() - start);
            confirm();
        }
    }

    /** Writes dead letters of one partition and one shape. The partition's offset stays. */
    void replay(List<Change> changes) throws Exception {
        TopicPartition partition = changes.get(0).partition();
        Batch batch =
                batch(changes, Map.of(partition, holdings.position(partition).nextOffset()));
        long start = System.nanoTime();
        destination.replay(batch);
        sent(batch, start);
        confirm();
    }

    /** The destination has taken this batch, so it has stored the one before. */
    private void sent(Batch batch, long startNanos) {
        confirm();
        batch.advances().forEach((partition, advance) -> holdings.sent(partition, advance.to()));
        long events = batch.advances().values().stream()
                .mapToLong(advance -> advance.to().events() - advance.from().events())
                .sum();
        unconfirmed = new Written(events, System.nanoTime() - startNanos);
        batch.tables().forEach(advice::applied);
    }

    private void confirm() {
        if (unconfirmed != null) {
            holdings.confirm();
            metrics.committed(unconfirmed.events(), unconfirmed.nanos());
            unconfirmed = null;
        }
    }

    private Batch batch(List<Change> changes, Map<TopicPartition, Long> ends) {
        List<Batch.Table> parts = new ArrayList<>();
        Map<TopicPartition, Batch.Advance> advances = new HashMap<>();
        int tableStart = 0;
        long events = 0;
        for (int i = 0; i < changes.size(); i++) {
            Change change = changes.get(i);
            TopicPartition partition = change.partition();
            TopicPartition next = i + 1 < changes.size() ? changes.get(i + 1).partition() : null;
            events += change.value() == null ? 0 : 1;
            if (partition.equals(next)) {
                continue;
            }
            advances.put(
                    partition, holdings.move(partition, ends.getOrDefault(partition, change.offset() + 1), events));
            events = 0;
            if (next == null || !next.topic().equals(partition.topic())) {
                parts.add(new Batch.Table(
                        tables.topic(partition.topic()),
                        change.schema(),
                        tables.history(partition.topic()),
                        changes.subList(tableStart, i + 1)));
                tableStart = i + 1;
            }
        }
        ends.forEach((partition, end) -> {
            if (end > holdings.position(partition).nextOffset()) {
                advances.putIfAbsent(partition, holdings.move(partition, end, 0));
            }
        });
        return new Batch(parts, advances);
    }
}
