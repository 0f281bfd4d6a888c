package dev.continuo.worker.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ReadAheadTest {
    private static final TopicPartition PARTITION = new TopicPartition("t", 0);

    private final AtomicLong polls = new AtomicLong();
    private final CountDownLatch polling = new CountDownLatch(1);
    private final List<String> order = new CopyOnWriteArrayList<>();
    private Runnable insidePoll = () -> {};
    private final ReadAhead reader = new ReadAhead(longest -> poll());

    @Test
    void whatWasReadAheadComesOnceUnlessItIsDiscarded() throws Exception {
        assertThat(reader.beside(() -> "written")).isEqualTo("written");
        assertThat(List.of(next(), next())).containsExactly(1L, 2L);
        assertThat(reader.discard()).isEmpty();

        reader.beside(() -> "written");
        assertThat(reader.discard()).containsExactly(PARTITION);
        assertThat(next()).isEqualTo(4);
    }

    @Test
    void aRebalanceWaitsForTheWrite() throws Exception {
        insidePoll = this::rebalance;
        reader.beside(() -> {
            polling.await();
            Thread.sleep(50);
            return order.add("write");
        });
        assertThat(order).containsExactly("write", "rebalance");
    }

    @Test
    void aFailedWriteIsWhatIsThrownAndNoRebalanceFollowsIt() {
        insidePoll = this::rebalance;
        IOException failure = new IOException();
        assertThatThrownBy(() -> reader.beside(() -> {
                    throw failure;
                }))
                .isSameAs(failure);
        assertThat(polling.getCount()).isZero();
        assertThat(order).isEmpty();

        // As the consumer does when it closes.
        rebalance();
        assertThat(order).containsExactly("rebalance");
    }

    @Test
    void aPollFailsAsItWouldOnTheCallersThread() {
        RuntimeException failure = new OffsetOutOfRangeException(Map.of(PARTITION, 1L));
        insidePoll = () -> {
            throw failure;
        };
        assertThatThrownBy(() -> reader.beside(() -> order.add("write"))).isSameAs(failure);
        assertThat(order).containsExactly("write");
    }

    private void rebalance() {
        reader.awaitWrite();
        order.add("rebalance");
    }

    private long next() {
        return reader.next(Duration.ZERO).nextOffsets().get(PARTITION).offset();
    }

    private ConsumerRecords<ByteBuffer, ByteBuffer> poll() {
        polling.countDown();
        insidePoll.run();
        return new ConsumerRecords<>(Map.of(), Map.of(PARTITION, new OffsetAndMetadata(polls.incrementAndGet())));
    }
}
