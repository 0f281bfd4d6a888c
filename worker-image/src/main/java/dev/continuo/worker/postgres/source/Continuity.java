package dev.continuo.worker.postgres.source;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Check;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TopicPolicy;
import dev.continuo.worker.postgres.source.pgoutput.Replay;
import dev.continuo.worker.runtime.Restart;
import dev.continuo.worker.source.Aside;
import dev.continuo.worker.source.Gaps;
import dev.continuo.worker.source.Images;
import dev.continuo.worker.source.TopicGuard;
import dev.continuo.worker.source.Words;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs the guard: it gathers the facts, records the gaps that they show, and gives a broken stream a new start. */
final class Continuity {
    private final SourceConfig source;
    private final List<TableName> tables;
    private final Context context;
    private final Checkpoint checkpoint;
    private final Provisioner provisioner;
    private final boolean suspended;
    private volatile @Nullable Outlet outlet;
    private volatile Map<TableName, String> aside = Map.of();
    private volatile Map<TableName, Layout> layouts = Map.of();

    Continuity(Context context, Provisioner provisioner, boolean suspended) {
        this.source = context.source();
        this.tables = source.tableNames();
        this.context = context;
        this.checkpoint = context.checkpoint();
        this.provisioner = provisioner;
        this.suspended = suspended;
    }

    /** Returns once the stream may be read from the checkpoint, or started for the first time. Throws otherwise. */
    void establish() throws Exception {
        checkpoint.changeGaps(gaps -> gaps.limitedTo(Set.copyOf(tables)));
        TopicGuard.Findings topics = context.kafka().inspectTopics();
        boolean adopting = Adopter.isDue(context, topics);
        Optional<Problem> broken = adopting
                ? new Adopter(context, provisioner).adopt(topics)
                : topics.lost() ? Optional.of(Words.checkpointLost()) : streamGap();
        if (broken.isPresent()) {
            startAnew(broken.get(), topics, adopting);
        }
        Lineage lineage = checkpoint.lineage();
        if (lineage == null || checkpoint.position() == null) {
            checkpoint.save(topics.entry());
            return;
        }
        CatalogFacts catalog = observe();
        releaseDeparted(lineage, catalog);
        Map<TableName, String> changes = TableGuard.changes(lineage, catalog);
        for (CatalogFacts.Table table : catalog.tables()) {
            if (TableGuard.succeeds(table, lineage, checkpoint.columns(table.name()))
                    && !topics.empty()
                            .contains(
                                    source.entryFor(table.name()).orElseThrow().topic())) {
                changes.put(table.name(), "was dropped and made again");
            }
        }
        Map<String, Object> entries = new HashMap<>(topics.entry());
        entries.put(
                Gaps.KEY,
                checkpoint
                        .gaps()
                        .withdrawn()
                        .withTableGaps(source, changes, topics.replaced(), checkpoint.positionText()));
        checkpoint.save(entries);
        aside = setAside(catalog, topics);
        if (aside.isEmpty() && !checkpoint.gaps().open().isEmpty()) {
            context.health().repairing();
        }
    }

    private void releaseDeparted(Lineage lineage, CatalogFacts catalog) throws InterruptedException {
        Gaps gaps = checkpoint.gaps().withdrawn();
        List<TableName> departed = TableGuard.departed(
                lineage,
                catalog,
                context.selector()::isNamed,
                table -> gaps.openFor(table).isPresent());
        if (departed.isEmpty()) {
            return;
        }
        checkpoint.save(Map.of(
                Lineage.KEY, lineage.without(departed),
                Gaps.KEY, gaps.withDeparted(departed, tables, checkpoint.positionText())));
        throw new Restart(Words.several(departed) + " is gone");
    }

    /** From now on each look also notes renamed columns, so that a name which lasts only a while is seen. */
    void watchColumns(Outlet opened) {
        outlet = opened;
    }

    /** The running guard. Whatever it finds is dealt with by the next attempt's {@link #establish}. */
    synchronized void recheck() throws Exception {
        Lineage lineage = requireNonNull(checkpoint.lineage());
        Map<TableName, Layout> before = layouts;
        CatalogFacts catalog = observe();
        TopicGuard.Findings topics = context.kafka().inspectTopics();
        if (Guard.publication(lineage, catalog).isPresent()
                || !topics.replaced().isEmpty()
                || !aside.keySet()
                        .containsAll(TableGuard.changes(lineage, catalog).keySet())
                || !aside.equals(setAside(catalog, topics))) {
            throw new Restart("a table, a topic or the publication has changed");
        }
        if (context.rules().hashKeyChanged()) {
            throw new Restart("the hash's key has changed");
        }
        context.selector().recheck(suspended);
        Outlet opened = outlet;
        if (opened != null && !layouts.equals(before)) {
            opened.columns().look(opened.tables());
        }
        context.progress().imageComplete(image(topics));
    }

    /** An adopted topic may have lost its start long ago, and expires by its own settings. */
    private List<String> truncated(TopicGuard.Findings topics) throws Exception {
        if (!source.adopts()) {
            return Images.truncated(source, topics);
        }
        context.kafka().inspectCleanup();
        Map<String, Long> expired = context.kafka().expired(topics.truncated());
        return source.tables().stream()
                .filter(table -> expired.containsKey(table.topic())
                        && context.kafka().cleanup(table.topic()) == TopicPolicy.Cleanup.Compact
                        && checkpoint.adopted().hasShrunk(table, requireNonNull(expired.get(table.topic()))))
                .map(SourceConfig.Table::topic)
                .toList();
    }

    private Check image(TopicGuard.Findings topics) throws Exception {
        Lineage lineage = requireNonNull(checkpoint.lineage());
        return Images.check(
                checkpoint.gaps(),
                tables.stream().filter(this::needsLoading).toList(),
                context.selector().waiting(),
                tables.stream()
                        .filter(table -> layouts.getOrDefault(table, Layout.UNKNOWN)
                                .hasOtherColumnRulesThan(lineage.layout(table)))
                        .toList(),
                tables.stream().filter(this::needsComparing).toList(),
                truncated(topics),
                source.tables().stream()
                        .map(table -> context.coverage(table.name(), table.rules()))
                        .toList());
    }

    /** Whether the table's rows are yet to be sent for the first time. */
    boolean needsLoading(TableName table) {
        Lineage lineage = requireNonNull(checkpoint.lineage());
        return !lineage.isLoaded(table)
                || (lineage.isPartial(table)
                        && source.snapshot().mode() != SourceConfig.SnapshotMode.Never
                        && !checkpoint.adopted().uncompared().contains(table));
    }

    /** The tables whose changes are not sent in this attempt. */
    Set<TableName> aside() {
        return aside.keySet();
    }

    Aside remedies() {
        return new Aside(aside);
    }

    /** Whether the table's topic may differ from it, by the latest look. */
    boolean needsComparing(TableName table) {
        Layout known = requireNonNull(checkpoint.lineage()).layout(table);
        return known == null
                || needsLoading(table)
                || !known.equals(layouts.getOrDefault(table, known))
                || checkpoint.gaps().openFor(table).isPresent();
    }

    /** Whether each topic is known to equal its table, up to the position. */
    boolean isSettled() {
        return tables.stream().noneMatch(this::needsComparing);
    }

    Layout layoutNow(CapturedTable table) throws SQLException {
        return requireNonNull(layoutsNow(List.of(table)).get(table.name()));
    }

    synchronized Map<TableName, Layout> layoutsNow(List<CapturedTable> some) throws SQLException {
        Map<Long, Layout> found = Layout.observe(
                context.control(),
                some.stream().map(table -> table.name().schema()).toArray(String[]::new),
                some.stream().map(table -> table.name().table()).toArray(String[]::new));
        Map<TableName, Layout> now = some.stream()
                .collect(Collectors.toMap(
                        CapturedTable::name,
                        table ->
                                context.rules().under(table.rules(), found.getOrDefault(table.oid(), Layout.UNKNOWN))));
        Map<TableName, Layout> latest = new HashMap<>(layouts);
        latest.putAll(now);
        layouts = latest;
        return now;
    }

    private CatalogFacts observe() throws SQLException {
        CatalogFacts catalog = provisioner.observeCatalog();
        layouts = catalog.tables().stream()
                .collect(Collectors.toMap(CatalogFacts.Table::name, CatalogFacts.Table::layout));
        return catalog;
    }

    private Optional<Problem> streamGap() throws Exception {
        Position position = checkpoint.position();
        if (position == null) {
            return Optional.empty();
        }
        Lineage lineage = requireNonNull(checkpoint.lineage(), "the checkpoint has a position and no lineage");
        Guard.Verdict verdict = provisioner.guard(lineage, position);
        if (verdict instanceof Guard.Gap gap) {
            return Optional.of(context.memory().explain(gap.problem()));
        }
        if (context.memory().hasDiverged(position)) {
            return Optional.of(Guard.notReplayed(position));
        }
        // Before any replay, which a missing publication would fail.
        Optional<Problem> publication = Guard.publication(lineage, provisioner.observeCatalog());
        if (publication.isEmpty() && verdict instanceof Guard.NeedsReplay replay) {
            Position.Last last = replay.last();
            if (!Replay.first(context.connections(), source, last.after(), position.lsn())
                    .equals(Optional.of(last.transaction()))) {
                return Optional.of(Guard.notReplayed(position));
            }
        }
        return publication;
    }

    /** @param adopting the likely cause is then a slip in the spec, and a repair would replace a slot that is not ours yet */
    private void startAnew(Problem cause, TopicGuard.Findings topics, boolean adopting) throws Exception {
        // An earlier timeline is most likely the old primary, found while the new one does not answer.
        boolean suspect = adopting
                || cause.reason().equals(GapReason.DifferentDatabase.name())
                || (!topics.lost()
                        && provisioner.identity().timeline()
                                < requireNonNull(checkpoint.lineage()).timeline());
        Gaps.Consent consent = suspect ? Gaps.Consent.Explicit : Gaps.Consent.Policy;
        context.requireNewStart(cause, consent, suspended);
        if (adopting) {
            Slot.drop(context.control(), source.postgres().slot());
        }
        Map<String, Object> entries = new HashMap<>(topics.lost() ? topics.entry() : Map.of());
        entries.put(Gaps.KEY, checkpoint.gaps().anchored());
        provisioner.anchor((old, now) -> old, () -> entries);
    }

    private Map<TableName, String> setAside(CatalogFacts catalog, TopicGuard.Findings topics)
            throws InterruptedException {
        Gaps gaps = checkpoint.gaps();
        Set<TableName> empty = source.tables().stream()
                .filter(table -> topics.empty().contains(table.topic()))
                .map(SourceConfig.Table::name)
                .collect(Collectors.toSet());
        return TableGuard.setAside(
                requireNonNull(checkpoint.lineage()),
                catalog,
                table -> gaps.openFor(table).isPresent(),
                context.mayRepair(suspended),
                empty::contains);
    }
}
