package dev.continuo.worker.source;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.Gap;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.Timestamps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The checkpoint's entries that every source has. Each getter answers with what Kafka has committed. */
public abstract class SourceCheckpoint {
    private static final Logger LOG = LoggerFactory.getLogger(SourceCheckpoint.class);

    private final KafkaSession kafka;
    private final SourceProgress progress;
    private final Map<TableName, Long> disturbances = new HashMap<>();

    protected SourceCheckpoint(KafkaSession kafka, SourceProgress progress) {
        this.kafka = kafka;
        this.progress = progress;
        progress.gaps(gaps().all());
    }

    /** Null until the stream has a start. */
    public abstract @Nullable String positionText();

    protected final <T> @Nullable T entry(String key, Class<T> type) {
        return kafka.entry(key, type);
    }

    public final Gaps gaps() {
        return requireNonNullElse(entry(Gaps.KEY, Gaps.class), Gaps.NONE);
    }

    public Allowance.Usage usage() {
        return requireNonNullElse(entry(Allowance.KEY, Allowance.Usage.class), Allowance.Usage.NONE);
    }

    /** Commits the entries together. */
    public synchronized void save(Map<String, Object> entries) throws InterruptedException {
        List<Gap> before = gaps().all();
        kafka.publisher().save(entries);
        for (Gap gap : gaps().open()) {
            if (before.stream().noneMatch(known -> known.id() == gap.id() && known.reason() == gap.reason())) {
                LOG.warn("Gap {}, {}: {}", gap.id(), gap.reason(), gap.message());
            }
        }
        progress.gaps(gaps().all());
    }

    public synchronized void changeGaps(UnaryOperator<Gaps> change) throws InterruptedException {
        Gaps changed = change.apply(gaps());
        if (!changed.equals(gaps())) {
            save(Map.of(Gaps.KEY, changed));
        }
    }

    /** Rises with each call of {@link #disturb}. */
    public synchronized long disturbances(TableName table) {
        return disturbances.getOrDefault(table, 0L);
    }

    /** A read of the table that is under way can no longer make it whole. */
    protected synchronized void disturb(TableName table) {
        disturbances.merge(table, 1L, Long::sum);
    }

    /** The stream had to leave out a change. Answers whether that opened a gap, or the table was in one already. */
    public boolean missed(TableName table, Problem cause) throws InterruptedException {
        return missed(List.of(table), cause, Gaps.Consent.Policy);
    }

    public synchronized boolean missed(List<TableName> tables, Problem cause, Gaps.Consent consent)
            throws InterruptedException {
        tables.forEach(this::disturb);
        List<TableName> whole =
                tables.stream().filter(table -> gaps().openFor(table).isEmpty()).toList();
        if (!whole.isEmpty()) {
            changeGaps(gaps -> gaps.opening(cause, whole, positionText(), consent, Timestamps.now()));
        }
        return !whole.isEmpty();
    }
}
