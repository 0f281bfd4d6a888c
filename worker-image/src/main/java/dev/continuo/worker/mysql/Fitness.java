package dev.continuo.worker.mysql;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides whether a table can be read exactly, and whether the binlog shows all that happens to it. */
final class Fitness {
    /** What only a look at the table itself shows. */
    enum Access {
        Fine,
        /** The user may not read all of it. The catalog then hides the other columns too. */
        Denied,
        /** A foreign key changes its rows inside InnoDB, where the binlog does not see it. */
        Cascades
    }

    private Fitness() {}

    /** MariaDB's catalog hides foreign keys from a user who can only read. */
    static Access access(Session session, TableName table) throws SQLException {
        try (Statement statement = session.statement()) {
            statement.execute("SELECT * FROM " + Names.quote(table) + " LIMIT 0");
            ResultSet shown = statement.executeQuery("SHOW CREATE TABLE " + Names.quote(table));
            return shown.next() && cascades(shown.getString(2)) ? Access.Cascades : Access.Fine;
        } catch (SQLException e) {
            if (MySqlProblems.isDenied(e)) {
                return Access.Denied;
            }
            throw e;
        }
    }

    static boolean cascades(String createTable) {
        Tokens sql = new Tokens(createTable);
        return Stream.of("DELETE", "UPDATE")
                .anyMatch(verb -> sql.has("ON", verb, "CASCADE") || sql.has("ON", verb, "SET"));
    }

    static Optional<Problem> forStream(
            SourceConfig.Table table, Catalog.Entry entry, Access access, boolean acceptCascades) {
        TableName name = table.name();
        if (!entry.type().equals("BASE TABLE")) {
            return refuse(
                    "NotATable", name + " is of the kind " + entry.type() + ", and only plain tables can be streamed.");
        }
        if (access == Access.Cascades && !acceptCascades) {
            return refuse(
                    "CascadingForeignKey",
                    "A foreign key of " + name + " cascades or sets null, and the binlog does not show the rows that it"
                            + " changes. Change the key, or set acceptCascades and verify the table regularly.");
        }
        Optional<String> vague = entry.vagueLabels().stream()
                .filter(column -> !table.rules().blanks(column))
                .findFirst();
        if (vague.isPresent()) {
            return refuse(
                    "UnsupportedColumn",
                    "A label of the column " + vague.get() + " of " + name + " has a question mark or a character that"
                            + " the server shows as one, such as an emoji. Rename the label, or exclude the column.");
        }
        return forRead(table, entry, access);
    }

    static Optional<Problem> forRead(SourceConfig.Table table, Catalog.Entry entry, Access access) {
        TableName name = table.name();
        if (access == Access.Denied) {
            return refuse(
                    "PrivilegeMissing",
                    "The user may not read every column of " + name + ". Grant it SELECT on the table.");
        }
        if (!entry.type().equals("VIEW") && !entry.engine().equals("InnoDB")) {
            return Optional.of(Problem.blocked(
                    "EngineUnsupported",
                    name + " uses " + entry.engine()
                            + ", which has no snapshots and keeps changes that were rolled back. Move it to InnoDB.",
                    "ALTER TABLE " + Names.quote(name) + " ENGINE = InnoDB;"));
        }
        for (Column column : entry.definition().columns()) {
            if (column.kind() == Column.Kind.Unsupported) {
                return refuse(
                        "UnsupportedColumn",
                        "The type of the column " + column.name() + " of " + name + " cannot be read exactly.");
            }
        }
        List<String> key = table.rules().key();
        boolean checkable = !key.isEmpty()
                && !entry.type().equals("VIEW")
                && entry.definition().form().names().containsAll(key);
        if (checkable && entry.uniqueKeys().stream().noneMatch(key::containsAll)) {
            return refuse(
                    "KeyUnusable",
                    "The key " + key + " of " + name + " needs a unique index on columns that are NOT NULL.");
        }
        return Optional.empty();
    }

    private static Optional<Problem> refuse(String reason, String message) {
        return Optional.of(Problem.blocked(reason, message));
    }
}
