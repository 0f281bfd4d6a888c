package dev.continuo.worker.postgres.source;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.runtime.Restart;
import dev.continuo.worker.source.Words;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes and removes the slot and the publication. Intent is saved before each step, and each step can be repeated. */
final class Provisioner {
    private final Context context;
    private final SourceConfig.Postgres config;
    private final Connections connections;
    private final Connection control;
    private final Checkpoint checkpoint;
    private final Credentials owner;
    private final Map<TableName, SourceConfig.Table> selected = new LinkedHashMap<>();

    Provisioner(Context context) {
        this.context = context;
        this.config = context.source().postgres();
        this.connections = context.connections();
        this.control = context.control();
        this.checkpoint = context.checkpoint();
        this.owner = config.owner();
        context.source().tables().forEach(table -> selected.put(table.name(), table));
    }

    CatalogFacts observeCatalog() throws SQLException {
        return observeWithout(Set.of());
    }

    Guard.Verdict guard(Lineage lineage, Position position) throws SQLException, InterruptedException {
        if (!hasOurNames(lineage)) {
            throw new ProblemException(Problem.blocked(
                    "CheckpointMismatch",
                    "The checkpoint belongs to the slot " + lineage.slot() + " and the publication "
                            + lineage.publication() + ". Name those in the spec, or delete the source's topics to"
                            + " start over."));
        }
        Slot.release(control, config.slot());
        return Guard.history(lineage, position, identity(), Slot.observe(control, config.slot()));
    }

    /** Runs the preflight, brings the publication in line with the spec, and saves what is captured from now on. */
    void publish(Set<TableName> aside) throws SQLException, InterruptedException {
        ServerSettings settings = settings();
        List<Problem> found = new ArrayList<>(Preflight.access(settings));
        ServerIdentity server = found.isEmpty() ? identity() : null;
        Lineage known = ownLineage(server);
        CatalogFacts catalog = observeWithout(aside);
        boolean manages = manages(catalog, known != null && known.ownsPublication());
        boolean slotExists = Slot.observe(control, config.slot()) != null;
        boolean resuming = known != null && checkpoint.position() != null;
        found.addAll(preflight(settings, catalog, manages, slotExists, slotExists && known == null));
        Words.together(found).ifPresent(ProblemException::raise);
        requireNonNull(server);

        Lineage lineage = resuming ? requireNonNull(known) : Lineage.intended(server, config, manages);
        if (!resuming) {
            checkpoint.save(Map.of(Lineage.KEY, lineage));
        }
        if (manages) {
            addTables(catalog);
        }
        CatalogFacts published = observeWithout(aside);
        if (resuming) {
            requireUnchanged(lineage, published);
        }
        checkpoint.save(Map.of(Lineage.KEY, lineage.following(server, published, aside)));
        if (manages) {
            // A table that has lost its replica identity cannot be updated while it is published, and its gap is on
            // record.
            dropTablesBut(observeCatalog().tables().stream()
                    .filter(table -> !aside.contains(table.name())
                            || table.wholeOldRows()
                            || !table.key().isEmpty())
                    .toList());
        }
    }

    /** Throws unless the tables can be captured through the publication as it is, and answers with what it checked. */
    CatalogFacts preflightAdoption() throws SQLException {
        CatalogFacts catalog = observeCatalog();
        ServerSettings settings = settings();
        List<Problem> found = new ArrayList<>(Preflight.access(settings));
        found.addAll(preflight(settings, catalog, false, true, false));
        Words.together(found).ifPresent(ProblemException::raise);
        return catalog;
    }

    /** Throws unless {@link #anchor} can go ahead. Answers whether the publication is ours to manage. */
    boolean preflightAnchor() throws SQLException {
        Lineage known = checkpoint.lineage();
        CatalogFacts catalog = observeCatalog();
        boolean manages =
                manages(catalog, known == null ? isNamedAfterUs(config.publication()) : known.ownsPublication());
        boolean slotExists = Slot.observe(control, config.slot()) != null;
        boolean taken = slotExists && known == null && !isNamedAfterUs(config.slot());
        ServerSettings settings = settings();
        List<Problem> found = new ArrayList<>(Preflight.access(settings));
        found.addAll(preflight(settings, catalog, manages, slotExists, taken));
        Words.together(found).ifPresent(ProblemException::raise);
        return manages;
    }

    /**
     * Starts the stream anew, from a new slot on this server. Until the one commit at its end the checkpoint is the old
     * one, so after a crash whatever led here leads here again.
     *
     * @param carry gives each loaded table's layout from the old one and the present one
     * @param alongside gives, once the slot exists, the entries that say why nothing is lost by this
     */
    void anchor(BinaryOperator<Layout> carry, Callable<Map<String, Object>> alongside) throws Exception {
        boolean manages = preflightAnchor();
        if (manages) {
            addTables(observeCatalog());
        }
        Lineage lineage =
                Lineage.intended(identity(), config, manages).succeeding(checkpoint.lineage(), observeCatalog(), carry);
        try (Snapshot.NewSlot slot = newSlot()) {
            Map<String, Object> entries = new HashMap<>(alongside.call());
            entries.put(Lineage.KEY, lineage);
            entries.put(Position.KEY, Position.at(slot.start()));
            checkpoint.save(entries);
        }
        context.memory().anchored();
    }

    Snapshot firstSnapshot(List<CapturedTable> tables) throws SQLException, InterruptedException {
        try (Snapshot.NewSlot slot = newSlot()) {
            checkpoint.save(Map.of(Position.KEY, Position.at(slot.start())));
            return new Snapshot(connections, slot, tables);
        }
    }

    /** The start of a stream that has no snapshot. */
    void firstSlot() throws SQLException, InterruptedException {
        try (Snapshot.NewSlot slot = newSlot()) {
            checkpoint.save(Map.of(Position.KEY, Position.at(slot.start())));
        }
    }

    List<CapturedTable> tables(Set<TableName> aside) throws SQLException {
        CatalogFacts catalog = observeWithout(aside);
        if (!TableGuard.changes(requireNonNull(checkpoint.lineage()), catalog).isEmpty()) {
            throw new Restart("a table has changed");
        }
        return captured(catalog);
    }

    /** For a server that the lineage does not describe yet. */
    List<CapturedTable> tablesUnchecked(List<TableName> names) throws SQLException {
        return captured(observe(names::contains));
    }

    /** Drops only what the checkpoint says is ours, and only in the database where we made it. */
    void cleanUp() throws SQLException, InterruptedException {

        Lineage lineage = checkpoint.lineage();
        if (lineage == null) {
            if (Slot.observe(control, config.slot()) != null && isNamedAfterUs(config.slot())) {
                throw new ProblemException(Problem.blocked(
                        "SlotNotOwned",
                        "No checkpoint shows that this source made the slot " + config.slot() + ", so it stays.",
                        "SELECT pg_drop_replication_slot(" + Sql.literal(config.slot()) + ");"));
            }
            return;
        }
        Guard.database(lineage, identity()).ifPresent(ProblemException::raise);
        if (context.source().adopts()) {
            requireNotHandedBack(lineage.slot());
        }
        Slot.drop(control, lineage.slot());
        if (lineage.ownsPublication()) {
            asOwner(List.of("DROP PUBLICATION IF EXISTS " + Sql.identifier(lineage.publication())));
        }
    }

    ServerSettings settings() throws SQLException {
        return ServerSettings.observe(control, owner.username());
    }

    ServerIdentity identity() throws SQLException {
        Words.together(Preflight.access(settings())).ifPresent(ProblemException::raise);
        return ServerIdentity.observe(connections.connector());
    }

    /** The connector may have been resumed on its slot. */
    private void requireNotHandedBack(String name) throws SQLException {
        String advice = "If the connector has it again, set deletionPolicy.slot: Retain.";
        Slot.requireUnread(control, name, advice);
        Slot slot = Slot.observe(control, name);
        Position position = checkpoint.position();
        if (slot != null
                && slot.confirmed() != null
                && position != null
                && slot.confirmed().isAfter(position.lsn())) {
            throw new ProblemException(Problem.blocked(
                    "SlotNotOwned",
                    "Something else has read the slot " + name + " since this source did, so it stays. " + advice));
        }
    }

    /** A slot that is in its way is one that no position refers to, or one that is beyond use. */
    private Snapshot.NewSlot newSlot() throws SQLException, InterruptedException {
        Slot.drop(control, config.slot());
        return Snapshot.NewSlot.create(
                connections, config.slot(), context.source().debezium().plugin(), false);
    }

    private List<CapturedTable> captured(CatalogFacts catalog) {
        return catalog.tables().stream()
                .map(table -> new CapturedTable(
                        table.name(),
                        table.oid(),
                        requireNonNull(selected.get(table.name())).topic(),
                        table.key(),
                        table.partitioned(),
                        table.wholeOldRows(),
                        table.rules()))
                .toList();
    }

    private CatalogFacts observeWithout(Set<TableName> aside) throws SQLException {
        return observe(name -> !aside.contains(name));
    }

    private CatalogFacts observe(Predicate<TableName> which) throws SQLException {
        return CatalogFacts.observe(
                control,
                selected.values().stream()
                        .filter(table -> which.test(table.name()))
                        .toList(),
                context.rules(),
                owner.username());
    }

    private List<Problem> preflight(
            ServerSettings settings, CatalogFacts catalog, boolean manages, boolean slotExists, boolean slotTaken)
            throws SQLException {
        Publishing.Everything everything =
                catalog.publication() == null && config.createPublication() == SourceConfig.PublicationCreate.AllTables
                        ? Publishing.Everything.observe(control, owner.username())
                        : null;
        List<Problem> found = new ArrayList<>(Preflight.capture(
                settings, catalog, new Preflight.Plan(config, manages, slotExists ? 0 : 1, slotTaken, everything)));
        catalog.tables().stream()
                .filter(table ->
                        table.rules().hidesValues() && context.selector().isNamed(table.name()))
                .forEach(table -> found.addAll(Preflight.columns(table, checkpoint.columns(table.name()))));
        return found;
    }

    /** A table in a gap may have changed in any way, since it is about to be compared. */
    private void requireUnchanged(Lineage lineage, CatalogFacts catalog) {
        if (Guard.publication(lineage, catalog).isPresent()
                || !catalog.missing().isEmpty()
                || TableGuard.changes(lineage, catalog).keySet().stream()
                        .anyMatch(table -> checkpoint.gaps().openFor(table).isEmpty())) {
            throw new Restart("a table or the publication has changed");
        }
    }

    private boolean manages(CatalogFacts catalog, boolean owned) {
        return catalog.publication() == null
                ? config.createPublication() != SourceConfig.PublicationCreate.Disabled
                : owned;
    }

    /** Nobody else would have used the name that is made from this source's. */
    private boolean isNamedAfterUs(String name) {
        return name.equals(context.id().defaultSlot());
    }

    private boolean hasOurNames(Lineage lineage) {
        return lineage.slot().equals(config.slot()) && lineage.publication().equals(config.publication());
    }

    /** A lineage without a position is only an intent, which binds nothing in another database or under other names. */
    private @Nullable Lineage ownLineage(@Nullable ServerIdentity server) {
        Lineage lineage = checkpoint.lineage();
        boolean ours = lineage != null && (server == null || lineage.isOf(server)) && hasOurNames(lineage);
        if (!ours && checkpoint.position() != null) {
            throw new Restart("the server changed after the guard had seen it");
        }
        return ours ? lineage : null;
    }

    private void addTables(CatalogFacts catalog) throws SQLException {
        asOwner(
                catalog.publication() == null
                        ? List.of(
                                config.createPublication() == SourceConfig.PublicationCreate.AllTables
                                        ? PublicationSql.createForAll(config.publication())
                                        : PublicationSql.create(config.publication(), catalog.tables()))
                        : catalog.tables().stream()
                                .filter(table -> table.membership() == null)
                                .map(table -> PublicationSql.add(config.publication(), table))
                                .toList());
    }

    private void dropTablesBut(List<CatalogFacts.Table> kept) throws SQLException {
        asOwner(Sql.rows(
                control,
                """
                SELECT n.nspname, c.relname FROM pg_publication p JOIN pg_publication_rel r ON r.prpubid = p.oid
                JOIN pg_class c ON c.oid = r.prrelid JOIN pg_namespace n ON n.oid = c.relnamespace
                WHERE p.pubname = ? AND c.oid::bigint <> ALL (?)
                """,
                row -> PublicationSql.drop(config.publication(), new TableName(row.getString(1), row.getString(2))),
                config.publication(),
                kept.stream().mapToLong(CatalogFacts.Table::oid).toArray()));
    }

    private void asOwner(List<String> statements) throws SQLException {
        if (statements.isEmpty()) {
            return;
        }
        try (Connection connection = new Connections(connections.connector().as(owner), connections.attempt()).open()) {
            Sql.execute(connection, "SET lock_timeout = '10s'");
            for (String statement : statements) {
                Sql.execute(connection, statement);
            }
        }
    }
}
