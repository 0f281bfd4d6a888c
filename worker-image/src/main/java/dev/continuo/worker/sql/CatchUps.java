package dev.continuo.worker.sql;

import static java.util.Objects.requireNonNull;

import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Topic;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** The columns of one sink's offsets that say whether tombstones may have expired. The caller commits. */
public record CatchUps<T>(Offsets<T> offsets) {
    Map<TopicPartition, CatchUp> all() throws SQLException {
        return Jdbc.rows(
                        offsets.connection,
                        "SELECT topic, \"partition\", caught_up_at, coalesce(delete_retention_ms, " + Long.MAX_VALUE
                                + "), tombstones_expired FROM " + offsets.name + " WHERE sink = ?",
                        row -> Map.entry(
                                new TopicPartition(row.getString(1), row.getInt(2)),
                                new CatchUp(
                                        row.getObject(3, OffsetDateTime.class)
                                                .toInstant()
                                                .toEpochMilli(),
                                        row.getLong(4),
                                        row.getBoolean(5))),
                        offsets.sink)
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public boolean anyExpired() throws SQLException {
        return all().values().stream().anyMatch(CatchUp::expired);
    }

    void reached(Map<TopicPartition, CatchUp> catchUps) throws SQLException {
        try (PreparedStatement update = offsets.connection.prepareStatement(
                set("caught_up_at = ?, delete_retention_ms = ?") + " AND holder = ? AND NOT tombstones_expired")) {
            for (TopicPartition partition :
                    catchUps.keySet().stream().sorted(Offsets.IN_ORDER).toList()) {
                CatchUp catchUp = requireNonNull(catchUps.get(partition));
                Jdbc.bind(
                        update,
                        time(catchUp.atMillis()),
                        catchUp.retentionMillis(),
                        offsets.sink,
                        partition.topic(),
                        partition.partition(),
                        offsets.holder);
                update.addBatch();
            }
            update.executeBatch();
        }
    }

    /** Does nothing where a mend or a new load has come since {@code seen} was read. */
    void expire(TopicPartition partition, CatchUp seen) throws SQLException {
        Jdbc.update(
                offsets.connection,
                set("tombstones_expired = true") + " AND caught_up_at >= ? AND caught_up_at < ?",
                offsets.sink,
                partition.topic(),
                partition.partition(),
                time(seen.atMillis()),
                time(seen.atMillis() + 1));
    }

    /** Commits a row at a time, so that no lock is held while another is awaited. */
    public void mended(Topic topic, T table, CatchUp catchUp) throws SQLException {
        for (TopicPartition partition : topic.all()) {
            Jdbc.update(
                    offsets.connection,
                    set("caught_up_at = ?, delete_retention_ms = ?, tombstones_expired = false") + " AND "
                            + offsets.describing(table),
                    time(catchUp.atMillis()),
                    catchUp.retentionMillis(),
                    offsets.sink,
                    partition.topic(),
                    partition.partition());
            offsets.connection.commit();
        }
    }

    private String set(String assignments) {
        return "UPDATE " + offsets.name + " SET " + assignments + Offsets.OF_PARTITION;
    }

    private static OffsetDateTime time(long millis) {
        return Instant.ofEpochMilli(millis).atOffset(ZoneOffset.UTC);
    }
}
