package dev.continuo.worker.source;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.Timestamps;
import dev.continuo.worker.image.Scratch;
import dev.continuo.worker.runtime.Health;
import dev.continuo.worker.runtime.ProblemException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** What the parts of one attempt share, whatever the database. */
public interface Workplace {
    /** With exactly the tables of this attempt. */
    SourceConfig source();

    KafkaSession kafka();

    SourceCheckpoint checkpoint();

    Outcomes outcomes();

    Health health();

    SourceProgress progress();

    ProcessMemory memory();

    Scratch scratch();

    /** The requests that are still to be done. */
    Requests pending();

    default boolean captures(TableName table) {
        return source().tables().stream().anyMatch(captured -> captured.name().equals(table));
    }

    /** The tables that a request names, or all if it names none. */
    default List<TableName> tablesOr(List<TableName> named) {
        return named.isEmpty()
                ? source().tableNames()
                : named.stream().distinct().toList();
    }

    /** Whether {@code snapshot.mode: Always} still has to send the table in this process. */
    default boolean owesRowsAgain(TableName table) {
        return source().snapshot().mode() == SourceConfig.SnapshotMode.Always && !memory().hasSentWhole(table);
    }

    /** The tables whose gaps the policy or a CdcSnapshot allows to be repaired. */
    default Predicate<TableName> mayRepair() throws InterruptedException {
        Gaps gaps = checkpoint().gaps();
        Predicate<TableName> allowed = table -> gaps.repairsItself(table, source().onGap());
        for (Requests.Repair request : pending().repairs()) {
            long known = outcomes().lastGapKnownTo(request, gaps);
            allowed = allowed.or(
                    table -> (request.tables().isEmpty() || request.tables().contains(table))
                            && (gaps.areAllUpTo(table, known) || gaps.repairsItself(table, SourceConfig.OnGap.Repair)));
        }
        return allowed;
    }

    /** None while the source is suspended. */
    default Predicate<TableName> mayRepair(boolean suspended) throws InterruptedException {
        Predicate<TableName> allowed = mayRepair();
        return suspended ? table -> false : allowed;
    }

    /** Records that the stream is broken, and returns only if it may have a new start. */
    default void requireNewStart(Problem cause, Gaps.Consent consent, boolean suspended) throws InterruptedException {
        List<TableName> tables = tablesOr(List.of());
        checkpoint()
                .changeGaps(gaps -> gaps.adrift(cause, tables, checkpoint().positionText(), consent, Timestamps.now()));
        if (!tables.isEmpty()) {
            progress().imageComplete(Images.inGap(checkpoint().gaps()));
        }
        if (tables.isEmpty()
                ? suspended || consent == Gaps.Consent.Explicit
                : tables.stream().noneMatch(mayRepair(suspended))) {
            throw new ProblemException(Words.halted(cause));
        }
        health().repairing();
    }

    /** @param handingOver a hand-over has to drain whatever the limits, or the application would stay fenced */
    default void startCounting(boolean handingOver) throws InterruptedException {
        if (!source().limits().equals(SourceConfig.Limits.NONE)) {
            kafka().publisher()
                    .limit(new Allowance(
                            handingOver ? SourceConfig.Limits.NONE : source().limits(),
                            checkpoint().usage()));
        } else if (!checkpoint().usage().equals(Allowance.Usage.NONE)) {
            checkpoint().save(Map.of(Allowance.KEY, Allowance.Usage.NONE));
        }
    }
}
