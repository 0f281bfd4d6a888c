package dev.continuo.worker.mysql;

import dev.continuo.protocol.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * A user's privileges, with those of its active roles.
 *
 * @param account as GRANT takes it
 */
record Grants(String account, List<String> statements) {
    static Grants of(Session session) throws SQLException {
        String user = session.value("SELECT CURRENT_USER()");
        int at = user.lastIndexOf('@');
        return new Grants(
                Names.quote(user.substring(0, at)) + "@" + Names.quote(user.substring(at + 1)),
                // The rest of a line can hold the password's hash.
                session.lines("SHOW GRANTS").stream()
                        .map(line -> line.text(0).replaceFirst("(?s) TO .*", ""))
                        .toList());
    }

    /** On the whole server. */
    boolean has(String privilege) {
        return has(privilege, "*.*");
    }

    boolean has(String privilege, TableName table) {
        String database = Names.quote(table.schema());
        return has(privilege)
                || has(privilege, database + ".*")
                || has(privilege, database.replace("_", "\\_") + ".*")
                || has(privilege, Names.quote(table));
    }

    private boolean has(String privilege, String object) {
        String on = " ON " + object;
        return statements.stream()
                .filter(line -> line.startsWith("GRANT ") && line.endsWith(on))
                .flatMap(line -> Stream.of(line.substring("GRANT ".length(), line.length() - on.length())
                        .split(", ?", -1)))
                .anyMatch(granted -> granted.equals(privilege) || granted.equals("ALL PRIVILEGES"));
    }
}
