package dev.continuo.worker.postgres.copy;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.copy.Original;
import dev.continuo.worker.postgres.source.Candidates;
import dev.continuo.worker.postgres.source.CapturedTable;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.source.Words;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tables of a copy. One that is named and cannot be copied stops it. One that a pattern matched is left out.
 *
 * @param warnings what is left out, and why
 */
record Choice(List<Item> items, List<String> warnings) {
    /** Exactly one of {@code relation} and {@code query} is present. */
    record Item(
            SourceConfig.Table entry,
            boolean named,
            @Nullable Relation relation,
            @Nullable String query) {
        CapturedTable table() {
            return new CapturedTable(
                    entry.name(),
                    relation == null ? 0 : relation.oid(),
                    entry.topic(),
                    relation == null ? entry.rules().key() : relation.key(entry.rules()),
                    relation != null && relation.kind().equals("p"),
                    false,
                    entry.rules());
        }
    }

    static Choice observe(Connection connection, SourceConfig source, String role) throws SQLException {
        Map<TableName, String> queries = requireNonNull(source.copy()).sqlByTable();
        List<TableName> named = source.tableNames();
        List<Item> items = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        for (TableName name : Stream.concat(named.stream(), Candidates.matching(connection, source).stream())
                .distinct()
                .toList()) {
            SourceConfig.Table entry = source.entryFor(name).orElseThrow();
            if (queries.containsKey(name)) {
                items.add(new Item(entry, true, null, queries.get(name)));
                continue;
            }
            Relation relation = Relation.observe(connection, name)
                    .orElseThrow(() -> new ProblemException(Problem.blocked(
                            "TableMissing",
                            "There is no table or view " + name
                                    + ". Create it, give it a query, or correct spec.tables. Letter case counts.")));
            Optional<Problem> fault = relation.fault(entry, role);
            if (fault.isEmpty()) {
                items.add(new Item(entry, named.contains(name), relation, null));
                if (!relation.generated().isEmpty()) {
                    warnings.add("The generated columns of " + name + " are left out: "
                            + String.join(", ", relation.generated()) + ". A query can send them.");
                }
            } else if (named.contains(name)) {
                throw new ProblemException(fault.get());
            } else {
                warnings.add(name + " is left out. " + fault.get().message());
            }
        }
        Original.requireCount(items.size(), warnings);
        return new Choice(items, Words.bounded(warnings));
    }

    List<SourceConfig.Table> entries() {
        return items.stream().map(Item::entry).toList();
    }
}
