package dev.continuo.worker.sql;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Row;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sink.Topic;
import dev.continuo.worker.sink.UnverifiableException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Reads a topic's records, of any of its shapes, as rows of the current one. */
public final class RecordReader {
    /** Where a shape has the current one's written columns and key columns; -1 for one that it lacks. */
    @SuppressWarnings("ArrayRecordComponent") // Layouts are never compared.
    public record Layout(TableSchema shape, Row row, int[] written, int[] key) {}

    private final SchemaHistory history;
    private final int[] written;
    private final int[] key;
    private final Map<TableSchema, Layout> layouts = new HashMap<>();
    private Layout layout;

    /** The columns are given by their indexes in the current shape. */
    public RecordReader(SchemaHistory history, int[] written, int[] key) {
        this.history = history;
        this.written = written;
        this.key = key;
        layout = layOut(history.current().orElseThrow());
    }

    /** That of the change last read. */
    public Layout layout() {
        return layout;
    }

    /** Answers false where only the key could be read. */
    public boolean read(Change change) {
        if (!layout.shape().equals(change.schema())) {
            layout.row().clear();
            layout = layouts.computeIfAbsent(change.schema(), this::layOut);
        }
        try {
            layout.row().read(change);
            return true;
        } catch (RejectedException e) {
            readKey(change);
            return false;
        }
    }

    public void readKey(Change change) {
        layout.row().read(new Change(change.partition(), change.offset(), change.schema(), change.key(), null));
    }

    public boolean hasKey(Change change) {
        try {
            read(change);
            readKey(change);
            return true;
        } catch (RejectedException e) {
            return false;
        }
    }

    public static UnverifiableException badKey(Change change) {
        return new UnverifiableException(
                "BadRecord",
                "The record at offset " + change.offset() + " of partition "
                        + change.partition().partition() + " of "
                        + change.partition().topic() + " has no readable key, so its row cannot be told.");
    }

    public static UnverifiableException refused(String reason, TableName table, Topic topic, RejectedException why) {
        return new UnverifiableException(
                reason,
                "Table " + table + " does not take a record of " + topic.name()
                        + (why.column() == null ? "" : ", column " + why.column()) + ": " + why.getMessage() + ".");
    }

    private Layout layOut(TableSchema shape) {
        TableSchema current = history.current().orElseThrow();
        TableSchema renamed = history.asNow(shape);
        if (!Set.copyOf(renamed.key()).equals(Set.copyOf(current.key()))) {
            throw new UnverifiableException(
                    "KeyChanged",
                    "Topic " + current.topic() + " has records with the key " + shape.key() + " and with "
                            + current.key() + ", so it is no image of one table.");
        }
        return new Layout(shape, new Row(shape), find(written, current, renamed), find(key, current, renamed));
    }

    private static int[] find(int[] columns, TableSchema current, TableSchema shape) {
        List<String> names = SchemaHistory.names(shape);
        return IntStream.of(columns)
                .map(i -> names.indexOf(current.columns().get(i).name()))
                .toArray();
    }
}
