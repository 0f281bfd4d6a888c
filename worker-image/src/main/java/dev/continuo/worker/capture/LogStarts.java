package dev.continuo.worker.capture;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.EventWriter.Stamp;
import dev.continuo.worker.runtime.Attempt;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts each append-only table's topic at the {@link Moment} of its first read, since no key could tell a row from its
 * insert. The stream leaves out the changes before that moment. That is safe only while the load is still due, and nothing
 * was sent that such a change would undo.
 */
final class LogStarts {
    static final int MOST_TRIES = 20;
    private static final Logger LOG = LoggerFactory.getLogger(LogStarts.class);

    interface Opener {
        /** The rows show every change that the stream has handed over by this call. */
        Database.Rows open(Attempt attempt) throws Exception;
    }

    private final Set<TableName> tables;
    private final Map<TableName, Moment> moments = new HashMap<>();
    /** Those whose moment can still be given up for a later one. */
    private final Set<TableName> onTrial = new HashSet<>();

    /** @param tables append-only, with their load due and their topic never written */
    LogStarts(Set<TableName> tables) {
        this.tables = tables;
    }

    /** For the stream: whether the table's first read shows this change. */
    boolean covers(TableName table, String transaction, Stamp stamp) {
        return tables.contains(table) && isBeforeStart(table, transaction, stamp);
    }

    private synchronized boolean isBeforeStart(TableName table, String transaction, Stamp stamp) {
        Moment moment = moments.get(table);
        Moment.Side side = moment == null ? Moment.Side.Before : moment.of(transaction, stamp);
        if (side == Moment.Side.Unknown && onTrial.remove(table)) {
            moments.remove(table);
            return true;
        }
        return side == Moment.Side.Before;
    }

    /** Opens the table again for as long as a change to it falls on no known side. After the last try, such a one is sent. */
    Database.Rows open(TableName table, Opener opener, Attempt.Task awaitStream, Attempt attempt) throws Exception {
        if (!tables.contains(table)) {
            return opener.open(attempt);
        }
        for (int tries = 1; tries < MOST_TRIES; tries++) {
            Attempt trial = new Attempt();
            attempt.onClose(trial);
            Database.Rows rows = begin(table, opener, trial, true);
            awaitStream.run();
            if (settle(table)) {
                return rows;
            }
            trial.close();
        }
        LOG.warn("{} is written without a pause. A change that commits as its load begins may be sent twice.", table);
        return begin(table, opener, attempt, false);
    }

    /** The lock holds the stream back, or it could leave out a change that is newer than the rows. */
    private synchronized Database.Rows begin(TableName table, Opener opener, Attempt attempt, boolean trial)
            throws Exception {
        Database.Rows rows = opener.open(attempt);
        if (moments.putIfAbsent(table, rows.moment()) == null && trial) {
            onTrial.add(table);
        }
        return rows;
    }

    private synchronized boolean settle(TableName table) {
        onTrial.remove(table);
        return moments.containsKey(table);
    }
}
