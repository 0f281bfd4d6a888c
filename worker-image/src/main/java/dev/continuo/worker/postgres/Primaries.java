package dev.continuo.worker.postgres;

import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.Problem;
import dev.continuo.worker.runtime.Failures;
import dev.continuo.worker.runtime.Host;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Tells which of several servers takes the writes. */
public final class Primaries {
    private static final int DEFAULT_PORT = 5432;

    private Primaries() {}

    public static Host host(String text) {
        return Host.parse(text, DEFAULT_PORT);
    }

    /** Where an old primary still runs beside a promoted one, the later timeline wins. */
    public static Connector find(PostgresConnection config, String applicationName) {
        List<Problem> failures = new ArrayList<>();
        Connector best = null;
        long bestTimeline = -1;
        for (String host : config.hosts()) {
            Connector connector = Connector.of(config, host(host), applicationName);
            try (Connection connection = connector.open()) {
                if (isStandby(connection)) {
                    failures.add(Problem.transientFault(
                            "NoPrimary", connector.host() + " is a standby. Add the primary to hosts."));
                    continue;
                }
                // Aurora has one address, and lacks the function.
                long timeline = config.hosts().size() == 1 ? 0 : timeline(connection);
                if (timeline > bestTimeline) {
                    best = connector;
                    bestTimeline = timeline;
                }
            } catch (SQLException e) {
                failures.add(PostgresProblems.explain(e, connector.host().toString()));
            }
        }
        if (best != null) {
            return best;
        }
        throw Failures.ofAllHosts(failures);
    }

    public static boolean isStandby(Connection connection) throws SQLException {
        return Sql.row(connection, "SELECT pg_is_in_recovery()", row -> row.getBoolean(1));
    }

    /** From the name of the current log file, since {@code pg_control_checkpoint()} is stale just after a promotion. */
    public static long timeline(Connection primary) throws SQLException {
        return Sql.row(
                primary,
                "SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8)",
                row -> Long.parseLong(row.getString(1), 16));
    }

    /** To the microsecond, so it tells one server under two names from two servers. */
    public static String startedAt(Connection connection) throws SQLException {
        return Sql.row(connection, "SELECT pg_postmaster_start_time()", row -> row.getString(1));
    }
}
