package dev.continuo.worker.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.protocol.WorkerStatus;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class HoldingsTest {
    private static final TopicPartition BUSY = new TopicPartition("t", 0);
    private static final TopicPartition IDLE = new TopicPartition("t", 1);

    @Test
    void aBatchThatIsStillRunningMovesThePositionAndNoFigure() {
        Holdings holdings = new Holdings();
        holdings.take(BUSY, new Position("id", 10, 7));
        holdings.waiting(BUSY, 30, 40_000);
        assertThat(holdings.hasUnsent()).isTrue();

        holdings.sent(BUSY, new Position("id", 25, 22));
        holdings.appliedUpTo(BUSY, 90_000);
        assertThat(holdings.position(BUSY).nextOffset()).isEqualTo(25);
        assertThat(holdings.figures(100_000)).isEqualTo(new WorkerStatus.Sink(1, 20, 60, 7));
        assertThat(holdings.allFlowing()).isFalse();

        holdings.confirm();
        assertThat(holdings.figures(100_000)).isEqualTo(new WorkerStatus.Sink(1, 5, 10, 22));
        assertThat(holdings.allFlowing()).isTrue();

        holdings.sent(BUSY, new Position("id", 30, 27));
        assertThat(holdings.hasUnsent()).isFalse();
        holdings.confirm();
        assertThat(holdings.figures(100_000)).isEqualTo(new WorkerStatus.Sink(1, 0, 0, 27));
    }

    @Test
    void lagIsTheAgeOfWhatWaitsAndNotOfWhatWasLastApplied() {
        Holdings holdings = new Holdings();
        holdings.take(BUSY, new Position("id", 10, 7));
        holdings.take(IDLE, new Position("id", 4, 3));
        holdings.waiting(IDLE, 4, 1_000);
        holdings.waiting(BUSY, 30, 40_000);
        assertThat(holdings.figures(100_000)).isEqualTo(new WorkerStatus.Sink(2, 20, 60, 10));
        assertThat(holdings.allFlowing()).isFalse();

        holdings.advance(BUSY, new Position("id", 25, 20));
        holdings.appliedUpTo(BUSY, 90_000);
        assertThat(holdings.figures(100_000)).isEqualTo(new WorkerStatus.Sink(2, 5, 10, 23));
        assertThat(holdings.allFlowing()).isTrue();

        holdings.advance(BUSY, new Position("id", 31, 20));
        assertThat(holdings.figures(500_000)).isEqualTo(new WorkerStatus.Sink(2, 0, 0, 23));

        holdings.release(List.of(BUSY));
        assertThat(holdings.figures(500_000)).isEqualTo(new WorkerStatus.Sink(1, 0, 0, 3));
    }
}
