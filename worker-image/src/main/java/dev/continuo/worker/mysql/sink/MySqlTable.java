package dev.continuo.worker.mysql.sink;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sql.Table;
import dev.continuo.worker.sql.Target;
import java.util.List;

/**
 * A table as the catalog of MySQL or MariaDB shows it.
 *
 * @param engine empty for a view
 */
record MySqlTable(
        TableName name,
        Stamp stamp,
        String engine,
        List<MySqlColumn> columns,
        List<Table.Index> indexes,
        List<String> cascades)
        implements Table<MySqlColumn> {

    @Override
    public long oid() {
        return 0;
    }

    /** A column may be narrower than the source's, so its own type does not tell: an INT takes both 1 and 1.0. */
    @Override
    public boolean hasOneSpelling(String column, Target target) {
        TableSchema source = target.source();
        return column(column).orElseThrow().columnType().family() != ColumnType.Family.Number
                || source.columns().stream()
                        .filter(one -> one.name().equals(column))
                        .noneMatch(one -> TypeMapping.spellsNumbersManyWays(one, source.types()));
    }
}
