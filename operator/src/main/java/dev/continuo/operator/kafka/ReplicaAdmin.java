package dev.continuo.operator.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.operator.status.Events;
import dev.continuo.operator.status.Notice;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;

/** Gives topics the number of copies that their spec asks for. */
final class ReplicaAdmin {
    private final KafkaAdmin kafka;

    ReplicaAdmin(KafkaAdmin kafka) {
        this.kafka = kafka;
    }

    Drift ensure(Map<TopicSpec, TopicDescription> topics) {
        Collection<Node> brokers =
                kafka.await("list the brokers", kafka.client().describeCluster().nodes());
        Map<TopicPartition, Optional<NewPartitionReassignment>> moves = new HashMap<>();
        Set<String> warnings = new TreeSet<>();
        topics.forEach((topic, found) -> {
            for (TopicPartitionInfo partition : found.partitions()) {
                int actual = partition.replicas().size();
                int wanted = topic.asFound() ? actual : requireNonNullElse(topic.replicationFactor(), actual);
                if (wanted > actual && wanted > brokers.size()) {
                    warnings.add("topics.replicationFactor is " + wanted + ", but Kafka has " + brokers.size()
                            + " live brokers, so the topics keep the copies that they have.");
                } else if (wanted != actual) {
                    TopicPartition id = new TopicPartition(topic.name(), partition.partition());
                    moves.put(
                            id,
                            Optional.of(new NewPartitionReassignment(
                                    Replicas.choose(partition, brokers, wanted, id.hashCode()))));
                } else if (actual == 1 && brokers.size() > 1) {
                    warnings.add("Topics have one copy, so the loss of a broker's disk loses changes. "
                            + (topic.asFound()
                                    ? "Add copies to each adopted topic."
                                    : "Set topics.replicationFactor."));
                }
            }
        });
        if (!moves.isEmpty()) {
            // A partition on the move lists its old and its new copies.
            moves.keySet()
                    .removeAll(kafka.await(
                                    "list the partitions that are being moved",
                                    kafka.client()
                                            .listPartitionReassignments(Set.copyOf(moves.keySet()))
                                            .reassignments())
                            .keySet());
        }
        if (moves.isEmpty()) {
            return new Drift(List.copyOf(warnings), List.of());
        }
        kafka.await(
                "change the topics' replication factor",
                kafka.client().alterPartitionReassignments(moves).all());
        return new Drift(
                List.copyOf(warnings),
                List.of(new Notice(
                        Events.Type.Normal,
                        "ReplicationChanged",
                        "Kafka is changing the number of copies of " + moves.size() + " partitions.")));
    }
}
