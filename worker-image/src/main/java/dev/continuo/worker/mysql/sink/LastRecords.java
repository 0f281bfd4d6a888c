package dev.continuo.worker.mysql.sink;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.mysql.Names;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Topic;
import dev.continuo.worker.sql.RecordReader;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A temporary table with the last record of each key, as the topic has it. Only the key is typed, so that keys meet as they
 * do in the target's index, and no earlier record is judged by a type that it was never written to.
 */
final class LastRecords {
    /** What a query selects for {@link #change}. */
    static final String RECORD = "r.shape, r.part, r.place, r.record_key, r.record";

    static final int RECORD_COLUMNS = 5;

    enum State {
        Live,
        /** A dead letter, or a record that a person had the sink skip. Its row shows as a difference. */
        Unreadable,
        Deleted,
        /** From past the snapshot, so neither compared nor mended. */
        Later,
        LaterDeleted
    }

    /** The values of {@code differs}. A mend frees a unique value before it uses it. */
    static final int EXTRA = 1;

    static final int OTHERWISE = 2;

    private static final List<String> COLUMNS =
            List.of("n", "state", "differs", "shape", "part", "place", "record_key", "record");

    private final Link link;
    private final Topic topic;
    private final List<MySqlColumn> key;
    private final RecordReader reader;
    private final String name;
    private final ManyRows.Form upsert;
    private final List<TableSchema> shapes = new ArrayList<>();
    private long count;

    /** Replaces the one before it. */
    LastRecords(Link link, Topic topic, List<MySqlColumn> key, RecordReader reader) throws SQLException {
        this.link = link;
        this.topic = topic;
        this.key = key;
        this.reader = reader;
        TableName table = new TableName(link.database(), SinkTables.PREFIX + "records");
        name = Names.quote(table);
        List<String> keyNames =
                IntStream.range(0, key.size()).mapToObj(i -> "k" + i).toList();
        upsert = new RowStatements(link, table)
                .upsert(Stream.concat(keyNames.stream(), COLUMNS.stream()).toList(), keyNames, List.of());
        try {
            link.execute("DROP TEMPORARY TABLE IF EXISTS " + name);
            link.execute("CREATE TEMPORARY TABLE " + name + " ("
                    + IntStream.range(0, key.size())
                            .mapToObj(i -> "k" + i + " " + key.get(i).typeWithCollation() + " NOT NULL, ")
                            .collect(joining())
                    + "n bigint NOT NULL, state varchar(12) NOT NULL, differs tinyint NOT NULL, shape int, part int, place bigint,"
                    + " record_key longblob, record longblob, PRIMARY KEY (" + Names.quote(keyNames)
                    + "), KEY (differs, n))"
                    + Definitions.tableOptions(link));
        } catch (SQLException e) {
            if (Refusals.isDenied(e)) {
                throw link.lacksPrivilege("create temporary tables", link.database());
            }
            throw e;
        }
    }

    /** For a FROM clause. */
    String aliased() {
        return name + " r";
    }

    /** Records are numbered from 1 to this, in {@code n}. */
    long count() {
        return count;
    }

    /** The condition for joining the target as {@code t}. */
    String keysMeet() {
        return IntStream.range(0, key.size())
                .mapToObj(i -> "t." + Names.quote(key.get(i).name()) + " = r.k" + i)
                .collect(joining(" AND "));
    }

    /** @param lettered a dead letter may hold anything, so of its row only the key is taken, if that can be read */
    void add(List<Change> changes, Predicate<Change> lettered, boolean later) throws SQLException {
        ManyRows rows = new ManyRows(link, upsert);
        try {
            for (Change change : changes) {
                if (!lettered.test(change) || reader.hasKey(change)) {
                    add(rows, change, lettered.test(change), later);
                }
            }
            rows.flush();
        } finally {
            reader.layout().row().clear();
        }
    }

    private void add(ManyRows rows, Change change, boolean lettered, boolean later) throws SQLException {
        List<byte @Nullable []> values = new ArrayList<>();
        State state;
        try {
            boolean readable = reader.read(change);
            RecordReader.Layout layout = reader.layout();
            boolean deleted = readable && layout.row().deleted();
            if (lettered) {
                reader.readKey(change);
            }
            state = later
                    ? (deleted ? State.LaterDeleted : State.Later)
                    : deleted ? State.Deleted : readable && !lettered ? State.Live : State.Unreadable;
            for (int i = 0; i < key.size(); i++) {
                values.add(key.get(i)
                        .value(
                                layout.row(),
                                layout.key()[i],
                                layout.shape().columns().get(layout.key()[i])));
            }
        } catch (RejectedException e) {
            throw RecordReader.badKey(change);
        }
        int shape = shapes.indexOf(change.schema());
        if (shape < 0) {
            shape = shapes.size();
            shapes.add(change.schema());
        }
        begin(rows.next(change.bytes()), values, state, 0)
                .add(shape + "," + change.partition().partition() + "," + change.offset() + ",")
                .add(ColumnType.Family.Bytes, bytes(change.key()))
                .add(",")
                .add(ColumnType.Family.Bytes, state == State.Live ? bytes(requireNonNull(change.value())) : null);
    }

    /** @param keys of rows that the target should not have */
    void addExtra(List<List<byte @Nullable []>> keys) throws SQLException {
        ManyRows rows = new ManyRows(link, upsert);
        for (List<byte @Nullable []> values : keys) {
            begin(rows.next(0), values, State.Deleted, EXTRA).add("NULL,NULL,NULL,NULL,NULL");
        }
        rows.flush();
    }

    private SqlText begin(SqlText text, List<byte @Nullable []> keyValues, State state, int differs) {
        for (int i = 0; i < key.size(); i++) {
            text.add(key.get(i), keyValues.get(i)).add(",");
        }
        count++;
        return text.add(count + ",'" + state + "'," + differs + ",");
    }

    void update(String assignments, int differs, List<Long> numbers) throws SQLException {
        if (!numbers.isEmpty()) {
            link.execute("UPDATE " + aliased() + " SET " + assignments + " WHERE " + among(differs, numbers));
        }
    }

    static String among(int differs, List<Long> numbers) {
        return "r.differs = " + differs + " AND r.n IN ("
                + numbers.stream().map(String::valueOf).collect(joining(",")) + ")";
    }

    /** From a row that begins with {@link #RECORD}. Only a live one has its value. */
    Change change(ResultSet row) throws SQLException {
        byte[] value = row.getBytes(5);
        return new Change(
                new TopicPartition(topic.name(), row.getInt(2)),
                row.getLong(3),
                shapes.get(row.getInt(1)),
                ByteBuffer.wrap(row.getBytes(4)),
                value == null ? null : ByteBuffer.wrap(value));
    }

    private static byte[] bytes(ByteBuffer slice) {
        byte[] bytes = new byte[slice.remaining()];
        slice.duplicate().get(bytes);
        return bytes;
    }
}
