package dev.continuo.worker.mysql.sink;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.mysql.Names;
import dev.continuo.worker.sink.Position;
import dev.continuo.worker.sink.Topic;
import dev.continuo.worker.sql.Jdbc;
import dev.continuo.worker.sql.Offsets;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Offsets that know their table by its {@link Stamp}. */
final class MySqlOffsets extends Offsets<MySqlTable> {
    private static final Logger LOG = LoggerFactory.getLogger(MySqlOffsets.class);

    /** Each takes a query, so idle tables take turns. */
    private static final int TABLES_PER_CHECK = 20;

    private record Stored(String target, String stamp) {}

    private final Link link;

    /** By topic, the one that was checked longest ago first. */
    private final Map<String, MySqlTable> bound = new LinkedHashMap<>();

    MySqlOffsets(Link link, String sink) {
        super(new SinkTables(link), sink, "");
        this.link = link;
    }

    @Override
    protected String describing(MySqlTable table) {
        return "target = " + SqlText.literal(link.identity(table.name()));
    }

    /**
     * An empty table with another stamp is loaded again, which is right whatever happened to it. One with rows is taken
     * for the same, altered or restored, unless its name or mark says that it is not.
     */
    @Override
    protected boolean bind(Topic topic, TableName target, @Nullable MySqlTable table, boolean created)
            throws SQLException {
        bound.remove(topic.name());
        Stored now = new Stored(
                link.identity(target), table == null ? "" : table.stamp().text());
        List<Stored> stale = link
                .rows(
                        "SELECT DISTINCT target, target_stamp FROM " + name + OF_TOPIC,
                        row -> new Stored(row.getString(1), row.getString(2)),
                        sink,
                        topic.name())
                .stream()
                .filter(stored -> !stored.equals(now))
                .toList();
        List<Stored> moved =
                stale.stream().filter(stored -> !stored.stamp().isEmpty()).toList();
        boolean again = !moved.isEmpty() && (table == null || isEmpty(target));
        if (again) {
            LOG.warn(
                    "Table {} was dropped, replaced or rebuilt empty; loading it again from the start of {}",
                    target,
                    topic.name());
            Jdbc.update(connection, "DELETE FROM " + name + OF_TOPIC, sink, topic.name());
        } else if (moved.stream().anyMatch(stored -> isAnother(stored, now))) {
            throw notEmpty(target, "TRUNCATE " + Names.quote(target));
        } else if (!stale.isEmpty()) {
            store(topic.name(), now);
        }
        addMissing(topic, target, table);
        if (table != null) {
            bound.put(topic.name(), table);
        }
        return again;
    }

    private static boolean isAnother(Stored before, Stored now) {
        String mark = Stamp.markIn(before.stamp());
        return !before.target().equals(now.target()) || !now.stamp().contains(mark);
    }

    /** After an ALTER TABLE that kept the rows. */
    void restamp(String topic, MySqlTable table) throws SQLException {
        store(topic, new Stored(link.identity(table.name()), table.stamp().text()));
        connection.commit();
        bound.put(topic, table);
    }

    private void store(String topic, Stored stored) throws SQLException {
        Jdbc.update(
                connection,
                "UPDATE " + name + " SET target = ?, target_stamp = ?" + OF_TOPIC,
                stored.target(),
                stored.stamp(),
                sink,
                topic);
    }

    /** A transaction that has used the table keeps it from being replaced, so the answer holds until its commit. */
    void requireStanding(String topic) throws SQLException {
        requireHeld(stands(topic));
    }

    private boolean stands(String topic) throws SQLException {
        MySqlTable table = bound.remove(topic);
        if (table == null) {
            return true;
        }
        bound.put(topic, table);
        return new Catalog(link).stamp(table.name()).equals(Optional.of(table.stamp()));
    }

    @Override
    protected void addMissing(Topic topic, TableName target, @Nullable MySqlTable table) throws SQLException {
        List<Integer> present =
                link.rows("SELECT `partition` FROM " + name + OF_TOPIC, row -> row.getInt(1), sink, topic.name());
        for (int partition = 0; partition < topic.partitions(); partition++) {
            if (!present.contains(partition)) {
                Jdbc.update(
                        connection,
                        "INSERT INTO " + name
                                + " (sink, topic, `partition`, version, topic_id, caught_up_at, target, target_stamp)"
                                + " VALUES (?, ?, ?, " + VERSION + ", ?, utc_timestamp(6), ?, ?)",
                        sink,
                        topic.name(),
                        partition,
                        topic.id(),
                        link.identity(target),
                        table == null ? "" : table.stamp().text());
            }
        }
    }

    /** Waits for an earlier holder's transaction, which the server ends if that replica is frozen. */
    @Override
    protected Map<TopicPartition, Position> claim(Collection<TopicPartition> partitions) throws SQLException {
        for (TopicPartition partition : partitions.stream().sorted(IN_ORDER).toList()) {
            requireHeld(Jdbc.update(
                            connection,
                            "UPDATE " + name + " SET holder = ?" + OF_PARTITION,
                            holder,
                            sink,
                            partition.topic(),
                            partition.partition())
                    == 1);
        }
        Map<TopicPartition, Position> claimed = held();
        claimed.keySet().retainAll(Set.copyOf(partitions));
        return claimed;
    }

    @Override
    protected void check(Collection<TopicPartition> partitions) throws SQLException {
        link.requirePrimary();
        requireHeld(held().keySet().containsAll(partitions));
        Set<String> topics = partitions.stream().map(TopicPartition::topic).collect(Collectors.toSet());
        for (String topic : bound.keySet().stream()
                .filter(topics::contains)
                .limit(TABLES_PER_CHECK)
                .toList()) {
            if (!stands(topic)) {
                followRebuild(topic);
            }
        }
    }

    /** Each index after a copy gives its table a new stamp, and to start again would cut off the next index. */
    private void followRebuild(String topic) throws SQLException {
        MySqlTable before = requireNonNull(bound.get(topic));
        Optional<MySqlTable> same = new Catalog(link)
                .table(before.name())
                .filter(now -> now.stamp().mark().equals(before.stamp().mark())
                        && now.columns().equals(before.columns())
                        && now.engine().equals(before.engine()));
        requireHeld(same.isPresent() && !isEmpty(before.name()));
        restamp(topic, same.orElseThrow());
    }

    /** Every batch begins with its offsets, so none is written to the topic's table until this transaction ends. */
    void lock(Topic topic) throws SQLException {
        link.rows(
                "SELECT 1 FROM " + name + OF_TOPIC + " ORDER BY `partition` FOR UPDATE",
                row -> true,
                sink,
                topic.name());
    }

    private Map<TopicPartition, Position> held() throws SQLException {
        return positions("SELECT " + POSITION + " FROM " + name + " WHERE sink = ? AND holder = ?", sink, holder);
    }

    private boolean isEmpty(TableName table) throws SQLException {
        return link.rows("SELECT 1 FROM " + Names.quote(table) + " LIMIT 1", row -> true)
                .isEmpty();
    }
}
