package dev.continuo.worker.postgres.source.debezium;

import dev.continuo.protocol.Json;
import dev.continuo.worker.debezium.ReadOnlyOffsets;
import dev.continuo.worker.postgres.source.Lsn;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers with the checkpoint that Kafka has committed. Without {@code lsn_proc}, Debezium starts at that transaction's
 * end and does not search the log itself.
 */
public final class CommittedOffsets extends ReadOnlyOffsets {
    // Debezium makes this class by name, so it cannot be handed anything. A worker runs one stream at a time.
    private static volatile @Nullable Supplier<Lsn> next;

    private final @Nullable Supplier<Lsn> committed = next;

    /** Sets what the next engine reads. */
    static void supply(Supplier<Lsn> committed) {
        next = committed;
    }

    @Override
    protected byte @Nullable [] offset() {
        if (committed == null) {
            return null;
        }
        long lsn = committed.get().value();
        return Json.write(Map.of("lsn", lsn, "lsn_commit", lsn));
    }
}
