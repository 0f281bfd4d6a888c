package dev.continuo.worker.mysql.sink;

import static java.util.stream.Collectors.joining;

import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Problem;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.mysql.Names;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Comparison;
import dev.continuo.worker.sink.Position;
import dev.continuo.worker.sink.Topic;
import dev.continuo.worker.sink.UnverifiableException;
import dev.continuo.worker.sql.CatchUps;
import dev.continuo.worker.sql.Fit;
import dev.continuo.worker.sql.LettersTable;
import dev.continuo.worker.sql.Placement;
import dev.continuo.worker.sql.RecordReader;
import dev.continuo.worker.sql.SqlDestination;
import dev.continuo.worker.sql.Target;
import dev.continuo.worker.sql.Watchdog;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** Compares a table with its topic, and mends it. */
final class MySqlComparison implements Comparison {
    private static final Duration COMPARE_DEADLINE = Duration.ofHours(6);
    private static final int ROWS_PER_STEP = 2_000;
    private static final int BYTES_PER_STEP = 16 << 20;
    private static final Set<Integer> FULL = Set.of(1021, 1114);

    private record Due(long number, int differs, boolean readable, long bytes) {}

    private interface Work<T> {
        T run() throws SQLException;
    }

    private final Link link;
    private final Watchdog watchdog;
    private final MySqlOffsets offsets;
    private final LettersTable letters;
    private final Topic topic;
    private final Target target;
    private final MySqlTable table;
    private final DifferenceSearch.Columns columns;
    private final RecordReader reader;
    private final LastRecords records;

    /** Whether a snapshot or a lock keeps the transaction open between calls. */
    private boolean holding;

    MySqlComparison(
            Link link, Watchdog watchdog, MySqlOffsets offsets, LettersTable letters, Topic topic, Fit<MySqlTable> fit)
            throws SQLException {
        this.link = link;
        this.watchdog = watchdog;
        this.offsets = offsets;
        this.letters = letters;
        this.topic = topic;
        target = fit.target();
        table = fit.table();
        Placement placement = Placement.of(target.current(), table, target);
        columns = new DifferenceSearch.Columns(columns(placement.written()), columns(placement.key()));
        reader = new RecordReader(target.history(), placement.written(), placement.key());
        records = new LastRecords(link, topic, columns.key(), reader);
        link.connection().commit();
    }

    private List<MySqlColumn> columns(int[] indexes) {
        return IntStream.of(indexes)
                .mapToObj(i ->
                        table.column(target.source().columns().get(i).name()).orElseThrow())
                .toList();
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
        load(changes, false);
    }

    @Override
    public void addLater(List<Change> changes) throws SQLException {
        load(changes, true);
    }

    private void load(List<Change> changes, boolean later) throws SQLException {
        step("BadRecord", () -> {
            watchdog.within(SqlDestination.WRITE_DEADLINE, () -> records.add(changes, letters.among(changes), later));
            return true;
        });
    }

    @Override
    public Map<TopicPartition, Position> snapshot() throws SQLException {
        link.connection().setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
        return hold();
    }

    @Override
    public Map<TopicPartition, Position> lock() throws SQLException {
        offsets.lock(topic);
        return hold();
    }

    /** Reading the table keeps it from being altered until the transaction ends. */
    private Map<TopicPartition, Position> hold() throws SQLException {
        holding = true;
        link.execute("SELECT 1 FROM " + Names.quote(table.name()) + " LIMIT 1");
        if (new Catalog(link)
                .table(table.name())
                .filter(now ->
                        now.stamp().equals(table.stamp()) && now.columns().containsAll(table.columns()))
                .isEmpty()) {
            throw new ProblemException(Problem.transientFault(
                    "Fenced", "Table " + table.name() + " was altered or replaced while it was being verified."));
        }
        return positions();
    }

    @Override
    public Outcome.Table compare(boolean findExtra, int sampleKeys) throws SQLException {
        holding = false;
        Outcome.Table found = step("BadRecord", () -> {
            link.deadline(COMPARE_DEADLINE);
            return new DifferenceSearch(link, target, columns, records, reader, sampleKeys).run(findExtra);
        });
        link.connection().setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        return found;
    }

    @Override
    public Step mendSome() throws SQLException {
        holding = false;
        return step("MendRefused", () -> {
            List<Due> due = link.rows(
                    "SELECT n, differs, state <> 'Unreadable', length(record) FROM " + records.aliased()
                            + " WHERE differs > 0 ORDER BY differs, n LIMIT " + (ROWS_PER_STEP + 1),
                    row -> new Due(row.getLong(1), row.getInt(2), row.getBoolean(3), row.getLong(4)));
            int taken = 0;
            for (long bytes = 0; taken < Math.min(due.size(), ROWS_PER_STEP) && bytes < BYTES_PER_STEP; taken++) {
                bytes += due.get(taken).bytes();
            }
            List<Due> some = due.subList(0, taken);
            List<Long> extra = numbers(some, one -> one.differs() == LastRecords.EXTRA);
            long written = (extra.isEmpty() ? 0L : remove(LastRecords.among(LastRecords.EXTRA, extra)))
                    + write(numbers(some, one -> one.differs() == LastRecords.OTHERWISE && one.readable()));
            records.update("differs = 0", LastRecords.EXTRA, extra);
            records.update(
                    "differs = 0", LastRecords.OTHERWISE, numbers(some, one -> one.differs() == LastRecords.OTHERWISE));
            return new Step(written, taken - written, taken < due.size());
        });
    }

    private static List<Long> numbers(List<Due> due, Predicate<Due> which) {
        return due.stream().filter(which).map(Due::number).toList();
    }

    private int write(List<Long> numbers) throws SQLException {
        if (numbers.isEmpty()) {
            return 0;
        }
        Map<TableSchema, List<Change>> byShape = new LinkedHashMap<>();
        link.stream(
                "SELECT " + LastRecords.RECORD + " FROM " + records.aliased() + " WHERE "
                        + LastRecords.among(LastRecords.OTHERWISE, numbers) + " ORDER BY r.n",
                row -> {
                    Change change = records.change(row);
                    byShape.computeIfAbsent(change.schema(), unused -> new ArrayList<>())
                            .add(change);
                });
        for (Map.Entry<TableSchema, List<Change>> run : byShape.entrySet()) {
            RowWriter writer = new RowWriter(link, run.getKey(), table, target);
            watchdog.within(
                    SqlDestination.WRITE_DEADLINE,
                    () -> writer.write(new Batch.Table(topic, run.getKey(), target.history(), run.getValue())));
        }
        return numbers.size();
    }

    /** A soft delete has no event here to take metadata from. */
    private int remove(String which) throws SQLException {
        String rows = records.aliased() + " STRAIGHT_JOIN " + Names.quote(table.name()) + " t ON " + records.keysMeet();
        if (!target.mode().soft()) {
            return link.write("DELETE t FROM " + rows + " WHERE " + which, List.of());
        }
        String marks = target.metadataIn(table).stream()
                .map(one -> "t." + one.column() + " = "
                        + switch (one) {
                            case DELETED -> "true";
                            case OP -> "'d'";
                            case PROCESSED_AT -> "utc_timestamp(6)";
                            case SOURCE_TIME, PARTITION, OFFSET -> "NULL";
                        })
                .collect(joining(", "));
        return link.write(
                "UPDATE " + rows + " SET " + marks + " WHERE " + which + " AND " + RowStatements.isLive("t."),
                List.of());
    }

    @Override
    public boolean halted() throws SQLException {
        return step("BadRecord", new CatchUps<>(offsets)::anyExpired);
    }

    @Override
    public void endGap(CatchUp catchUp) throws SQLException {
        holding = false;
        step("MendRefused", () -> {
            link.deadline(COMPARE_DEADLINE);
            return remove("r.state = 'LaterDeleted'");
        });
        new CatchUps<>(offsets).mended(topic, table, catchUp);
    }

    /** Commits unless something is held. The server's own words about a value may quote it, so they are left out. */
    private <T> T step(String refusedReason, Work<T> work) throws SQLException {
        try {
            T result = work.run();
            if (!holding) {
                link.connection().commit();
            }
            link.deadline(SqlDestination.WRITE_DEADLINE);
            return result;
        } catch (RejectedException e) {
            throw RecordReader.refused(refusedReason, table.name(), topic, e);
        } catch (SQLException e) {
            if (FULL.contains(e.getErrorCode())) {
                throw new UnverifiableException(
                        "DestinationFull",
                        "The destination has no room for the temporary copy of " + topic.name()
                                + ". Free some of its disk, and verify again.");
            }
            RejectedException why = Refusals.of(e, table, target.source().key());
            if (why == null) {
                throw e;
            }
            throw RecordReader.refused(refusedReason, table.name(), topic, why);
        }
    }
}
