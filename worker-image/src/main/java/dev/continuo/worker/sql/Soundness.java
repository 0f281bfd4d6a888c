package dev.continuo.worker.sql;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Metadata;
import dev.continuo.worker.sink.Mode;
import dev.continuo.worker.sink.SchemaHistory;
import java.util.List;

/** Decides whether a table's indexes and foreign keys let it follow a topic. What would risk its data is refused, with the SQL to run. */
final class Soundness {
    private Soundness() {}

    static void require(Dialect<?, ?> dialect, Table<?> table, TableSchema schema, Target target, int partitions) {
        Mode mode = target.mode();
        if (!mode.append() && table.keyIndex(schema.key()).isEmpty()) {
            throw new ProblemException(Problem.blocked(
                    "KeyMismatch",
                    "Table " + table.name() + " has no primary key or unique index on exactly " + schema.key()
                            + ", the source's key, that is checked at once. Add one, or drop the table to have it made"
                            + " again.",
                    dialect.addUniqueSql(table.name(), schema.key())));
        }
        if (!table.cascades().isEmpty()) {
            throw new ProblemException(Problem.blocked(
                    "ForeignKeyUnsafe",
                    "Table " + table.name()
                            + " has a foreign key with an ON DELETE action. Changes to different rows arrive in any order, so it could remove rows that the source has.",
                    table.cascades().toArray(String[]::new)));
        }
        if (mode.append()) {
            requireRoomForRepeats(table, schema);
            return;
        }
        for (String name : partitions > 1 ? schema.key() : List.<String>of()) {
            if (!table.hasOneSpelling(name, target)) {
                throw new ProblemException(Problem.blocked(
                        "KeyUnsafe",
                        "The key column " + name + " of " + table.name() + " is "
                                + table.column(name).orElseThrow().type()
                                + ", and equal values of it can differ in their events' text. Its topic has "
                                + partitions
                                + " partitions, so the delete of one spelling could remove the row of another."
                                + " Use a topic with one partition."));
            }
        }
        List<Table.Index> sensitive = table.orderSensitiveIndexes(schema.key());
        if (partitions > 1 && !sensitive.isEmpty()) {
            throw new ProblemException(Problem.blocked(
                    "UniqueIndexUnsafe",
                    "Table " + table.name() + " has the unique or exclusion index "
                            + sensitive.get(0).name()
                            + " beside its key. Its topic has " + partitions + " partitions, so changes to different"
                            + " rows arrive in any order and could collide. Drop the index, or use one partition.",
                    sensitive.stream().map(Table.Index::dropSql).toArray(String[]::new)));
        }
    }

    private static void requireRoomForRepeats(Table<?> table, TableSchema schema) {
        List<Table.Index> unique = table.indexes().stream()
                .filter(index -> !index.columns().contains(Metadata.OFFSET.column())
                        && index.columns().stream()
                                .allMatch(column -> SchemaHistory.names(schema).contains(column)))
                .toList();
        if (!schema.key().isEmpty() && !unique.isEmpty()) {
            throw new ProblemException(Problem.blocked(
                    "UniqueIndexUnsafe",
                    "Table " + table.name() + " has the unique index "
                            + unique.get(0).name()
                            + ", and the sink appends a row for each change of a key. Drop the index, or choose another target.",
                    unique.stream().map(Table.Index::dropSql).toArray(String[]::new)));
        }
    }
}
