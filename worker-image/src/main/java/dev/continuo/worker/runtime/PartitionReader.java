package dev.continuo.worker.runtime;

import java.time.Duration;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * Reads the one partition that a consumer is assigned, for as long as it gets somewhere.
 *
 * @param silence how long its position may stand still
 */
public record PartitionReader<K, V>(
        Consumer<K, V> consumer, TopicPartition partition, Duration poll, Duration silence) {
    public interface Visitor<K, V, E extends Exception> {
        void visit(ConsumerRecord<K, V> record) throws E;
    }

    /** Answers the offset that it reached, which can be past the end. */
    public <E extends Exception> long readTo(long end, Visitor<K, V, E> visitor) throws E {
        long position = consumer.position(partition);
        for (long movedAt = System.nanoTime(); position < end; ) {
            for (ConsumerRecord<K, V> record : consumer.poll(poll)) {
                visitor.visit(record);
            }
            if (consumer.position(partition) > position) {
                position = consumer.position(partition);
                movedAt = System.nanoTime();
            } else if (System.nanoTime() - movedAt > silence.toNanos()) {
                throw new TimeoutException("Reading " + partition.topic() + " made no progress.");
            }
        }
        return position;
    }
}
