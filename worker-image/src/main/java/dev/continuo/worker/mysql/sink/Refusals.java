package dev.continuo.worker.mysql.sink;

import static java.util.stream.Collectors.joining;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.sql.Table;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells a row's fault from the server's, and describes it without the server's message, which may quote the row. */
final class Refusals {
    static final Problem READ_ONLY = Problem.transientFault(
            "NoPrimary", "The destination has read_only set. The sink waits for a primary, and nothing is lost.");
    static final Problem LOCKED = Problem.transientFault(
            "DestinationLocked",
            "Another session in the destination holds a lock that the sink needs. The sink waits, and nothing is lost."
                    + " Look for the session in SHOW PROCESSLIST.");

    private static final String NO_CHARACTER = "the column's character set lacks a character";
    private static final Map<Integer, String> MEANINGS = Map.ofEntries(
            Map.entry(1048, "the column is NOT NULL"),
            Map.entry(1062, "it breaks a unique index"),
            Map.entry(1118, "the row is too large"),
            Map.entry(1264, "the number is out of range"),
            Map.entry(1265, "the value would be cut"),
            Map.entry(1267, NO_CHARACTER),
            Map.entry(1270, NO_CHARACTER),
            Map.entry(1271, NO_CHARACTER),
            Map.entry(1292, "the value is not valid for the type"),
            Map.entry(1364, "it lacks a value for a NOT NULL column"),
            Map.entry(1366, NO_CHARACTER),
            Map.entry(1406, "the value is too long"),
            Map.entry(1451, "it breaks a foreign key"),
            Map.entry(1452, "it breaks a foreign key"),
            Map.entry(1526, "the table has no partition for it"),
            Map.entry(1644, "a trigger raised an error"),
            // See RowStatements.keyGuard.
            Map.entry(1690, "a row with another key has its value in a unique index"),
            Map.entry(3819, "it breaks a check"),
            Map.entry(3854, NO_CHARACTER),
            Map.entry(3988, NO_CHARACTER),
            Map.entry(4025, "it breaks a check"));

    private static final Pattern CONSTRAINT =
            Pattern.compile("(?:\\) Check constraint '|\\) CONSTRAINT `|`, CONSTRAINT `)([^'`]+)");
    private static final Set<Integer> NAMING_CONSTRAINTS = Set.of(1451, 1452, 3819, 4025);
    private static final int KEY_GUARD = 1690;

    private Refusals() {}

    static boolean changesValue(SQLWarning note) {
        return Set.of(1264, 1265, 1292, 1366, 1406).contains(note.getErrorCode());
    }

    static boolean isDenied(SQLException failure) {
        return Set.of(1044, 1142, 1143).contains(failure.getErrorCode());
    }

    /** Whether DDL itself is at fault, and not the server or the connection. */
    static boolean refusesDdl(SQLException failure) {
        return String.valueOf(failure.getSQLState()).matches("(01|0A|22|23|42).*")
                || Set.of(1005, 1025, 1117, 1832, 1833, 1846, 3750, 3780, 3837, 3855, 3959)
                        .contains(failure.getErrorCode());
    }

    /** Answers null where the row is not at fault. */
    static @Nullable RejectedException of(SQLException failure, MySqlTable table, List<String> key) {
        int code = failure.getErrorCode();
        if (!MEANINGS.containsKey(code)
                && !String.valueOf(failure.getSQLState()).matches("(22|23|45).*")) {
            return null;
        }
        String said = String.valueOf(failure.getMessage());
        Matcher constraint = CONSTRAINT.matcher(said);
        String broken = code == KEY_GUARD
                ? table.orderSensitiveIndexes(key).stream()
                        .map(Table.Index::name)
                        .collect(joining(" or "))
                : NAMING_CONSTRAINTS.contains(code) && constraint.find()
                        ? constraint.group(1)
                        : table.indexes().stream()
                                .map(Table.Index::name)
                                .filter(index ->
                                        said.endsWith(" key '" + index + "'") || said.endsWith("." + index + "'"))
                                .collect(joining(" or "));
        return new RejectedException(
                table.columnNames().stream()
                        .filter(column -> names(said, column))
                        .findFirst()
                        .orElse(null),
                MEANINGS.getOrDefault(code, "the destination refused it") + " (error " + code
                        + (broken.isEmpty() ? "" : ", constraint " + broken) + ")");
    }

    private static boolean names(String message, String column) {
        return Pattern.compile(
                        "['`.]" + Pattern.quote(column) + "['`](?: at row \\d+|\\.| doesn't have a default value)$")
                .matcher(message)
                .find();
    }
}
