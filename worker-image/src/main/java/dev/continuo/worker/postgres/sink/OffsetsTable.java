package dev.continuo.worker.postgres.sink;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.sink.Position;
import dev.continuo.worker.sink.Topic;
import dev.continuo.worker.sql.Jdbc;
import dev.continuo.worker.sql.Offsets;
import dev.continuo.worker.sql.OwnTables;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Offsets that know their table by its OID. */
final class OffsetsTable extends Offsets<TargetTable> {
    private static final Logger LOG = LoggerFactory.getLogger(OffsetsTable.class);

    private static final String AMONG = "(topic, partition) IN (SELECT * FROM unnest(?::text[], ?::int[]))";
    private static final String TARGET_STANDS = "(target_oid = 0 OR target_oid = to_regclass(target))";

    // A row's xmax is the transaction that is changing it. A replica frozen inside COPY is beyond any timeout.
    private static final String EVICT = """
            SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE usename = session_user AND application_name = current_setting('application_name')
              AND pid <> pg_backend_pid() AND xact_start < clock_timestamp() - interval '2 seconds'
              AND backend_xid IN (SELECT xmax FROM _continuo.sink_offsets WHERE sink = ? AND
            """ + AMONG + ")";

    OffsetsTable(OwnTables own, String sink) {
        super(own, sink, " AND " + TARGET_STANDS);
    }

    @Override
    protected String describing(TargetTable table) {
        return "target_oid = " + table.oid() + "::oid";
    }

    /** Offsets go on in another table if this table of offsets is another one too: then both came from a dump, and belong together. */
    @Override
    protected boolean bind(Topic topic, TableName target, @Nullable TargetTable table, boolean created)
            throws SQLException {
        long targetOid = table == null ? 0 : table.oid();

        List<Boolean> sameOffsetsTable = Sql.rows(
                connection,
                "SELECT own_oid = tableoid FROM _continuo.sink_offsets" + OF_TOPIC
                        + " AND target_oid <> 0 AND (target_oid <> ?::oid OR ?)",
                row -> row.getBoolean(1),
                sink,
                topic.name(),
                targetOid,
                created);
        boolean again =
                !sameOffsetsTable.isEmpty() && (sameOffsetsTable.contains(true) || targetOid == 0 || isEmpty(target));
        if (again) {
            if (targetOid != 0 && !isEmpty(target)) {
                throw notEmpty(target, "TRUNCATE " + Sql.table(target));
            }
            LOG.warn("Table {} was dropped or replaced; loading it again from the start of {}", target, topic.name());
            evict(topic.all());
            Jdbc.update(connection, "DELETE FROM _continuo.sink_offsets" + OF_TOPIC, sink, topic.name());
        }
        // Rows that are right are not touched, since another replica may have them locked.
        Jdbc.update(
                connection,
                "UPDATE _continuo.sink_offsets SET target = t, target_oid = o, own_oid = tableoid"
                        + " FROM (SELECT ?::text, ?::oid) given (t, o)" + OF_TOPIC
                        + " AND (target, target_oid, own_oid) <> (t, o, tableoid)",
                Sql.table(target),
                targetOid,
                sink,
                topic.name());
        addMissing(topic, target, table);
        return again;
    }

    @Override
    protected void addMissing(Topic topic, TableName target, @Nullable TargetTable table) throws SQLException {
        long targetOid = table == null ? 0 : table.oid();
        Jdbc.update(
                connection,
                "INSERT INTO _continuo.sink_offsets (sink, topic, partition, version, topic_id, target, target_oid, own_oid)"
                        + " SELECT ?, ?, p, " + VERSION + ", ?, ?, ?::oid, '_continuo.sink_offsets'::regclass"
                        + " FROM generate_series(0, ? - 1) p"
                        + " WHERE p NOT IN (SELECT partition FROM _continuo.sink_offsets WHERE sink = ? AND topic = ?)",
                sink,
                topic.name(),
                topic.id(),
                Sql.table(target),
                targetOid,
                topic.partitions(),
                sink,
                topic.name());
    }

    @Override
    protected Map<TopicPartition, Position> claim(Collection<TopicPartition> partitions) throws SQLException {
        evict(partitions);
        Map<TopicPartition, Position> claimed = positions(
                "UPDATE _continuo.sink_offsets SET holder = ? WHERE sink = ? AND " + AMONG + " RETURNING " + POSITION,
                holder,
                sink,
                topics(partitions),
                numbers(partitions));
        requireHeld(claimed.size() == partitions.size());
        return claimed;
    }

    @Override
    protected void check(Collection<TopicPartition> held) throws SQLException {
        int standing = Sql.row(
                connection,
                "SELECT count(*) FROM _continuo.sink_offsets WHERE sink = ? AND holder = ? AND " + AMONG + " AND "
                        + TARGET_STANDS,
                row -> row.getInt(1),
                sink,
                holder,
                topics(held),
                numbers(held));
        requireHeld(standing == held.size());
    }

    private void evict(Collection<TopicPartition> partitions) throws SQLException {
        if (!Sql.rows(connection, EVICT, row -> true, sink, topics(partitions), numbers(partitions))
                .isEmpty()) {
            LOG.warn("Ended the open transaction of a replica that no longer holds {}", partitions);
        }
    }

    private boolean isEmpty(TableName table) throws SQLException {
        return Sql.rows(connection, "SELECT FROM " + Sql.table(table) + " LIMIT 1", row -> true)
                .isEmpty();
    }

    private static String[] topics(Collection<TopicPartition> partitions) {
        return partitions.stream().map(TopicPartition::topic).toArray(String[]::new);
    }

    private static int[] numbers(Collection<TopicPartition> partitions) {
        return partitions.stream().mapToInt(TopicPartition::partition).toArray();
    }
}
