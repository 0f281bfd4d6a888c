package dev.continuo.worker.mysql;

import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Problem;
import java.util.List;
import java.util.Optional;

/** Decides whether a server's binlog goes on unbroken from a place. */
final class Guard {
    /** What the server's own files say of the place. */
    enum Trace {
        /** The file that was read is there, up to the place. */
        Found,
        /** The server has lost or rewritten that part of its log. */
        Gone,
        /** It is another server, or the file is purged. */
        Unknown
    }

    record Facts(String server, Gtids history, Gtids purged, Trace trace) {}

    interface Created {
        /** When the binlog file was begun. */
        long of(String file) throws Exception;
    }

    private Guard() {}

    static Facts observe(Log log, String server, Place place, Created created) throws Exception {
        List<Log.Offset> files = log.files();
        Trace trace = server.equals(place.server()) ? trace(files, place, created) : Trace.Unknown;
        return new Facts(server, log.history(), log.purged(files), trace);
    }

    private static Trace trace(List<Log.Offset> files, Place place, Created created) throws Exception {
        Log.Offset end = place.end();
        Log.Offset newest = files.get(files.size() - 1);
        Log.Offset same = files.stream()
                .filter(file -> file.file().equals(end.file()))
                .findAny()
                .orElse(null);
        if (same == null) {
            return newest.series().equals(end.series()) && newest.number() < end.number() ? Trace.Gone : Trace.Unknown;
        }
        // A server begins a new file whenever it starts. So after a restore, the file is cut short or is another.
        return same.bytes() >= end.bytes() && created.of(end.file()) == place.created() ? Trace.Found : Trace.Gone;
    }

    /**
     * @param open the transactions of which a part was sent
     * @param read all that need not be read again
     */
    static Optional<Problem> decide(Place place, List<Gtids> open, Gtids read, Facts now) {
        String at = place.position().text();
        if (!now.server().equals(place.server()) && !now.history().isRelatedTo(place.gtids())) {
            return gap(
                    GapReason.DifferentDatabase,
                    "The server " + now.server() + " has nothing of the history up to " + at + ".");
        }
        // A restored server gives its old GTIDs to new transactions, so they alone prove nothing.
        if (now.trace() == Trace.Gone) {
            return gap(
                    GapReason.HistoryDiverged,
                    "The binlog " + place.end().file()
                            + " no longer holds what was read from it. The server was restored or"
                            + " reset, or lost transactions in a crash.");
        }
        // MySQL sends a transaction before it counts it as executed.
        boolean held = now.trace() == Trace.Found || now.history().holds(place.gtids());
        if (!held || !open.stream().allMatch(now.history()::holds)) {
            return gap(
                    GapReason.HistoryDiverged,
                    "The server lacks transactions that were sent. It has " + now.history() + ", and the source is at "
                            + at + (open.isEmpty() ? "." : " with a part of " + open + "."));
        }
        if (!read.covers(now.purged())) {
            return gap(
                    GapReason.LogPurged,
                    "The server's binlog no longer has " + now.purged() + ", and the source has read only " + at + ".");
        }
        // A file goes only with its transactions. MariaDB's ID is a setting, which a new server often keeps.
        if (now.server().equals(place.server())
                && now.trace() == Trace.Unknown
                && !now.purged().covers(place.gtids())) {
            return gap(
                    GapReason.HistoryDiverged,
                    "The binlog " + place.end().file() + " is gone, and other files give its GTIDs to their own"
                            + " transactions. This is a new server under the same ID, or it was reset.");
        }
        return Optional.empty();
    }

    private static Optional<Problem> gap(GapReason reason, String message) {
        return Optional.of(Problem.gap(reason, message));
    }
}
