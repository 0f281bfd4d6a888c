package dev.continuo.worker.mysql.sink;

import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.mysql.Names;
import dev.continuo.worker.sink.Metadata;
import dev.continuo.worker.sql.Alterations;
import dev.continuo.worker.sql.Target;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The DDL for one target. */
record Definitions(Link link, Target target) {
    /** Without this row format, an index has a quarter of the room. */
    static String tableOptions(Link link) {
        return " ENGINE=InnoDB ROW_FORMAT=DYNAMIC DEFAULT CHARSET=utf8mb4 COLLATE=" + link.exactCollation();
    }

    /** @param column under its present name */
    ColumnType type(TableSchema.Column column, TableSchema shape) {
        String chosen = target.chosen().get(column.name());
        return chosen != null ? ColumnType.of(chosen) : TypeMapping.of(column, shape.types(), keyParts(column.name()));
    }

    int keyParts(String column) {
        List<String> key = target.source().key();
        return !target.mode().append() && key.contains(column) ? key.size() : 0;
    }

    /** @param mark empty for none */
    String create(String mark) {
        TableSchema shape = target.current();
        List<String> parts = new ArrayList<>();
        shape.columns()
                .forEach(column -> parts.add(
                        Names.checked(column.name()) + " " + type(column, shape).sql()));
        Alterations.missingMetadata(target, Set.of()).forEach(column -> parts.add(definition(column)));
        if (!target.mode().append()) {
            parts.add("PRIMARY KEY (" + Names.quote(shape.key()) + ")");
        }
        return "CREATE TABLE " + Names.checked(target.name().schema()) + "."
                + Names.checked(target.name().table()) + " (" + String.join(", ", parts) + ")" + tableOptions(link)
                + (mark.isEmpty() ? "" : " COMMENT " + SqlText.literal(mark));
    }

    /** One statement, so that all of it happens or none. Each clause names a column as it was before. */
    String alter(MySqlTable table, Alterations due, TableSchema shape) {
        List<String> clauses = new ArrayList<>();
        for (MySqlColumn own : table.columns()) {
            String name = due.moves().getOrDefault(own.name(), own.name());
            Optional<TableSchema.Column> wider = due.widened().stream()
                    .filter(column -> column.name().equals(name))
                    .findFirst();
            if (wider.isPresent()) {
                clauses.add("CHANGE COLUMN " + Names.quote(own.name()) + " " + Names.checked(name) + " "
                        + withCollation(type(wider.get(), shape), own.collation())
                        + (own.nullable() ? "" : " NOT NULL"));
            } else if (!name.equals(own.name())) {
                clauses.add("RENAME COLUMN " + Names.quote(own.name()) + " TO " + Names.checked(name));
            }
        }
        due.added()
                .forEach(column -> clauses.add(
                        "ADD COLUMN " + Names.checked(column.name()) + " " + withCollation(type(column, shape), "")));
        due.metadata().forEach(column -> clauses.add("ADD COLUMN " + definition(column)));
        return "ALTER TABLE " + Names.quote(table.name()) + " " + String.join(", ", clauses);
    }

    String modify(String column, ColumnType type, boolean nullable) {
        return "ALTER TABLE " + Names.quote(target.name()) + " MODIFY COLUMN " + Names.quote(column) + " "
                + withCollation(type, "") + (nullable ? "" : " NOT NULL");
    }

    /** @param collation empty for the exact one */
    private String withCollation(ColumnType type, String collation) {
        return type.family() == ColumnType.Family.Characters
                ? type.sql() + " COLLATE " + (collation.isEmpty() ? link.exactCollation() : collation)
                : type.sql();
    }

    private static String definition(Metadata column) {
        return column.column() + " " + TypeMapping.of(column).sql()
                + (column == Metadata.DELETED ? " NOT NULL DEFAULT false" : "");
    }
}
