package dev.continuo.worker.redis;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.capture.Changes;
import dev.continuo.worker.event.EventWriter;
import dev.continuo.worker.source.Gaps;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows one stream. What it holds at the start goes the same way as later entries, so each comes once and in order. */
final class StreamReader implements Reader {
    private static final long YEAR_2001_MILLIS = 978_307_200_000L;

    private record Goal(long mark, EntryId id) {}

    private final TableName table;
    private final StreamKey stream;
    private final boolean skipsOld;
    private final Place place;
    private final Changes changes;
    private @Nullable Cursor acknowledged;
    private @Nullable Goal goal;
    private long passed;

    /** @param skipsOld whether a new stream is followed from its end */
    StreamReader(TableName table, StreamKey stream, boolean skipsOld, Place place, Changes changes) {
        this.table = table;
        this.stream = stream;
        this.skipsOld = skipsOld;
        this.place = place;
        this.changes = changes;
    }

    @Override
    public boolean step(long mark) throws Exception {
        Cursor cursor = Cursor.parse(place.get(table));
        Look look = stream.look(cursor == null ? EntryId.ZERO : cursor.id());
        if (cursor == null) {
            return start(skipsOld ? look.lastId() : EntryId.ZERO, 0);
        }
        if (cursor.loss(look).isEmpty() && look.added() > cursor.passed()) {
            look = stream.read(cursor);
        }
        Optional<Cursor.Loss> loss = cursor.loss(look);
        if (loss.isPresent()) {
            // These return only where the gap may be repaired.
            changes.missed(List.of(table), loss.get().of(table), Gaps.Consent.Policy);
            Optional<Cursor.Loss> removal = cursor.removal(look);
            if (removal.isPresent()) {
                changes.lostForGood(table, removal.get().of(table));
            }
            goal = null;
            return cursor.survives(look) ? start(cursor.id(), cursor.era()) : start(EntryId.ZERO, cursor.era() + 1);
        }
        if (goal == null && mark > passed) {
            goal = new Goal(mark, look.lastId());
        }
        Cursor reached = send(cursor.heldOn(look.run()), look.page());
        if (goal != null && (reached.passed() == look.added() || !goal.id().isAfter(reached.id()))) {
            passed = goal.mark();
            goal = null;
        }
        acknowledge(reached);
        return !look.page().isEmpty();
    }

    @Override
    public long passed() {
        return passed;
    }

    private boolean start(EntryId after, long era) throws IOException, InterruptedException {
        Look look = stream.start(after);
        List<Entry> page = look.page();
        long ahead;
        if (look.isAllAfter(after)) {
            ahead = look.length();
        } else {
            ahead = page.size()
                    + (look.toEnd() ? 0 : stream.range(page.get(page.size() - 1).id(), look.lastId(), row -> {}));
        }
        send(Cursor.at(after, look, ahead, era), page);
        return true;
    }

    private Cursor send(Cursor from, List<Entry> page) throws InterruptedException {
        Cursor cursor = from;
        place.put(table, cursor);
        long now = System.currentTimeMillis();
        for (Entry entry : page) {
            cursor = cursor.after(entry);
            // An ID that the producer chose need not be a time.
            long millis = entry.id().millis() >= YEAR_2001_MILLIS
                    ? Math.min(entry.id().millis(), now)
                    : now;
            changes.change(
                    EventWriter.Op.CREATE,
                    table,
                    Entry.FORM,
                    null,
                    entry.row(),
                    new EventWriter.Stamp(cursor.passed(), cursor.passed(), millis));
            place.put(table, cursor);
        }
        return cursor;
    }

    private void acknowledge(Cursor reached) {
        Cursor committed = Cursor.parse(Place.of(changes.committed(), table));
        // An earlier era's ID could cover entries that are still on their way.
        if (committed != null && committed.era() == reached.era() && !committed.equals(acknowledged)) {
            stream.acknowledge(committed.id());
            acknowledged = committed;
        }
    }
}
