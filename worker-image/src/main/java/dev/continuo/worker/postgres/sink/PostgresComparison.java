package dev.continuo.worker.postgres.sink;

import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Problem;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Comparison;
import dev.continuo.worker.sink.Position;
import dev.continuo.worker.sink.Topic;
import dev.continuo.worker.sink.UnverifiableException;
import dev.continuo.worker.sql.CatchUps;
import dev.continuo.worker.sql.KeyText;
import dev.continuo.worker.sql.LettersTable;
import dev.continuo.worker.sql.Offsets;
import dev.continuo.worker.sql.RecordReader;
import dev.continuo.worker.sql.SqlDestination;
import dev.continuo.worker.sql.Target;
import dev.continuo.worker.sql.Watchdog;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.ServerErrorMessage;

/** Compares a table with its topic inside PostgreSQL, and mends it. */
final class PostgresComparison implements Comparison {
    private static final Duration COMPARE_DEADLINE = Duration.ofHours(6);
    private static final int ROWS_PER_STEP = 2_000;
    private static final String DISK_FULL = "53100";
    private static final String TEMP_FILE_LIMIT = "53400";

    /** @param absent null for extra rows */
    private record Group(@Nullable String absent, long rows) {}

    private interface Work<T> {
        T run() throws SQLException;
    }

    private final Connection connection;
    private final Watchdog watchdog;
    private final Offsets<TargetTable> offsets;
    private final LettersTable letters;
    private final Topic topic;
    private final TableSchema shape;
    private final TargetTable table;
    private final ComparisonSql sql;
    private final RecordLoader loader;
    private final CatchUps<TargetTable> catchUps;
    /** Whether a snapshot or a lock keeps the transaction open between calls. */
    private boolean holding;

    private long differences;
    private long tried;

    PostgresComparison(
            Ddl ddl,
            Watchdog watchdog,
            Offsets<TargetTable> offsets,
            LettersTable letters,
            Topic topic,
            Target target,
            TargetTable table)
            throws SQLException {
        this.connection = ddl.connection();
        this.watchdog = watchdog;
        this.letters = letters;
        this.offsets = offsets;
        this.topic = topic;
        this.shape = target.current();
        this.table = table;
        sql = new ComparisonSql(target, table);
        loader = new RecordLoader(connection, target.history(), sql);
        catchUps = new CatchUps<>(offsets);
        ddl.createTemporary(sql.createTables());
        connection.commit();
    }

    @Override
    public Map<TopicPartition, Position> positions() throws SQLException {
        return step("BadRecord", () -> offsets.of(topic, table.name(), table));
    }

    @Override
    public boolean shared() throws SQLException {
        return step("BadRecord", () -> offsets.othersWrite(topic, table));
    }

    @Override
    public void addApplied(List<Change> changes) throws SQLException {
        load(() -> loader.applied(changes, letters.among(changes)));
    }

    @Override
    public void addLater(List<Change> changes) throws SQLException {
        load(() -> loader.later(changes, letters.among(changes)));
    }

    @Override
    public Map<TopicPartition, Position> snapshot() throws SQLException {
        // The lock precedes the snapshot, in which a table that was rewritten since would read as empty.
        return hold("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "ACCESS SHARE");
    }

    /**
     * A batch that has moved its offsets and not yet reached the table waits here, and writes after the mend. Locking the
     * offsets instead could deadlock with the sink.
     */
    @Override
    public Map<TopicPartition, Position> lock() throws SQLException {
        return hold(
                "SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL lock_timeout = '10s';"
                        + " SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off",
                "SHARE ROW EXCLUSIVE");
    }

    private Map<TopicPartition, Position> hold(String settings, String mode) throws SQLException {
        holding = true;
        Sql.execute(connection, settings + "; LOCK TABLE " + Sql.table(table.name()) + " IN " + mode + " MODE");
        boolean same = new Catalog(connection)
                .table(table.name())
                .filter(now -> now.oid() == table.oid() && now.columns().containsAll(table.columns()))
                .isPresent();
        if (!same) {
            throw new ProblemException(Problem.transientFault(
                    "Fenced", "Table " + table.name() + " was altered or replaced while it was being verified."));
        }
        return positions();
    }

    @Override
    public Outcome.Table compare(boolean findExtra, int sampleKeys) throws SQLException {
        holding = false;
        return step("BadRecord", () -> {
            allowLong();
            Sql.execute(connection, "ANALYZE " + ComparisonSql.APPLIED + ", " + ComparisonSql.LATER);
            long[] counts;
            // Not prepared, since an operator's name may hold a question mark.
            try (Statement statement = statement();
                    ResultSet row = statement.executeQuery(sql.compare(findExtra))) {
                row.next();
                counts = new long[] {row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4)};
            }
            differences = counts[1] + counts[2] + counts[3];
            Sql.execute(connection, "ANALYZE " + ComparisonSql.DIFFERENCES);
            List<Outcome.Sample> samples = Sql.rows(connection, sql.samples(Math.max(0, sampleKeys)), this::sample);
            return new Outcome.Table(table.name(), counts[0], counts[1], counts[2], counts[3], 0, samples);
        });
    }

    private Outcome.Sample sample(ResultSet row) throws SQLException {
        List<@Nullable String> key = new ArrayList<>();
        for (int i = 0; i < shape.key().size(); i++) {
            key.add(row.getString(i + 2));
        }
        return Outcome.Sample.of(Outcome.Difference.valueOf(row.getString(1)), KeyText.of(shape, key));
    }

    @Override
    public Step mendSome() throws SQLException {
        holding = false;
        long after = tried;
        tried += ROWS_PER_STEP;
        return step("MendRefused", () -> {
            long due = 0;
            long written = 0;
            for (Group group : Sql.rows(
                    connection, sql.groups(after, tried), row -> new Group(row.getString(1), row.getLong(2)))) {
                String absent = group.absent();
                due += group.rows();
                try (Statement statement = statement()) {
                    written += statement.executeUpdate(
                            absent == null ? sql.deleteExtra(after, tried) : sql.upsert(after, tried, absent));
                }
            }
            return new Step(written, Math.max(0, due - written), tried < differences);
        });
    }

    @Override
    public boolean halted() throws SQLException {
        return step("BadRecord", catchUps::anyExpired);
    }

    @Override
    public void endGap(CatchUp catchUp) throws SQLException {
        holding = false;
        step("MendRefused", () -> {
            allowLong();
            Sql.execute(connection, sql.deleteLater());
            return true;
        });
        catchUps.mended(topic, table, catchUp);
    }

    private void load(Watchdog.Work work) throws SQLException {
        step("BadRecord", () -> {
            watchdog.within(SqlDestination.WRITE_DEADLINE, work);
            return true;
        });
    }

    private Statement statement() throws SQLException {
        Statement statement = connection.createStatement();
        statement.setEscapeProcessing(false);
        return statement;
    }

    /** Until the step ends. */
    private void allowLong() throws SQLException {
        Sql.execute(connection, "SET LOCAL statement_timeout = " + COMPARE_DEADLINE.toMillis());
        connection.setNetworkTimeout(Runnable::run, (int)
                COMPARE_DEADLINE.plus(SqlDestination.CHECK_DEADLINE).toMillis());
    }

    /** Commits unless something is held. The server's own words about a value may quote it, so they are left out. */
    private <T> T step(String refusedReason, Work<T> work) throws SQLException {
        try {
            T result = work.run();
            if (!holding) {
                connection.commit();
            }
            connection.setNetworkTimeout(Runnable::run, (int) SqlDestination.WRITE_DEADLINE.toMillis());
            return result;
        } catch (SQLException e) {
            String state = Objects.requireNonNullElse(e.getNextException(), e).getSQLState();
            if (DISK_FULL.equals(state) || TEMP_FILE_LIMIT.equals(state)) {
                throw new UnverifiableException(
                        "DestinationFull",
                        "The destination has no room for the temporary copy of " + topic.name()
                                + ". Free some of its disk or raise temp_file_limit, and verify again.");
            }
            ServerErrorMessage refusal = Refusals.of(e);
            if (refusal == null) {
                throw e;
            }
            throw RecordReader.refused(refusedReason, table.name(), topic, Refusals.describe(refusal, shape, table));
        }
    }
}
