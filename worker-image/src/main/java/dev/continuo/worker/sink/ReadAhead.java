package dev.continuo.worker.sink;

import dev.continuo.worker.runtime.Daemons;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Unpacks the next poll on another thread while a batch is written, so that the destination need not wait for it. Only one
 * thread uses the consumer at a time, and only one the destination.
 */
final class ReadAhead {
    private static final CompletableFuture<Boolean> NO_WRITE = CompletableFuture.completedFuture(true);

    /** Long enough for the fetch that the last poll sent. */
    private static final Duration POLL = Duration.ofMillis(100);

    private final Function<Duration, ConsumerRecords<ByteBuffer, ByteBuffer>> polls;
    private volatile CompletableFuture<Boolean> write = NO_WRITE;
    private @Nullable ConsumerRecords<ByteBuffer, ByteBuffer> kept;

    ReadAhead(Function<Duration, ConsumerRecords<ByteBuffer, ByteBuffer>> polls) {
        this.polls = polls;
    }

    /** What was read ahead, or else a new poll. */
    ConsumerRecords<ByteBuffer, ByteBuffer> next(Duration longest) {
        ConsumerRecords<ByteBuffer, ByteBuffer> records = kept;
        kept = null;
        return records == null ? polls.apply(longest) : records;
    }

    /** Returns once both have ended. The write must not use the consumer, and its failure comes before the poll's. */
    <T> T beside(Callable<T> writing) throws Exception {
        CompletableFuture<ConsumerRecords<ByteBuffer, ByteBuffer>> poll =
                CompletableFuture.completedFuture(ConsumerRecords.empty());
        write = new CompletableFuture<>();
        T result;
        try {
            poll = CompletableFuture.supplyAsync(() -> polls.apply(POLL), task -> Daemons.start("read-ahead", task));
            result = writing.call();
            write.complete(true);
        } finally {
            write.complete(false);
            poll.handle((records, failure) -> true).join();
            write = NO_WRITE;
        }
        try {
            kept = poll.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
        return result;
    }

    /** For a rebalance, which happens inside a poll and must come between batches. */
    void awaitWrite() {
        if (!write.join()) {
            throw new IllegalStateException("The batch before this rebalance has failed");
        }
    }

    /** Forgets what was read ahead, and answers the partitions that must be fetched again from their positions. */
    Set<TopicPartition> discard() {
        ConsumerRecords<ByteBuffer, ByteBuffer> records = kept;
        kept = null;
        return records == null ? Set.of() : records.nextOffsets().keySet();
    }
}
