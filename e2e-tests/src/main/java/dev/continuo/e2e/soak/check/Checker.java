package dev.continuo.e2e.soak.check;

import dev.continuo.e2e.soak.check.Violation.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Judges a campaign by its history alone. This package uses none of the product's code, so that the two cannot share a mistake.
 */
public final class Checker {
    private Checker() {}

    public static List<Violation> check(History history) {
        Timeline timeline = new Timeline(history);
        return Stream.of(keys(history, timeline), divergence(history, timeline), gaps(history, timeline))
                .flatMap(found -> found)
                .toList();
    }

    /** The changes that the stream had to bring: those that the database has, outside any gap. */
    public static long owed(History history) {
        return writes(history, new Timeline(history)).values().stream()
                .flatMap(List::stream)
                .filter(KeyOrder.Write::owed)
                .count();
    }

    public static List<Violation> compare(Map<Key, Row> source, String name, Map<Key, Row> copy) {
        return inOrder(source.keySet(), copy.keySet())
                .filter(key -> !Objects.equals(source.get(key), copy.get(key)))
                .map(key -> new Violation(
                        Kind.Differs,
                        key + ": the source has " + source.get(key) + ", and " + name + " has " + copy.get(key)))
                .toList();
    }

    private static Stream<Violation> keys(History history, Timeline timeline) {
        Map<Key, List<KeyOrder.Write>> writes = writes(history, timeline);
        Map<Key, List<Event>> events = history.events().stream().collect(Collectors.groupingBy(Event::key));
        return inOrder(writes.keySet(), events.keySet())
                .flatMap(key -> KeyOrder.check(
                        key,
                        writes.getOrDefault(key, List.of()),
                        events.getOrDefault(key, List.of()),
                        event -> history.gaps().stream().anyMatch(gap -> gap.wasRepairing(event)))
                        .stream());
    }

    private static Map<Key, List<KeyOrder.Write>> writes(History history, Timeline timeline) {
        Map<Key, List<KeyOrder.Write>> writes = new HashMap<>();
        for (Transaction transaction : history.transactions()) {
            boolean kept = history.kept().contains(transaction.id());
            for (Transaction.Change change : transaction.changes()) {
                boolean owed =
                        kept && !timeline.isInGap(transaction, change.key().table());
                writes.computeIfAbsent(change.key(), key -> new ArrayList<>())
                        .add(new KeyOrder.Write(change, transaction.id(), owed, kept));
            }
        }
        return writes;
    }

    private static Stream<Violation> divergence(History history, Timeline timeline) {
        Stream<Violation> unnoticed = history.events().stream()
                .filter(event -> history.gaps().stream()
                        .noneMatch(gap -> gap.repair() != null
                                && gap.repair().millis() + Gap.ROUNDING_MILLIS > event.madeMillis()))
                .flatMap(event -> timeline.writerOf(event).stream())
                .filter(transaction -> !history.kept().contains(transaction.id()))
                .map(Transaction::id)
                .distinct()
                .map(id -> new Violation(
                        Kind.Diverged,
                        "transaction " + id + " was streamed, is not in the database, and no gap followed"));
        // Otherwise a database that lost commits by itself would leave nothing owed.
        Stream<Violation> forgotten = history.transactions().stream()
                .filter(transaction ->
                        transaction.acknowledged() && !history.kept().contains(transaction.id()))
                .filter(transaction -> history.faults().stream()
                        .noneMatch(fault -> fault.rewinds() && fault.endMillis() >= transaction.beganMillis()))
                .map(transaction -> new Violation(
                        Kind.Inconclusive, "the database lost the acknowledged transaction " + transaction.id()));
        return Stream.concat(unnoticed, forgotten);
    }

    private static Stream<Violation> gaps(History history, Timeline timeline) {
        return Stream.concat(
                history.gaps().stream()
                        .filter(gap -> !timeline.isExplained(gap))
                        .map(gap -> new Violation(Kind.FalseGap, "the source's gap " + gap.id() + ", " + gap.reason())),
                history.sinkGaps().stream()
                        .filter(gap -> history.faults().stream()
                                .noneMatch(fault -> fault.mayCause().contains(gap.reason())
                                        && fault.startMillis() <= gap.seenMillis()))
                        .map(gap -> new Violation(Kind.FalseGap, "a sink's " + gap.reason())));
    }

    private static Stream<Key> inOrder(Set<Key> some, Set<Key> others) {
        return Stream.concat(some.stream(), others.stream())
                .distinct()
                .sorted(Comparator.comparing(Key::table).thenComparing(Key::id));
    }
}
