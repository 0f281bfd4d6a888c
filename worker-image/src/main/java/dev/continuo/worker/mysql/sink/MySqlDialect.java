package dev.continuo.worker.mysql.sink;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.mysql.Names;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sql.Alterations;
import dev.continuo.worker.sql.Dialect;
import dev.continuo.worker.sql.Offsets;
import dev.continuo.worker.sql.Target;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes tables suit their source in MySQL and MariaDB. Each DDL statement commits, and a crash may follow it. A new table
 * then has a stamp that the offsets lack, and an alteration has had its intent stored.
 */
final class MySqlDialect implements Dialect<MySqlColumn, MySqlTable> {
    private static final Logger LOG = LoggerFactory.getLogger(MySqlDialect.class);
    private static final String LOCK = "ddl";
    private static final int ALTER_SECONDS = 20;
    private static final Duration LOCK_WAIT = Duration.ofSeconds(ALTER_SECONDS + 5);
    private static final Set<Integer> OUT_OF_TIME = Set.of(1317, 1969);

    private final Link link;
    private final Catalog catalog;
    private final MySqlOffsets offsets;
    private final SinkConfig config;

    /** Alterations that ran out of time, and would lock their tables for as long again. */
    private final Set<String> tooSlow = new HashSet<>();

    private boolean locked;

    MySqlDialect(Link link, MySqlOffsets offsets, SinkConfig config) {
        this.link = link;
        this.catalog = new Catalog(link);
        this.offsets = offsets;
        this.config = config;
    }

    @Override
    public void lock() throws SQLException {
        if (!locked) {
            link.lock(LOCK, LOCK_WAIT);
            locked = true;
        }
    }

    @Override
    public void unlock() throws SQLException {
        if (locked) {
            link.unlock(LOCK);
            locked = false;
        }
    }

    @Override
    public boolean ddlCommits() {
        return true;
    }

    @Override
    public Optional<MySqlTable> table(TableName name) throws SQLException {
        return catalog.table(name);
    }

    @Override
    public void requireFreeName(TableName target) {
        if (target.table().toLowerCase(Locale.ROOT).startsWith(SinkTables.PREFIX)) {
            throw invalidName(
                    "The target " + target + " begins with " + SinkTables.PREFIX + ", as the sink's own tables do.");
        }
        String identity = link.identity(target);
        if (config.tables().stream()
                        .filter(table -> link.identity(table.target()).equals(identity))
                        .count()
                > 1) {
            throw invalidName(
                    "Another target differs from " + target + " only in letter case, which this server ignores.");
        }
    }

    /** The catalog does not show what a role grants, so a write finds that out. */
    @Override
    public void requireWritable(MySqlTable table) {}

    @Override
    public void requireDurable(MySqlTable table) {
        if (!table.engine().equalsIgnoreCase("InnoDB")) {
            throw new ProblemException(Problem.blocked(
                    "EngineUnsupported",
                    table.name() + " is no InnoDB table, so its rows would not commit together with their offsets.",
                    "ALTER TABLE " + Names.quote(table.name()) + " ENGINE=InnoDB"));
        }
    }

    @Override
    public String chosenType(String text, TableSchema.@Nullable Column key, TableSchema shape) {
        ColumnType type = ColumnType.of(text);
        if (type.kind() == ColumnType.Kind.Other
                || type.kind() == ColumnType.Kind.Labels
                || (type.kind() == ColumnType.Kind.Uuid && !link.isMariaDb())) {
            throw new InvalidTypeException(
                    "is not one that the sink can make and check values for. Give a number, text,"
                            + " binary, bit, date, time or JSON type of the destination, with its size and no other attribute.");
        }
        if (key != null && !(type.canBeKey() && TypeMapping.suits(type, key, shape.types()))) {
            throw new InvalidTypeException(InvalidTypeException.MERGES_KEYS);
        }
        return type.sql();
    }

    @Override
    public void create(Target target) throws SQLException {
        TableName name = target.name();
        requireDistinct(SchemaHistory.names(target.source()), name);
        Definitions definitions = new Definitions(link, target);
        List<String> statements =
                new ArrayList<>(List.of(definitions.create(config.writing().createTables() ? Stamp.newMark() : "")));
        if (!catalog.hasDatabase(name.schema())) {
            statements.add(0, "CREATE DATABASE IF NOT EXISTS " + Names.quote(name.schema()));
        }
        if (!config.writing().createTables()) {
            throw owed("TableMissing", "Table " + name + " does not exist, and createTables is false.", statements);
        }
        try {
            for (String statement : statements) {
                link.execute(statement);
            }
            LOG.info("Created table {}", name);
        } catch (SQLException e) {
            if (Refusals.isDenied(e)) {
                throw link.lacksPrivilege("create table " + name, name.schema());
            }
            if (!Refusals.refusesDdl(e)) {
                throw e;
            }
            throw owed(
                    "TableMissing",
                    "The destination refuses to make table " + name + " (error " + e.getErrorCode()
                            + "). Run the SQL to see why, and change it or columnTypes.",
                    List.of(definitions.create("")));
        }
    }

    /** Any type but the one that the sink would have made is the user's choice. */
    @Override
    public boolean widens(MySqlColumn own, TableSchema.Column before, TableSchema.Column now, Target target) {
        int keyParts = new Definitions(link, target).keyParts(now.name());
        List<TableSchema.UserType> types = target.source().types();
        return own.plain()
                && target.history().shapes().stream()
                        .anyMatch(shape -> own.columnType().isSameAs(TypeMapping.of(before, shape.types(), keyParts)))
                && TypeMapping.of(now, types, keyParts).widens(own.columnType());
    }

    @Override
    public void alter(MySqlTable table, Target target, Alterations due) throws SQLException {
        alter(table, target, due, target.current());
    }

    @Override
    public boolean admit(MySqlTable table, TableSchema projected, Target target) throws SQLException {
        List<TableSchema.Column> missing = target.historicalColumns(table, projected);
        if (missing.isEmpty() || !config.writing().createTables()) {
            return false;
        }
        alter(table, target, Alterations.adding(missing), projected);
        return true;
    }

    private void alter(MySqlTable table, Target target, Alterations due, TableSchema shape) throws SQLException {
        TableName name = table.name();
        requireDistinct(due.columnsAfter(table), name);
        String sql = new Definitions(link, target).alter(table, due, shape);
        if (!config.writing().createTables()) {
            throw owed(
                    "SchemaChangeNeeded",
                    "Table " + name + " lacks a change that it needs, and createTables is false.",
                    List.of(sql));
        }
        String cannot = "The sink cannot alter table " + name + " to follow the source: ";
        offsets.requireStanding(shape.topic());
        try (Statement statement = link.connection().createStatement()) {
            if (!tooSlow.contains(sql)) {
                statement.setEscapeProcessing(false);
                statement.setQueryTimeout(ALTER_SECONDS);
                statement.execute(sql);
                LOG.info("{}", sql);
            }
        } catch (SQLException e) {
            if (Refusals.isDenied(e)) {
                throw link.lacksPrivilege("alter table " + name, name.schema());
            }
            if (Refusals.refusesDdl(e)) {
                throw owed(
                        "SchemaChangeNeeded",
                        cannot + "the destination refuses it (error " + e.getErrorCode() + ").",
                        List.of(sql));
            }
            if (!OUT_OF_TIME.contains(e.getErrorCode())) {
                throw e;
            }
            tooSlow.add(sql);
        }
        if (tooSlow.contains(sql)) {
            throw owed(
                    "SchemaChangeNeeded", cannot + "it takes longer than " + ALTER_SECONDS + " seconds.", List.of(sql));
        }
        Optional<MySqlTable> altered = catalog.table(name);
        Offsets.requireHeld(altered.isPresent());
        offsets.restamp(shape.topic(), altered.orElseThrow());
    }

    @Override
    public void requireColumns(MySqlTable table, TableSchema projected, Target target) {
        new ColumnFit(table, new Definitions(link, target)).require(projected);
    }

    @Override
    public String renameSql(TableName table, String from, String to) {
        return "ALTER TABLE " + Names.quote(table) + " RENAME COLUMN " + Names.quote(from) + " TO " + Names.checked(to);
    }

    @Override
    public String addUniqueSql(TableName table, List<String> columns) {
        return "ALTER TABLE " + Names.quote(table) + " ADD UNIQUE (" + Names.quote(columns) + ")";
    }

    private static void requireDistinct(List<String> columns, TableName table) {
        Map<String, String> seen = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String column : columns) {
            String other = seen.put(column, column);
            if (other != null) {
                throw new ProblemException(
                        Problem.blocked(
                                "InvalidName",
                                "Table " + table + " would have the columns " + other + " and " + column
                                        + ", which are one name to the destination. Rename one there, or exclude it in the source."));
            }
        }
    }

    private static ProblemException invalidName(String what) {
        return new ProblemException(Problem.blocked("InvalidName", what + " Choose another."));
    }

    private static ProblemException owed(String reason, String what, List<String> sql) {
        return new ProblemException(Problem.blocked(
                reason, what + " The sink goes on once the SQL has been run.", sql.toArray(String[]::new)));
    }
}
