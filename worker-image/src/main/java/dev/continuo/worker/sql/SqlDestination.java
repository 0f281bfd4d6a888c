package dev.continuo.worker.sql;

import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Destination;
import dev.continuo.worker.sink.LetterLedger;
import dev.continuo.worker.sink.Metadata;
import dev.continuo.worker.sink.Position;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sink.Topic;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;

/** A SQL database as a sink's destination. Each method is a transaction or several, and leaves none open. */
public abstract class SqlDestination<C extends Table.Column, T extends Table<C>, W extends ChangeWriter>
        implements Destination {
    public static final Duration WRITE_DEADLINE = Duration.ofSeconds(60);
    public static final Duration CHECK_DEADLINE = Duration.ofSeconds(20);

    /** How long a table is trusted not to have been altered by someone else. */
    private static final Duration FIT_LIFETIME = Duration.ofSeconds(5);

    protected record Fitted<T, W>(TableSchema schema, T table, W writer, long atNanos) {}

    protected final Connection connection;
    private final Dialect<C, T> dialect;
    private final Offsets<T> offsets;
    private final Function<String, SchemaHistory> latest;
    private final Watchdog watchdog;
    private final Fitter<C, T> fitter;
    private final LettersTable letters;
    private final CatchUps<T> catchUps;
    private final Map<String, Fitted<T, W>> fitted = new HashMap<>();

    protected SqlDestination(
            Dialect<C, T> dialect, Offsets<T> offsets, SinkConfig config, Function<String, SchemaHistory> latest)
            throws SQLException {
        this.connection = offsets.connection;
        this.dialect = dialect;
        this.offsets = offsets;
        this.latest = latest;
        fitter = new Fitter<>(config, dialect, offsets);
        catchUps = new CatchUps<>(offsets);
        connection.setAutoCommit(false);
        dialect.lock();
        offsets.provide();
        offsets.own.provide(OwnTables.Kind.Shapes);
        letters = LettersTable.open(offsets, config.deadLetters());
        connection.commit();
        dialect.unlock();
        watchdog = new Watchdog(connection);
    }

    protected abstract W writer(TableSchema schema, T table, Target target);

    protected abstract void commit(Batch batch) throws SQLException;

    protected abstract void rollBack() throws SQLException;

    /**
     * Where a change or its table is at fault, rolls back and throws what says so. Otherwise returns.
     *
     * @param fit that of the batch's first table. A batch of several changes is split and tried again.
     */
    protected abstract void throwIfRefused(SQLException failure, Fitted<T, W> fit, Batch batch) throws SQLException;

    @Override
    public void prepare(Topic topic, SchemaHistory schemas) throws SQLException {
        fitted.remove(topic.name());
        try {
            fitter.prepare(topic, schemas, latest);
        } catch (ProblemException e) {
            connection.rollback();
            fitter.leaveUnbound(topic);
            commitAndUnlock();
            throw e;
        }
        commitAndUnlock();
    }

    @Override
    public LetterLedger letters() {
        return letters;
    }

    @Override
    public Map<TopicPartition, Position> positions() throws SQLException {
        Map<TopicPartition, Position> positions = offsets.all();
        connection.commit();
        return positions;
    }

    @Override
    public Map<TopicPartition, CatchUp> catchUps() throws SQLException {
        Map<TopicPartition, CatchUp> all = catchUps.all();
        connection.commit();
        return all;
    }

    @Override
    public void noteCaughtUp(Map<TopicPartition, CatchUp> reached) throws SQLException {
        catchUps.reached(reached);
        connection.commit();
    }

    @Override
    public void noteExpired(TopicPartition partition, CatchUp seen) throws SQLException {
        catchUps.expire(partition, seen);
        connection.commit();
    }

    @Override
    public Map<TopicPartition, Position> claim(Collection<TopicPartition> partitions) throws SQLException {
        Map<TopicPartition, Position> positions = offsets.claim(partitions);
        for (Map.Entry<TopicPartition, Position> one : positions.entrySet()) {
            // Its table may have been altered while another replica had it.
            fitted.remove(one.getKey().topic());
            letters.forgetFrom(one.getKey(), one.getValue().nextOffset());
        }
        connection.commit();
        return positions;
    }

    @Override
    public void check(Collection<TopicPartition> held) throws SQLException {
        connection.setNetworkTimeout(Runnable::run, (int) CHECK_DEADLINE.toMillis());
        offsets.check(held);
        connection.commit();
        connection.setNetworkTimeout(Runnable::run, (int) WRITE_DEADLINE.toMillis());
    }

    @Override
    public void abort() {
        watchdog.abort();
    }

    @Override
    public void close() {
        watchdog.close();
    }

    @Override
    public void write(Batch batch) throws SQLException {
        write(batch, false);
    }

    @Override
    public void replay(Batch batch) throws SQLException {
        write(batch, true);
    }

    private void write(Batch batch, boolean replay) throws SQLException {
        List<Fitted<T, W>> fits = new ArrayList<>();
        try {
            for (Batch.Table table : batch.tables()) {
                fits.add(fit(table));
            }
        } catch (ProblemException e) {
            connection.rollback();
            dialect.unlock();
            throw e;
        }
        watchdog.within(WRITE_DEADLINE, () -> {
            try {
                offsets.advance(batch.advances());
                if (replay) {
                    takeLetters(batch.tables().get(0), fits.get(0).writer());
                }
                for (int i = 0; i < fits.size(); i++) {
                    fits.get(i).writer().write(batch.tables().get(i));
                }
                commit(batch);
            } catch (RejectedException | ProblemException e) {
                rollBack();
                throw e;
            } catch (SQLException e) {
                if (!fits.isEmpty()) {
                    throwIfRefused(e, fits.get(0), batch);
                }
                throw e;
            }
        });
    }

    private void takeLetters(Batch.Table table, W writer) throws SQLException {
        writer.requireReplayable(table);
        List<Long> records = table.changes().stream().map(Change::offset).toList();
        Offsets.requireHeld(letters.take(table.changes().get(0).partition(), records) == records.size());
    }

    /** In a transaction of its own, since DDL may commit, and a new enum label cannot be used in the one that adds it. */
    private Fitted<T, W> fit(Batch.Table changes) throws SQLException {
        Fitted<T, W> known = fitted.get(changes.topic().name());
        boolean marked = changes.schema().key().isEmpty()
                && (known == null || known.table().column(Metadata.OP.column()).isEmpty())
                && changes.hasUpdatesOrDeletes();
        if (known != null && !marked && known.schema().equals(changes.schema())) {
            if (System.nanoTime() - known.atNanos() < FIT_LIFETIME.toNanos()) {
                return known;
            }
            if (fitter.existing(changes.topic()).equals(known.table())) {
                return remember(changes, known.table(), known.writer());
            }
        }
        Fit<T> fit = fitter.fit(changes, marked, latest);
        commitAndUnlock();
        return remember(changes, fit.table(), writer(changes.schema(), fit.table(), fit.target()));
    }

    private Fitted<T, W> remember(Batch.Table changes, T table, W writer) {
        Fitted<T, W> fit = new Fitted<>(changes.schema(), table, writer, System.nanoTime());
        fitted.put(changes.topic().name(), fit);
        return fit;
    }

    private void commitAndUnlock() throws SQLException {
        connection.commit();
        dialect.unlock();
    }
}
