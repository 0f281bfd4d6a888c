package dev.continuo.worker.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SinkGuardTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "a new sink on an empty topic, same, 0, 0, 0, none",
        "records deleted up to the position, same, 5, 5, 9, none",
        "caught up, same, 0, 9, 9, none",
        "one record deleted past the position, same, 6, 5, 9, TopicTruncated",
        "records deleted before a new sink, same, 1, 0, 9, TopicTruncated",
        "the log ends before the position, same, 0, 10, 9, TopicTruncated",
        "another topic whose offsets look valid, other, 0, 5, 9, TopicReplaced",
        "another topic that is shorter, other, 0, 5, 0, TopicReplaced"
    })
    void decides(String situation, String storedId, long start, long next, long end, String reason) {
        SinkGuard.Facts facts =
                new SinkGuard.Facts(new Topic("t", "same", 1), 0, start, new Position(storedId, next, 0), end);
        assertThat(SinkGuard.gap(facts, Remedies.forTables(SinkConfig.Writing.DEFAULT))
                        .map(Problem::reason)
                        .orElse("none"))
                .as(situation)
                .isEqualTo(reason);
    }
}
