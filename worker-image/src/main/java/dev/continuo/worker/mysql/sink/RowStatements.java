package dev.continuo.worker.mysql.sink;

import static java.util.stream.Collectors.joining;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.mysql.Names;
import dev.continuo.worker.sink.Metadata;
import java.util.ArrayList;
import java.util.List;

/** The fixed parts of the SQL that writes one table. */
record RowStatements(Link link, TableName table) {
    /** Both servers give up an index for longer lists. */
    private static final int MOST_IN_LIST = 900;

    /** Each row that is found is tested against every alternative. */
    static final int MOST_ALTERNATIVES = 100;

    private static final String ALIAS = "_continuo_new";

    ManyRows.Form insert(List<String> columns) {
        return new ManyRows.Form(
                "INSERT INTO " + Names.quote(table) + " (" + Names.quote(columns) + ") VALUES (",
                "),(",
                ")",
                Integer.MAX_VALUE);
    }

    /** @param reset columns that get their defaults in a row that is there */
    ManyRows.Form upsert(List<String> columns, List<String> key, List<String> reset) {
        List<String> set = new ArrayList<>(List.of(keyGuard(key)));
        columns.stream()
                .filter(column -> !key.contains(column))
                .forEach(column -> set.add(Names.quote(column) + " = " + given(column)));
        reset.forEach(column -> set.add(Names.quote(column) + " = DEFAULT"));
        ManyRows.Form insert = insert(columns);
        return new ManyRows.Form(
                insert.head(),
                insert.separator(),
                ")" + (link.isMariaDb() ? "" : " AS " + ALIAS) + " ON DUPLICATE KEY UPDATE " + String.join(", ", set),
                insert.mostRows());
    }

    /**
     * ON DUPLICATE KEY updates whichever row it meets in any unique index. If that has another key, this assignment overflows, and
     * so fails the statement. A NULL would not do that in an AUTO_INCREMENT column.
     */
    private String keyGuard(List<String> key) {
        String differs =
                key.stream().map(column -> own(column) + " <> " + given(column)).collect(joining(" OR "));
        String first = own(key.get(0));
        return first + " = IF(18446744073709551615 + (" + differs + "), " + first + ", " + first + ")";
    }

    /** A row is the value of a key of one column, or else a condition. */
    ManyRows.Form delete(List<String> key) {
        String head = "DELETE FROM " + Names.quote(table) + " WHERE ";
        return key.size() == 1
                ? new ManyRows.Form(head + Names.quote(key.get(0)) + " IN (", ",", ")", MOST_IN_LIST)
                : new ManyRows.Form(head, " OR ", "", MOST_ALTERNATIVES);
    }

    /** @param prefix an alias and a dot, or nothing */
    static String isLive(String prefix) {
        return prefix + Metadata.DELETED.column() + " IS NOT TRUE";
    }

    private String own(String column) {
        return Names.quote(table.table()) + "." + Names.quote(column);
    }

    /** MySQL warns at each VALUES(), and MariaDB has no alias. */
    private String given(String column) {
        return link.isMariaDb() ? "VALUES(" + Names.quote(column) + ")" : ALIAS + "." + Names.quote(column);
    }
}
