package dev.continuo.worker.capture;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.HashKey;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.runtime.Restart;
import dev.continuo.worker.source.Aside;
import dev.continuo.worker.source.CheckpointLog;
import dev.continuo.worker.source.Coverage;
import dev.continuo.worker.source.Gaps;
import dev.continuo.worker.source.Images;
import dev.continuo.worker.source.TopicGuard;
import dev.continuo.worker.source.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the guard: it gathers the facts, records the gaps that they show, and gives a broken stream a new start. */
final class Continuity {
    private final Context context;
    private final SourceConfig source;
    private final Checkpoint checkpoint;
    private final Database database;
    private final boolean suspended;
    private volatile Aside aside = Aside.NONE;
    private Set<String> emptyTopics = Set.of();
    private volatile Map<TableName, Sighting> seen = Map.of();

    Continuity(Context context, boolean suspended) {
        this.context = context;
        this.source = context.source();
        this.checkpoint = context.checkpoint();
        this.database = context.database();
        this.suspended = suspended;
    }

    /** Returns once the stream may be read from the checkpoint. Throws otherwise. */
    void establish() throws Exception {
        checkpoint.changeGaps(gaps -> gaps.limitedTo(Set.copyOf(context.names())));
        TopicGuard.Findings topics = context.kafka().inspectTopics();
        Position position = checkpoint.position();
        Optional<Problem> broken = topics.lost()
                ? Optional.of(Words.checkpointLost())
                : position == null ? Optional.empty() : database.guard(position);
        if (broken.isPresent()) {
            requireConsent(broken.get());
        }
        seen = context.observe(source.tables());
        preflight();
        Map<String, Object> entries = new HashMap<>(topics.entry());
        Gaps gaps = broken.isPresent()
                ? checkpoint.gaps().anchored()
                : checkpoint.gaps().withdrawn();
        if (position == null || broken.isPresent()) {
            entries.put(Position.KEY, database.anchor());
        }
        List<TableName> departed = context.names().stream()
                .filter(table -> !seen.containsKey(table) && !context.selector().isNamed(table))
                .toList();
        entries.put(Gaps.KEY, withTableGaps(gaps, departed, topics));
        entries.put(Lineage.KEY, lineageOf(departed, topics));
        checkpoint.save(entries);
        if (!departed.isEmpty()) {
            throw new Restart(Words.several(departed) + " is gone");
        }
        aside = setAside(topics);
        emptyTopics = topics.empty();
        admit(topics);
        if (aside.remedies().isEmpty() && !checkpoint.gaps().open().isEmpty()) {
            context.health().repairing();
        }
    }

    private void requireConsent(Problem cause) throws InterruptedException {
        boolean suspect = cause.reason().equals(GapReason.DifferentDatabase.name());
        // The user has said that this server is the right one.
        Gaps.Consent consent = Upgrader.isResuming(checkpoint)
                ? Gaps.Consent.Given
                : suspect ? Gaps.Consent.Explicit : Gaps.Consent.Policy;
        context.requireNewStart(cause, consent, suspended);
    }

    /** A captured table's faults are gaps instead, since changes may have been missed. */
    private void preflight() throws Exception {
        List<Problem> found = new ArrayList<>(database.preflight());
        for (SourceConfig.Table table : source.tables()) {
            Sighting now = seen.get(table.name());
            Lineage.Known known = checkpoint.lineage().find(table.name());
            boolean named = context.selector().isNamed(table.name());
            if (now == null && known == null && named) {
                found.add(Problem.blocked(
                        "TableMissing",
                        "The table " + table.name()
                                + " does not exist. Create it, or correct the spec. Letter case counts."));
            } else if (now != null && known == null) {
                now.refusal(named).ifPresent(found::add);
            } else if (now != null && known != null && !known.ruled().rules().equals(now.columnRules())) {
                // A name from before a rename may stay, for the changes that are still to be read.
                Stream<TableSchema.Column> earlier = known.ruled().columns().stream()
                        .map(name -> new TableSchema.Column(name, "text", Encoding.Text));
                Form form = now.found().form();
                Shape.fault(
                                table,
                                new Form(
                                        Stream.concat(form.columns().stream(), earlier)
                                                .toList(),
                                        form.key()),
                                named)
                        .ifPresent(found::add);
            }
        }
        Words.together(found).ifPresent(ProblemException::raise);
    }

    private Gaps withTableGaps(Gaps gaps, List<TableName> departed, TopicGuard.Findings topics) {
        Map<TableName, String> changes = changes();
        departed.forEach(changes::remove);
        Gaps opened = gaps.withTableGaps(source, changes, topics.replaced(), checkpoint.positionText());
        return departed.isEmpty() ? opened : opened.withDeparted(departed, context.names(), checkpoint.positionText());
    }

    /** It forgets a table that has left, so that it is loaded again if it comes back. */
    private Lineage lineageOf(List<TableName> departed, TopicGuard.Findings topics) {
        Map<String, Lineage.Known> tables = new HashMap<>();
        for (TableName table : context.names().stream()
                .filter(name -> !departed.contains(name))
                .toList()) {
            Lineage.Known known = checkpoint.lineage().find(table);
            tables.put(table.toString(), known == null ? admitted(table, null, topics) : known);
        }
        return new Lineage(CheckpointLog.VERSION, tables);
    }

    private void admit(TopicGuard.Findings topics) throws InterruptedException {
        for (SourceConfig.Table table : active()) {
            checkpoint.change(table.name(), known -> admitted(table.name(), known, topics));
        }
    }

    private Lineage.Known admitted(TableName table, Lineage.@Nullable Known known, TopicGuard.Findings topics) {
        return requireNonNull(seen.get(table))
                .admitted(
                        known,
                        topics.empty().contains(context.entry(table).topic()),
                        source.snapshot().mode() == SourceConfig.SnapshotMode.Never);
    }

    private Map<TableName, String> changes() {
        Map<TableName, String> changes = new LinkedHashMap<>();
        for (TableName table : context.names()) {
            Lineage.Known known = checkpoint.lineage().find(table);
            Sighting now = seen.get(table);
            if (known != null) {
                (now == null ? Optional.of("was dropped or renamed") : now.changeSince(known))
                        .ifPresent(change -> changes.put(table, change));
            }
        }
        return changes;
    }

    private Aside setAside(TopicGuard.Findings topics) throws InterruptedException {
        Predicate<TableName> mayRepair = context.mayRepair(suspended);
        Map<TableName, String> remedies = new LinkedHashMap<>();
        for (SourceConfig.Table table : source.tables()) {
            TableName name = table.name();
            Sighting now = seen.get(name);
            if (checkpoint.gaps().openFor(name).isEmpty()) {
                continue;
            }
            Optional<String> obstacle = now == null
                    ? Optional.of("Make the table again, or take it out of the spec.")
                    : now.obstacle(
                            checkpoint.lineage().get(name), topics.empty().contains(table.topic()));
            obstacle.or(() -> mayRepair.test(name) ? Optional.empty() : Optional.of(Words.HOW_TO_REPAIR))
                    .ifPresent(remedy -> remedies.put(name, remedy));
        }
        return new Aside(remedies);
    }

    /** The running guard. Whatever it finds is dealt with by the next attempt's {@link #establish}. */
    synchronized void recheck() throws Exception {
        if (database.guard(requireNonNull(checkpoint.position())).isPresent()) {
            throw new Restart("the stream is broken");
        }
        List<Problem> faults = database.preflight();
        Words.together(faults).ifPresent(ProblemException::raise);
        seen = context.observe(source.tables());
        TopicGuard.Findings topics = context.kafka().inspectTopics();
        if (!topics.replaced().isEmpty()
                || !changes().keySet().stream().allMatch(aside::has)
                || !aside.equals(setAside(topics))) {
            throw new Restart("a table or a topic has changed");
        }
        HashKey now = HashKey.read(source);
        if (now != null
                && !now.fingerprint().equals(requireNonNull(context.hashKey()).fingerprint())) {
            throw new Restart("the hash's key has changed");
        }
        context.selector().recheck(suspended);
        List<TableName> tables = context.names();
        context.progress()
                .imageComplete(Images.check(
                        checkpoint.gaps(),
                        tables.stream().filter(this::needsLoading).toList(),
                        context.selector().waiting(),
                        tables.stream()
                                .filter(table -> isRewriting(seen.get(table)))
                                .toList(),
                        tables.stream().filter(this::needsComparing).toList(),
                        Images.truncated(source, topics),
                        source.tables().stream().map(this::coverage).toList()));
    }

    /** Looks at one table again. */
    synchronized Sighting look(TableName table) throws Exception {
        Sighting now = context.observe(List.of(context.entry(table))).get(table);
        if (now == null || now.changeSince(checkpoint.lineage().get(table)).isPresent()) {
            throw new Restart(table + " has changed");
        }
        Map<TableName, Sighting> latest = new HashMap<>(seen);
        latest.put(table, now);
        seen = latest;
        return now;
    }

    Aside aside() {
        return aside;
    }

    List<SourceConfig.Table> active() {
        return source.tables().stream()
                .filter(table -> !aside.has(table.name()))
                .toList();
    }

    /** The append-only tables whose load is due, and of which nothing had been sent when the attempt began. */
    Set<TableName> unstartedLogs() {
        return active().stream()
                .filter(table -> table.rules().appendOnly() && emptyTopics.contains(table.topic()))
                .map(SourceConfig.Table::name)
                .filter(table -> checkpoint.lineage().get(table).load() == Lineage.Load.Due)
                .collect(Collectors.toSet());
    }

    Coverage coverage(SourceConfig.Table table) {
        return new Coverage(
                table.name(),
                table.rules(),
                source.topics().cleanup(),
                checkpoint.lineage().get(table.name()).load() == Lineage.Load.Skipped);
    }

    boolean isRewriting(@Nullable Sighting now) {
        return now != null
                && !now.columnRules()
                        .equals(checkpoint.lineage().get(now.entry().name()).columnRules());
    }

    boolean needsLoading(TableName table) {
        Lineage.Load load = checkpoint.lineage().get(table).load();
        return load == Lineage.Load.Due
                || (load == Lineage.Load.Skipped && source.snapshot().mode() != SourceConfig.SnapshotMode.Never);
    }

    boolean needsComparing(TableName table) {
        Sighting now = seen.get(table);
        return now == null
                || needsLoading(table)
                || !now.layout().equals(checkpoint.lineage().get(table).layout())
                || checkpoint.gaps().openFor(table).isPresent();
    }
}
