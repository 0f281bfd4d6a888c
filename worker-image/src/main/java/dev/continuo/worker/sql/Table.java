package dev.continuo.worker.sql;

import dev.continuo.protocol.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A table as the destination's catalog shows it. */
public interface Table<C extends Table.Column> {
    interface Column {
        String name();

        /** Stays through a rename. It is 0 where the server has no such number. */
        int number();

        String type();
    }

    /**
     * A unique or exclusion index.
     *
     * @param arbiter whether an upsert can use it
     * @param columns with an empty name for a part that is not a whole column
     * @param equalities for each column, the operator by which the index finds it
     * @param dropSql removes the index, or its constraint
     */
    record Index(String name, boolean arbiter, List<String> columns, List<String> equalities, String dropSql) {}

    TableName name();

    /** Differs in a table that was made again. It is 0 where the server has no such number. */
    long oid();

    List<C> columns();

    List<Index> indexes();

    /** Statements that drop the foreign keys by which a write to another table would change this one. */
    List<String> cascades();

    /** Whether values that are equal in the column have equal text in events, unlike 1.0 and 1.00. */
    boolean hasOneSpelling(String column, Target target);

    default Optional<C> column(String columnName) {
        return columns().stream()
                .filter(column -> column.name().equals(columnName))
                .findFirst();
    }

    default Optional<Index> keyIndex(List<String> key) {
        return indexes().stream()
                .filter(index -> index.arbiter() && Set.copyOf(index.columns()).equals(Set.copyOf(key)))
                .findFirst();
    }

    /** Indexes that two rows with different keys can collide in, so that the order of changes matters. */
    default List<Index> orderSensitiveIndexes(List<String> key) {
        return indexes().stream()
                .filter(index -> !index.columns().containsAll(key))
                .toList();
    }

    default List<String> columnNames() {
        return columns().stream().map(Column::name).toList();
    }
}
