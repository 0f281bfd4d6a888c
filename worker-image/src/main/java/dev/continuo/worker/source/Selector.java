package dev.continuo.worker.source;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.runtime.Restart;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Turns the config's names and patterns into the tables of one attempt. A table that has been captured stays, whatever
 * has become of it, so that the guard sees it. A new one joins once it is safe to capture and has its topic.
 */
public final class Selector {
    private static final Duration TICK = Duration.ofMillis(500);

    /** A database's half. */
    public interface Matches {
        /** The tables that have been captured. */
        Collection<TableName> known();

        boolean isHandingOver();

        /** At least those that a pattern selects. */
        List<TableName> candidates() throws Exception;

        /** Adds those that are safe to capture, and warns of the rest. Answers with the added ones that are locked for now. */
        Set<TableName> admit(
                List<SourceConfig.Table> fresh, Map<TableName, SourceConfig.Table> selected, List<String> warnings)
                throws Exception;
    }

    /** @param waiting selected, but without a topic or locked for now */
    private record Look(List<SourceConfig.Table> ready, List<TableName> waiting) {}

    private final SourceConfig config;
    private final Matches matches;
    private final KafkaSession kafka;
    private final SourceProgress progress;
    private Set<TableName> active = Set.of();
    private volatile List<TableName> waiting = List.of();
    private volatile Set<TableName> all = Set.of();

    public Selector(SourceConfig config, Matches matches, KafkaSession kafka, SourceProgress progress) {
        this.config = config;
        this.matches = matches;
        this.kafka = kafka;
        this.progress = progress;
    }

    /**
     * The config with exactly this attempt's tables. It throws while all of them wait.
     *
     * @param patience how long to wait for one more table's topic
     */
    public SourceConfig settle(Duration patience) throws Exception {
        Look look = look();
        for (long changedAt = System.nanoTime();
                !look.waiting().isEmpty() && System.nanoTime() - changedAt < patience.toNanos(); ) {
            Thread.sleep(TICK.toMillis());
            Look next = look();
            changedAt = next.equals(look) ? changedAt : System.nanoTime();
            look = next;
        }
        if (look.ready().isEmpty() && !look.waiting().isEmpty()) {
            throw new ProblemException(Words.waitingFor(look.waiting()));
        }
        return use(look);
    }

    /** For a source that must go on with no table, since the database keeps its log for it. */
    public SourceConfig settleAtOnce() throws Exception {
        return use(look());
    }

    private SourceConfig use(Look look) {
        active = look.ready().stream().map(SourceConfig.Table::name).collect(Collectors.toSet());
        kafka.use(look.ready());
        return config.withTables(look.ready());
    }

    /** Looks again, and ends the attempt if a further table could join. */
    public void recheck(boolean suspended) throws Exception {
        boolean more = look().ready().stream().anyMatch(table -> !active.contains(table.name()));
        // Starting again would throw away a table that is being read.
        if (more && !suspended && !progress.isReadingSnapshot()) {
            throw new Restart("there is a further table to capture");
        }
    }

    public List<TableName> waiting() {
        return waiting;
    }

    public boolean selects(TableName table) {
        return all.contains(table);
    }

    public boolean isNamed(TableName table) {
        return config.tables().stream().anyMatch(named -> named.name().equals(table));
    }

    private Look look() throws Exception {
        Collection<TableName> known = matches.known();
        Map<TableName, SourceConfig.Table> selected = new LinkedHashMap<>();
        Stream.concat(config.tables().stream().map(SourceConfig.Table::name), known.stream())
                .distinct()
                .forEach(name -> config.entryFor(name).ifPresent(table -> selected.put(name, table)));
        List<String> warnings = new ArrayList<>();
        // A hand-over fences and compares the tables that it began with.
        Set<TableName> locked =
                matches.isHandingOver() || config.selection().patterns().isEmpty()
                        ? Set.of()
                        : addMatches(selected, warnings);
        all = Set.copyOf(selected.keySet());
        progress.tables(List.copyOf(selected.keySet()));

        Set<TableName> captured = Set.copyOf(known);
        Set<String> topics = kafka.existing(selected.values().stream()
                .filter(table -> !captured.contains(table.name()))
                .map(SourceConfig.Table::topic)
                .toList());
        Map<Boolean, List<SourceConfig.Table>> byReadiness = selected.values().stream()
                .collect(Collectors.partitioningBy(table -> captured.contains(table.name())
                        || (topics.contains(table.topic()) && !locked.contains(table.name()))));
        waiting = requireNonNull(byReadiness.get(false)).stream()
                .map(SourceConfig.Table::name)
                .toList();
        if (!waiting.isEmpty()) {
            warnings.add(0, Words.waitingFor(waiting).message());
        }
        progress.selectionWarnings(Words.bounded(warnings));
        return new Look(requireNonNull(byReadiness.get(true)), waiting);
    }

    private Set<TableName> addMatches(Map<TableName, SourceConfig.Table> selected, List<String> warnings)
            throws Exception {
        List<TableName> candidates = matches.candidates();
        for (SourceConfig.Pattern pattern : config.selection().patterns()) {
            if (Stream.concat(candidates.stream(), selected.keySet().stream()).noneMatch(pattern.name()::matches)) {
                warnings.add("No table matches " + pattern.name() + ".");
            }
        }
        List<SourceConfig.Table> fresh = candidates.stream()
                .filter(name -> !selected.containsKey(name))
                .flatMap(name -> config.entryFor(name).stream())
                .toList();
        return fresh.isEmpty() ? Set.of() : matches.admit(fresh, selected, warnings);
    }
}
