package dev.continuo.worker.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the definitions in step with the stream. The parser's result is not trusted for long: the catalog is read too, and
 * takes its place once the stream has passed all that was committed before that look. The rows of a table that has no
 * definition are read under the catalog's until then, which is right unless DDL follows them.
 */
final class Follower {
    private static final String GUESSED = "guessed:";

    /** The catalog's answer, which holds once the stream covers the GTIDs with no further DDL. Null for no table. */
    private record Look(@Nullable Definition definition, Gtids from) {}

    private final Scope scope;
    private final Catalog catalog;
    private final Definitions definitions;
    private final Map<TableName, SourceConfig.Table> active;
    private final Losses losses;
    private final Map<TableName, Look> looks = new HashMap<>();
    private final Set<TableName> suspects = ConcurrentHashMap.newKeySet();
    /** Those of which rows may have been read under a definition that turns out wrong. */
    private final Set<TableName> used = new HashSet<>();
    /** Those of which rows were read under the catalog's definition. The position keeps them, since the rows stay sent. */
    private final Set<TableName> guessed = new HashSet<>();

    private @Nullable ColumnParser parser;

    Follower(
            Scope scope,
            Catalog catalog,
            Definitions definitions,
            Map<TableName, SourceConfig.Table> active,
            Losses losses,
            Place from) {
        this.scope = scope;
        this.catalog = catalog;
        this.definitions = definitions;
        this.active = active;
        this.losses = losses;
        from.carried().keySet().stream()
                .filter(field -> field.startsWith(GUESSED))
                .forEach(field -> guessed.add(TableName.parse(field.substring(GUESSED.length()))));
    }

    /** For reading rows. Null for a table that the source has only just taken up, and will load. */
    @Nullable
    Definition use(TableName table) {
        Look look = looks.get(table);
        if (look == null) {
            used.add(table);
            return orUnknown(table);
        }
        Definition known = definitions.get(table);
        if (known != null) {
            used.add(table);
            return known;
        }
        if (losses.awaitsLoad(table)) {
            return null;
        }
        // Under a wrong guess, a hidden value could go out under another column's name.
        if (look.definition() == null
                || requireNonNull(active.get(table)).rules().hidesValues()) {
            return Definition.UNKNOWN;
        }
        guessed.add(table);
        return look.definition();
    }

    /** The table's definition does not fit its rows. */
    void distrust(TableName table) throws SQLException {
        definitions.put(table, Definition.UNKNOWN);
        if (!looks.containsKey(table)) {
            look(List.of(table));
        }
    }

    /** For tables that may have changed at this very place in the log, so that the rows before it were read right. */
    void look(Collection<TableName> tables) throws SQLException {
        tables.stream().filter(table -> !looks.containsKey(table)).forEach(used::remove);
        readCatalog(tables);
    }

    /** For any thread: the catalog shows the table changed, perhaps by DDL that was not logged. */
    void suspect(TableName table) {
        suspects.add(table);
    }

    /** Answers whether it took a look. One that is under way is settled first, since it holds sooner. */
    boolean lookAtSuspects() throws SQLException {
        if (suspects.isEmpty()) {
            return false;
        }
        List<TableName> due =
                suspects.stream().filter(table -> !looks.containsKey(table)).toList();
        due.forEach(suspects::remove);
        readCatalog(due);
        return !due.isEmpty();
    }

    private void readCatalog(Collection<TableName> tables) throws SQLException {
        List<TableName> wanted = tables.stream().filter(active::containsKey).toList();
        if (!wanted.isEmpty()) {
            Map<TableName, Catalog.Entry> entries = catalog.some(scope.source().database(), wanted);
            Gtids end = new Log(catalog.session()).end();
            for (TableName table : wanted) {
                Catalog.Entry entry = entries.get(table);
                looks.put(table, new Look(entry == null ? null : entry.definition(), end));
            }
        }
    }

    /** Call it between transactions. Answers with the place, and the fields from which the definitions hold there. */
    Place reach(Place place) throws InterruptedException {
        for (var each = looks.entrySet().iterator(); each.hasNext(); ) {
            Map.Entry<TableName, Look> look = each.next();
            if (place.gtids().covers(look.getValue().from())) {
                confirm(look.getKey(), look.getValue().definition());
                each.remove();
            }
        }
        Map<String, String> fields = new HashMap<>(place.carried());
        fields.keySet().removeIf(field -> field.startsWith(GUESSED));
        guessed.forEach(table -> fields.put(GUESSED + table, ""));
        fields.putAll(definitions.save());
        return place.carrying(fields);
    }

    private void confirm(TableName table, @Nullable Definition actual) throws InterruptedException {
        Definition assumed = definitions.get(table);
        guessed.remove(table);
        if (actual == null) {
            return;
        }
        if (assumed == null || !assumed.columns().equals(actual.columns())) {
            if (used.remove(table) && assumed != null && !assumed.equals(Definition.UNKNOWN)) {
                losses.lost(table, "has other columns than the binlog gives it, as after DDL that was not logged");
            }
            losses.rewritten(table);
        }
        definitions.put(table, actual);
    }

    void follow(Query query, String sql, String database) throws SQLException, InterruptedException {
        if (query instanceof Query.Create create) {
            create(create, sql, database);
        } else if (query instanceof Query.Alter alter) {
            alter(alter, sql, database);
        } else if (query instanceof Query.Rename rename) {
            rename(rename.moves());
        } else if (query instanceof Query.Drop drop) {
            drop(drop.tables());
        } else if (query instanceof Query.DropDatabase drop) {
            drop(Stream.concat(definitions.all().keySet().stream(), active.keySet().stream())
                    .filter(table -> table.schema().equals(drop.name()))
                    .distinct()
                    .toList());
        }
    }

    private void create(Query.Create create, String sql, String database) throws SQLException, InterruptedException {
        TableName table = create.table();
        boolean existed = definitions.get(table) != null || guessed.contains(table);
        if (!scope.records(table)) {
            return;
        }
        // Where the name is not known, the statement may still have met a table. The look settles that.
        if (!existed || !create.ifMissing()) {
            if (existed) {
                losses.lost(table, "was replaced");
            }
            TableName like = create.like();
            definitions.put(table, like == null ? parse(sql, database, table, null) : orUnknown(like));
            losses.rewritten(table);
        }
        look(List.of(table));
    }

    private void alter(Query.Alter alter, String sql, String database) throws SQLException, InterruptedException {
        TableName table = alter.table();
        if (!alter.keepsColumns()) {
            doubtGuess(table);
        }
        Definition before = definitions.get(table);
        if (before != null && !before.equals(Definition.UNKNOWN) && !alter.keepsColumns()) {
            definitions.put(table, parse(sql, database, table, before));
        }
        if (alter.mayRewrite() || !Objects.equals(before, definitions.get(table))) {
            losses.rewritten(table);
        }
        TableName partner = alter.partner();
        if (partner != null) {
            losses.rewritten(partner);
            look(List.of(partner));
        }
        if (alter.name().equals(table)) {
            look(List.of(table));
        } else {
            rename(List.of(Map.entry(table, alter.name())));
        }
    }

    /** A swap that leaves a table under each name, as online schema changes make, is no gap. */
    private void rename(List<Map.Entry<TableName, TableName>> moves) throws SQLException, InterruptedException {
        Map<TableName, Optional<Definition>> after = new LinkedHashMap<>();
        for (Map.Entry<TableName, TableName> move : moves) {
            Optional<Definition> moved = after.getOrDefault(move.getKey(), Optional.of(orUnknown(move.getKey())));
            after.put(move.getKey(), Optional.empty());
            after.put(move.getValue(), moved);
        }
        for (Map.Entry<TableName, Optional<Definition>> result : after.entrySet()) {
            TableName table = result.getKey();
            doubtGuess(table);
            definitions.put(table, scope.records(table) ? result.getValue().orElse(null) : null);
            if (result.getValue().isEmpty()) {
                losses.lost(table, "was renamed");
            } else {
                losses.rewritten(table);
            }
        }
        look(after.keySet());
    }

    private void drop(List<TableName> tables) throws SQLException, InterruptedException {
        for (TableName table : tables) {
            definitions.put(table, null);
            losses.lost(table, "was dropped");
        }
        look(tables);
    }

    /** The catalog was read after this DDL, so it says nothing of the rows before it. */
    private void doubtGuess(TableName table) throws InterruptedException {
        if (guessed.remove(table)) {
            losses.lost(table, "was altered after changes that the schema history has no columns for");
        }
    }

    private Definition orUnknown(TableName table) {
        return requireNonNullElse(definitions.get(table), Definition.UNKNOWN);
    }

    private Definition parse(String sql, String database, TableName table, @Nullable Definition before)
            throws SQLException {
        if (parser == null) {
            parser = new ColumnParser(scope.source().flavor(), catalog.collations());
        }
        return parser.apply(sql, database, table, before, before == null ? catalog.charsetOf(table.schema()) : "");
    }
}
