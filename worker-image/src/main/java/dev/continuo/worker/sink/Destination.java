package dev.continuo.worker.sink;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.event.RejectedException;
import java.util.Collection;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One connection to where a sink's rows and offsets are kept. One thread uses it, but for {@link #abort}. */
public interface Destination extends AutoCloseable {

    /** A kind of destination. */
    interface Driver {
        /** @param latest reads a topic's shapes to the end, for when another replica may know newer ones */
        Destination open(Function<String, SchemaHistory> latest) throws Exception;

        /** Null where the destination has no indexes. */
        default @Nullable Indexer indexer() throws Exception {
            return null;
        }

        /** Null where the destination cannot be read back. A verification then says that it was not compared. */
        default @Nullable Audit audit() throws Exception {
            return null;
        }

        /** Whether each of the topic's changes is kept beside the earlier ones, whatever the write mode. */
        default boolean appends(String topic) {
            return false;
        }

        /** Whether the destination may have changes that lie past a partition's position. */
        default boolean runsAhead() {
            return false;
        }

        /** In one batch. */
        default int mostRecords() {
            return Consumers.MAX_BATCH_RECORDS;
        }

        default Remedies remedies(SinkConfig.Writing writing) {
            return Remedies.forTables(writing);
        }

        /** Puts the driver's failure in the user's words, or answers null where it is not the driver's. */
        @Nullable
        Problem explain(Throwable failure);
    }

    /**
     * Gives each of the topic's partitions a position, and makes or alters its table to suit the present shape. The
     * positions of a table that was dropped go back to the start. After a problem that needs a person, the positions are
     * there and the destination can still be used.
     */
    void prepare(Topic topic, SchemaHistory schemas) throws Exception;

    /** Every position of this sink, whichever replica holds it. */
    Map<TopicPartition, Position> positions() throws Exception;

    /** Of every partition of this sink. */
    Map<TopicPartition, CatchUp> catchUps() throws Exception;

    /** Leaves out partitions that this replica no longer holds, and those whose tombstones have expired. */
    void noteCaughtUp(Map<TopicPartition, CatchUp> reached) throws Exception;

    /** Keeps the gap, so that neither a restart nor another setting of the topic hides it. */
    void noteExpired(TopicPartition partition, CatchUp seen) throws Exception;

    /** Takes the partitions over: from here on, no earlier holder can write for them. */
    Map<TopicPartition, Position> claim(Collection<TopicPartition> partitions) throws Exception;

    /**
     * Writes all of the batch, rows and positions, or none of it. A destination without transactions writes the positions
     * last, so that a failure can repeat changes and never lose them. After a rejection, the batch comes again in halves.
     *
     * @throws RejectedException where a change is at fault. The destination can then still be used, as it can after a
     *     table's problem that needs a person.
     */
    void write(Batch batch) throws Exception;

    /**
     * As {@link #write}, but the last part may be left running while the next batch is read. Nothing in that part can be rejected
     * any more. Every later call that writes or reads positions waits for it, and fails if it failed.
     *
     * @return whether {@link #finish} is still due
     */
    default boolean begin(Batch batch) throws Exception {
        write(batch);
        return false;
    }

    /** Returns once all that was begun is stored. */
    default void finish() throws Exception {}

    /** As {@link #write}, for dead letters of one partition, which leave the ledger in that transaction. */
    void replay(Batch batch) throws Exception;

    LetterLedger letters();

    /** Fails unless the destination answers, the partitions are still this replica's, and their tables still stand. */
    void check(Collection<TopicPartition> held) throws Exception;

    /** Breaks off whatever call is running. */
    void abort();
}
