package dev.continuo.worker.sql;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.LetterLedger;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One sink's rows in the ledger of dead letters. The table is made only for a sink that may post some.
 *
 * @param token the present replay's, or empty for none
 */
public record LettersTable(Connection connection, String sink, String token, Offsets<?> offsets, boolean exists)
        implements LetterLedger {
    private static final String DUE = "? NOT IN ('', tried)";

    /** The caller holds {@link Dialect#lock}, and commits. */
    static LettersTable open(Offsets<?> offsets, SinkConfig.@Nullable DeadLetters config) throws SQLException {
        if (config != null) {
            offsets.own.provide(OwnTables.Kind.Letters);
        }
        String token = config == null ? "" : requireNonNullElse(config.replay(), "");
        return new LettersTable(
                offsets.connection, offsets.sink, token, offsets, offsets.own.isUsable(OwnTables.Kind.Letters));
    }

    @Override
    public void add(TopicPartition partition, Batch.Advance advance, Entry entry) throws SQLException {
        offsets.advance(Map.of(partition, advance));
        change(
                "INSERT INTO " + name() + " VALUES (?, ?, ?, ?, ?, ?)",
                partition,
                entry.offset(),
                entry.letterOffset(),
                token);
        connection.commit();
    }

    @Override
    public Map<TopicPartition, Count> counts() throws SQLException {
        if (!exists) {
            return Map.of();
        }
        Map<TopicPartition, Count> counts = new HashMap<>();
        Jdbc.rows(
                        connection,
                        "SELECT topic, \"partition\", count(*), count(CASE WHEN " + DUE + " THEN 1 END) FROM " + name()
                                + " WHERE sink = ? GROUP BY 1, 2",
                        row -> Map.entry(
                                new TopicPartition(row.getString(1), row.getInt(2)),
                                new Count(row.getLong(3), row.getLong(4))),
                        token,
                        sink)
                .forEach(entry -> counts.put(entry.getKey(), entry.getValue()));
        connection.commit();
        return counts;
    }

    @Override
    public List<Entry> due(TopicPartition partition, int limit) throws SQLException {
        List<Entry> due = Jdbc.rows(
                connection,
                "SELECT record_offset, letter_offset FROM " + name() + Offsets.OF_PARTITION + " AND " + DUE
                        + " ORDER BY 1 LIMIT " + limit,
                row -> new Entry(row.getLong(1), row.getLong(2)),
                sink,
                partition.topic(),
                partition.partition(),
                token);
        connection.commit();
        return due;
    }

    @Override
    public void tried(TopicPartition partition, Collection<Long> records) throws SQLException {
        Jdbc.update(
                connection,
                "UPDATE " + name() + " SET tried = ?" + Offsets.OF_PARTITION + isAmong(records),
                token,
                sink,
                partition.topic(),
                partition.partition());
        connection.commit();
    }

    @Override
    public void remove(TopicPartition partition, Collection<Long> records) throws SQLException {
        take(partition, records);
        connection.commit();
    }

    /** Answers how many were there. The caller commits. */
    int take(TopicPartition partition, Collection<Long> records) throws SQLException {
        return change("DELETE FROM " + name() + Offsets.OF_PARTITION + isAmong(records), partition);
    }

    /** A partition that went back meets these records again. The caller commits. */
    void forgetFrom(TopicPartition partition, long offset) throws SQLException {
        if (exists) {
            change("DELETE FROM " + name() + Offsets.OF_PARTITION + " AND record_offset >= ?", partition, offset);
        }
    }

    /** The changes that are dead letters. The caller commits. */
    public Predicate<Change> among(List<Change> changes) throws SQLException {
        if (!exists) {
            return change -> false;
        }
        Map<TopicPartition, Set<Long>> found = new HashMap<>();
        for (var run : changes.stream()
                .collect(Collectors.groupingBy(Change::partition, Collectors.summarizingLong(Change::offset)))
                .entrySet()) {
            found.put(
                    run.getKey(),
                    Set.copyOf(Jdbc.rows(
                            connection,
                            "SELECT record_offset FROM " + name() + Offsets.OF_PARTITION
                                    + " AND record_offset BETWEEN ? AND ?",
                            row -> row.getLong(1),
                            sink,
                            run.getKey().topic(),
                            run.getKey().partition(),
                            run.getValue().getMin(),
                            run.getValue().getMax())));
        }
        return change -> found.getOrDefault(change.partition(), Set.of()).contains(change.offset());
    }

    private int change(String sql, TopicPartition partition, Object... rest) throws SQLException {
        List<Object> all = new ArrayList<>(List.of(sink, partition.topic(), partition.partition()));
        all.addAll(Arrays.asList(rest));
        return Jdbc.update(connection, sql, all.toArray());
    }

    private static String isAmong(Collection<Long> records) {
        return records.stream()
                .map(record -> ", " + record)
                .collect(Collectors.joining("", " AND record_offset IN (-1", ")"));
    }

    private String name() {
        return offsets.own.name(OwnTables.Kind.Letters);
    }
}
