package dev.continuo.worker.postgres.source;

import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.source.Selector;
import dev.continuo.worker.source.Words;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The tables of PostgreSQL that a pattern may bring in: those that are safe to publish. */
record Matches(Rulebook rules, Connection control, Checkpoint checkpoint) implements Selector.Matches {
    private static final int MOST_INSPECTED = 5 * SourceConfig.MOST_TABLES;

    @Override
    public Set<TableName> known() {
        Lineage lineage = checkpoint.position() == null ? null : checkpoint.lineage();
        return lineage == null ? Set.of() : lineage.names();
    }

    @Override
    public boolean isHandingOver() {
        return checkpoint.handover() != null;
    }

    @Override
    public List<TableName> candidates() throws SQLException {
        return Candidates.matching(control, rules.source());
    }

    @Override
    public Set<TableName> admit(
            List<SourceConfig.Table> fresh, Map<TableName, SourceConfig.Table> selected, List<String> warnings)
            throws SQLException {
        SourceConfig config = rules.source();
        String owner = config.postgres().owner().username();
        CatalogFacts catalog =
                CatalogFacts.observe(control, fresh.subList(0, Math.min(fresh.size(), MOST_INSPECTED)), rules, owner);
        Lineage lineage = checkpoint.lineage();
        Admission.Verdict verdict = Admission.decide(
                config,
                selected.values(),
                catalog,
                ServerSettings.observe(control, owner),
                lineage != null && lineage.ownsPublication());
        int tooMany = verdict.tooMany() + Math.max(0, fresh.size() - MOST_INSPECTED);
        if (checkpoint.position() == null) {
            if (tooMany > 0) {
                throw new ProblemException(Admission.tooMany(tooMany));
            }
            if (selected.isEmpty() && verdict.admitted().isEmpty()) {
                Words.together(List.copyOf(verdict.refused().values())).ifPresent(ProblemException::raise);
            }
        }
        if (tooMany > 0) {
            warnings.add(Admission.tooMany(tooMany).message());
        }
        verdict.refused()
                .forEach((table, why) -> warnings.add(table + " is left out. " + why.message()
                        + why.requiredSql().stream()
                                .limit(3)
                                .map(sql -> " " + sql)
                                .collect(Collectors.joining())));
        Set<Long> busy = verdict.admitted().isEmpty() ? Set.of() : Candidates.locked(control);
        Set<TableName> locked = new HashSet<>();
        for (CatalogFacts.Table table : verdict.admitted()) {
            selected.put(table.name(), config.entryFor(table.name()).orElseThrow());
            if (table.membership() == null && busy.contains(table.oid())) {
                locked.add(table.name());
            }
        }
        return locked;
    }
}
