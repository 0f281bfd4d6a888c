package dev.continuo.e2e.soak.check;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Relates a history's faults, gaps and transactions to each other. */
public final class Timeline {
    private final History history;
    private final Map<Long, Transaction> byVersion = new HashMap<>();
    private final Map<Gap, List<Injection>> causes;

    public Timeline(History history) {
        this.history = history;
        for (Transaction transaction : history.transactions()) {
            transaction.changes().stream()
                    .filter(change -> !change.isDelete())
                    .forEach(change -> byVersion.put(change.version(), transaction));
        }
        Map<Injection, Long> settled = history.faults().stream()
                .filter(fault -> !fault.mayCause().isEmpty())
                .collect(Collectors.toMap(
                        fault -> fault,
                        fault -> flowAfter(fault.endMillis())
                                .mapToLong(Event::madeMillis)
                                .min()
                                .orElse(Long.MAX_VALUE)));
        causes = history.gaps().stream()
                .collect(Collectors.toMap(
                        gap -> gap,
                        gap -> history.faults().stream()
                                .filter(fault -> gap.detectedMillis() <= settled.getOrDefault(fault, Long.MIN_VALUE))
                                .toList()));
    }

    /** The streamed rows of transactions that began after that time. */
    public Stream<Event> flowAfter(long millis) {
        return history.events().stream()
                .filter(event -> writerOf(event)
                        .filter(transaction -> transaction.beganMillis() > millis)
                        .isPresent());
    }

    Optional<Transaction> writerOf(Event event) {
        return Optional.ofNullable(byVersion.get(event.streamedVersion()));
    }

    /** A fault explains a gap of its kind from its start until the source has streamed a change from after its end. */
    boolean isExplained(Gap gap) {
        return unsettledAt(gap)
                .anyMatch(fault -> fault.mayCause().contains(gap.reason())
                        && fault.startMillis() < gap.detectedMillis() + Gap.ROUNDING_MILLIS);
    }

    /** Whether the transaction's changes to the table lie within a gap that was repaired. */
    boolean isInGap(Transaction transaction, String table) {
        return history.gaps().stream().anyMatch(gap -> gap.tables().contains(table) && holds(gap, transaction));
    }

    private boolean holds(Gap gap, Transaction transaction) {
        Gap.Repair repair = gap.repair();
        if (repair == null
                || transaction.logBefore() >= repair.to()
                || transaction.beganMillis() >= repair.millis() + Gap.ROUNDING_MILLIS) {
            return false;
        }
        // After a rewind, the gap starts on a branch of the log that is gone, and later commits can have lower places.
        return transaction.logAfter() > gap.from()
                || unsettledAt(gap)
                        .anyMatch(fault -> fault.rewinds() && fault.startMillis() <= transaction.beganMillis());
    }

    private Stream<Injection> unsettledAt(Gap gap) {
        return causes.getOrDefault(gap, List.of()).stream();
    }
}
