package dev.continuo.worker.mysql;

import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.worker.event.Row;
import dev.continuo.worker.runtime.ProblemException;

/** How one table's values are read, and what becomes of one that cannot be sent exactly. */
record Decoding(SourceConfig.Table table, Definition definition, MySqlSource.ZeroDates zeroDates, Charsets charsets) {
    /** Only a zero month or day can be kept. In ISO 8601, the year zero alone would be 1 BC. */
    String date(int year, int month, int day) {
        return zeroDates == MySqlSource.ZeroDates.Keep && (month == 0 || day == 0)
                ? Values.anyDate(year, month, day)
                : Values.date(year, month, day);
    }

    /** @param old whether the row is the one before a change. So an UPDATE that mends a value gets through. */
    void reject(Inexact why, Row row, int index, boolean old) {
        String column = definition.columns().get(index).name();
        boolean inKey = definition.form().keyUnder(table.rules()).contains(column);
        boolean nullable = why.isZeroDate() && zeroDates == MySqlSource.ZeroDates.Null;
        if (!inKey && (nullable || table.rules().blanks(column))) {
            row.setNull(index);
        } else if (!inKey && old) {
            row.setUnavailable(index);
        } else {
            String remedy = inKey
                    ? "The column is in the key, so correct the value and choose another key, or leave the table out."
                    : (why.isZeroDate()
                                    ? "Set zeroDates: 'Null', in quotes, to send null, or exclude the column. Keep sends a zero month or day as it is."
                                    : "Exclude the column to go on.")
                            + " Nothing is lost.";
            throw new ProblemException(Problem.blocked(
                    why.isZeroDate() ? "ZeroDate" : "UnreadableValue",
                    "A value in column " + column + " of " + table.name() + " cannot be sent exactly: "
                            + why.getMessage() + ". " + remedy));
        }
    }
}
