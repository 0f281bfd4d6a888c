package dev.continuo.worker.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.protocol.Json;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Position;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StateTest {
    private static final TopicPartition PARTITION = new TopicPartition("shop.public.t", 2);
    private static final Stand FIRST = Stand.first(PARTITION, "id", 0, null);

    private final State state = new State();

    private static Stand at(Stand stand, long offset) {
        return stand.at(new Position("id", offset, 0), null);
    }

    @Test
    void versionOneIsReadAndWritten() throws Exception {
        try (InputStream file = getClass().getResourceAsStream("/formats/sink-positions-v1.json")) {
            JsonNode fixture = Json.MAPPER.readTree(file);
            fixture.forEachEntry((key, value) -> state.apply(key, Json.write(value)));
            Stand stand = state.stand(PARTITION).orElseThrow();
            WaitingLetter letter = state.waiting(stand).get(0);
            assertThat(stand.position()).isEqualTo(new Position("topic-id", 700, 650));
            assertThat(Json.read(Json.write(Map.of(stand.key(), stand, letter.key(), letter)), JsonNode.class))
                    .isEqualTo(fixture);
        }
    }

    @Test
    void theNewestHolderCountsInWhateverOrderTheRecordsLie() {
        Stand older = at(FIRST.takenBy("z"), 90);
        Stand rival = at(older.takenBy("a"), 50);
        Stand newer = at(older.takenBy("b"), 20);
        for (List<Stand> order : List.of(List.of(older, rival, newer), List.of(newer, rival, older, FIRST))) {
            State read = new State();
            order.forEach(stand -> read.apply(stand.key(), Json.write(stand)));
            assertThat(read.stands()).containsExactly(newer);
            assertThat(read.outrankedBy(rival)).contains(older).doesNotContain(rival, newer);
        }
    }

    @Test
    void aLetterWaitsOnceThePositionHasPassedItInTheSameTopic() {
        for (WaitingLetter letter : List.of(letter("id", 4), letter("id", 5), letter("other", 3), letter("id", 2))) {
            state.apply(letter.key(), Json.write(letter));
        }
        state.apply(WaitingLetter.key(PARTITION, 2), null);
        assertThat(state.waiting(at(FIRST, 5))).containsExactly(letter("id", 4));
    }

    private static WaitingLetter letter(String topicId, long offset) {
        return new WaitingLetter(1, PARTITION.topic(), topicId, PARTITION.partition(), offset, 0, "");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"{\"version\":2} | has version 2", "nonsense | is not JSON", "{\"version\":1} | lacks"})
    void anotherRecordIsRefused(String value, String complaint) {
        assertThatThrownBy(() -> state.apply("position x", value.getBytes(UTF_8)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(complaint);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "no gap, id, 5, 9, false, -1",
        "records deleted, id, 7, 9, false, 7",
        "records lost, id, 1, 4, false, 1",
        "another topic, other, 0, 9, false, 0",
        "tombstones expired, id, 0, 9, true, 5"
    })
    void anAcceptedGapSkipsNothingThatIsStillThere(
            String situation, String topicId, long start, long end, boolean expired, long next) {
        var past = at(FIRST, 5).with(new CatchUp(1, 1, expired)).pastGap(topicId, start, end, 100);
        assertThat(past.map(stand -> stand.position().nextOffset()).orElse(-1L))
                .as(situation)
                .isEqualTo(next);
        past.ifPresent(stand -> {
            assertThat(stand.position().topicId()).isEqualTo(topicId);
            assertThat(stand.catchUp()).isEqualTo(new CatchUp(100, Long.MAX_VALUE, false));
        });
    }
}
