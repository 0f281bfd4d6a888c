package dev.continuo.worker.sql;

import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Metadata;
import dev.continuo.worker.sink.Mode;
import dev.continuo.worker.sink.Row;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes one shape's changes to one table, inside the caller's transaction. It decides which count, and in what order. */
public abstract class ChangeWriter {
    protected final Mode mode;
    protected final Row row;
    protected final Placement placement;
    private final boolean keysHaveOneSpelling;
    private final int fewestToFold;

    /** Whether the last change of each key text is all that counts, in any order. */
    private final boolean collapsible;

    protected ChangeWriter(TableSchema schema, Table<?> table, Target target, int fewestToFold) {
        TableSchema projected = target.project(schema);
        this.fewestToFold = fewestToFold;
        mode = target.mode();
        row = new Row(schema);
        placement = Placement.of(projected, table, target);
        keysHaveOneSpelling =
                mode.append() || projected.key().stream().allMatch(name -> table.hasOneSpelling(name, target));
        collapsible = keysHaveOneSpelling
                && table.orderSensitiveIndexes(projected.key()).isEmpty();
    }

    /** Adds a row for each. */
    protected abstract void append(List<Change> events) throws SQLException;

    /** Writes the last change of each key, but for those that lack a column, whose keys it answers. */
    protected abstract Set<ByteBuffer> writeAsSet(Batch.Table table) throws SQLException;

    protected abstract void writeInOrder(List<Change> changes) throws SQLException;

    public final void write(Batch.Table given) throws SQLException {
        Batch.Table table = mode.deletes() == SinkConfig.Deletes.Ignore ? given.withoutDeletes() : given;
        try {
            if (mode.append()) {
                // A tombstone repeats the delete before it, and adds no row.
                append(table.changes().stream()
                        .filter(change -> change.value() != null)
                        .toList());
            } else if (mode.soft() && collapsible) {
                // A row that comes and goes within the batch must leave its values.
                upsert(table.withoutDeletes());
                writeInOrder(withoutEchoes(table.finalDeletes()));
            } else {
                upsert(table);
            }
        } finally {
            row.clear();
        }
    }

    /** A dead letter is known to be its key's last by the key's text, which does not show a newer row spelt another way. */
    final void requireReplayable(Batch.Table table) {
        if (!keysHaveOneSpelling && table.changes().stream().anyMatch(Change::isDelete)) {
            throw new RejectedException(
                    null, "it deletes a key that a newer row may spell another way, so only a mend can apply it");
        }
    }

    private void upsert(Batch.Table table) throws SQLException {
        if (!collapsible || table.changes().size() < fewestToFold) {
            writeInOrder(withoutEchoes(table.changes()));
            return;
        }
        Set<ByteBuffer> incomplete = writeAsSet(table);
        if (!incomplete.isEmpty()) {
            // The value that the last change lacks may be in an earlier one.
            writeInOrder(withoutEchoes(table.changes().stream()
                    .filter(change -> incomplete.contains(change.key()))
                    .toList()));
        }
    }

    /** Leaves out each tombstone that comes straight after a delete of its key. */
    private static List<Change> withoutEchoes(List<Change> changes) {
        List<Change> kept = new ArrayList<>(changes.size());
        Change previous = null;
        for (Change change : changes) {
            if (change.value() != null
                    || previous == null
                    || !previous.key().equals(change.key())
                    || !previous.isDelete()) {
                kept.add(change);
            }
            previous = change;
        }
        return kept;
    }

    protected final void read(Change change) {
        if (mode.recordsDeletes()) {
            row.readWithBefore(change);
        } else {
            row.read(change);
        }
    }

    /** Of the change just read. A soft delete that has the whole row is written as one, so that it is kept even if the table lacks it. */
    protected final boolean goesByKey(Change change) {
        return row.deleted() && !(mode.soft() && change.value() != null && row.complete());
    }

    protected final List<@Nullable String> metadata(Change change) {
        return Metadata.texts(placement.metadata(), change, row);
    }
}
