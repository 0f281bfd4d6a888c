package dev.continuo.worker.redis.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Position;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StandingTest {
    private static final long NOW = 1_000_000;
    private static final Mark.Basis BASIS = new Mark.Basis("form", "layout", List.of(1, 2));
    private static final Mark.Basis MOVED = new Mark.Basis("form", "other", List.of(1, 2));
    private static final Mark.Basis GROWN = new Mark.Basis("form", "grown", List.of(1, 2, 3));

    private static Mark mark(long offset) {
        return Mark.start("id", BASIS, NOW).at(new Position("id", offset, offset));
    }

    private static Standing of(Mark.Basis basis, Map<Integer, Mark> found) {
        return Standing.of(found, Mark.start("id", basis, NOW));
    }

    private static List<Long> offsets(Mark.Basis basis, Map<Integer, Mark> found) {
        return of(basis, found).marks().stream().map(Mark::nextOffset).toList();
    }

    @Test
    void aShardKeepsItsOwnOffsetOnlyWhileItsSlotsAreTheSame() {
        assertThat(offsets(BASIS, Map.of())).containsExactly(0L, 0L);
        assertThat(offsets(BASIS, Map.of(1, mark(9), 2, mark(5)))).containsExactly(9L, 5L);
        assertThat(offsets(MOVED, Map.of(1, mark(9), 2, mark(5)))).containsExactly(5L, 5L);
        assertThat(offsets(GROWN, Map.of(1, mark(9), 2, mark(5)))).containsExactly(5L, 5L, 5L);
    }

    @Test
    void aLostMarkMeansTheStart() {
        assertThat(offsets(BASIS, Map.of(1, mark(9)))).containsExactly(9L, 0L);
        assertThat(offsets(GROWN, Map.of(1, mark(9)))).containsExactly(0L, 0L, 0L);
    }

    @Test
    void anotherFormMeansTheStartForAll() {
        assertThat(offsets(new Mark.Basis("new", "layout", List.of(1, 2)), Map.of(1, mark(9), 2, mark(9))))
                .containsExactly(0L, 0L);
    }

    @Test
    void noShardSkipsALetterThatIsReadAgain() {
        assertThat(offsets(BASIS, Map.of(1, mark(9).withLetter(5), 2, mark(5)))).containsExactly(5L, 5L);
        assertThat(offsets(BASIS, Map.of(1, mark(9).withLetter(4), 2, mark(5)))).containsExactly(9L, 5L);
    }

    @Test
    void aLoadOverKeysThatMayHaveMissedDeletesIsAGap() {
        assertThat(of(BASIS, Map.of(1, mark(9).caughtUp(new CatchUp(NOW - 11, 10, false))))
                        .catchUp()
                        .expired())
                .isTrue();
        assertThat(of(BASIS, Map.of(1, mark(9).caughtUp(new CatchUp(NOW - 9, 10, false))))
                        .catchUp()
                        .expired())
                .isFalse();
    }

    @Test
    void theOffsetOfAnotherTopicIsLeftForTheGuard() {
        assertThat(of(BASIS, Map.of(1, mark(9).at(new Position("old", 9, 9))))
                        .position()
                        .topicId())
                .isEqualTo("old");
    }

    @Test
    void theStoredFormatIsRead() throws IOException {
        String stored = Files.readString(Path.of("src/test/resources/formats/redis-offset-v1.json"))
                .strip();
        Mark mark = Mark.read("key", stored);
        assertThat(mark)
                .isEqualTo(
                        mark(9).heldBy("holder").withLetter(4).caughtUp(new CatchUp(1767323045600L, 604800000, false)));
        assertThat(mark.json()).isEqualTo(stored);
        for (String bad : List.of(stored.replace("\"version\":1", "\"version\":2"), "9", "{}", "null")) {
            assertThat(assertThrows(ProblemException.class, () -> Mark.read("key", bad))
                            .problem()
                            .reason())
                    .isEqualTo("OffsetsUnreadable");
        }
    }
}
