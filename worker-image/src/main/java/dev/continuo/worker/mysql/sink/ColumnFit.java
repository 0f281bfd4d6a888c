package dev.continuo.worker.mysql.sink;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Metadata;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sql.Target;
import java.util.ArrayList;
import java.util.List;

/** Decides whether a table's columns can take a shape's events. What would risk its data is refused, with the SQL to run. */
record ColumnFit(MySqlTable table, Definitions definitions) {
    private static final ColumnType ANY_TEXT = ColumnType.of("longtext");

    /** @param shape as {@link Target#project} gives it */
    void require(TableSchema shape) {
        Target target = definitions.target();
        for (TableSchema.Column column : shape.columns()) {
            table.column(column.name()).ifPresent(own -> {
                requireType(own, column, shape);
                if (!target.mode().append() && shape.key().contains(column.name())) {
                    requireKey(own, column, shape);
                }
            });
        }
        List<String> sent = new ArrayList<>(SchemaHistory.names(shape));
        for (Metadata column : target.metadataIn(table)) {
            MySqlColumn own = table.column(column.column()).orElseThrow();
            ColumnType wanted = TypeMapping.of(column);
            if (own.columnType().family() != wanted.family()) {
                throw mismatch(
                        own,
                        "is " + own.type() + ", and the sink writes " + wanted.sql() + " there.",
                        wanted,
                        own.nullable());
            }
            sent.add(own.name());
        }
        for (MySqlColumn own : table.columns()) {
            if (own.required() && !sent.contains(own.name())) {
                throw mismatch(own, "is NOT NULL, and the source does not send it.", own.columnType(), true);
            }
            if (own.generated() && sent.contains(own.name())) {
                throw mismatch(own, "is generated, and the source sends its values.", own.columnType(), own.nullable());
            }
        }
    }

    private void requireType(MySqlColumn own, TableSchema.Column column, TableSchema shape) {
        Target target = definitions.target();
        ColumnType wanted = definitions.type(column, shape);
        if (target.chosen().containsKey(column.name())) {
            // In MariaDB, JSON is a name for LONGTEXT with a check.
            boolean json =
                    wanted.kind() == ColumnType.Kind.Json && definitions.link().isMariaDb();
            if (!own.columnType().isSameAs(json ? ANY_TEXT : wanted)) {
                throw mismatch(
                        own,
                        "is " + own.type() + ", and columnTypes asks for " + wanted.sql() + ".",
                        wanted,
                        own.nullable());
            }
        } else if (!TypeMapping.suits(own.columnType(), column, shape.types())) {
            // Where the source has changed the type since, the column must take both, or it would be sent back and
            // forth.
            boolean servesBoth = target.source().columns().stream()
                    .filter(now -> now.name().equals(column.name()))
                    .allMatch(now ->
                            TypeMapping.suits(wanted, now, target.source().types()));
            int keyParts = definitions.keyParts(column.name());
            throw mismatch(
                    own,
                    "is " + own.type() + ", which is not for the source's " + column.type() + ".",
                    servesBoth ? wanted : keyParts == 0 ? ANY_TEXT : TypeMapping.forKey(ANY_TEXT, keyParts),
                    own.nullable());
        }
    }

    private void requireKey(MySqlColumn own, TableSchema.Column column, TableSchema shape) {
        ColumnType type = own.columnType();
        if (!type.canBeKey()) {
            throw mismatch(
                    own,
                    "is part of the key, which cannot be " + type.sql() + ".",
                    TypeMapping.forKey(type, shape.key().size()),
                    false);
        }
        if (own.nullable()) {
            throw mismatch(own, "is part of the key, and can be null.", type, false);
        }
        boolean chosen = definitions.target().chosen().containsKey(column.name());
        if (!own.comparesExactly() && (chosen || TypeMapping.needsExactCollation(column, shape.types()))) {
            throw mismatch(
                    own,
                    "is part of the key, and its collation " + own.collation()
                            + " takes keys for one that differ in letter case or trailing spaces, so two rows could become one.",
                    type,
                    false);
        }
    }

    private ProblemException mismatch(MySqlColumn own, String what, ColumnType type, boolean nullable) {
        return new ProblemException(Problem.blocked(
                "ColumnMismatch",
                "Column " + own.name() + " of " + table.name() + " " + what
                        + " The sink goes on once the column is changed."
                        + (own.plain() ? "" : " The SQL leaves out its default, comment and other attributes."),
                definitions.modify(own.name(), type, nullable)));
    }
}
