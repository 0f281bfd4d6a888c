package dev.continuo.worker.mysql;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.capture.Database;
import dev.continuo.worker.capture.Form;
import dev.continuo.worker.capture.Moment;
import dev.continuo.worker.capture.Position;
import dev.continuo.worker.event.EventWriter.Stamp;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.runtime.Restart;
import dev.continuo.worker.source.Resend;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Opens tables for reading beside the stream. */
record Scans(Connector connector, Session shared, MySqlSource source) {
    private static final Duration COMMIT_DEADLINE = Duration.ofSeconds(60);
    private static final Duration TICK = Duration.ofMillis(20);
    // Shutdown, lock wait, deadlock, interrupted and killed.
    private static final Set<Integer> PASSING = Set.of(1053, 1205, 1213, 1317, 1927);
    // Unknown column, syntax, privileges, unknown table and unknown function, which quote no row.
    private static final Set<Integer> ABOUT_THE_TEXT = Set.of(1054, 1064, 1142, 1143, 1146, 1305, 1370);

    Database.Rows open(SourceConfig.Table table, @Nullable String filter, Position handedOver, Attempt attempt)
            throws SQLException, InterruptedException {
        Session session = connector.open(attempt);
        Snapshot snapshot = beginAfter(session, handedOver);
        // Its lock keeps the columns as the catalog then shows them.
        session.execute("SELECT 1 FROM " + Names.quote(table.name()) + " LIMIT 0");
        Catalog.Entry entry = new Catalog(session)
                .some(source.database(), List.of(table.name()))
                .get(table.name());
        if (entry == null) {
            throw new Restart(table.name() + " is gone");
        }
        Database.Rows rows = new ResultRows(
                session,
                new Decoding(table, entry.definition(), source.zeroDates(), new Charsets(shared)),
                from(table.name(), filter),
                true,
                entry.rows(),
                new Stamp(Stamp.SNAPSHOT, snapshot.end().packed(), System.currentTimeMillis()));
        return new Opened(
                table.name(),
                rows,
                filter != null,
                table.rules().appendOnly() ? moment(snapshot, session) : Moment.UNKNOWN);
    }

    /**
     * @param executed transactions that it surely sees; on MariaDB, none
     * @param end it sees none that begins here or later
     */
    private record Snapshot(Gtids executed, Log.Offset end) {}

    /** MariaDB names a snapshot's place in its binlog. MySQL leaves open those that committed while it was opened. */
    private Moment moment(Snapshot snapshot, Session session) throws SQLException {
        Gtids seen = source.flavor() == Flavor.MySql ? snapshot.executed() : new Log(session).before(snapshot.end());
        return (transaction, stamp) -> stamp.lsn() >= snapshot.end().packed()
                ? Moment.Side.After
                : seen.covers(Gtids.parse(source.flavor(), transaction)) ? Moment.Side.Before : Moment.Side.Unknown;
    }

    private record Opened(TableName table, Database.Rows rows, boolean filtered, Moment moment)
            implements Database.Rows {
        @Override
        public Form form() {
            return rows.form();
        }

        @Override
        public long estimate() {
            return rows.estimate();
        }

        @Override
        public Stamp stamp() {
            return rows.stamp();
        }

        @Override
        public void read(Visitor visitor) throws Exception {
            try {
                rows.read(visitor);
            } catch (SQLException e) {
                // A filter that fails on a row is the user's to mend, and the server's words can quote that row.
                throw !filtered || MySqlProblems.isUnreachable(e) || PASSING.contains(e.getErrorCode())
                        ? e
                        : failed(table, e);
            }
        }
    }

    private static ProblemException failed(TableName table, SQLException failure) {
        return Resend.invalidFilter(
                table, "failed with error " + failure.getErrorCode() + ". Run it yourself to see why.");
    }

    /** A transaction is in the binlog a little before queries see it, and under semi-synchronous replication for longer. */
    private Snapshot beginAfter(Session session, Position handedOver) throws SQLException, InterruptedException {
        Log log = new Log(session);
        Settings settings = Settings.of(session);
        if (!settings.serverId().equals(Settings.of(shared).serverId())) {
            throw new Restart("another server answers at the same address");
        }
        Log.Offset end = log.status(settings).end();
        Gtids needed = Place.of(source.flavor(), handedOver).gtids();
        for (String gtid : handedOver.open().keySet()) {
            needed = needed.with(gtid);
        }
        for (long start = System.nanoTime(); System.nanoTime() - start < COMMIT_DEADLINE.toNanos(); ) {
            Gtids executed = log.end();
            session.beginSnapshot();
            if (source.flavor() == Flavor.MySql && executed.covers(needed)) {
                return new Snapshot(executed, log.status(settings).end());
            }
            if (source.flavor() == Flavor.MariaDb && snapshotOffset(session).isAtOrAfter(end)) {
                return new Snapshot(Gtids.parse(Flavor.MariaDb, ""), snapshotOffset(session));
            }
            session.execute("ROLLBACK");
            Thread.sleep(TICK.toMillis());
        }
        throw new ProblemException(
                Problem.transientFault(
                        "CommitPending",
                        "A transaction is in the binlog and is still not committed, so no table can be read. Check semi-synchronous replication."));
    }

    private static Log.Offset snapshotOffset(Session session) throws SQLException {
        List<Session.Line> status = session.lines("SHOW STATUS LIKE 'Binlog\\_snapshot\\_%'");
        return new Log.Offset(status.get(0).text(1), status.get(1).number(1));
    }

    Optional<String> checkFilter(TableName table, String filter) throws SQLException {
        try (Session session = connector.open();
                Statement statement = session.statement()) {
            session.beginSnapshot();
            ResultSet plan =
                    statement.executeQuery("EXPLAIN " + (source.flavor() == Flavor.MySql ? "FORMAT=TRADITIONAL " : "")
                            + "SELECT * FROM " + from(table, filter));
            return plan.next() && "ALL".equals(plan.getString("type"))
                    ? Optional.of("No index serves the filter of " + table + ", so the whole table is read.")
                    : Optional.empty();
        } catch (SQLException e) {
            if (MySqlProblems.isUnreachable(e)) {
                throw e;
            }
            if (!ABOUT_THE_TEXT.contains(e.getErrorCode())) {
                throw failed(table, e);
            }
            throw Resend.invalidFilter(
                    table,
                    "is refused. " + requireNonNull(MySqlProblems.explain(e)).message());
        }
    }

    private static String from(TableName table, @Nullable String filter) {
        if (filter != null && !new Tokens(filter).isEnclosable()) {
            throw Resend.invalidFilter(table, "must be one condition, with its brackets, quotes and comments closed.");
        }
        return Names.quote(table) + (filter == null ? "" : " WHERE (\n" + filter + "\n)");
    }
}
