package dev.continuo.worker.mysql.sink;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.mysql.Names;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Metadata;
import dev.continuo.worker.sql.ChangeWriter;
import dev.continuo.worker.sql.Target;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes changes by statements of many rows, which the server applies in their order. */
final class RowWriter extends ChangeWriter {
    private static final int FEWEST_TO_FOLD = 2;

    /** A soft delete. */
    private record Mark(List<byte @Nullable []> key, List<byte @Nullable []> metadata) {}

    private final Link link;
    private final String table;
    private final List<TableSchema.Column> sources;
    private final RowStatements statements;

    private final List<MySqlColumn> written;
    private final List<MySqlColumn> key;
    private final List<MySqlColumn> metadataColumns;
    private final ManyRows.Form upsert;

    RowWriter(Link link, TableSchema schema, MySqlTable table, Target target) {
        super(schema, table, target, FEWEST_TO_FOLD);
        this.link = link;
        this.table = Names.quote(table.name());
        sources = target.project(schema).columns();
        statements = new RowStatements(link, table.name());
        written = IntStream.of(placement.written())
                .mapToObj(i -> table.column(sources.get(i).name()).orElseThrow())
                .toList();
        key = IntStream.of(placement.key())
                .mapToObj(i -> table.column(sources.get(i).name()).orElseThrow())
                .toList();
        metadataColumns = placement.metadata().stream()
                .map(one -> table.column(one.column()).orElseThrow())
                .toList();
        List<String> all =
                names(Stream.concat(metadataColumns.stream(), written.stream()).toList());
        // The source sends a row again unless it is null in the columns that its last event lacks.
        upsert = mode.append() ? statements.insert(all) : statements.upsert(all, keyNames(), placement.lacking());
    }

    List<String> keyNames() {
        return names(key);
    }

    @Override
    protected void append(List<Change> events) throws SQLException {
        ManyRows inserts = new ManyRows(link, upsert);
        for (Change change : events) {
            read(change);
            addRow(inserts, change);
        }
        inserts.flush();
    }

    /** Keys keep the place of their first change. That is mostly the key's order, in which InnoDB inserts fastest. */
    @Override
    protected Set<ByteBuffer> writeAsSet(Batch.Table changes) throws SQLException {
        Map<ByteBuffer, Change> last = new LinkedHashMap<>(changes.changes().size() * 2);
        changes.changes().forEach(change -> last.put(change.key(), change));
        Set<ByteBuffer> incomplete = new HashSet<>();
        ManyRows deletes = new ManyRows(link, statements.delete(keyNames()));
        ManyRows upserts = new ManyRows(link, upsert);
        for (Change change : last.values()) {
            read(change);
            if (row.deleted()) {
                addKey(deletes, change);
            } else if (row.complete()) {
                addRow(upserts, change);
            } else {
                incomplete.add(change.key());
            }
        }
        deletes.flush();
        upserts.flush();
        return incomplete;
    }

    /** Each run of upserts, and each run of deletes, is one statement. */
    @Override
    protected void writeInOrder(List<Change> changes) throws SQLException {
        ManyRows deletes = new ManyRows(link, statements.delete(keyNames()));
        ManyRows upserts = new ManyRows(link, upsert);
        List<Mark> marks = new ArrayList<>();
        for (Change change : changes) {
            read(change);
            if (!goesByKey(change)) {
                deletes.flush();
                mark(marks);
                if (row.complete()) {
                    addRow(upserts, change);
                } else {
                    upserts.flush();
                    writePart(change);
                }
                continue;
            }
            upserts.flush();
            if (!mode.soft()) {
                addKey(deletes, change);
                continue;
            }
            marks.add(new Mark(keyValues(), metadataValues(change)));
            if (marks.size() == RowStatements.MOST_ALTERNATIVES) {
                mark(marks);
            }
        }
        upserts.flush();
        deletes.flush();
        mark(marks);
    }

    private void addRow(ManyRows rows, Change change) throws SQLException {
        SqlText text = rows.next(change.bytes());
        List<byte @Nullable []> metadata = metadataValues(change);
        for (int i = 0; i < metadata.size(); i++) {
            text.add(metadataColumns.get(i), metadata.get(i)).add(",");
        }
        for (int i = 0; i < written.size(); i++) {
            text.add(i == 0 ? "" : ",")
                    .add(written.get(i), value(written.get(i), placement.written()[i]));
        }
    }

    private void addKey(ManyRows deletes, Change change) throws SQLException {
        SqlText text = deletes.next(change.key().remaining());
        if (key.size() == 1) {
            text.add(key.get(0), keyValues().get(0));
        } else {
            assign(text, key, keyValues(), " AND ");
        }
    }

    /** The columns that the change lacks keep their values. An upsert would fail where one of them is NOT NULL. */
    private void writePart(Change change) throws SQLException {
        List<MySqlColumn> columns = new ArrayList<>(metadataColumns);
        List<byte @Nullable []> values = new ArrayList<>(metadataValues(change));
        for (int i = 0; i < written.size(); i++) {
            if (row.has(placement.written()[i])) {
                columns.add(written.get(i));
                values.add(value(written.get(i), placement.written()[i]));
            }
        }
        SqlText update = assign(new SqlText().add("UPDATE " + table + " SET "), columns, values, ", ");
        placement.lacking().forEach(column -> update.add(", " + Names.quote(column) + " = DEFAULT"));
        if (assign(update.add(" WHERE "), key, keyValues(), " AND ").run(link) == 0) {
            assign(new SqlText().add("INSERT INTO " + table + " SET "), columns, values, ", ")
                    .run(link);
        }
    }

    /** Writes the soft deletes, and empties the list. Of two for one key, the first counts. */
    private void mark(List<Mark> marks) throws SQLException {
        if (marks.isEmpty()) {
            return;
        }
        SqlText update = new SqlText().add("UPDATE " + table + " SET ");
        for (int i = 0; i < metadataColumns.size(); i++) {
            update.add((i == 0 ? "" : ", ") + Names.quote(metadataColumns.get(i).name()) + " = CASE");
            for (Mark mark : marks) {
                assign(update.add(" WHEN "), key, mark.key(), " AND ")
                        .add(" THEN ")
                        .add(metadataColumns.get(i), mark.metadata().get(i));
            }
            update.add(" END");
        }
        update.add(" WHERE " + RowStatements.isLive("") + " AND (false");
        marks.forEach(mark -> assign(update.add(" OR "), key, mark.key(), " AND "));
        update.add(")").run(link);
        marks.clear();
    }

    private static SqlText assign(
            SqlText text, List<MySqlColumn> columns, List<byte @Nullable []> values, String separator) {
        for (int i = 0; i < columns.size(); i++) {
            text.add((i == 0 ? "" : separator) + Names.quote(columns.get(i).name()) + " = ")
                    .add(columns.get(i), values.get(i));
        }
        return text;
    }

    private byte @Nullable [] value(MySqlColumn column, int index) {
        return column.value(row, index, sources.get(index));
    }

    private List<byte @Nullable []> keyValues() {
        List<byte @Nullable []> values = new ArrayList<>(key.size());
        for (int i = 0; i < key.size(); i++) {
            values.add(value(key.get(i), placement.key()[i]));
        }
        return values;
    }

    private List<byte @Nullable []> metadataValues(Change change) {
        List<@Nullable String> texts = metadata(change);
        List<byte @Nullable []> values = new ArrayList<>(texts.size());
        for (int i = 0; i < texts.size(); i++) {
            MySqlColumn column = metadataColumns.get(i);
            String text = texts.get(i);
            // The worker's clock has more digits than a column, and its time is not a value of the source's.
            int point = text == null ? -1 : text.indexOf('.');
            if (text != null && point >= 0) {
                int scale = column.columnType().scale();
                text = text.substring(0, scale == 0 ? point : Math.min(text.length(), point + 1 + scale));
            }
            values.add(column.exact(
                    placement.metadata().get(i) == Metadata.DELETED ? Encoding.Boolean : Encoding.Text,
                    text == null ? null : text.getBytes(US_ASCII)));
        }
        return values;
    }

    private static List<String> names(List<MySqlColumn> columns) {
        return columns.stream().map(MySqlColumn::name).toList();
    }
}
