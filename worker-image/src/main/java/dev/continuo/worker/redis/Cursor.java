package dev.continuo.worker.redis;

import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TableName;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far a stream has been sent, and the guard that tells whether it can go on unbroken. Redis counts the entries that were
 * ever added, so those that are due can be counted too, and must all be there.
 *
 * @param id of the last entry that was sent
 * @param passed the count of entries ever added that are not due: those sent, and those gone before the cursor's start
 * @param digest of the entry with that ID, or {@link #UNKNOWN}
 * @param deleted {@link Look#deleted} at the cursor's start
 * @param run the server's process on which all this last held
 * @param era rises when the cursor goes back to the stream's start
 */
record Cursor(EntryId id, long passed, String digest, EntryId deleted, String run, long era) {
    static final String UNKNOWN = "-";

    enum Loss {
        GROUP_GONE(
                GapReason.SlotMissing,
                "has lost its consumer group: the group or the whole stream was deleted, or the server never had it."),
        DIVERGED(
                GapReason.HistoryDiverged,
                "lacks entries that were sent, as after a failover to a replica that lagged, or a restore."),
        REMOVED(
                GapReason.LogPurged,
                "was trimmed, or had entries deleted, before those had reached Kafka. They are lost."),
        UNACCOUNTED(
                GapReason.LogPurged,
                "was also trimmed, and what is left does not show that those entries had reached Kafka. Any that had not are lost.");

        private final GapReason reason;
        private final String words;

        Loss(GapReason reason, String words) {
            this.reason = reason;
            this.words = words;
        }

        Problem of(TableName stream) {
            return Problem.gap(reason, "The stream " + stream.table() + " " + words);
        }
    }

    static @Nullable Cursor parse(@Nullable String text) {
        if (text == null) {
            return null;
        }
        String[] parts = text.split(" ", -1);
        return new Cursor(
                EntryId.parse(parts[0]),
                Long.parseLong(parts[1]),
                parts[2],
                EntryId.parse(parts[3]),
                parts[4],
                Long.parseLong(parts[5]));
    }

    /** @param ahead the count of entries after the ID in that look */
    static Cursor at(EntryId id, Look look, long ahead, long era) {
        Entry last = look.atCursor();
        return new Cursor(
                id, look.added() - ahead, last == null ? UNKNOWN : last.digest(), look.deleted(), look.run(), era);
    }

    Cursor after(Entry entry) {
        return new Cursor(entry.id(), passed + 1, entry.digest(), deleted, run, era);
    }

    Cursor heldOn(String otherRun) {
        return new Cursor(id, passed, digest, deleted, otherRun, era);
    }

    Optional<Loss> loss(Look look) {
        if (!look.grouped()) {
            return Optional.of(Loss.GROUP_GONE);
        }
        if (hasDiverged(look)) {
            return Optional.of(Loss.DIVERGED);
        }
        return removal(look);
    }

    /** The entries that are gone unread, whatever else has happened to the stream. */
    Optional<Loss> removal(Look look) {
        if (hasDiverged(look)) {
            // The count of what was sent means nothing in another history.
            boolean reached = look.isAllAfter(id) && look.lastId().isAfter(id);
            return (reached && look.added() > look.length()) || hasDeletion(look)
                    ? Optional.of(Loss.UNACCOUNTED)
                    : Optional.empty();
        }
        return surplus(look) < 0 || hasDeletion(look) ? Optional.of(Loss.REMOVED) : Optional.empty();
    }

    /** It sees at once what the count would show only at the stream's end. */
    private boolean hasDeletion(Look look) {
        return !look.deleted().equals(deleted) && look.deleted().isAfter(id);
    }

    /** Whether what was sent is known to be this stream's past, so that it need not be sent from its start again. */
    boolean survives(Look look) {
        return !hasDiverged(look) && (look.grouped() || (look.atCursor() != null && !digest.equals(UNKNOWN)));
    }

    private boolean hasDiverged(Look look) {
        if (look.added() < passed || id.isAfter(look.lastId()) || surplus(look) > 0) {
            return true;
        }
        if (digest.equals(UNKNOWN)) {
            return false;
        }
        Entry found = look.atCursor();
        if (found != null) {
            return !found.digest().equals(digest);
        }
        // Neither trimmed nor deleted. XTRIM ACKED leaves the same picture, so it counts only on another server.
        return !look.run().equals(run) && !look.isAllAfter(id) && id.isAfter(look.deleted());
    }

    /** The entries after the cursor, less those that are due. It is 0 where the look does not show how many there are. */
    private long surplus(Look look) {
        long due = look.added() - passed;
        return look.toEnd() ? look.page().size() - due : look.isAllAfter(id) ? look.length() - due : 0;
    }

    /** The stored form. */
    @Override
    public String toString() {
        return id + " " + passed + " " + digest + " " + deleted + " " + run + " " + era;
    }
}
