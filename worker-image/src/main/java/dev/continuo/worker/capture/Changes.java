package dev.continuo.worker.capture;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TableRules;
import dev.continuo.worker.event.EventWriter.Op;
import dev.continuo.worker.event.EventWriter.Stamp;
import dev.continuo.worker.event.JsonBuffer;
import dev.continuo.worker.event.Row;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.runtime.Restart;
import dev.continuo.worker.source.Batch;
import dev.continuo.worker.source.Gaps;
import dev.continuo.worker.source.Overtakes;
import dev.continuo.worker.source.Publisher;
import dev.continuo.worker.source.TableComparer;
import dev.continuo.worker.source.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes a reader's changes, on the reader's thread. Between {@link #begin} and {@link #reached} it counts each table's
 * changes into the checkpoint, so a transaction that is read again goes on where it was.
 */
public final class Changes {
    private final Context context;
    private final Publisher publisher;
    private final Checkpoint checkpoint;
    private final Map<TableName, SourceConfig.Table> tables;
    private final Overtakes overtakes;
    private final LogStarts logStarts;
    private final Attempt.Task onStarted;
    private final JsonBuffer buffer;
    private final Map<TableName, Map.Entry<Form, Shape>> shapes = new HashMap<>();
    private final Map<String, Long> counts = new HashMap<>();
    private Batch batch;
    private Position position;
    private boolean unsaved;
    private @Nullable String transaction;
    private volatile Position handedOver;
    private volatile long lastMillis;

    Changes(
            Context context,
            List<SourceConfig.Table> tables,
            Overtakes overtakes,
            LogStarts logStarts,
            Attempt.Task onStarted) {
        this.context = context;
        this.publisher = context.kafka().publisher();
        this.checkpoint = context.checkpoint();
        this.tables = tables.stream().collect(Collectors.toMap(SourceConfig.Table::name, table -> table));
        this.overtakes = overtakes;
        this.logStarts = logStarts;
        this.onStarted = onStarted;
        buffer = context.newBuffer();
        batch = publisher.newBatch();
        position = requireNonNull(checkpoint.position());
        handedOver = position;
    }

    /** Call it once, when the reader is connected and will miss nothing from here on. Tables are read only after that. */
    public void started() throws Exception {
        onStarted.run();
    }

    /** The position that Kafka has committed, up to which the database may forget. */
    public Position committed() {
        return requireNonNull(checkpoint.position());
    }

    /** @param id the same on every server and each time that it is read */
    public void begin(String id) {
        position = soFar();
        counts.clear();
        transaction = id;
        handedOver = soFar();
    }

    /**
     * Changes to other tables are ignored. Without {@link #begin}, follow each with {@link #reached}.
     *
     * @param before null where the log has no old row. A column that it lacks is {@link Row#setUnavailable}.
     * @param after null for a delete, and otherwise whole
     */
    public void change(Op op, TableName table, Form form, @Nullable Row before, @Nullable Row after, Stamp stamp)
            throws InterruptedException {
        SourceConfig.Table entry = tables.get(table);
        if (entry == null) {
            return;
        }
        if (publisher.isAtLimit()) {
            flush();
            publisher.stopAtLimit();
        }
        boolean loaded = transaction != null && logStarts.covers(table, transaction, stamp);
        if (!loaded && !isSent(table) && isKeyedAsTopic(entry, form)) {
            for (Shape.Event event : shape(entry, form).events(before, after, op, stamp, buffer)) {
                overtakes.note(event.record(), stamp.transactionId());
                publisher.countEvent();
                if (event.removesKey()) {
                    batch.addDelete(event.record());
                } else {
                    batch.addEvent(event.record());
                }
            }
        }
        count(table);
        lastMillis = stamp.millis();
        if (transaction != null && batch.isFull()) {
            flush();
        }
    }

    /** Sends a delete for each of the table's live keys. */
    public void truncated(TableName table, Form form, Stamp stamp) throws Exception {
        SourceConfig.Table entry = tables.get(table);
        if (entry == null) {
            return;
        }
        if (!isSent(table) && !entry.rules().appendOnly() && entry.rules().sends(TableRules.Operation.Truncate)) {
            Shape shape = shape(entry, form);
            // The image shows only what is committed.
            flush();
            publisher.save(Map.of());
            TableComparer.deleteAll(context, entry.topic(), shape.deletes(stamp, buffer));
            // A read that is under way may still send older rows.
            checkpoint.doubt(table);
        }
        count(table);
    }

    /** DDL or the like may have changed the table's rows with no event. It is compared, and that is no gap. */
    public void doubt(TableName table) throws InterruptedException {
        if (tables.containsKey(table)) {
            checkpoint.doubt(table);
        }
    }

    /** Whether the table's first load is still to come, so that it has missed nothing yet. */
    public boolean awaitsLoad(TableName table) {
        return checkpoint.lineage().get(table).load() == Lineage.Load.Due;
    }

    public void doubtAll() throws InterruptedException {
        for (TableName table : tables.keySet()) {
            checkpoint.doubt(table);
        }
    }

    /** Also true for a table that is set aside. */
    public boolean captures(TableName table) {
        return context.captures(table);
    }

    /** Stops the source if a hidden column has been given a name that no rule hides. */
    public void renamed(TableName table, String from, String to) {
        if (captures(table)) {
            HiddenColumns.renamed(context.entry(table), from, to).ifPresent(ProblemException::raise);
        }
    }

    /** Changes to these tables cannot be read. It opens a gap, and ends the attempt unless that repairs itself. */
    public void missed(List<TableName> some, Problem cause, Gaps.Consent consent) throws InterruptedException {
        List<TableName> ours = some.stream().filter(tables::containsKey).toList();
        if (checkpoint.missed(ours, cause, consent)) {
            requireRepair(ours);
        }
    }

    /** The same for changes that no repair brings back. A gap of another reason does not stand for them. */
    public void lostForGood(TableName table, Problem cause) throws InterruptedException {
        if (checkpoint.lostForGood(table, cause)) {
            requireRepair(List.of(table));
        }
    }

    private void requireRepair(List<TableName> some) throws InterruptedException {
        context.health().repairing();
        if (!some.stream().allMatch(context.mayRepair())) {
            throw new Restart("changes to " + Words.several(some) + " were missed");
        }
    }

    /** The reader can go on from here. It ends the open transaction. */
    public void reached(Position next) throws InterruptedException {
        Map<String, Map<String, Long>> open = new HashMap<>(position.open());
        open.remove(transaction);
        Position reached = new Position(next.version(), next.text(), next.at(), Map.copyOf(open));
        unsaved |= transaction != null || !reached.equals(position);
        position = reached;
        handedOver = reached;
        transaction = null;
        counts.clear();
        if (batch.isFull()) {
            flush();
        }
    }

    /** Call it whenever nothing more is ready, and at least twice a second. */
    public void flush() throws InterruptedException {
        if (unsaved || !batch.records().isEmpty()) {
            publisher.publish(batch, Map.of(Position.KEY, soFar()));
            batch = publisher.newBatch();
            unsaved = false;
        }
    }

    Position handedOver() {
        return handedOver;
    }

    /** When the last change was committed, or 0. */
    long lastMillis() {
        return lastMillis;
    }

    private boolean isSent(TableName table) {
        Map<String, Long> sent = transaction == null ? null : position.open().get(transaction);
        return sent != null && counts.getOrDefault(table.toString(), 0L) < sent.getOrDefault(table.toString(), 0L);
    }

    private void count(TableName table) {
        counts.merge(table.toString(), 1L, Long::sum);
    }

    private Position soFar() {
        if (transaction == null) {
            return position;
        }
        Map<String, Long> sent = new HashMap<>(position.open().getOrDefault(transaction, Map.of()));
        counts.forEach((table, count) -> sent.merge(table, count, Math::max));
        Map<String, Map<String, Long>> open = new HashMap<>(position.open());
        open.put(transaction, sent);
        return new Position(position.version(), position.text(), position.at(), open);
    }

    private boolean isKeyedAsTopic(SourceConfig.Table table, Form form) throws InterruptedException {
        if (form.keyUnder(table.rules())
                .equals(checkpoint.lineage().get(table.name()).key())) {
            return true;
        }
        missed(List.of(table.name()), Words.changed(table.name(), "had another key"), Gaps.Consent.Policy);
        return false;
    }

    private Shape shape(SourceConfig.Table table, Form form) {
        Map.Entry<Form, Shape> known = shapes.get(table.name());
        if (known == null || !known.getKey().equals(form)) {
            known = Map.entry(form, context.shape(table, form, batch));
            shapes.put(table.name(), known);
        }
        return known.getValue();
    }
}
