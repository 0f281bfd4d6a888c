package dev.continuo.worker.mysql.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.runtime.ProblemException;
import java.util.HexFormat;
import java.util.List;

/** Quoting. */
final class Names {
    private static final int LONGEST = 64;

    private Names() {}

    static String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    static String quote(TableName name) {
        return quote(name.schema()) + "." + quote(name.table());
    }

    static String quote(List<String> names) {
        return names.stream().map(Names::quote).collect(joining(", "));
    }

    static boolean isValid(String name) {
        return !name.isEmpty()
                && name.length() <= LONGEST
                && !name.endsWith(" ")
                && name.chars().noneMatch(c -> c == 0 || Character.isSurrogate((char) c));
    }

    /** Quotes the name of something new. */
    static String checked(String name) {
        if (!isValid(name)) {
            throw new ProblemException(Problem.blocked(
                    "InvalidName",
                    "'" + name + "' cannot be a name in MySQL or MariaDB, which take 1 to " + LONGEST
                            + " characters, with no emoji and no space at the end."));
        }
        return quote(name);
    }

    /**
     * Holds no backslash. A {@link Link} takes one as itself, but the driver does not when it looks for JDBC's escapes in a
     * prepared statement, and would then rewrite braces in the text that follows.
     */
    static String literal(String text) {
        return text.indexOf('\\') < 0
                ? "'" + text.replace("'", "''") + "'"
                : "_utf8mb4 x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }
}
