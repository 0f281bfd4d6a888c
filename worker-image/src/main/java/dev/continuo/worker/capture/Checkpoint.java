package dev.continuo.worker.capture;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.Timestamps;
import dev.continuo.worker.source.Gaps;
import dev.continuo.worker.source.KafkaSession;
import dev.continuo.worker.source.SourceCheckpoint;
import dev.continuo.worker.source.SourceProgress;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The checkpoint's entries during one attempt. */
final class Checkpoint extends SourceCheckpoint {

    Checkpoint(KafkaSession kafka, SourceProgress progress) {
        super(kafka, progress);
    }

    /** Null until the stream has a start. */
    @Nullable
    Position position() {
        return entry(Position.KEY, Position.class);
    }

    @Override
    public @Nullable String positionText() {
        Position position = position();
        return position == null ? null : position.text();
    }

    Lineage lineage() {
        return requireNonNullElse(entry(Lineage.KEY, Lineage.class), Lineage.NONE);
    }

    /** The hand-over that is under way, if any. */
    @Nullable
    Handover handover() {
        Handover handover = entry(Handover.KEY, Handover.class);
        return handover == null || handover.step() == Handover.Step.Over ? null : handover;
    }

    synchronized void change(TableName table, UnaryOperator<Lineage.Known> change) throws InterruptedException {
        Lineage next = lineage().with(table, change.apply(lineage().get(table)));
        if (!next.equals(lineage())) {
            save(Map.of(Lineage.KEY, next));
        }
    }

    synchronized void doubt(TableName table) throws InterruptedException {
        disturb(table);
        change(table, Lineage.Known::doubted);
    }

    /** Opens a gap unless the table is in one of that reason, and answers whether it did. */
    synchronized boolean lostForGood(TableName table, Problem cause) throws InterruptedException {
        disturb(table);
        boolean named = gaps().open().stream()
                .anyMatch(gap -> gap.reason().name().equals(cause.reason())
                        && gap.unrepaired().contains(table));
        if (!named) {
            changeGaps(
                    gaps -> gaps.opening(cause, List.of(table), positionText(), Gaps.Consent.Policy, Timestamps.now()));
        }
        return !named;
    }

    /** As {@link Tables.Revision#whole}. */
    synchronized boolean whole(Sighting before, boolean partial, long disturbancesBefore) throws InterruptedException {
        TableName table = before.entry().name();
        if (disturbances(table) != disturbancesBefore) {
            return false;
        }
        Lineage.Known known = lineage().get(table);
        Lineage.Known next = new Lineage.Known(
                known.identity(),
                known.key(),
                partial ? Lineage.Load.Skipped : Lineage.Load.Done,
                before.layout(),
                before.columnRules(),
                known.ruled());
        save(Map.of(
                Lineage.KEY, lineage().with(table, next),
                Gaps.KEY, gaps().repaired(table, requireNonNull(positionText()), Timestamps.now())));
        return true;
    }
}
