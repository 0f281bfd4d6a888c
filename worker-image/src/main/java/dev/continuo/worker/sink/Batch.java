package dev.continuo.worker.sink;

import dev.continuo.worker.event.TableSchema;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** What one transaction in the destination writes. No topic is in {@code tables} twice. */
public record Batch(List<Table> tables, Map<TopicPartition, Advance> advances) {

    public long bytes() {
        return tables.stream()
                .mapToLong(table ->
                        table.changes().stream().mapToLong(Change::bytes).sum())
                .sum();
    }

    /** A partition's move: to be made only if it still stands at {@code from}. */
    public record Advance(Position from, Position to) {}

    /** One topic's changes, all of one shape, in order within each partition. */
    public record Table(Topic topic, TableSchema schema, SchemaHistory history, List<Change> changes) {

        public Table with(List<Change> others) {
            return new Table(topic, schema, history, others);
        }

        public Table withoutDeletes() {
            return with(changes.stream().filter(change -> !change.isDelete()).toList());
        }

        /** The deletes that no row of their key follows, in order. */
        public List<Change> finalDeletes() {
            Set<ByteBuffer> revived = new HashSet<>();
            List<Change> deletes = new ArrayList<>();
            for (int i = changes.size() - 1; i >= 0; i--) {
                Change change = changes.get(i);
                if (!change.isDelete()) {
                    revived.add(change.key());
                } else if (!revived.contains(change.key())) {
                    deletes.add(change);
                }
            }
            Collections.reverse(deletes);
            return deletes;
        }

        public boolean hasUpdatesOrDeletes() {
            return changes.stream()
                    .anyMatch(change -> change.value() != null && "ud".indexOf(Row.op(change.value())) >= 0);
        }

        /** The last change of each key, in order. */
        public List<Change> lastOfEachKey() {
            Set<ByteBuffer> seen = new HashSet<>(changes.size() * 2);
            List<Change> last = new ArrayList<>(changes.size());
            for (int i = changes.size() - 1; i >= 0; i--) {
                if (seen.add(changes.get(i).key())) {
                    last.add(changes.get(i));
                }
            }
            Collections.reverse(last);
            return last;
        }
    }
}
