package dev.continuo.worker.amqp;

import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/**
 * A record that the broker lacks, because it became a dead letter. This is a stored format.
 *
 * @param letterOffset where the dead-letter topic has it
 * @param tried the replay token under which it was last tried
 */
record WaitingLetter(
        int version, String topic, String topicId, int partition, long offset, long letterOffset, String tried) {
    static final String KIND = "letter";

    WaitingLetter {
        Stream.of(topic, topicId, tried).forEach(Objects::requireNonNull);
    }

    static String key(TopicPartition partition, long offset) {
        return KIND + " " + partition.topic() + " " + partition.partition() + " " + offset;
    }

    String key() {
        return key(where(), offset);
    }

    TopicPartition where() {
        return new TopicPartition(topic, partition);
    }

    WaitingLetter triedUnder(String token) {
        return new WaitingLetter(version, topic, topicId, partition, offset, letterOffset, token);
    }
}
