package dev.continuo.worker.sql;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What differs between kinds of server in making a table suit its source, on one connection. */
public interface Dialect<C extends Table.Column, T extends Table<C>> {
    /** No other sink makes or alters anything until the transaction has ended and {@link #unlock} is called. */
    void lock() throws SQLException;

    void unlock() throws SQLException;

    /** Whether DDL commits by itself, so that it cannot be stored together with the sink's record of it. */
    boolean ddlCommits();

    Optional<T> table(TableName name) throws SQLException;

    /** Refuses a target whose name the sink needs for itself. */
    void requireFreeName(TableName target);

    void requireWritable(T table);

    /** Refuses a table whose rows could part from its offsets. */
    void requireDurable(T table);

    /**
     * The server's own words for a type from {@code columnTypes}.
     *
     * @param key the source's column, if it is part of the key
     * @throws InvalidTypeException with the end of a sentence about the type
     */
    String chosenType(String text, TableSchema.@Nullable Column key, TableSchema shape) throws SQLException;

    void create(Target target) throws SQLException;

    /** Whether the column had the type for {@code before}, and the one for {@code now} holds all of that and more. */
    boolean widens(C own, TableSchema.Column before, TableSchema.Column now, Target target);

    void alter(T table, Target target, Alterations due) throws SQLException;

    /** Provides what events of an earlier shape need, and answers whether the table got new columns. */
    boolean admit(T table, TableSchema projected, Target target) throws SQLException;

    /** Refuses columns that cannot take the shape's values. */
    void requireColumns(T table, TableSchema projected, Target target);

    String renameSql(TableName table, String from, String to);

    String addUniqueSql(TableName table, List<String> columns);

    final class InvalidTypeException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public static final String MERGES_KEYS = "may not hold the key exactly, so two rows could become one.";

        public InvalidTypeException(String why) {
            super(why);
        }
    }
}
