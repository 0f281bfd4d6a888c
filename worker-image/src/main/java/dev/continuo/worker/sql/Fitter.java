package dev.continuo.worker.sql;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sink.Topic;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each table at the source's newest shape, whatever the shape of the events that wait: those are written under
 * the present names. So replicas that are at different places never pull a table back and forth. The caller ends the
 * transaction and unlocks, also after a failure.
 */
final class Fitter<C extends Table.Column, T extends Table<C>> {
    private final SinkConfig config;
    private final Dialect<C, T> dialect;
    private final Targets targets;
    private final Offsets<T> offsets;
    private final FittingsTable fittings;

    Fitter(SinkConfig config, Dialect<C, T> dialect, Offsets<T> offsets) {
        this.config = config;
        this.dialect = dialect;
        this.targets = new Targets(config, dialect);
        this.offsets = offsets;
        this.fittings = new FittingsTable(offsets.own, offsets.sink);
    }

    void prepare(Topic topic, SchemaHistory known, Function<String, SchemaHistory> latest) throws SQLException {
        dialect.lock();
        TableName name = targets.name(topic);
        Optional<T> table = dialect.table(name);
        table.ifPresent(dialect::requireWritable);
        if (known.current().isEmpty()) {
            offsets.bind(topic, name, table.orElse(null), false);
            return;
        }
        Fitting last = fittings.of(topic);
        Target target = target(topic, known, last, latest);
        if (table.isEmpty()) {
            dialect.create(target);
        }
        T found = table.isPresent() ? table.get() : existing(topic);
        boolean another = offsets.bind(topic, name, found, table.isEmpty()) || table.isEmpty();
        found = follow(topic, found, target, another ? null : last);
        // After a change of shape, the next event may still have an earlier key.
        if (target.history().shapes().size() == 1) {
            // A finished copy may have unique indexes, which matter only if an event still waits.
            requireSound(found, target.current(), target, config.finish() == null ? topic.partitions() : 1);
        }
    }

    /** A table that is not ready has positions all the same, so that the others can go on. */
    void leaveUnbound(Topic topic) throws SQLException {
        dialect.lock();
        offsets.addMissing(topic, targets.name(topic), null);
    }

    /** @param marked whether the rows of a keyless table need their operation */
    Fit<T> fit(Batch.Table changes, boolean marked, Function<String, SchemaHistory> latest) throws SQLException {
        dialect.lock();
        Topic topic = changes.topic();
        T table = existing(topic);
        dialect.requireWritable(table);
        Fitting last = fittings.of(topic);
        Target target = target(topic, changes.history(), last, latest);
        target = marked ? target.withOperation() : target;
        table = follow(topic, table, target, last);
        TableSchema shape = target.project(changes.schema());
        if (dialect.admit(table, shape, target)) {
            table = existing(topic);
        }
        dialect.requireColumns(table, shape, target);
        requireSound(table, shape, target, topic.partitions());
        return new Fit<>(target, table);
    }

    /** For a verification, which alters nothing. */
    Fit<T> asItIs(Topic topic, SchemaHistory history) throws SQLException {
        Target target = targets.of(topic, history);
        TableName name = target.name();
        T table = dialect.table(name)
                .orElseThrow(() -> new ProblemException(
                        Problem.blocked("TableNotReady", "The sink has not made table " + name + " yet.")));
        dialect.requireWritable(table);
        Fitting last = fittings.of(topic);
        if (!Alterations.of(
                        dialect, table, target, last == null ? null : last.settledBy(table), offsets.reloadSql(topic))
                .isEmpty()) {
            throw new ProblemException(Problem.blocked(
                    "TableNotReady", "Table " + name + " has yet to follow a change of the source's columns."));
        }
        // Values are read as the table's types, which would hide a difference if they rounded or cut.
        dialect.requireColumns(table, target.current(), target);
        // A mend is one writer, whatever the topic's partitions.
        requireSound(table, target.current(), target, 1);
        return new Fit<>(target, table);
    }

    T existing(Topic topic) throws SQLException {
        Optional<T> table = dialect.table(targets.name(topic));
        Offsets.requireHeld(table.isPresent());
        return table.orElseThrow();
    }

    private void requireSound(T table, TableSchema shape, Target target, int partitions) {
        dialect.requireDurable(table);
        Soundness.require(dialect, table, shape, target, partitions);
    }

    /** Read under the lock, the schema topic shows at least what any other replica has fitted the table to. */
    private Target target(
            Topic topic, SchemaHistory known, @Nullable Fitting last, Function<String, SchemaHistory> latest)
            throws SQLException {
        boolean differs =
                last != null && (last.next() != null || !known.current().equals(Optional.of(last.shape())));
        return targets.of(topic, differs ? latest.apply(topic.name()) : known);
    }

    private T follow(Topic topic, T table, Target target, @Nullable Fitting stored) throws SQLException {
        Fitting last = stored == null ? null : stored.settledBy(table);
        Alterations due = Alterations.of(dialect, table, target, last, offsets.reloadSql(topic));
        if (!due.renames().isEmpty() && config.writing().createTables()) {
            // Another replica's statements have the old names, and one of those may now be another column's.
            offsets.fenceOthers(topic);
        }
        T after = table;
        if (!due.isEmpty()) {
            if (dialect.ddlCommits() && !due.columnsAfter(table).equals(table.columnNames())) {
                // Without this, a crash after two columns have swapped names would have them swapped back.
                fittings.store(
                        topic,
                        last == null ? null : last.before(new Fitting.Next(target.source(), due.columnsAfter(table))));
                offsets.own.connection().commit();
            }
            dialect.alter(table, target, due);
            after = existing(topic);
        }
        Fitting now = Fitting.of(after, target, last);
        if (!due.isEmpty() || !now.equals(stored)) {
            fittings.store(topic, now);
        }
        return after;
    }
}
