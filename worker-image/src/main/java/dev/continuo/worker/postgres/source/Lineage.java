package dev.continuo.worker.postgres.source;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.source.CheckpointLog;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The checkpoint's entry for what the position refers to. It is first saved before the slot and the publication are
 * made, so that after any crash they are known to be ours.
 *
 * @param publicationVersion the identity of the publication's catalog row, which any ALTER of its options changes
 * @param tables by name
 */
record Lineage(
        int version,
        String systemId,
        long databaseOid,
        int timeline,
        String slot,
        String publication,
        boolean ownsPublication,
        @Nullable String publicationVersion,
        Map<String, Table> tables) {
    static final String KEY = "lineage";

    /**
     * @param membership the OID of the catalog row that publishes it; taking it out and back in makes a new one
     * @param key the columns of the keys on its topic
     * @param layout as it was when the table was last read whole; null until then
     * @param keyForms how they are written; absent in older checkpoints
     * @param partial whether its snapshot was skipped, so that the layout is only where its stream began
     * @param horizon of the snapshot that loaded an append-only table ahead of the stream
     */
    record Table(
            long oid,
            long membership,
            List<String> key,
            @Nullable Layout layout,
            @Nullable List<String> keyForms,
            boolean partial,
            @Nullable Horizon horizon) {

        static Table unloaded(CatalogFacts.Table now) {
            return new Table(
                    now.oid(),
                    requireNonNull(now.membership()),
                    now.key(),
                    null,
                    now.keying().forms(),
                    false,
                    null);
        }

        /** Whether a row has the same Kafka key as before. */
        boolean isKeyedAs(CatalogFacts.Table now) {
            List<String> forms = now.keying().forms();
            return key.equals(now.key())
                    && (keyForms == null
                            ? forms.stream().noneMatch(form -> form.startsWith(KeyFacts.HASHED))
                            : keyForms.equals(forms));
        }

        Table with(@Nullable Layout newLayout, boolean newPartial, @Nullable Horizon newHorizon) {
            return new Table(oid, membership, key, newLayout, keyForms, newPartial, newHorizon);
        }
    }

    /** A snapshot's place in the log, and the transactions whose rows it had. */
    record Horizon(Lsn lsn, XidSnapshot transactions) {
        /** @param position the end of the transaction before, which rules out an ID that has wrapped around */
        boolean covers(Transaction transaction, Lsn position) {
            return lsn.isAfter(position) && transactions.sees(transaction.xid());
        }
    }

    static Lineage intended(ServerIdentity server, SourceConfig.Postgres config, boolean ownsPublication) {
        return new Lineage(
                CheckpointLog.VERSION,
                server.systemId(),
                server.databaseOid(),
                server.timeline(),
                config.slot(),
                config.publication(),
                ownsPublication,
                null,
                Map.of());
    }

    boolean isOf(ServerIdentity server) {
        return systemId.equals(server.systemId()) && databaseOid == server.databaseOid();
    }

    /**
     * The lineage of what is captured from now on. Each table in the catalog is unchanged, or in a gap that is about to
     * be repaired.
     */
    Lineage following(ServerIdentity server, CatalogFacts catalog, Set<TableName> aside) {
        Map<String, Table> captured = new HashMap<>();
        aside.forEach(name -> find(name).ifPresent(known -> captured.put(name.toString(), known)));
        for (CatalogFacts.Table table : catalog.tables()) {
            Table now = Table.unloaded(table);
            Table known = find(table.name()).orElse(now);
            Layout layout = known.layout();
            captured.put(
                    table.name().toString(),
                    now.with(layout == null ? null : layout.before(table.layout()), known.partial(), known.horizon()));
        }
        return with(server.timeline(), requireNonNull(catalog.publication()).version(), captured);
    }

    /**
     * This new lineage, for topics that were written under the old one.
     *
     * @param carry gives a loaded table's layout from the old one and the present one
     */
    Lineage succeeding(@Nullable Lineage old, CatalogFacts catalog, BinaryOperator<Layout> carry) {
        Map<String, Table> captured = new HashMap<>();
        for (CatalogFacts.Table table : catalog.tables()) {
            Table now = Table.unloaded(table);
            Table known = old == null ? now : old.find(table.name()).orElse(now);
            Layout layout = known.layout() == null ? null : carry.apply(known.layout(), table.layout());
            captured.put(
                    table.name().toString(),
                    new Table(
                            now.oid(), now.membership(), known.key(), layout, known.keyForms(), known.partial(), null));
        }
        return with(timeline, requireNonNull(catalog.publication()).version(), captured);
    }

    Lineage changing(Collection<TableName> names, BiFunction<TableName, Table, Table> change) {
        Map<String, Table> changed = new HashMap<>(tables);
        names.forEach(name ->
                changed.put(name.toString(), change.apply(name, find(name).orElseThrow())));
        return with(timeline, publicationVersion, changed);
    }

    Lineage without(Collection<TableName> names) {
        Map<String, Table> left = new HashMap<>(tables);
        names.forEach(name -> left.remove(name.toString()));
        return with(timeline, publicationVersion, left);
    }

    /** Sorted. */
    Set<TableName> names() {
        return tables.keySet().stream()
                .sorted()
                .map(TableName::parse)
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** Tells this database from any copy that has other OIDs and column numbers. */
    String database() {
        return systemId + "/" + databaseOid;
    }

    boolean isPartial(TableName name) {
        return find(name).map(Table::partial).orElse(false);
    }

    Optional<Table> find(TableName name) {
        return Optional.ofNullable(tables.get(name.toString()));
    }

    @Nullable
    Layout layout(TableName name) {
        return find(name).map(Table::layout).orElse(null);
    }

    boolean isLoaded(TableName name) {
        return layout(name) != null;
    }

    private Lineage with(int newTimeline, @Nullable String newPublicationVersion, Map<String, Table> newTables) {
        return new Lineage(
                version,
                systemId,
                databaseOid,
                newTimeline,
                slot,
                publication,
                ownsPublication,
                newPublicationVersion,
                newTables);
    }
}
