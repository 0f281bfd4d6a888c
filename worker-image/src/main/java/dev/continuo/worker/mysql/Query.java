package dev.continuo.worker.mysql;

import dev.continuo.protocol.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a statement in the binlog means for tables. */
sealed interface Query {
    enum Control implements Query {
        Begin,
        Commit,
        Rollback,
        RollbackToSavepoint,
        /** It changed rows, and the log does not say which. */
        Write,
        Harmless
    }

    /** @param verb START, END, COMMIT or ROLLBACK */
    record Xa(String verb, String id) implements Query {}

    record Truncate(TableName table) implements Query {}

    /** @param like the table whose columns it takes */
    record Create(TableName table, @Nullable TableName like, boolean ifMissing) implements Query {}

    /**
     * @param name its name afterwards
     * @param partner a table that it swaps rows with, takes in or makes
     * @param mayRewrite whether rows can change while the columns stay
     * @param keepsColumns whether it is only about partitions or an index
     */
    record Alter(TableName table, TableName name, @Nullable TableName partner, boolean mayRewrite, boolean keepsColumns)
            implements Query {}

    /** In this order, from the first of each pair to the second. */
    record Rename(List<Map.Entry<TableName, TableName>> moves) implements Query {}

    record Drop(List<TableName> tables) implements Query {}

    record DropDatabase(String name) implements Query {}
}
