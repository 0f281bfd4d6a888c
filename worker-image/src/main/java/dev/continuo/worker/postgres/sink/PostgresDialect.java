package dev.continuo.worker.postgres.sink;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sql.Alterations;
import dev.continuo.worker.sql.Dialect;
import dev.continuo.worker.sql.Target;
import dev.continuo.worker.sql.TypeName;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes tables suit their source in PostgreSQL, whose DDL is part of the transaction. */
final class PostgresDialect implements Dialect<TargetTable.Column, TargetTable> {
    private final Ddl ddl;
    private final Catalog catalog;
    private final boolean createTables;
    private final Map<String, String> resolved = new HashMap<>();

    PostgresDialect(Ddl ddl, SinkConfig config) {
        this.ddl = ddl;
        catalog = new Catalog(ddl.connection());
        createTables = config.writing().createTables();
    }

    @Override
    public void lock() throws SQLException {
        ddl.lock();
    }

    /** The lock has gone with the transaction. */
    @Override
    public void unlock() {}

    @Override
    public boolean ddlCommits() {
        return false;
    }

    @Override
    public Optional<TargetTable> table(TableName name) throws SQLException {
        return catalog.table(name);
    }

    @Override
    public void requireFreeName(TableName target) {
        if (target.schema().equals(ContinuoSchema.NAME)) {
            throw new ProblemException(Problem.blocked(
                    "InvalidName",
                    "The target " + target + " is in the schema of the sink's own tables. Choose another."));
        }
    }

    @Override
    public void requireWritable(TargetTable table) {
        ddl.requireWritable(table);
    }

    @Override
    public void requireDurable(TargetTable table) {
        TableFit.requireDurable(table);
    }

    @Override
    public String chosenType(String text, TableSchema.@Nullable Column key, TableSchema shape) throws SQLException {
        String type = resolved.get(text);
        if (type == null) {
            type = resolve(text);
            resolved.put(text, type);
        }
        if (key != null
                && !TypeName.parse(type, "column " + key.name())
                        .holds(TypeName.baseOf(TypeName.of(key), shape.types()))) {
            throw new InvalidTypeException(InvalidTypeException.MERGES_KEYS);
        }
        return type;
    }

    /** Only the server knows that varchar(9) is character varying(9), and before 17 it tells only of a column. */
    private String resolve(String text) throws SQLException {
        TypeName type =
                TypeName.fromUser(text).orElseThrow(() -> new InvalidTypeException("is not the name of a type."));
        try {
            if (!catalog.hasType(type)) {
                throw new InvalidTypeException(
                        "is not in the destination. Give a schema with any type that is not built in.");
            }
            ddl.createTemporary("CREATE TEMPORARY TABLE continuo_type (c " + type.sql() + ")");
        } catch (SQLException e) {
            if (String.valueOf(e.getSQLState()).matches("(22|42|0A).*")) {
                throw new InvalidTypeException("is not one that a column can have (SQLSTATE " + e.getSQLState() + ").");
            }
            throw e;
        }
        String canonical = Sql.row(
                ddl.connection(),
                "SELECT format_type(atttypid, atttypmod) FROM pg_attribute"
                        + " WHERE attrelid = to_regclass('pg_temp.continuo_type') AND attnum = 1",
                row -> row.getString(1));
        Sql.execute(ddl.connection(), "DROP TABLE pg_temp.continuo_type");
        return canonical;
    }

    @Override
    public void create(Target target) throws SQLException {
        maker().create(target);
    }

    /** Only a column that had the source's very type follows it. Any other type is the user's choice. */
    @Override
    public boolean widens(TargetTable.Column own, TableSchema.Column before, TableSchema.Column now, Target target) {
        if (!own.type().equals(before.type()) || !own.type().equals(own.baseType())) {
            return false;
        }
        TypeName narrow = TypeName.of(before);
        TypeName wide = TypeName.of(now);
        return wide.holds(narrow) && !narrow.holds(wide);
    }

    @Override
    public void alter(TargetTable table, Target target, Alterations due) throws SQLException {
        maker().alter(target, due);
    }

    @Override
    public boolean admit(TargetTable table, TableSchema projected, Target target) throws SQLException {
        return maker().admit(table, projected, target);
    }

    @Override
    public void requireColumns(TargetTable table, TableSchema projected, Target target) {
        TableFit.requireColumns(table, projected, target);
    }

    @Override
    public String renameSql(TableName table, String from, String to) {
        return TableMaker.renameSql(table, from, to);
    }

    @Override
    public String addUniqueSql(TableName table, List<String> columns) {
        return "ALTER TABLE " + Sql.table(table) + " ADD UNIQUE (" + Sql.identifiers(columns) + ")";
    }

    private TableMaker maker() {
        return new TableMaker(catalog, ddl, createTables);
    }
}
