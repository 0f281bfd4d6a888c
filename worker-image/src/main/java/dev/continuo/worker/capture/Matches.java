package dev.continuo.worker.capture;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.source.Selector;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The tables of a {@link Database} that a pattern may bring in. */
record Matches(Database database, Checkpoint checkpoint) implements Selector.Matches {
    @Override
    public List<TableName> known() {
        return checkpoint.lineage().names();
    }

    @Override
    public boolean isHandingOver() {
        return checkpoint.handover() != null;
    }

    @Override
    public List<TableName> candidates() throws Exception {
        return database.tables();
    }

    @Override
    public Set<TableName> admit(
            List<SourceConfig.Table> fresh, Map<TableName, SourceConfig.Table> selected, List<String> warnings)
            throws Exception {
        Map<TableName, Database.Table> found = database.describe(fresh);
        for (SourceConfig.Table table : fresh) {
            Database.Table facts = found.get(table.name());
            if (facts == null) {
                continue;
            }
            Optional<String> refusal = selected.size() < SourceConfig.MOST_TABLES
                    ? Sighting.of(table, facts, null).refusal(false).map(Problem::message)
                    : Optional.of("A source can have " + SourceConfig.MOST_TABLES + " tables.");
            refusal.ifPresentOrElse(
                    why -> warnings.add(table.name() + " is left out. " + why),
                    () -> selected.put(table.name(), table));
        }
        return Set.of();
    }
}
