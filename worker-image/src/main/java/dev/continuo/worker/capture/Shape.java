package dev.continuo.worker.capture;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableRules;
import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.EventWriter;
import dev.continuo.worker.event.EventWriter.Op;
import dev.continuo.worker.event.HashKey;
import dev.continuo.worker.event.JsonBuffer;
import dev.continuo.worker.event.Projection;
import dev.continuo.worker.event.Projection.Treatment;
import dev.continuo.worker.event.Row;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.source.Batch;
import dev.continuo.worker.source.Delivery;
import dev.continuo.worker.source.Publisher;
import dev.continuo.worker.source.RuledColumns;
import dev.continuo.worker.source.SnapshotMeter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Makes the events of a table in one form, under its rules. Threads may share it. */
public final class Shape {
    private final SourceConfig.Table table;
    private final Projection projection;
    private final EventWriter writer;
    private final boolean keyed;

    public Shape(SourceConfig.Table table, Form form, EventWriter.Origin origin, @Nullable HashKey hashKey) {
        fault(table, form, false).ifPresent(ProblemException::raise);
        this.table = table;
        List<Treatment> treatments = form.names().stream()
                .map(name -> treatment(table.rules(), name))
                .toList();
        List<TableSchema.Column> sent = new ArrayList<>();
        for (int i = 0; i < treatments.size(); i++) {
            TableSchema.Column column = form.columns().get(i);
            if (treatments.get(i) == Treatment.HASH) {
                sent.add(new TableSchema.Column(column.name(), "text", Encoding.Text, column.formerly()));
            } else if (treatments.get(i) != Treatment.OMIT) {
                sent.add(column);
            }
        }
        List<String> key = form.keyUnder(table.rules());
        keyed = !key.isEmpty();
        projection = new Projection(treatments, hashKey);
        writer = new EventWriter(
                new TableSchema(TableSchema.VERSION, table.name(), table.topic(), sent, key, List.of()), origin);
    }

    /** As {@link RuledColumns#fault}. */
    public static Optional<Problem> fault(SourceConfig.Table table, Form form, boolean named) {
        return RuledColumns.fault(table.name(), table.rules(), form.names(), form.keyUnder(table.rules()), named);
    }

    private static Treatment treatment(TableRules rules, String column) {
        if (rules.excludeColumns().contains(column)
                || (!rules.includeColumns().isEmpty() && !rules.includeColumns().contains(column))) {
            return Treatment.OMIT;
        }
        TableRules.Mask mask = rules.maskColumns().get(column);
        return mask == null ? Treatment.SEND : mask == TableRules.Mask.Hash ? Treatment.HASH : Treatment.NULL;
    }

    public EventWriter writer() {
        return writer;
    }

    /** Hands over an event for each row. */
    public void read(Database.Rows rows, Publisher publisher, JsonBuffer buffer, SnapshotMeter meter, Delivery delivery)
            throws Exception {
        AtomicReference<Batch> batch = new AtomicReference<>(publisher.newBatch());
        EventWriter.Stamp stamp = rows.stamp();
        rows.read(row -> {
            meter.awaitTurn();
            Row seen = projection.apply(row);
            Batch current = requireNonNull(batch.get());
            current.addEvent(writer.event(Op.READ, key(seen, buffer), null, false, seen, stamp, buffer));
            if (current.isFull()) {
                meter.read(current.events());
                delivery.accept(current, Delivery.NO_PLACES);
                batch.set(publisher.newBatch());
            }
        });
        Batch last = requireNonNull(batch.get());
        meter.read(last.events());
        delivery.accept(last, Delivery.NO_PLACES);
    }

    /** The events of one change, without those that the rules skip. A changed key is a delete and an insert. */
    public List<Event> events(@Nullable Row old, @Nullable Row now, Op op, EventWriter.Stamp stamp, JsonBuffer buffer) {
        Row before = old == null ? null : projection.apply(old);
        Row after = now == null ? null : projection.apply(now);
        byte[] oldKey = before == null ? null : key(before, buffer);
        byte[] key = after == null ? oldKey : key(after, buffer);
        List<Event> events = new ArrayList<>(2);
        if (before != null && !Arrays.equals(oldKey, key)) {
            add(events, Op.DELETE, () -> writer.event(Op.DELETE, oldKey, before, true, null, stamp, buffer));
            add(events, Op.CREATE, () -> writer.event(Op.CREATE, key, null, true, after, stamp, buffer));
        } else {
            add(events, op, () -> writer.event(op, key, before, true, after, stamp, buffer));
        }
        return events;
    }

    /** @param removesKey whether a tombstone follows */
    public record Event(ProducerRecord<byte[], byte[]> record, boolean removesKey) {}

    private void add(List<Event> events, Op op, Supplier<ProducerRecord<byte[], byte[]>> record) {
        TableRules.Operation operation = switch (op) {
            case READ, CREATE -> TableRules.Operation.Insert;
            case UPDATE -> TableRules.Operation.Update;
            case DELETE -> TableRules.Operation.Delete;
        };
        if (table.rules().sends(operation)) {
            events.add(new Event(record.get(), keyed && op == Op.DELETE));
        }
    }

    BiConsumer<byte[], Batch> deletes(EventWriter.Stamp stamp, JsonBuffer buffer) {
        return (key, batch) -> batch.addDelete(writer.deleteOf(key, stamp, buffer));
    }

    private byte @Nullable [] key(Row seen, JsonBuffer buffer) {
        return keyed ? writer.key(seen, buffer) : null;
    }
}
