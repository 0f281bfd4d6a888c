package dev.continuo.e2e.soak;

import dev.continuo.e2e.soak.check.Row;
import dev.continuo.e2e.soak.check.Transaction.Change;
import dev.continuo.worker.postgres.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongSupplier;

/** The statements of one transaction, in SQL that both databases take, and the changes that they made. */
final class Work {
    private final Connection connection;
    private final LongSupplier versions;
    private final List<Change> changes = new ArrayList<>();
    private boolean mayHaveCommitted;

    Work(Connection connection, LongSupplier versions) {
        this.connection = connection;
        this.versions = versions;
    }

    List<Change> changes() {
        return List.copyOf(changes);
    }

    boolean mayHaveCommitted() {
        return mayHaveCommitted;
    }

    void commit() throws SQLException {
        mayHaveCommitted = true;
        connection.commit();
    }

    void put(Table table, long id) throws SQLException {
        if (!update(table, id, id)) {
            load(table, id, 1);
        }
    }

    void putBody(long id, String body) throws SQLException {
        long version = versions.getAsLong();
        String table = Table.documents.qualified();
        Object[] values = {version, Row.noteOf(version), body, id};
        if (run("UPDATE " + table + " SET version = ?, note = ?, body = ? WHERE id = ?", values) == 0) {
            run("INSERT INTO " + table + " (version, note, body, id) VALUES (?, ?, ?, ?)", values);
        }
        changes.add(new Change(Table.documents.key(id), version));
    }

    /** Answers whether the row was there. A new ID must be free. */
    boolean update(Table table, long id, long newId) throws SQLException {
        long version = versions.getAsLong();
        String sql = "UPDATE " + table.qualified() + " SET id = ?, version = ?, note = ? WHERE id = ?";
        if (run(sql, newId, version, Row.noteOf(version), id) == 0) {
            return false;
        }
        if (newId != id) {
            changes.add(new Change(table.key(id), Change.DELETED));
        }
        changes.add(new Change(table.key(newId), version));
        return true;
    }

    void changeKey(Table table, long id, long newId) throws SQLException {
        delete(table, newId, newId);
        update(table, id, newId);
    }

    /** Inserts rows in one statement. Their IDs must be free. */
    void load(Table table, long firstId, int count) throws SQLException {
        List<Object> values = new ArrayList<>();
        for (long id = firstId; id < firstId + count; id++) {
            long version = versions.getAsLong();
            values.addAll(List.of(id, version, Row.noteOf(version)));
            changes.add(new Change(table.key(id), version));
        }
        run(
                "INSERT INTO " + table.qualified() + " (id, version, note) VALUES "
                        + String.join(", ", Collections.nCopies(count, "(?, ?, ?)")),
                values.toArray());
    }

    void delete(Table table, long firstId, long lastId) throws SQLException {
        String range = " WHERE id BETWEEN " + firstId + " AND " + lastId;
        noteDeletes(table, range, Change.DELETED);
        run("DELETE FROM " + table.qualified() + range);
    }

    /** It must be the only statement, since MySQL commits it at once. */
    void truncate(Table table) throws SQLException {
        noteDeletes(table, "", Change.TRUNCATED);
        mayHaveCommitted = true;
        run("TRUNCATE TABLE " + table.qualified());
    }

    /** The same holds for this. */
    void alter(Table table, String how) throws SQLException {
        run("ALTER TABLE " + table.qualified() + " " + how);
    }

    List<String> columns(Table table) throws SQLException {
        return table.columns(connection);
    }

    int run(String sql, Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            return statement.executeUpdate();
        }
    }

    private void noteDeletes(Table table, String where, long how) throws SQLException {
        changes.addAll(Sql.rows(
                connection,
                "SELECT id FROM " + table.qualified() + where + " FOR UPDATE",
                row -> new Change(table.key(row.getLong(1)), how)));
    }
}
