package dev.continuo.worker.sink;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.runtime.Daemons;
import dev.continuo.worker.runtime.ProblemException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Tells when a one-off copy is whole. It keeps no state: each replica finds the answer in Kafka and the destination,
 * which is the same after a restart.
 */
final class Finisher implements AutoCloseable {
    private final SinkConfig.Finish finish;
    private final Brokers brokers;

    private final Tables tables;
    private final Destination.Driver driver;
    private @Nullable Indexer indexer;
    private @Nullable FutureTask<Boolean> indexing;

    Finisher(SinkConfig.Finish finish, Brokers brokers, Tables tables, Destination.Driver driver) {
        this.finish = finish;
        this.brokers = brokers;

        this.tables = tables;
        this.driver = driver;
    }

    /** The ends are high watermarks: the source's last transaction may not be readable yet. */
    boolean applied(Destination destination) throws Exception {
        Map<TopicPartition, Long> ends = brokers.ends(tables.partitions());
        Map<TopicPartition, Position> positions = destination.positions();
        for (Map.Entry<TopicPartition, Long> end : ends.entrySet()) {
            Position position = positions.get(end.getKey());
            if (position == null || position.nextOffset() < end.getValue()) {
                return false;
            }
        }
        tables.readShapes();
        for (String topic : tables.topics().keySet()) {
            if (tables.history(topic).current().isEmpty()) {
                throw new ProblemException(Problem.blocked(
                        "SchemaMissing",
                        "The source is complete, but its schema topic does not describe " + topic
                                + ". Copy that table too, or take it out of the sink."));
            }
        }
        return true;
    }

    /** An index can take hours, so they are made on a thread of their own while the replica stays in its group. */
    boolean indexed() throws Exception {
        if (!finish.createIndexes()) {
            return true;
        }
        if (indexing == null) {
            List<TableSchema> shapes = tables.topics().keySet().stream()
                    .flatMap(topic -> tables.history(topic).current().stream())
                    .toList();
            Indexer opened = driver.indexer();
            if (opened == null) {
                return true;
            }
            indexer = opened;
            indexing = new FutureTask<>(() -> {
                try (opened) {
                    for (TableSchema shape : shapes) {
                        opened.provide(shape);
                    }
                }
                return true;
            });
            Daemons.start("indexer", indexing);
        }
        return indexing.isDone() && indexing.get();
    }

    @Override
    public void close() {
        if (indexer != null) {
            indexer.close();
        }
    }
}
