package dev.continuo.worker.sql;

import dev.continuo.protocol.Json;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.sink.Audit;
import dev.continuo.worker.sink.Comparison;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sink.Topic;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Keeps the outcomes of a sink's verifications in the destination. */
public abstract class SqlAudit<C extends Table.Column, T extends Table<C>> implements Audit {
    private static final int VERSION = 1;

    protected final Connection connection;
    protected final Offsets<T> offsets;
    protected final String sink;
    protected final LettersTable letters;
    protected final Watchdog watchdog;
    private final Fitter<C, T> fitter;
    private final String name;

    protected SqlAudit(Dialect<C, T> dialect, Offsets<T> offsets, SinkConfig config) throws SQLException {
        this.connection = offsets.connection;
        this.offsets = offsets;
        this.sink = offsets.sink;
        name = offsets.own.name(OwnTables.Kind.Verifications);
        fitter = new Fitter<>(config, dialect, offsets);
        connection.setAutoCommit(false);
        dialect.lock();
        offsets.own.provide(OwnTables.Kind.Verifications);
        offsets.own.provide(OwnTables.Kind.Shapes);
        letters = LettersTable.open(offsets, config.deadLetters());
        connection.commit();
        dialect.unlock();
        watchdog = new Watchdog(connection);
    }

    protected abstract Comparison compare(Topic topic, Fit<T> fit) throws SQLException;

    @Override
    public Comparison compare(Topic topic, SchemaHistory schemas) throws SQLException {
        return compare(topic, fitter.asItIs(topic, schemas));
    }

    @Override
    public Optional<Outcome> stored(String verification) throws SQLException {
        List<Outcome> found = Jdbc.rows(
                connection,
                "SELECT version, outcome FROM " + name + " WHERE sink = ? AND name = ?",
                row -> read(row.getInt(1), row.getString(2)),
                sink,
                verification);
        connection.commit();
        return found.stream().findFirst();
    }

    private Outcome read(int version, String json) {
        OwnTables.requireVersion(version, VERSION, "OutcomeUnreadable", "The outcome in " + name);
        return Json.read(json, Outcome.class);
    }

    /** Only the replica that leads calls it. */
    @Override
    public void store(Outcome outcome) throws SQLException {
        connection.rollback();
        if (stored(outcome.name()).isEmpty()) {
            Jdbc.update(
                    connection,
                    "INSERT INTO " + name + " VALUES (?, ?, " + VERSION + ", " + offsets.own.jsonParameter() + ")",
                    sink,
                    outcome.name(),
                    Json.text(outcome));
            connection.commit();
        }
    }

    @Override
    public void abort() {
        watchdog.abort();
    }

    @Override
    public void close() {
        watchdog.close();
    }
}
