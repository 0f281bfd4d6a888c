package dev.continuo.worker.mysql;

import static java.util.stream.Collectors.joining;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.runtime.ProblemException;
import java.util.List;

/** Names as MySQL and MariaDB take them. */
public final class Names {
    private static final int LONGEST = 64;

    private Names() {}

    public static String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    public static String quote(TableName name) {
        return quote(name.schema()) + "." + quote(name.table());
    }

    public static String quote(List<String> names) {
        return names.stream().map(Names::quote).collect(joining(", "));
    }

    public static boolean isValid(String name) {
        return !name.isEmpty()
                && name.length() <= LONGEST
                && !name.endsWith(" ")
                && name.chars().noneMatch(c -> c == 0 || Character.isSurrogate((char) c));
    }

    /** Quotes the name of something new. */
    public static String checked(String name) {
        if (!isValid(name)) {
            throw new ProblemException(Problem.blocked(
                    "InvalidName",
                    "'" + name + "' cannot be a name in MySQL or MariaDB, which take 1 to " + LONGEST
                            + " characters, with no emoji and no space at the end."));
        }
        return quote(name);
    }
}
