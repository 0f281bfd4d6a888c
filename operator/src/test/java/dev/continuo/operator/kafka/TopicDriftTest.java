package dev.continuo.operator.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicDriftTest {
    private static final List<Node> BROKERS =
            List.of(new Node(1, "", 0, "a"), new Node(2, "", 0, "a"), new Node(3, "", 0, "b"), new Node(4, "", 0, "b"));

    @ParameterizedTest
    @CsvSource({"0", "1", "2"})
    void aNewCopyGoesToAnotherRack(int spread) {
        List<Node> first = BROKERS.subList(0, 1);
        List<Integer> chosen =
                Replicas.choose(new TopicPartitionInfo(0, first.get(0), first, first), BROKERS, 2, spread);
        assertThat(chosen).isIn(List.of(1, 3), List.of(1, 4));
    }

    @Test
    void theLeaderAndThoseInSyncAreKept() {
        assertThat(Replicas.choose(
                        new TopicPartitionInfo(0, BROKERS.get(3), BROKERS, BROKERS.subList(2, 4)), BROKERS, 2, 0))
                .containsExactly(4, 3);
    }

    @Test
    void anAdoptedTopicKeepsItsSettings() {
        Config actual = new Config(List.of(
                new ConfigEntry("cleanup.policy", "delete"),
                new ConfigEntry("unclean.leader.election.enable", "true")));

        assertThat(TopicDrift.changes(
                        new TopicSpec("t", 1, null, Map.of("cleanup.policy", "compact")).onlyIfMissing(), actual))
                .isEmpty();
        assertThat(TopicDrift.electsUncleanly(actual)).isTrue();
    }

    @Test
    void theCleanUpPolicyIsCorrectedOnlyOnOurOwnTopic() {
        Config actual = new Config(
                List.of(new ConfigEntry("cleanup.policy", "delete"), new ConfigEntry("min.insync.replicas", "1")));
        Map<String, String> wanted = Map.of("cleanup.policy", "compact");
        assertThat(TopicDrift.changes(new TopicSpec("t", 1, null, wanted, Set.of(), true), actual))
                .isEqualTo(Map.of("cleanup.policy", Optional.of("compact")));
        assertThatThrownBy(() -> TopicDrift.changes(new TopicSpec("t", 1, null, wanted), actual))
                .hasMessageContaining("exists with cleanup.policy=delete");
        assertThat(TopicDrift.acknowledgesAlone(3, actual)).isTrue();
    }
}
