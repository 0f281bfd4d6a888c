package dev.continuo.worker.postgres.source;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.postgres.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Tables for which the connector may write a topic that the source would not go on with. Its consumers would just see no
 * more events. Only the connector's properties could tell that from what is meant, so they are named and not refused.
 *
 * @param unselected published, and not among the source's
 * @param fresh the source's, with no record on their topics
 */
record Unadopted(List<TableName> unselected, List<TableName> fresh) {
    private static final int MOST_NAMES = 10;

    static Unadopted observe(
            Connection control, String publication, CatalogFacts catalog, List<CatalogFacts.Table> written)
            throws SQLException {
        List<TableName> selected =
                catalog.tables().stream().map(CatalogFacts.Table::name).toList();
        List<TableName> adopted = written.stream().map(CatalogFacts.Table::name).toList();
        List<TableName> published = Sql.rows(
                control,
                "SELECT schemaname, tablename FROM pg_publication_tables WHERE pubname = ? ORDER BY 1, 2",
                row -> new TableName(row.getString(1), row.getString(2)),
                publication);
        return new Unadopted(without(published, selected), without(selected, adopted));
    }

    /** Sentences that each start with a space. Empty where there is no such table. */
    String advice() {
        return sentence("Published, but not selected", unselected, "Select any that the connector sends.")
                + sentence(
                        "New, with an empty topic",
                        fresh,
                        "If the connector routes one to another topic, give it that topic.");
    }

    private static List<TableName> without(List<TableName> all, List<TableName> some) {
        return all.stream().filter(table -> !some.contains(table)).toList();
    }

    private static String sentence(String what, List<TableName> tables, String remedy) {
        if (tables.isEmpty()) {
            return "";
        }
        String names =
                tables.stream().limit(MOST_NAMES).map(TableName::toString).collect(Collectors.joining(", "));
        String more = tables.size() > MOST_NAMES ? " and " + (tables.size() - MOST_NAMES) + " more" : "";
        return " " + what + ": " + names + more + ". " + remedy;
    }
}
