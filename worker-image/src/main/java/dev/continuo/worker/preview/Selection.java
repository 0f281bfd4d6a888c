package dev.continuo.worker.preview;

import dev.continuo.protocol.Digest;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TableRules;
import dev.continuo.worker.event.HashKey;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.source.CheckpointLog;
import dev.continuo.worker.source.Words;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables of one attempt. Debezium takes its snapshot once, so tables can leave after that, and none can join. */
record Selection(List<SourceConfig.Table> tables, Captured captured, List<String> warnings) {
    interface Keys {
        List<String> of(TableName table) throws SQLException;
    }

    /** @param before null until anything is sent */
    static Selection settle(
            SourceConfig source, Dialect dialect, Map<TableName, String> recorded, @Nullable Captured before, Keys keys)
            throws SQLException {
        List<TableName> named = source.tableNames();
        List<SourceConfig.Table> candidates = Stream.of(
                        named, recorded.keySet(), before == null ? List.<TableName>of() : before.names())
                .flatMap(names -> names.stream())
                .distinct()
                .sorted(Comparator.comparing(TableName::toString))
                .flatMap(name -> source.entryFor(name).stream())
                .toList();
        HashKey hashKey = HashKey.read(source);
        List<SourceConfig.Table> tables = new ArrayList<>();
        Map<String, Captured.Table> captured = new HashMap<>();
        List<Problem> faults = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        for (SourceConfig.Table table : candidates) {
            TableName name = table.name();
            String rules = digest(table.rules(), hashKey);
            Captured.Table known = before == null ? null : before.tables().get(name.toString());
            if (before == null && recorded.containsKey(name)) {
                known = new Captured.Table(keys.of(name), recorded.getOrDefault(name, ""), rules);
            }
            Problem refusal = refusal(table, dialect, known, before != null);
            if (known != null && !known.rules().equals(rules)) {
                faults.add(Problem.blocked(
                        "NotSupported",
                        "The key or column rules of " + name
                                + " have changed, and a preview cannot write its topic again. Put them back."));
            } else if (refusal != null && named.contains(name)) {
                faults.add(refusal);
            } else if (refusal != null) {
                warnings.add(name + " is left out. " + refusal.message());
            } else {
                tables.add(table);
                captured.put(name.toString(), known);
            }
        }
        if (faults.isEmpty() && (tables.isEmpty() || tables.size() > SourceConfig.MOST_TABLES)) {
            faults.add(Problem.blocked(
                    tables.isEmpty() ? "TableMissing" : "TooManyTables",
                    "A preview takes 1 to " + SourceConfig.MOST_TABLES + " tables, and " + tables.size()
                            + " can be captured. For each, " + dialect.howToRecord() + "."));
        }
        Words.together(faults).ifPresent(ProblemException::raise);
        return new Selection(tables, new Captured(CheckpointLog.VERSION, captured), warnings);
    }

    private static @Nullable Problem refusal(
            SourceConfig.Table table, Dialect dialect, Captured.@Nullable Table known, boolean begun) {
        if (known == null) {
            return begun
                    ? Problem.blocked(
                            "NotSupported",
                            "A preview cannot load " + table.name()
                                    + " after its snapshot. Give it a CdcSource of its own.")
                    : Problem.blocked(
                            "TableMissing",
                            "The server records no changes of " + table.name() + ". Check the name's letter case, and "
                                    + dialect.howToRecord() + ".");
        }
        return known.key().isEmpty() && !table.rules().choosesKey()
                ? Problem.blocked(
                        "PrimaryKeyMissing",
                        table.name() + " has no primary key. Add one, or set appendOnly on its entry.")
                : null;
    }

    private static String digest(TableRules rules, @Nullable HashKey hashKey) {
        return Digest.of(Json.write(List.of(
                rules.key(),
                rules.appendOnly(),
                new TreeSet<>(rules.includeColumns()),
                new TreeSet<>(rules.excludeColumns()),
                rules.maskColumns(),
                rules.hashes() && hashKey != null ? hashKey.fingerprint() : "")));
    }
}
