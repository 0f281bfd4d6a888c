package dev.continuo.worker.postgres.sink;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.event.TableSchema.UserType;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sql.Alterations;
import dev.continuo.worker.sql.Target;
import dev.continuo.worker.sql.TypeName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes and alters tables, enums and domains, for one purpose. The caller holds {@link Ddl#lock}. */
final class TableMaker {
    private static final Logger LOG = LoggerFactory.getLogger(TableMaker.class);

    private final Catalog catalog;
    private final Ddl ddl;
    private final boolean allowed;
    private final Set<String> owed = new LinkedHashSet<>();

    /** @param allowed false to run nothing, and halt with the statements */
    TableMaker(Catalog catalog, Ddl ddl, boolean allowed) {
        this.catalog = catalog;
        this.ddl = ddl;
        this.allowed = allowed;
    }

    void create(Target target) throws SQLException {
        TableName name = target.name();
        TableSchema schema = target.current();
        provideTypes(name, schema, schema.columns());
        List<String> parts = new ArrayList<>(
                schema.columns().stream().map(TableFit::definition).toList());
        Alterations.missingMetadata(target, Set.of()).forEach(column -> parts.add(TableFit.definition(column)));
        if (!target.mode().append()) {
            parts.add("PRIMARY KEY (" + Sql.identifiers(schema.key()) + ")");
        }
        createIn(
                name.schema(),
                "CREATE TABLE " + Ddl.name(name.schema()) + "." + Ddl.name(name.table()) + " ("
                        + String.join(", ", parts) + ")");
        requireNothingOwed("TableMissing", "Table " + name + " does not exist");
        LOG.info("Creating table {}", name);
    }

    void alter(Target target, Alterations due) throws SQLException {
        provideTypes(target.name(), target.current(), due.added());
        for (String statement : statements(target.name(), due)) {
            alter("table " + target.name(), statement);
        }
        requireNothingOwed("SchemaChangeNeeded", "Table " + target.name() + " lacks a change that it needs");
    }

    /**
     * Adds the enum labels that the shape's events may use. A column that the source has dropped since comes back only in an appended table, whose rows are history.
     *
     * @return whether the table got new columns
     */
    boolean admit(TargetTable table, TableSchema schema, Target target) throws SQLException {
        List<TableSchema.Column> missing = allowed ? target.historicalColumns(table, schema) : List.of();
        List<TableSchema.Column> typed = new ArrayList<>();
        for (TableSchema.Column column : schema.columns()) {
            String base = TypeName.baseOf(TypeName.of(column), schema.types()).sql();
            TargetTable.Column own = table.column(column.name()).orElse(null);
            if (own != null && own.baseType().equals(base) && base.contains(".")) {
                // A column that the user made with another type needs none of the source's.
                typed.add(new TableSchema.Column(column.name(), base, column.encoding()));
            }
        }
        typed.addAll(missing);
        provideTypes(table.name(), schema, typed);
        for (String statement : statements(table.name(), Alterations.adding(missing))) {
            alter("table " + table.name(), statement);
        }
        requireNothingOwed("SchemaChangeNeeded", "A type of " + table.name() + " lacks a change that it needs");
        return !missing.isEmpty();
    }

    static String renameSql(TableName table, String from, String to) {
        return "ALTER TABLE " + Sql.table(table) + " RENAME COLUMN " + Sql.identifier(from) + " TO " + Ddl.name(to);
    }

    private static List<String> statements(TableName table, Alterations due) {
        List<String> statements = new ArrayList<>();
        due.renames().forEach(rename -> statements.add(renameSql(table, rename.from(), rename.to())));
        List<String> clauses = new ArrayList<>();
        due.widened()
                .forEach(column -> clauses.add("ALTER COLUMN " + Sql.identifier(column.name()) + " "
                        + TableFit.retype(column.name(), TypeName.of(column).sql())));
        due.added().forEach(column -> clauses.add("ADD COLUMN " + TableFit.definition(column)));
        due.metadata().forEach(column -> clauses.add("ADD COLUMN " + TableFit.definition(column)));
        if (!clauses.isEmpty()) {
            statements.add("ALTER TABLE " + Sql.table(table) + " " + String.join(", ", clauses));
        }
        return statements;
    }

    private void createIn(String schema, String sql) throws SQLException {
        if (allowed) {
            ddl.createIn(schema, sql);
            return;
        }
        if (!catalog.hasSchema(schema)) {
            owed.add("CREATE SCHEMA " + Ddl.name(schema));
        }
        owed.add(sql);
    }

    private void alter(String what, String sql) throws SQLException {
        if (allowed) {
            ddl.alter(what, sql);
            LOG.info("{}", sql);
        } else {
            owed.add(sql);
        }
    }

    private void requireNothingOwed(String reason, String what) {
        if (!owed.isEmpty()) {
            throw new ProblemException(Problem.blocked(
                    reason,
                    what + ", and createTables is false. The sink goes on once the SQL has been run.",
                    owed.toArray(String[]::new)));
        }
    }

    private void provideTypes(TableName table, TableSchema schema, List<TableSchema.Column> columns)
            throws SQLException {
        for (TableSchema.Column column : columns) {
            provide(TypeName.of(column), schema.types(), "Column " + column.name() + " of " + table);
        }
    }

    private void provide(TypeName type, List<UserType> types, String user) throws SQLException {
        for (int i = 0; i < types.size(); i++) {
            UserType wanted = types.get(i);
            if (type.names(wanted)) {
                if (wanted.baseType() != null) {
                    TypeName base = TypeName.parse(wanted.baseType(), "domain " + wanted.name());
                    provide(base, types.subList(0, i), user);
                    provideDomain(wanted, base);
                } else if (wanted.labels() != null) {
                    provideEnum(wanted, wanted.labels());
                }
                return;
            }
        }
        if (!catalog.hasType(type)) {
            throw new ProblemException(Problem.blocked(
                    "TypeMissing",
                    user + " needs the type " + type.name() + ", which the destination lacks. Create the type, or the"
                            + " extension that has it, in the same schema as in the source."));
        }
    }

    private void provideDomain(UserType wanted, TypeName base) throws SQLException {
        Optional<UserType> existing = catalog.type(wanted);
        if (existing.isEmpty()) {
            createIn(wanted.schema(), "CREATE DOMAIN " + sql(wanted) + " AS " + base.sql());
        } else if (!existing.map(UserType::baseType)
                .flatMap(TypeName::tryParse)
                .map(own -> own.holds(base))
                .orElse(false)) {
            throw otherType(wanted, "a domain that holds " + base.sql());
        }
    }

    private void provideEnum(UserType wanted, List<String> labels) throws SQLException {
        Optional<UserType> existing = catalog.type(wanted);
        if (existing.isEmpty()) {
            String list = labels.stream().map(Sql::literal).collect(Collectors.joining(", "));
            createIn(wanted.schema(), "CREATE TYPE " + sql(wanted) + " AS ENUM (" + list + ")");
            return;
        }
        List<String> own = existing.map(UserType::labels).orElseThrow(() -> otherType(wanted, "an enum"));
        for (int i = 0; i < labels.size(); i++) {
            if (!own.contains(labels.get(i))) {
                String place = labels.subList(i, labels.size()).stream()
                        .filter(own::contains)
                        .findFirst()
                        .map(next -> " BEFORE " + Sql.literal(next))
                        .orElse("");
                alter(
                        "type " + sql(wanted),
                        "ALTER TYPE " + sql(wanted) + " ADD VALUE " + Sql.literal(labels.get(i)) + place);
            }
        }
    }

    private static ProblemException otherType(UserType type, String expected) {
        return new ProblemException(Problem.blocked(
                "TypeMismatch",
                "The destination's type " + sql(type) + " is not " + expected + ", as the source's is. Rename it, and"
                        + " the sink makes its own.",
                "ALTER TYPE " + sql(type) + " RENAME TO " + Sql.identifier("old_" + type.name())));
    }

    private static String sql(UserType type) {
        return Ddl.name(type.schema()) + "." + Ddl.name(type.name());
    }
}
