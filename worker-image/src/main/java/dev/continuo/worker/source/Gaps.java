package dev.continuo.worker.source;

import dev.continuo.protocol.Gap;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.Timestamps;
import dev.continuo.protocol.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The checkpoint's entry for a source's gaps: the open ones, and the latest that were closed.
 *
 * @param lastId never falls, or consent to a withdrawn gap would hold for the next
 */
public record Gaps(int version, List<Entry> entries, long lastId) {
    public static final String KEY = "gaps";
    public static final Gaps NONE = new Gaps(CheckpointLog.VERSION, List.of(), 0);

    private static final int CLOSED_KEPT = 10;

    public Gaps {
        lastId = entries.stream().mapToLong(entry -> entry.gap().id()).reduce(lastId, Math::max);
    }

    /** Who may start the repair. A CdcSnapshot always may. */
    public enum Consent {
        /** The user asked for what caused the gap, repair included. */
        Given,
        /** {@code onGap} decides. */
        Policy,
        /** A wrong guess would destroy data. */
        Explicit
    }

    /**
     * @param adrift whether the stream itself is broken, and has no new start yet
     * @param held tables whose repair would delete so much that it waits for a CdcSnapshot
     */
    public record Entry(Gap gap, Consent consent, boolean adrift, List<TableName> held) {
        boolean concerns(TableName table) {
            return gap.unrepaired().contains(table);
        }

        Entry with(String message, List<TableName> unrepaired, @Nullable String to, @Nullable String repairedAt) {
            Gap changed = new Gap(
                    gap.id(),
                    gap.reason(),
                    message,
                    gap.tables(),
                    unrepaired,
                    gap.from(),
                    to,
                    gap.detectedAt(),
                    repairedAt);
            return new Entry(
                    changed,
                    consent,
                    adrift,
                    held.stream().filter(unrepaired::contains).toList());
        }
    }

    public List<Gap> all() {
        return entries.stream().map(Entry::gap).toList();
    }

    public List<Gap> open() {
        return all().stream().filter(gap -> !gap.unrepaired().isEmpty()).toList();
    }

    public Optional<Gap> openFor(TableName table) {
        return entries.stream()
                .filter(entry -> entry.concerns(table))
                .map(Entry::gap)
                .findFirst();
    }

    /** Whether no open gap of the table came after that one. */
    public boolean areAllUpTo(TableName table, long id) {
        return entries.stream()
                .noneMatch(entry -> entry.concerns(table) && entry.gap().id() > id);
    }

    /** Whether the table may be repaired with no CdcSnapshot. */
    public boolean repairsItself(TableName table, SourceConfig.OnGap policy) {
        return entries.stream()
                .filter(entry -> entry.concerns(table))
                .allMatch(entry -> !entry.held().contains(table)
                        && (entry.consent() == Consent.Given
                                || (entry.consent() == Consent.Policy && policy == SourceConfig.OnGap.Repair)));
    }

    public Gaps opening(Problem cause, List<TableName> tables, @Nullable String from, Consent consent, String now) {
        return adding(cause, tables, from, consent, false, now);
    }

    /** The guard finds a broken stream anew in each attempt, and it stays one gap. */
    public Gaps adrift(Problem cause, List<TableName> tables, @Nullable String from, Consent consent, String now) {
        boolean known = entries.stream()
                .anyMatch(entry -> entry.adrift()
                        && entry.gap().reason().name().equals(cause.reason())
                        && entry.gap().unrepaired().equals(tables));
        return known ? this : withdrawn().adding(cause, tables, from, consent, true, now);
    }

    /** The stream is unbroken after all, as when {@code hosts} had named the wrong server. */
    public Gaps withdrawn() {
        return new Gaps(
                version, entries.stream().filter(entry -> !entry.adrift()).toList(), lastId);
    }

    /** The stream has a new start. */
    public Gaps anchored() {
        return changing(entry -> new Entry(entry.gap(), entry.consent(), false, entry.held()));
    }

    public Gaps repaired(TableName table, String position, String now) {
        return changing(entry -> {
            if (!entry.concerns(table)) {
                return entry;
            }
            List<TableName> left = entry.gap().unrepaired().stream()
                    .filter(other -> !other.equals(table))
                    .toList();
            return entry.with(
                    entry.gap().message(), left, left.isEmpty() ? position : null, left.isEmpty() ? now : null);
        });
    }

    public Gaps holding(TableName table, String why) {
        return changing(entry -> {
            if (!entry.concerns(table)) {
                return entry;
            }
            // The message has room for one reason.
            String message = entry.gap().message() + (entry.held().isEmpty() ? " " + why : "");
            Gap gap = entry.with(message, entry.gap().unrepaired(), null, null).gap();
            return new Entry(
                    gap,
                    entry.consent(),
                    entry.adrift(),
                    Stream.concat(entry.held().stream(), Stream.of(table)).toList());
        });
    }

    /** A table that left the spec keeps no gap open. Its gap has no time of repair. */
    public Gaps limitedTo(Set<TableName> captured) {
        return changing(entry -> entry.with(
                entry.gap().message(),
                entry.gap().unrepaired().stream().filter(captured::contains).toList(),
                entry.gap().to(),
                entry.gap().repairedAt()));
    }

    /** Dropping a matched table is routine, so it stops nothing. Its last changes may be unsent, so it is recorded. */
    public Gaps withDeparted(List<TableName> departed, List<TableName> tables, @Nullable String from) {
        return opening(Words.departed(departed), departed, from, Consent.Policy, Timestamps.now())
                .limitedTo(tables.stream()
                        .filter(table -> !departed.contains(table))
                        .collect(Collectors.toSet()));
    }

    private Gaps adding(
            Problem cause, List<TableName> tables, @Nullable String from, Consent consent, boolean adrift, String now) {
        long id = lastId() + 1;
        Gap gap =
                new Gap(id, GapReason.valueOf(cause.reason()), cause.message(), tables, tables, from, null, now, null);
        List<Entry> closed = entries.stream()
                .filter(entry -> entry.gap().unrepaired().isEmpty())
                .toList();
        List<Entry> kept = new ArrayList<>(entries);
        kept.removeAll(closed.subList(0, Math.max(0, closed.size() - CLOSED_KEPT)));
        kept.add(new Entry(gap, consent, adrift, List.of()));
        return new Gaps(version, List.copyOf(kept), id);
    }

    private Gaps changing(UnaryOperator<Entry> change) {
        return new Gaps(version, entries.stream().map(change).toList(), lastId);
    }

    /** So much is more likely a wrong or half-restored database than a real change. */
    public static boolean deletesTooMuch(long deletes, long rowsOnTopic) {
        return deletes * 2 > rowsOnTopic;
    }

    /** Opens a gap for each changed table that has none, and one for the tables of replaced topics. */
    public Gaps withTableGaps(
            SourceConfig source, Map<TableName, String> changes, List<String> replacedTopics, @Nullable String from) {
        Gaps gaps = this;
        for (Map.Entry<TableName, String> change : changes.entrySet()) {
            if (openFor(change.getKey()).isEmpty()) {
                gaps = gaps.opening(
                        Words.changed(change.getKey(), change.getValue()),
                        List.of(change.getKey()),
                        from,
                        Consent.Policy,
                        Timestamps.now());
            }
        }
        if (replacedTopics.isEmpty()) {
            return gaps;
        }
        boolean schemasLost = replacedTopics.contains(Topics.forSchemas(source.topicPrefix()));
        List<TableName> affected = source.tables().stream()
                .filter(table -> schemasLost || replacedTopics.contains(table.topic()))
                .map(SourceConfig.Table::name)
                .toList();
        return gaps.opening(Words.topicReplaced(replacedTopics), affected, null, Consent.Policy, Timestamps.now());
    }
}
