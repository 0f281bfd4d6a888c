package dev.continuo.worker.postgres.sink;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema.UserType;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.sql.Table;
import dev.continuo.worker.sql.TypeName;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads what the destination has. */
record Catalog(Connection connection) {
    private static final String TABLE = """
            SELECT c.oid, has_schema_privilege(n.oid, 'USAGE')
                   AND has_table_privilege(c.oid, 'SELECT') AND has_table_privilege(c.oid, 'INSERT')
                   AND has_table_privilege(c.oid, 'UPDATE') AND has_table_privilege(c.oid, 'DELETE'),
                   c.relpersistence = 'u'
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE n.nspname = ?::name AND c.relname = ?::name""";

    private static final String COLUMNS = """
            WITH RECURSIVE layer AS (
              SELECT attnum, atttypid AS type, atttypmod AS modifier FROM pg_attribute
              WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped
              UNION ALL
              SELECT attnum, typbasetype, typtypmod FROM layer JOIN pg_type t ON t.oid = type WHERE typtype = 'd')
            SELECT a.attname, format_type(a.atttypid, a.atttypmod), format_type(type, modifier), format_type(type, -1),
                   a.attnotnull AND NOT a.atthasdef AND a.attidentity = '', a.attgenerated <> '', a.attidentity = 'a',
                   coalesce((SELECT collisdeterministic FROM pg_collation WHERE oid = a.attcollation), true)
                   AND (t.typtype = 'e'
                        OR type = ANY ('{int2,int4,int8,oid,bool,uuid,text,varchar,bytea,date,time,timestamp,timestamptz,inet,cidr,macaddr}'::regtype[])
                        OR type = ANY ('{numeric,bpchar}'::regtype[]) AND modifier >= 0),
              a.attnum
            FROM layer JOIN pg_type t ON t.oid = type AND t.typtype <> 'd'
            JOIN pg_attribute a ON a.attrelid = ?::oid AND a.attnum = layer.attnum
            ORDER BY a.attnum""";

    private static final String INDEXES = """
            SELECT i.indexrelid::regclass::text,
                   i.indisunique AND i.indimmediate AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL,
                   parts.columns, parts.equalities,
                   coalesce((SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname)
                             FROM pg_constraint WHERE conindid = i.indexrelid AND contype IN ('p', 'u', 'x')),
                            format('DROP INDEX %s', i.indexrelid::regclass))
            FROM pg_index i, LATERAL (
              SELECT array_agg(coalesce(a.attname::text, '') ORDER BY n) AS columns,
                     array_agg(coalesce((
                       SELECT format('OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname)
                       FROM pg_opclass c
                       JOIN pg_amop m ON m.amopfamily = c.opcfamily AND m.amopstrategy = 3
                                     AND m.amoplefttype = c.opcintype AND m.amoprighttype = c.opcintype
                       JOIN pg_operator o ON o.oid = m.amopopr
                       WHERE c.oid = i.indclass[n]), '=') ORDER BY n) AS equalities
              FROM generate_series(0, i.indnkeyatts - 1) n
              LEFT JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[n]) parts
            WHERE i.indrelid = ?::oid AND (i.indisunique OR i.indisexclusion)
            ORDER BY i.indisprimary DESC, 1""";

    private static final String CASCADES = """
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) FROM pg_constraint
    WHERE conrelid = ?::oid AND contype = 'f' AND conparentid = 0 AND confdeltype IN ('c', 'n', 'd') ORDER BY 1""";

    private static final String TYPE = """
            SELECT CASE typtype WHEN 'e' THEN
                     ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder) END,
                   CASE typtype WHEN 'd' THEN format_type(typbasetype, typtypmod) END
            FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace
            WHERE n.nspname = ?::name AND t.typname = ?::name""";

    Optional<TargetTable> table(TableName name) throws SQLException {
        return Sql.rows(
                        connection,
                        TABLE,
                        row -> new TargetTable(
                                name,
                                row.getLong(1),
                                row.getBoolean(2),
                                row.getBoolean(3),
                                columns(row.getLong(1)),
                                indexes(row.getLong(1)),
                                Sql.rows(connection, CASCADES, key -> key.getString(1), row.getLong(1))),
                        name.schema(),
                        name.table())
                .stream()
                .findFirst();
    }

    /** The destination's type of the same name. One that is no enum or domain has neither labels nor a base type. */
    Optional<UserType> type(UserType wanted) throws SQLException {
        return Sql.rows(
                        connection,
                        TYPE,
                        row -> new UserType(wanted.schema(), wanted.name(), labels(row), row.getString(2)),
                        wanted.schema(),
                        wanted.name())
                .stream()
                .findFirst();
    }

    boolean hasType(TypeName type) throws SQLException {
        return Sql.row(connection, "SELECT to_regtype(?) IS NOT NULL", row -> row.getBoolean(1), type.sql());
    }

    boolean hasSchema(String schema) throws SQLException {
        return !Sql.rows(connection, "SELECT 1 FROM pg_namespace WHERE nspname = ?::name", row -> true, schema)
                .isEmpty();
    }

    private List<TargetTable.Column> columns(long table) throws SQLException {
        return Sql.rows(
                connection,
                COLUMNS,
                row -> new TargetTable.Column(
                        row.getString(1),
                        row.getInt(9),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4),
                        row.getBoolean(5),
                        row.getBoolean(6),
                        row.getBoolean(7),
                        row.getBoolean(8)),
                table,
                table);
    }

    private List<Table.Index> indexes(long table) throws SQLException {
        return Sql.rows(
                connection,
                INDEXES,
                row -> new Table.Index(
                        row.getString(1),
                        row.getBoolean(2),
                        Sql.texts(row.getArray(3)),
                        Sql.texts(row.getArray(4)),
                        row.getString(5)),
                table);
    }

    private static @Nullable List<String> labels(ResultSet row) throws SQLException {
        return row.getString(1) == null ? null : Sql.texts(row.getArray(1));
    }
}
