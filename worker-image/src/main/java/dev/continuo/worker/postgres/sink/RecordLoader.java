package dev.continuo.worker.postgres.sink;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Metadata;
import dev.continuo.worker.sink.Row;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sql.RecordReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Predicate;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Puts a topic's records, of any of its shapes, into the tables of {@link ComparisonSql}. */
final class RecordLoader {
    private final Connection connection;
    private final ComparisonSql sql;
    private final RecordReader records;
    private final Parameters parameters = new Parameters();

    RecordLoader(Connection connection, SchemaHistory history, ComparisonSql sql) {
        this.connection = connection;
        this.sql = sql;
        records = new RecordReader(history, sql.written(), sql.key());
    }

    /** @param lettered a dead letter may hold anything, so of its row only the key is taken, if that can be read */
    void applied(List<Change> changes, Predicate<Change> lettered) throws SQLException {
        CopyIn copy = connection
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY " + ComparisonSql.APPLIED + " FROM STDIN");
        ValueText text = new ValueText(true, (bytes, length) -> copy.writeToCopy(bytes, 0, length));
        try {
            for (Change change : changes) {
                try {
                    if (!lettered.test(change) || records.hasKey(change)) {
                        write(change, lettered.test(change), text);
                    }
                } catch (RejectedException e) {
                    throw RecordReader.badKey(change);
                }
            }
            text.flush();
            copy.endCopy();
        } finally {
            records.layout().row().clear();
            Copier.abandon(copy);
        }
    }

    /** Not by COPY: this also runs while the sink waits, and a replica frozen inside COPY is beyond any timeout. */
    void later(List<Change> changes, Predicate<Change> lettered) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement(sql.insertLater())) {
            for (Change change : changes) {
                if (lettered.test(change) && !records.hasKey(change)) {
                    continue;
                }
                try {
                    boolean readable = records.read(change);
                    insert.setLong(records.layout().key().length + 1, change.offset());
                    insert.setBoolean(
                            records.layout().key().length + 2,
                            readable && records.layout().row().deleted());
                    parameters.addBatch(
                            insert,
                            List.of(),
                            records.layout().row(),
                            records.layout().key(),
                            records.layout().shape().columns());
                } catch (RejectedException e) {
                    throw RecordReader.badKey(change);
                }
            }
            insert.executeBatch();
        } finally {
            records.layout().row().clear();
        }
    }

    /** A record that a person had the sink skip is kept as unreadable, so that its row shows as a difference. */
    private void write(Change change, boolean lettered, ValueText text) throws SQLException {
        boolean readable = records.read(change);
        Row row = records.layout().row();
        boolean deleted = readable && row.deleted();
        if (lettered && !deleted) {
            records.readKey(change);
            readable = false;
        }
        for (Metadata column : sql.metadata()) {
            text.ascii(requireNonNullElse(column.text(change, row), "\\N"));
            text.raw('\t');
        }
        boolean complete = true;
        for (int column : records.layout().written()) {
            // A column that the record's shape lacks was null in the source, or the source would have sent the row
            // again.
            boolean present = column >= 0 && row.has(column);
            complete &= present || column < 0;
            if (!present || row.isNull(column)) {
                text.ascii("\\N");
            } else {
                TableSchema.Column described =
                        records.layout().shape().columns().get(column);
                try {
                    text.value(row, column, described);
                } catch (RejectedException e) {
                    if (records.layout().shape().key().contains(described.name())) {
                        throw e;
                    }
                    readable = false;
                }
            }
            text.raw('\t');
        }
        text.ascii(change.offset() + (deleted ? "\tt" : "\tf") + (readable ? "\tf\t" : "\tt\t"));
        if (!complete && !deleted) {
            for (int column : records.layout().written()) {
                text.raw(column < 0 || row.has(column) ? '0' : '1');
            }
        }
        text.raw('\n');
    }
}
