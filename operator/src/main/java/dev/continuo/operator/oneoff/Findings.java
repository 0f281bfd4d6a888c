package dev.continuo.operator.oneoff;

import dev.continuo.api.ComparedTable;
import dev.continuo.protocol.Outcome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A comparison's figures, at a size that a status can hold. The sums cover all tables, listed or not. */
record Findings(
        @Nullable Long rowsRead,
        @Nullable Long differences,
        @Nullable Long mended,
        @Nullable List<ComparedTable> tables) {
    private static final int MAX_TABLES = 100;
    private static final int MAX_SAMPLES = 200;

    /** There are none until a table is done: a zero would read as a result. */
    static Findings of(Progress progress, int sampleKeys) {
        Outcome outcome = progress.outcome();
        if (outcome == null
                || outcome.reason().equals(Outcome.NOT_COMPARED)
                || (outcome.tables().isEmpty() && !progress.is(Outcome.Phase.Complete))) {
            return new Findings(null, null, null, null);
        }
        List<Outcome.Table> worstFirst = outcome.tables().stream()
                .sorted(Comparator.comparingLong(Outcome.Table::differences).reversed())
                .limit(MAX_TABLES)
                .toList();
        List<ComparedTable> listed = new ArrayList<>();
        int room = MAX_SAMPLES;
        for (Outcome.Table table : worstFirst) {
            List<ComparedTable.Sample> samples = table.samples().stream()
                    .limit(Math.min(sampleKeys, room))
                    .map(sample -> new ComparedTable.Sample(sample.difference().name(), sample.key()))
                    .toList();
            room -= samples.size();
            listed.add(new ComparedTable(
                    table.name().toString(),
                    table.rowsRead(),
                    table.missing(),
                    table.extra(),
                    table.changed(),
                    table.mended(),
                    samples.isEmpty() ? null : samples));
        }
        return new Findings(
                sum(outcome, Outcome.Table::rowsRead),
                sum(outcome, Outcome.Table::differences),
                sum(outcome, Outcome.Table::mended),
                listed);
    }

    private static long sum(Outcome outcome, ToLongFunction<Outcome.Table> figure) {
        return outcome.tables().stream().mapToLong(figure).sum();
    }
}
