package dev.continuo.worker.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.TableName;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KafkaStateTest {

    @ParameterizedTest
    @CsvSource({
        "true,  team-a.shop.public.orders, uT0bXW3aQxyh0sLQk2m1vA, true,",
        "true,  team-a.shop.public.orders, another, false, TopicReplaced",
        "true,  added, any, false,",
        "true,  added, any, true,",
        "false, added, any, false,",
        "false, added, any, true,  CheckpointLost"
    })
    void topicsAgainstTheStoredCheckpoint(boolean stored, String topic, String id, boolean written, String reason)
            throws IOException {
        TopicGuard.TopicIds saved =
                stored ? StoredCheckpoint.version1().entry(TopicGuard.KEY, TopicGuard.TopicIds.class) : null;

        TopicGuard.Findings found =
                TopicGuard.check(saved, List.of(new TopicGuard.TopicFacts(topic, id, 1, written, false)));
        assertThat(found.lost()).isEqualTo("CheckpointLost".equals(reason));
        assertThat(found.replaced()).isEqualTo("TopicReplaced".equals(reason) ? List.of(topic) : List.of());
    }

    @Test
    void aStoredOutcomeOpensWhole() throws IOException {
        assertThat(StoredCheckpoint.version1()
                        .entry("seen/mend", Outcomes.Seen.class)
                        .lastGap())
                .isEqualTo(2);
        Outcome.Table table = new Outcome.Table(
                TableName.parse("orders"),
                9,
                1,
                2,
                3,
                6,
                List.of(new Outcome.Sample(Outcome.Difference.Missing, "{\"id\":1}")));
        assertThat(StoredCheckpoint.version1()
                        .entry(Outcomes.key(Outcome.Kind.Verification, "nightly"), Outcomes.Stored.class)
                        .outcome())
                .isEqualTo(new Outcome(
                        Outcome.Kind.Verification,
                        "nightly",
                        Outcome.Phase.Complete,
                        "Mended",
                        "Done.",
                        List.of(),
                        List.of(table),
                        "2026-01-03T00:00:00Z",
                        List.of()));
    }

    @Test
    void aSupersededWorkerReturnsOnlyOnceItsSuccessorFallsSilent() throws IOException {
        Map<String, JsonNode> successors = StoredCheckpoint.version1().entries();
        long patience = Succession.ABANDONED_AFTER.toNanos();
        Succession old = new Succession();
        assertThat(old.mayTakeOver(() -> new CheckpointLog(successors, 1), 0))
                .as("a new process")
                .isTrue();
        old.claimed();
        Map<String, JsonNode> own =
                Map.of(Succession.KEY, Json.MAPPER.valueToTree(old.claim().get(Succession.KEY)));

        assertThat(old.mayTakeOver(() -> new CheckpointLog(own, 2), 0)).isTrue();
        assertThat(old.mayTakeOver(() -> new CheckpointLog(successors, 3), 0)).isFalse();
        assertThat(old.mayTakeOver(() -> new CheckpointLog(successors, 4), 2 * patience))
                .isFalse();
        assertThat(old.mayTakeOver(() -> new CheckpointLog(successors, 4), 3 * patience))
                .isFalse();
        assertThat(old.mayTakeOver(() -> new CheckpointLog(successors, 4), 3 * patience + 1))
                .isTrue();
    }
}
