package dev.continuo.worker.mysql;

import dev.continuo.protocol.Digest;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.capture.Fence;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Triggers that reject each write to a row. They outlast an upgrade, and reach replicas and dumps. */
final class TriggerFence implements Fence {
    private static final List<String> VERBS = List.of("INSERT", "UPDATE", "DELETE");
    private static final int LONGEST_MESSAGE = 128;
    private static final int LOCK_WAIT_TIMEOUT = 1205;

    private final Connector owner;
    private final String database;
    private final String prefix;

    TriggerFence(Connector owner, String database, ResourceId source) {
        this.owner = owner;
        this.database = database;
        this.prefix = "continuo_" + Digest.of(source.toString()) + "_";
    }

    @Override
    public List<Problem> preflight(List<TableName> tables) throws SQLException {
        try (Session session = owner.open()) {
            Grants grants = Grants.of(session);
            List<Problem> found = new ArrayList<>();
            if (!tables.stream().allMatch(table -> grants.has("TRIGGER", table))) {
                found.add(Problem.blocked(
                        "PrivilegeMissing",
                        "The fence needs TRIGGER on the tables. Grant it, or set ownerCredentialsSecret.",
                        "GRANT TRIGGER ON " + Names.quote(database) + ".* TO " + grants.account() + ";"));
            }
            if (!Settings.of(session).isOn("log_bin_trust_function_creators") && !grants.has("SUPER")) {
                found.add(Problem.blocked(
                        "PrivilegeMissing",
                        "With a binlog, making a trigger needs SUPER or log_bin_trust_function_creators.",
                        "SET GLOBAL log_bin_trust_function_creators = ON;"));
            }
            return found;
        }
    }

    /** Making a trigger waits for the table's open transactions, so none is left once all are there. */
    @Override
    public boolean raise(List<TableName> tables, String message) throws SQLException {
        try (Session session = open()) {
            List<String> present = present(session);
            for (TableName table : tables) {
                for (String verb : VERBS) {
                    if (!present.contains(name(table, verb))) {
                        session.lines(
                                "CREATE TRIGGER " + qualified(name(table, verb)) + " BEFORE " + verb + " ON "
                                        + Names.quote(table)
                                        + " FOR EACH ROW SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = ?",
                                message.substring(0, Math.min(message.length(), LONGEST_MESSAGE)));
                    }
                }
            }
            return true;
        } catch (SQLException e) {
            if (e.getErrorCode() == LOCK_WAIT_TIMEOUT) {
                return false;
            }
            throw e;
        }
    }

    @Override
    public void lift() throws SQLException {
        try (Session session = open()) {
            for (String trigger : present(session)) {
                session.execute("DROP TRIGGER IF EXISTS " + qualified(trigger));
            }
        }
    }

    @Override
    public List<String> liftSql(List<TableName> tables) {
        return tables.stream()
                .flatMap(table ->
                        VERBS.stream().map(verb -> "DROP TRIGGER IF EXISTS " + qualified(name(table, verb)) + ";"))
                .toList();
    }

    /** The application's reads queue behind DDL that waits for a lock. */
    private Session open() throws SQLException {
        Session session = owner.open();
        session.execute("SET lock_wait_timeout = 1");
        return session;
    }

    private List<String> present(Session session) throws SQLException {
        return session
                .lines("SELECT TRIGGER_NAME FROM information_schema.TRIGGERS WHERE TRIGGER_SCHEMA = ?", database)
                .stream()
                .map(line -> line.text(0))
                .filter(name -> name.startsWith(prefix))
                .toList();
    }

    private String name(TableName table, String verb) {
        return prefix + Digest.of(table.table()) + "_" + verb.toLowerCase(Locale.ROOT);
    }

    private String qualified(String trigger) {
        return Names.quote(database) + "." + Names.quote(trigger);
    }
}
