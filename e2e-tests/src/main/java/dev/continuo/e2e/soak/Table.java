package dev.continuo.e2e.soak;

import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.soak.check.Key;
import dev.continuo.e2e.soak.check.Row;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The captured tables. Each has an {@code id}, a {@code version} and a {@code note}. */
enum Table {
    /** Inserts, updates, changed keys and deletes. */
    items(600),
    /** Updates alone. Its topic is the one that loses records, after which no repair could know which keys to delete. */
    accounts(200),
    /** Large values, which most updates leave as they are. */
    documents(0),
    /** Bulk loads, bulk deletes and truncates. */
    batches(100),
    /** Columns that are added, renamed and dropped. */
    shapes(50);

    static final String SCHEMA = "shop";

    /** Rows at the start, with IDs from 1. */
    final int rows;

    Table(int rows) {
        this.rows = rows;
    }

    String qualified() {
        return SCHEMA + "." + name();
    }

    Key key(long id) {
        return new Key(name(), id);
    }

    List<String> columns(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet none = statement.executeQuery("SELECT * FROM " + qualified() + " WHERE false")) {
            ResultSetMetaData shape = none.getMetaData();
            List<String> names = new ArrayList<>();
            for (int i = 1; i <= shape.getColumnCount(); i++) {
                names.add(shape.getColumnName(i));
            }
            return names;
        }
    }

    /** Every table's rows, in the columns that the source has. A destination keeps those that were dropped. */
    static Map<Key, Row> read(Connection connection, Connection source) {
        Map<Key, Row> rows = new HashMap<>();
        for (Table table : values()) {
            Unchecked.run(() -> table.addRows(connection, table.columns(source), rows));
        }
        return rows;
    }

    private void addRows(Connection connection, List<String> wanted, Map<Key, Row> rows) throws SQLException {
        List<String> names =
                columns(connection).stream().filter(wanted::contains).toList();
        try (Statement statement = connection.createStatement();
                ResultSet found = statement.executeQuery("SELECT * FROM " + qualified())) {
            while (found.next()) {
                Map<String, String> columns = new HashMap<>();
                for (String name : names) {
                    String text = found.getString(name);
                    if (text != null) {
                        columns.put(name, text);
                    }
                }
                rows.put(key(found.getLong("id")), new Row(columns));
            }
        }
    }
}
