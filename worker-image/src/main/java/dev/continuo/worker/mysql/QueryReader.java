package dev.continuo.worker.mysql;

import dev.continuo.protocol.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Reads a statement's verb and tables. Debezium's parser is slower and knows less syntax, so it gets only columns to read. */
final class QueryReader {
    private static final List<String> REWRITING =
            List.of("PARTITION", "TABLESPACE", "IGNORE", "MODIFY", "CHANGE", "CONVERT", "DROP", "ENGINE");

    private final Tokens sql;
    private final String database;
    private final boolean foldsCase;

    private QueryReader(String sql, String database, boolean foldsCase) {
        this.sql = new Tokens(sql);
        this.database = database;
        this.foldsCase = foldsCase;
    }

    /** @param database the session's default */
    static Query read(String sql, String database, boolean foldsCase) {
        return sql.equals("BEGIN") ? Query.Control.Begin : new QueryReader(sql, database, foldsCase).read();
    }

    /** Each column that an ALTER TABLE renames, with its new name. */
    static Map<String, String> columnRenames(String statement) {
        Tokens sql = new Tokens(statement);
        Map<String, String> renames = new LinkedHashMap<>();
        while (sql.hasNext()) {
            if (sql.skip("RENAME", "COLUMN") || sql.skip("CHANGE", "COLUMN") || sql.skip("CHANGE")) {
                sql.skip("IF", "EXISTS");
                String from = sql.take().text();
                sql.skip("TO");
                renames.put(from, sql.take().text());
            } else {
                sql.take();
            }
        }
        return renames;
    }

    private Query read() {
        if (sql.skip("SET", "STATEMENT")) {
            while (sql.hasNext() && !sql.skip("FOR")) {
                sql.take();
            }
        }
        return switch (upper(sql.take())) {
            case "BEGIN" -> Query.Control.Begin;
            case "COMMIT" -> Query.Control.Commit;
            case "ROLLBACK" -> sql.skip("TO") ? Query.Control.RollbackToSavepoint : Query.Control.Rollback;
            case "XA" -> new Query.Xa(upper(sql.take()), rest());
            case "TRUNCATE" -> {
                sql.skip("TABLE");
                yield new Query.Truncate(name());
            }
            case "CREATE" -> create();
            case "ALTER" -> alter();
            case "RENAME" -> sql.skipAny("TABLE", "TABLES") ? rename() : Query.Control.Harmless;
            case "DROP" -> drop();
            case "INSERT", "REPLACE" -> targetsSystemTable() ? Query.Control.Harmless : Query.Control.Write;
            // Any other word after the name can bring in a second table.
            case "UPDATE", "DELETE" ->
                targetsSystemTable() && (!sql.hasNext() || sql.skipAny("SET", "WHERE", "ORDER", "LIMIT"))
                        ? Query.Control.Harmless
                        : Query.Control.Write;
            case "SAVEPOINT",
                    "RELEASE",
                    "GRANT",
                    "REVOKE",
                    "SET",
                    "FLUSH",
                    "ANALYZE",
                    "OPTIMIZE",
                    "REPAIR",
                    "INSTALL",
                    "UNINSTALL",
                    "" -> Query.Control.Harmless;
            default -> Query.Control.Write;
        };
    }

    /** Managed services write their heartbeats as statements, and the system's tables have no triggers. */
    private boolean targetsSystemTable() {
        Stream.of("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK", "IGNORE").forEach(sql::skip);
        sql.skipAny("INTO", "FROM");
        return name().schema().equals("mysql");
    }

    private Query create() {
        boolean replaces = sql.skip("OR", "REPLACE");
        if (replaces && sql.skipAny("DATABASE", "SCHEMA")) {
            return new Query.DropDatabase(fold(sql.take().text()));
        }
        if (!sql.skip("TABLE")) {
            return Query.Control.Harmless;
        }
        boolean ifMissing = sql.skip("IF", "NOT", "EXISTS");
        TableName table = name();
        return new Query.Create(table, sql.skip("LIKE") || sql.skip("(", "LIKE") ? name() : null, ifMissing);
    }

    private Query alter() {
        sql.skip("ONLINE");
        sql.skip("IGNORE");
        if (!sql.skip("TABLE")) {
            return Query.Control.Harmless;
        }
        sql.skip("IF", "EXISTS");
        TableName table = name();
        boolean partitions = Stream.of("ADD", "DROP", "TRUNCATE", "EXCHANGE", "REORGANIZE", "COALESCE", "CONVERT")
                .anyMatch(verb -> sql.skip(verb, "PARTITION"));
        TableName renamed = table;
        TableName partner = null;
        while (sql.hasNext()) {
            if (sql.skip("TABLE")) {
                partner = name();
            } else if (!sql.skip("RENAME")) {
                sql.take();
            } else if (!sql.skipAny("COLUMN", "INDEX", "KEY")) {
                sql.skipAny("TO", "AS", "=");
                renamed = name();
            }
        }
        return new Query.Alter(table, renamed, partner, REWRITING.stream().anyMatch(sql::has), partitions);
    }

    private Query rename() {
        sql.skip("IF", "EXISTS");
        List<Map.Entry<TableName, TableName>> moves = new ArrayList<>();
        do {
            TableName from = name();
            while (sql.hasNext() && !sql.skip("TO")) {
                sql.take();
            }
            moves.add(Map.entry(from, name()));
        } while (sql.skip(","));
        return new Query.Rename(moves);
    }

    private Query drop() {
        if (sql.skip("INDEX")) {
            sql.skip("IF", "EXISTS");
            sql.take();
            sql.skip("ON");
            // Until the index is back, two rows can share a key, and the delete of one would stand for both.
            TableName table = name();
            return new Query.Alter(table, table, null, true, true);
        }
        boolean whole = sql.skipAny("DATABASE", "SCHEMA");
        if (!whole && !sql.skipAny("TABLE", "TABLES")) {
            return Query.Control.Harmless;
        }
        sql.skip("IF", "EXISTS");
        if (whole) {
            return new Query.DropDatabase(fold(sql.take().text()));
        }
        List<TableName> tables = new ArrayList<>();
        do {
            tables.add(name());
        } while (sql.skip(","));
        return new Query.Drop(tables);
    }

    private TableName name() {
        String first = fold(sql.take().text());
        return sql.skip(".") ? new TableName(first, fold(sql.take().text())) : new TableName(fold(database), first);
    }

    private String fold(String name) {
        return foldsCase ? name.toLowerCase(Locale.ROOT) : name;
    }

    private String rest() {
        StringBuilder rest = new StringBuilder();
        while (sql.hasNext()) {
            rest.append(sql.take().text());
        }
        return rest.toString();
    }

    private static String upper(Tokens.Token token) {
        return token.text().toUpperCase(Locale.ROOT);
    }
}
