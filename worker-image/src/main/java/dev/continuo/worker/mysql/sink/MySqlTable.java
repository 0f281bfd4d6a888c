package dev.continuo.worker.mysql.sink;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.sql.Table;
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
}
