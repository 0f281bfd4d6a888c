package dev.continuo.worker.preview;

import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.runtime.Failures;
import dev.continuo.worker.source.Words;
import java.math.BigInteger;
import java.util.Map;
import java.util.Optional;

/** Decides whether Debezium can go on from its offset. It only compares facts. */
final class Guard {

    private Guard() {}

    /** @param recorded as {@link Dialect#recorded} gives it now */
    static Optional<Problem> check(String position, Captured captured, Map<TableName, String> recorded) {
        for (Map.Entry<String, Captured.Table> known : captured.tables().entrySet()) {
            TableName table = TableName.parse(known.getKey());
            String from = recorded.get(table);
            if (from == null) {
                return Optional.of(
                        Words.changed(table, "was dropped or renamed, or its changes are no longer recorded"));
            }
            // A record that was new when the snapshot began can start after the snapshot's position.
            String first = known.getValue().recordedFrom();
            if (isLsn(from)
                    && isLsn(position)
                    && !from.equals(first)
                    && number(from).compareTo(number(position)) > 0) {
                return Optional.of(purged(position));
            }
        }
        return Optional.empty();
    }

    /** Debezium has no type of exception for this, so its words decide. */
    static boolean saysPurged(Throwable failure) {
        return Failures.causes(failure).stream()
                .map(cause -> String.valueOf(cause.getMessage()))
                .anyMatch(said -> said.contains("but this is no longer available on the server")
                        || said.contains("None of the log files contain offset SCN"));
    }

    static Problem purged(String position) {
        return Problem.gap(GapReason.LogPurged, "The server no longer has the changes that follow " + position + ".");
    }

    static Problem halted(GapReason reason, String message) {
        return Problem.gap(
                reason,
                message
                        + " Nothing more is sent. A preview cannot repair: load the tables again with a new CdcSource.");
    }

    static boolean isLsn(String text) {
        return text.matches("\\p{XDigit}[\\p{XDigit}:]*");
    }

    private static BigInteger number(String lsn) {
        return new BigInteger(lsn.replace(":", ""), 16);
    }
}
