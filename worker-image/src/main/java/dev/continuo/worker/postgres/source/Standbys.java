package dev.continuo.worker.postgres.source;

import dev.continuo.protocol.SourceConfig;
import dev.continuo.worker.postgres.PostgresProblems;
import dev.continuo.worker.postgres.Primaries;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.runtime.Host;
import dev.continuo.worker.runtime.Restart;
import dev.continuo.worker.source.SourceProgress;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Keeps looking at the other hosts, for {@code FailoverReady} and for a promotion that left the old primary running. */
final class Standbys {
    private static final Duration INTERVAL = Duration.ofSeconds(3);

    private final SourceConfig.Postgres config;
    private final Connections connections;
    private final SourceProgress progress;

    Standbys(SourceConfig.Postgres config, Connections connections, SourceProgress progress) {
        this.config = config;
        this.connections = connections;
        this.progress = progress;
    }

    void run() throws SQLException, InterruptedException {
        Connection connection = connections.open();
        while (true) {
            List<Failover.Other> others = new ArrayList<>();
            for (Host host : config.connection().hosts().stream()
                    .map(Primaries::host)
                    .distinct()
                    .toList()) {
                if (!host.equals(connections.connector().host())) {
                    observe(host, connection).ifPresent(others::add);
                }
            }
            progress.failoverReady(Failover.check(config.slot(), primary(connection), others));
            Thread.sleep(INTERVAL.toMillis());
        }
    }

    private Failover.Primary primary(Connection connection) throws SQLException {
        return new Failover.Primary(
                connection.getMetaData().getDatabaseMajorVersion(),
                Slot.observe(connection, config.slot()),
                Sql.rows(
                        connection,
                        "SELECT btrim(name, ' \"') FROM string_to_table(lower(current_setting('synchronized_standby_slots', true)), ',') name",
                        row -> row.getString(1)));
    }

    /** Empty for a further name of the primary. */
    private Optional<Failover.Other> observe(Host host, Connection primary) throws SQLException {
        String started = Primaries.startedAt(primary);
        try (Connection other = connections.connector().at(host).open()) {
            if (Primaries.isStandby(other)) {
                return Optional.of(standby(host, other));
            }
            if (Primaries.startedAt(other).equals(started)) {
                return Optional.empty();
            }
            if (Primaries.timeline(other) > Primaries.timeline(primary)) {
                throw new Restart(host + " was promoted");
            }
            return Optional.of(new Failover.AlsoPrimary(host.toString()));
        } catch (SQLException e) {
            return Optional.of(new Failover.Unreachable(
                    host.toString(),
                    PostgresProblems.explain(e, host.toString()).message()));
        }
    }

    private Failover.Standby standby(Host host, Connection connection) throws SQLException {
        // What is new in 17 is read through JSON.
        return Sql.row(
                connection,
                """
                SELECT current_setting('sync_replication_slots', true) = 'on', current_setting('hot_standby_feedback') = 'on',
                    current_setting('primary_slot_name'), s.slot_name IS NOT NULL, (to_jsonb(s) ->> 'synced')::bool,
                    s.temporary, to_jsonb(s) ->> 'invalidation_reason'
                FROM (SELECT) one LEFT JOIN pg_replication_slots s ON s.slot_name = ?
                """,
                row -> new Failover.Standby(
                        host.toString(),
                        row.getBoolean(1),
                        row.getBoolean(2),
                        row.getString(3),
                        row.getBoolean(4)
                                ? new Failover.Copy(row.getBoolean(5), row.getBoolean(6), row.getString(7))
                                : null),
                config.slot());
    }
}
