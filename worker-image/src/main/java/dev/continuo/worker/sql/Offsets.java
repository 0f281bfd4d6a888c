package dev.continuo.worker.sql;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.Position;
import dev.continuo.worker.sink.Topic;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One sink's rows in the table of offsets. Each kind of server has its own way to tell their table. The caller commits. */
public abstract class Offsets<T> {
    protected static final int VERSION = 1;
    protected static final String POSITION = "topic, \"partition\", topic_id, next_offset, events";
    protected static final String OF_TOPIC = " WHERE sink = ? AND topic = ?";
    protected static final String OF_PARTITION = OF_TOPIC + " AND \"partition\" = ?";

    /** Everyone locks rows in this order. */
    protected static final Comparator<TopicPartition> IN_ORDER =
            Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition);

    protected final OwnTables own;
    protected final Connection connection;
    protected final String name;
    protected final String sink;
    protected final String holder = UUID.randomUUID().toString();
    private final String advance;

    /** @param advanceCondition added to the compare-and-set */
    protected Offsets(OwnTables own, String sink, String advanceCondition) {
        this.own = own;
        this.connection = own.connection();
        this.name = own.name(OwnTables.Kind.Offsets);
        this.sink = sink;
        advance = "UPDATE " + name + " SET next_offset = ?, events = ?" + OF_PARTITION
                + " AND holder = ? AND next_offset = ?" + advanceCondition;
    }

    /**
     * Ties the topic's offsets to the table that they describe. Where that is another table than before, they start again.
     *
     * @param table null while there is none
     * @param created whether the caller has just made it
     * @return whether they start again
     */
    protected abstract boolean bind(Topic topic, TableName target, @Nullable T table, boolean created)
            throws SQLException;

    protected abstract void addMissing(Topic topic, TableName target, @Nullable T table) throws SQLException;

    protected abstract Map<TopicPartition, Position> claim(Collection<TopicPartition> partitions) throws SQLException;

    /** Fails unless the partitions are still this replica's, and their tables still stand. */
    protected abstract void check(Collection<TopicPartition> held) throws SQLException;

    /** The condition for rows that describe the table. */
    protected abstract String describing(T table);

    void provide() throws SQLException {
        own.provide(OwnTables.Kind.Offsets);
        for (int version : Jdbc.rows(
                connection, "SELECT DISTINCT version FROM " + name + " WHERE sink = ?", row -> row.getInt(1), sink)) {
            OwnTables.requireVersion(version, VERSION, "OffsetsUnreadable", "A row of " + name);
        }
    }

    /** The other replicas of the topic write nothing more until they have started again. */
    void fenceOthers(Topic topic) throws SQLException {
        Jdbc.update(
                connection,
                "UPDATE " + name + " SET holder = NULL" + OF_TOPIC + " AND holder <> ?",
                sink,
                topic.name(),
                holder);
    }

    /** For a person to run: the topic is applied again, over the rows that are there. */
    String reloadSql(Topic topic) {
        return "UPDATE " + name + " SET next_offset = 0, holder = NULL WHERE sink = " + own.literal(sink)
                + " AND topic = " + own.literal(topic.name());
    }

    protected Map<TopicPartition, Position> all() throws SQLException {
        return positions("SELECT " + POSITION + " FROM " + name + " WHERE sink = ?", sink);
    }

    /** The topic's positions, which must describe that table. */
    public Map<TopicPartition, Position> of(Topic topic, TableName target, T table) throws SQLException {
        Map<TopicPartition, Position> positions = positions(
                "SELECT " + POSITION + " FROM " + name + OF_TOPIC + " AND " + describing(table) + " AND version = "
                        + VERSION,
                sink,
                topic.name());
        if (positions.isEmpty()) {
            throw new ProblemException(Problem.blocked(
                    "TableNotReady", "The sink has not begun to apply " + topic.name() + " to " + target + "."));
        }
        return positions;
    }

    public boolean othersWrite(Topic topic, T table) throws SQLException {
        return !Jdbc.rows(
                        connection,
                        "SELECT 1 FROM " + name + " WHERE " + describing(table)
                                + " AND (sink <> ? OR topic <> ?) LIMIT 1",
                        row -> true,
                        sink,
                        topic.name())
                .isEmpty();
    }

    /** The compare-and-set. It comes first in a transaction, so that a fenced replica touches no row. */
    void advance(Map<TopicPartition, Batch.Advance> advances) throws SQLException {
        try (PreparedStatement update = connection.prepareStatement(advance)) {
            for (TopicPartition partition :
                    advances.keySet().stream().sorted(IN_ORDER).toList()) {
                Batch.Advance move = requireNonNull(advances.get(partition));
                Jdbc.bind(
                        update,
                        move.to().nextOffset(),
                        move.to().events(),
                        sink,
                        partition.topic(),
                        partition.partition(),
                        holder,
                        move.from().nextOffset());
                update.addBatch();
            }
            requireHeld(IntStream.of(update.executeBatch()).allMatch(count -> count == 1));
        }
    }

    protected Map<TopicPartition, Position> positions(String sql, Object... parameters) throws SQLException {
        Map<TopicPartition, Position> positions = new HashMap<>();
        Jdbc.rows(connection, sql, Offsets::position, parameters)
                .forEach(entry -> positions.put(entry.getKey(), entry.getValue()));
        return positions;
    }

    private static Map.Entry<TopicPartition, Position> position(ResultSet row) throws SQLException {
        return Map.entry(
                new TopicPartition(row.getString(1), row.getInt(2)),
                new Position(row.getString(3), row.getLong(4), row.getLong(5)));
    }

    public static void requireHeld(boolean held) {
        if (!held) {
            throw new ProblemException(Problem.transientFault(
                    "Fenced",
                    "Another replica took over a partition or renamed a column, or a target table or its offsets were replaced. This"
                            + " replica wrote nothing more, and starts again from the destination's offsets."));
        }
    }

    protected static ProblemException notEmpty(TableName target, String truncateSql) {
        return new ProblemException(Problem.blocked(
                "TableNotEmpty",
                "Table " + target
                        + " is not the one that the sink has been writing, and it has rows. Loading the topic over them could keep rows that were deleted.",
                truncateSql));
    }
}
