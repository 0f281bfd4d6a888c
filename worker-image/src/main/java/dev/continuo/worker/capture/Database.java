package dev.continuo.worker.capture;

import dev.continuo.protocol.Check;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.EventWriter;
import dev.continuo.worker.event.Row;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.source.KafkaSession;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's hold on a database's primary. It is all that a kind of source must supply: the checkpoint, table rules,
 * loads, repairs, verification, hand-overs and status are {@link CaptureJob}'s. Any thread may call it, and every call has a
 * deadline.
 */
public interface Database {
    interface Driver {
        /** Finds the primary. What it opens belongs to the attempt, and never reconnects by itself. */
        Database connect(Attempt attempt, KafkaSession kafka) throws Exception;

        /** As {@link Job#explain}. */
        @Nullable
        Problem explain(Throwable failure);
    }

    /**
     * @param connector with {@code database}, as events name them
     * @param id stays through a restart and an upgrade in place, and differs for a restore elsewhere
     */
    record Server(String connector, String database, String id, String version) {}

    /**
     * @param identity differs for a table that was dropped and made again, where the database can tell
     * @param refusal why it cannot be captured safely
     */
    record Table(Form form, String identity, @Nullable Problem refusal) {}

    /** The figures for status. Each is absent where the database does not tell. */
    record Readings(
            @Nullable Long lagBytes,
            @Nullable Long retainedBytes,
            Check retentionHealthy,
            Check failoverReady,
            List<String> warnings) {}

    /** A table that is open for reading. */
    interface Rows {
        interface Visitor {
            void visit(Row row) throws IOException, InterruptedException;
        }

        Form form();

        long estimate();

        /** With the transaction {@link EventWriter.Stamp#SNAPSHOT}. */
        EventWriter.Stamp stamp();

        /** Needed for an append-only table, where the database {@link Database#readsAtAMoment}. */
        default Moment moment() {
            return Moment.UNKNOWN;
        }

        /** Visits each row once, with the very text that the stream would give. It may be called again. */
        void read(Visitor visitor) throws Exception;
    }

    Server server();

    /** What is wrong with the server's settings or the user's rights. It is asked again while streaming. */
    List<Problem> preflight() throws Exception;

    /** Every table that a pattern may select. */
    List<TableName> tables() throws Exception;

    /** Leaves out those that do not exist. The key in a table's rules must be checked for being unique and not null. */
    Map<TableName, Table> describe(List<SourceConfig.Table> tables) throws Exception;

    /**
     * The gap, unless the stream can go on unbroken from the position. Where it cannot tell, it throws. It is asked again
     * while streaming, so it must be cheap and change nothing.
     */
    Optional<Problem> guard(Position position) throws Exception;

    /** A new start for the stream, at the present end of the log. It is called again if the result is never saved. */
    Position anchor() throws Exception;

    /** Hands over each change to these tables after the position, in commit order, until the attempt ends. */
    void stream(Position from, List<SourceConfig.Table> tables, Changes changes) throws Exception;

    /** Tells the positions that cover all that is committed now. The stream must reach one, even if nothing more is written. */
    Predicate<Position> mark() throws Exception;

    /**
     * Its connections belong to the attempt that is given, and must stop the server's work when that ends.
     *
     * @param filter a user's condition on the rows
     * @param handedOver the rows must show every change up to here, those of its open transactions too
     */
    Rows read(SourceConfig.Table table, @Nullable String filter, Position handedOver, Attempt attempt) throws Exception;

    /** Without it, a row that is inserted into an append-only table before that is read is sent twice. */
    default boolean readsAtAMoment() {
        return false;
    }

    /** Raises {@link Resend#FILTER_INVALID}, or answers with a warning about the filter's cost. */
    Optional<String> checkFilter(SourceConfig.Table table, String filter) throws Exception;

    Readings readings(Position position) throws Exception;

    /** Null where the database has no way to reject writes. */
    default @Nullable Fence fence() {
        return null;
    }

    /** Removes what the source made in the database, besides the fence. */
    default void cleanUp(List<SourceConfig.Table> tables) throws Exception {}
}
