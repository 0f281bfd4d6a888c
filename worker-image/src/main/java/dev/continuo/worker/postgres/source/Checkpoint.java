package dev.continuo.worker.postgres.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.TableName;
import dev.continuo.protocol.Timestamps;
import dev.continuo.worker.source.Gaps;
import dev.continuo.worker.source.KafkaSession;
import dev.continuo.worker.source.SourceCheckpoint;
import dev.continuo.worker.source.SourceProgress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The checkpoint's entries during one attempt. Each getter answers with what Kafka has committed. */
final class Checkpoint extends SourceCheckpoint {

    Checkpoint(KafkaSession kafka, SourceProgress progress) {
        super(kafka, progress);
    }

    /** Null until the slot is made. */
    @Nullable
    Position position() {
        return entry(Position.KEY, Position.class);
    }

    @Override
    public @Nullable String positionText() {
        Position position = position();
        return position == null ? null : position.lsn().toString();
    }

    @Nullable
    Lineage lineage() {
        return entry(Lineage.KEY, Lineage.class);
    }

    Adopted adopted() {
        return requireNonNullElse(entry(Adopted.KEY, Adopted.class), Adopted.NONE);
    }

    ColumnHistory columns(TableName table) {
        return requireNonNullElse(entry(ColumnHistory.key(table), ColumnHistory.class), ColumnHistory.NONE);
    }

    /** The hand-over that is under way, if any. */
    @Nullable
    Handover handover() {
        Handover handover = entry(Handover.KEY, Handover.class);
        return handover == null || handover.step() == Handover.Step.Over ? null : handover;
    }

    /** The stream shows that the table had another layout for a time. */
    synchronized void doubt(TableName table) throws InterruptedException {
        disturb(table);
        Lineage lineage = requireNonNull(lineage());
        Layout layout = lineage.layout(table);
        if (layout != null && !layout.storage().isEmpty()) {
            save(Map.of(
                    Lineage.KEY,
                    lineage.changing(
                            List.of(table),
                            (name, known) -> known.with(
                                    new Layout("", "", List.of(), layout.columnRules()),
                                    known.partial(),
                                    known.horizon()))));
        }
    }

    /**
     * Records that the topic holds all of the table, which ends its gaps. Answers false where the stream was disturbed
     * meanwhile, and the table must be read again.
     *
     * @param layout and {@code disturbancesBefore} as they were before the snapshot
     * @param alongside further entries that hold once it is whole
     */
    synchronized boolean whole(
            TableName table, Layout layout, boolean partial, long disturbancesBefore, Map<String, Object> alongside)
            throws InterruptedException {
        if (disturbances(table) != disturbancesBefore) {
            return false;
        }
        Map<String, Object> entries = new HashMap<>(alongside);
        entries.put(
                Lineage.KEY,
                requireNonNull(lineage())
                        .changing(List.of(table), (name, known) -> known.with(layout, partial, known.horizon())));
        entries.put(Gaps.KEY, gaps().repaired(table, requireNonNull(positionText()), Timestamps.now()));
        save(entries);
        return true;
    }

    /** Records tables that were sent to empty topics ahead of the stream. */
    synchronized void loaded(Map<TableName, Layout> layouts, Lineage.@Nullable Horizon horizon)
            throws InterruptedException {
        if (layouts.isEmpty()) {
            return;
        }
        Gaps gaps = gaps();
        for (TableName table : layouts.keySet()) {
            gaps = gaps.repaired(table, requireNonNull(positionText()), Timestamps.now());
        }
        save(Map.of(
                Lineage.KEY,
                requireNonNull(lineage())
                        .changing(layouts.keySet(), (name, known) -> known.with(layouts.get(name), false, horizon)),
                Gaps.KEY,
                gaps));
    }

    /** Records tables that are streamed with no snapshot. */
    synchronized void skipped(Map<TableName, Layout> layouts) throws InterruptedException {
        save(Map.of(
                Lineage.KEY,
                requireNonNull(lineage())
                        .changing(layouts.keySet(), (name, known) -> known.with(layouts.get(name), true, null))));
    }

    /** Every row was sent, so a skipped snapshot is made up for. */
    synchronized void resent(TableName table) throws InterruptedException {
        Lineage lineage = requireNonNull(lineage());
        if (lineage.isPartial(table)) {
            save(Map.of(
                    Lineage.KEY,
                    lineage.changing(
                            List.of(table), (name, known) -> known.with(known.layout(), false, known.horizon()))));
        }
    }
}
