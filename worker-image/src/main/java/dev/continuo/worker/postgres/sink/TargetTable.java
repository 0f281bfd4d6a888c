package dev.continuo.worker.postgres.sink;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.sql.Table;
import dev.continuo.worker.sql.Target;
import java.util.List;

/**
 * A table as PostgreSQL's catalog shows it.
 *
 * @param writable whether the role may select, insert, update and delete
 */
record TargetTable(
        TableName name,
        long oid,
        boolean writable,
        boolean unlogged,
        List<TargetTable.Column> columns,
        List<Table.Index> indexes,
        List<String> cascades)
        implements Table<TargetTable.Column> {

    /**
     * @param number its {@code attnum}
     * @param baseType the type under any domains
     * @param bareType the base type without modifiers, so that a cast to it cuts nothing
     * @param required whether an insert must give it a value
     * @param oneSpelling equal values have equal text
     */
    record Column(
            String name,
            int number,
            String type,
            String baseType,
            String bareType,
            boolean required,
            boolean generated,
            boolean alwaysIdentity,
            boolean oneSpelling)
            implements Table.Column {}

    /** A column's type holds the source's, so the source's has no more spellings. */
    @Override
    public boolean hasOneSpelling(String column, Target target) {
        return column(column).orElseThrow().oneSpelling();
    }
}
