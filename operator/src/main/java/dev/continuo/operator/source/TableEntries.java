package dev.continuo.operator.source;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.api.SourceSpec;
import dev.continuo.api.SourceTable;
import dev.continuo.operator.Obstacle;
import dev.continuo.operator.database.SourceKind;
import dev.continuo.operator.tenancy.Tenant;
import dev.continuo.protocol.CopyOptions;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TablePattern;
import dev.continuo.protocol.TableRules;
import dev.continuo.protocol.Topics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A source's list of tables, checked, and split into names and patterns. */
final class TableEntries {
    private static final List<String> RESERVED_ENDINGS = List.of(
            ".continuo-checkpoint",
            ".continuo-schemas",
            ".continuo-history",
            ".continuo-dead-letters",
            ".continuo-positions");

    private final SourceSpec spec;
    private final String prefix;
    private final SourceKind kind;
    private final Tenant tenant;
    private final List<SourceConfig.Table> ownTables;
    // Sorted, so that reordering the names restarts nothing.
    private final Map<TableName, SourceTable> named = new TreeMap<>(Comparator.comparing(TableName::toString));
    private final Map<TablePattern, SourceTable> patterns = new LinkedHashMap<>();

    TableEntries(SourceSpec spec, SourceNames names, Tenant tenant) {
        this.spec = spec;
        this.tenant = tenant;
        prefix = names.prefix();
        kind = names.kind();
        ownTables = kind.ownTables(prefix);
        for (SourceTable entry : requireNonNullElse(spec.tables(), List.<SourceTable>of())) {
            TablePattern pattern = kind.tableNames().parsePattern(entry.name());
            Optional<TableName> table = pattern.exact();
            if (table.isEmpty() && (entry.topic() != null || entry.query() != null)) {
                throw Obstacle.invalidSpec(pattern + " is a pattern, so it can have neither a topic nor a query.");
            }
            // A query's result may go under any name.
            if (entry.query() == null) {
                requireReachable(pattern);
            }
            if ((table.isPresent() ? named.put(table.get(), entry) : patterns.put(pattern, entry)) != null) {
                throw Obstacle.invalidSpec("The table " + pattern + " is listed twice.");
            }
        }
    }

    List<SourceConfig.Table> named() {
        Map<String, TableName> byTopic = new HashMap<>();
        List<SourceConfig.Table> tables = new ArrayList<>(ownTables);
        named.forEach((table, entry) -> {
            String usual = Topics.forTable(prefix, table);
            String topic = entry.topic() == null || entry.topic().equals(usual) ? usual : checked(entry.topic());
            TableName other = byTopic.put(topic, table);
            if (other != null) {
                throw Obstacle.invalidSpec("The tables " + other + " and " + table + " would share the topic " + topic
                        + ". Give each its own.");
            }
            tables.add(new SourceConfig.Table(table, topic, rules(entry)));
        });
        return List.copyOf(tables);
    }

    SourceConfig.Selection selection() {
        if (!ownTables.isEmpty()) {
            return SourceConfig.Selection.NONE;
        }
        List<TablePattern> excluded = requireNonNullElse(spec.excludeTables(), List.<String>of()).stream()
                .map(kind.tableNames()::parsePattern)
                .toList();
        return spec.tables() == null
                ? new SourceConfig.Selection(List.of(new SourceConfig.Pattern(everyTable(), TableRules.NONE)), excluded)
                : new SourceConfig.Selection(
                        patterns.entrySet().stream()
                                .map(entry -> new SourceConfig.Pattern(entry.getKey(), rules(entry.getValue())))
                                .toList(),
                        excluded);
    }

    List<CopyOptions.Query> queries() {
        List<CopyOptions.Query> queries = new ArrayList<>();
        named.forEach((table, entry) -> {
            if (entry.query() != null) {
                queries.add(new CopyOptions.Query(table, entry.query()));
            }
        });
        return List.copyOf(queries);
    }

    boolean selectsByPattern() {
        return spec.tables() == null || !patterns.isEmpty();
    }

    int partitions(TableName table) {
        return Optional.ofNullable(named.get(table))
                .or(() -> patterns.entrySet().stream()
                        .filter(entry -> entry.getKey().matches(table))
                        .map(Map.Entry::getValue)
                        .findFirst())
                .map(SourceTable::partitions)
                .orElse(spec.topics().partitions());
    }

    static @Nullable List<TableRules.Operation> operations(@Nullable List<SourceTable.Operation> given) {
        return given == null
                ? null
                : given.stream()
                        .map(operation -> TableRules.Operation.valueOf(operation.name()))
                        .toList();
    }

    private static TableRules rules(SourceTable entry) {
        Map<String, TableRules.Mask> masks = new TreeMap<>();
        for (SourceTable.MaskedColumn column :
                requireNonNullElse(entry.maskColumns(), List.<SourceTable.MaskedColumn>of())) {
            TableRules.Mask mask = column.with() == SourceTable.Mask.Hash ? TableRules.Mask.Hash : TableRules.Mask.Null;
            if (masks.put(column.name(), mask) != null) {
                throw Obstacle.invalidSpec(entry.name() + " masks the column " + column.name() + " twice.");
            }
        }
        return new TableRules(
                operations(entry.operations()),
                requireNonNullElse(entry.includeColumns(), List.of()),
                requireNonNullElse(entry.excludeColumns(), List.of()),
                masks,
                requireNonNullElse(entry.key(), List.of()),
                Boolean.TRUE.equals(entry.appendOnly()) || (entry.query() != null && entry.key() == null));
    }

    private TablePattern everyTable() {
        String schema = kind.onlySchema();
        return schema == null ? TablePattern.ALL : new TablePattern(List.of(schema), TablePattern.ALL.table());
    }

    private void requireReachable(TablePattern pattern) {
        String schema = kind.onlySchema();
        if (schema != null
                && !new TablePattern(pattern.schema(), TablePattern.ALL.table()).matches(new TableName(schema, ""))) {
            throw Obstacle.invalidSpec(pattern + " is outside the source's database, " + schema
                    + ". Leave out the part before the dot, or capture it with another source.");
        }
    }

    private String checked(String topic) {
        String wayOut = " Remove the table from the list, then add it with another topic.";
        if (!tenant.mayUse(topic)) {
            throw Obstacle.invalidSpec("The topic " + topic + " " + tenant.rule() + wayOut);
        }
        if (RESERVED_ENDINGS.stream().anyMatch(topic::endsWith)) {
            throw Obstacle.invalidSpec(
                    "The topic " + topic + " has a name that is kept for a pipeline's own state." + wayOut);
        }
        if (selectsByPattern()
                && topic.startsWith(prefix + ".")
                && topic.substring(prefix.length() + 1).contains(".")) {
            throw Obstacle.invalidSpec(
                    "The topic " + topic + " has the form of those that tables get by pattern." + wayOut);
        }
        return topic;
    }
}
