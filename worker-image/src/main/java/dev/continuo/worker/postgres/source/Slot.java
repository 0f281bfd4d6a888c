package dev.continuo.worker.postgres.source;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.runtime.ProblemException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A replication slot as the server shows it.
 *
 * @param usable whether it is a slot of this database, with a plug-in that a reader knows
 * @param invalidation why the server gave the slot up, if it did
 * @param headroomBytes what may still be written before max_slot_wal_keep_size ends it
 */
record Slot(
        boolean usable,
        @Nullable Lsn confirmed,
        @Nullable String invalidation,
        @Nullable Long retainedBytes,
        @Nullable Long headroomBytes,
        boolean failover) {
    private static final Duration RELEASE_DEADLINE = Duration.ofSeconds(15);

    static @Nullable Slot observe(Connection connection, String name) throws SQLException {
        // What is new in 17 is read through JSON.
        List<Slot> slots = Sql.rows(
                connection,
                """
                SELECT coalesce(plugin IN ('pgoutput', 'decoderbufs') AND database = current_database(), false),
                       confirmed_flush_lsn,
                       coalesce(to_jsonb(s) ->> 'invalidation_reason', CASE wal_status WHEN 'lost' THEN 'wal_removed' END),
                       (pg_current_wal_lsn() - restart_lsn)::bigint, safe_wal_size, (to_jsonb(s) ->> 'failover')::bool
                FROM pg_replication_slots s WHERE slot_name = ?
                """,
                row -> new Slot(
                        row.getBoolean(1),
                        row.getString(2) == null ? null : Lsn.parse(row.getString(2)),
                        row.getString(3),
                        row.getObject(4, Long.class),
                        row.getObject(5, Long.class),
                        row.getBoolean(6)),
                name);
        return slots.isEmpty() ? null : slots.get(0);
    }

    /** Ends the session of a fenced worker that still holds our slot, and waits until the slot is free. */
    static void release(Connection connection, String name) throws SQLException, InterruptedException {
        long deadline = System.nanoTime() + RELEASE_DEADLINE.toNanos();
        while (true) {
            List<Integer> holders = Sql.rows(connection, """
                    SELECT active_pid, CASE WHEN a.usename = current_user THEN pg_terminate_backend(active_pid) END
                    FROM pg_replication_slots s LEFT JOIN pg_stat_activity a ON a.pid = s.active_pid
                    WHERE slot_name = ? AND active AND s.database = current_database()
                    """, row -> row.getInt(1), name);
            if (holders.isEmpty()) {
                return;
            }
            if (System.nanoTime() > deadline) {
                throw new ProblemException(Problem.blocked(
                        "SlotInUse",
                        "The session with process ID " + holders.get(0) + " holds the slot " + name + ". End it.",
                        "SELECT pg_terminate_backend(" + holders.get(0) + ");"));
            }
            Thread.sleep(50);
        }
    }

    /** For a slot that a connector may have. Its session is never ended, although it may be of our own role. */
    static void requireUnread(Connection connection, String name, String advice) throws SQLException {
        List<Integer> holders = Sql.rows(connection, """
                SELECT active_pid FROM pg_replication_slots s LEFT JOIN pg_stat_activity a ON a.pid = s.active_pid
                WHERE slot_name = ? AND active AND s.database = current_database()
                  AND a.application_name IS DISTINCT FROM current_setting('application_name')
                """, row -> row.getInt(1), name);
        if (!holders.isEmpty()) {
            throw new ProblemException(Problem.blocked(
                    "SlotInUse",
                    "The session with process ID " + holders.get(0) + " is reading the slot " + name + ". " + advice));
        }
    }

    static void drop(Connection connection, String name) throws SQLException, InterruptedException {
        release(connection, name);
        Sql.rows(
                connection,
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots"
                        + " WHERE slot_name = ? AND database = current_database()",
                row -> true,
                name);
    }
}
