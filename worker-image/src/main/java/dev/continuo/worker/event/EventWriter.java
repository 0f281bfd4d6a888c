package dev.continuo.worker.event;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.protocol.Json;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.runtime.ProblemException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** Writes the keys and events of one table in one shape. Threads may share it, each with its own buffer. */
public final class EventWriter {
    private static final int LONGEST_QUOTED_KEY = 200;
    private static final byte[] BEFORE = "{\"before\":".getBytes(US_ASCII);
    private static final byte[] AFTER = ",\"after\":".getBytes(US_ASCII);
    private static final byte[] SNAPSHOT = ",\"snapshot\":\"true\",\"txId\":null".getBytes(US_ASCII);
    private static final byte[] STREAM = ",\"snapshot\":\"false\",\"txId\":".getBytes(US_ASCII);
    private static final byte[] LSN = ",\"lsn\":".getBytes(US_ASCII);
    private static final byte[] TIME = ",\"ts_ms\":".getBytes(US_ASCII);
    private static final byte[] OP = "},\"op\":\"".getBytes(US_ASCII);

    public enum Op {
        READ('r'),
        CREATE('c'),
        UPDATE('u'),
        DELETE('d');

        private final char code;

        Op(char code) {
            this.code = code;
        }
    }

    /** The fields of {@code source} that are the same for a whole pipeline. */
    public record Origin(String connector, String name, String database) {}

    /** Where and when a change was committed, or a snapshot taken. */
    public record Stamp(long transactionId, long lsn, long millis) {
        /** In place of a transaction. */
        public static final long SNAPSHOT = 0;
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Tail(Stamp stamp, long now, byte[] json) {}

    private final TableSchema schema;
    private final List<Header> headers;
    private final byte[][] names;
    private final Encoding[] encodings;
    private final int[] allColumns;
    private final int[] keyColumns;
    private final byte[] source;
    private volatile @Nullable Tail lastTail;

    public EventWriter(TableSchema schema, Origin origin) {
        this.schema = schema;
        headers = List.of(new RecordHeader(TableSchema.HEADER, schema.id().getBytes(US_ASCII)));
        List<String> columns =
                schema.columns().stream().map(TableSchema.Column::name).toList();
        names = columns.stream()
                .map(name -> (Json.text(name) + ":").getBytes(UTF_8))
                .toArray(byte[][]::new);
        encodings = schema.columns().stream().map(TableSchema.Column::encoding).toArray(Encoding[]::new);
        allColumns = IntStream.range(0, columns.size()).toArray();
        keyColumns = schema.key().stream().mapToInt(columns::indexOf).toArray();
        source = (",\"source\":{\"connector\":" + Json.text(origin.connector()) + ",\"name\":"
                        + Json.text(origin.name())
                        + ",\"db\":" + Json.text(origin.database()) + ",\"schema\":"
                        + Json.text(schema.table().schema())
                        + ",\"table\":" + Json.text(schema.table().table()))
                .getBytes(UTF_8);
    }

    public TableSchema schema() {
        return schema;
    }

    public byte[] key(Row row, JsonBuffer out) {
        out.reset();
        try {
            object(row, keyColumns, out);
        } catch (JsonBuffer.LimitException e) {
            throw tooLarge(schema.table(), "that is itself too long", out.limit());
        }
        return out.take();
    }

    /**
     * @param key null for an append-only table
     * @param wholeBefore whether {@code before} has every column, or only the key
     */
    public ProducerRecord<byte[], byte[]> event(
            Op op,
            byte @Nullable [] key,
            @Nullable Row before,
            boolean wholeBefore,
            @Nullable Row after,
            Stamp stamp,
            JsonBuffer out) {
        long now = System.currentTimeMillis();
        out.reset();
        try {
            out.put(BEFORE);
            object(before, wholeBefore ? allColumns : keyColumns, out);
            out.put(AFTER);
            object(after, allColumns, out);
            tail(op, stamp, now, out);
        } catch (JsonBuffer.LimitException e) {
            throw tooLarge(schema.table(), key == null ? "(none)" : new String(key, UTF_8), out.limit());
        }
        return new ProducerRecord<>(schema.topic(), null, now, key, out.take(), headers);
    }

    /** The delete of a row that is known only by its key on the topic. */
    public ProducerRecord<byte[], byte[]> deleteOf(byte[] key, Stamp stamp, JsonBuffer out) {
        long now = System.currentTimeMillis();
        out.reset();
        out.put(BEFORE);
        out.put(key);
        out.put(AFTER);
        out.ascii("null");
        tail(Op.DELETE, stamp, now, out);
        return new ProducerRecord<>(schema.topic(), null, now, key, out.take(), headers);
    }

    /** Thousands of a snapshot's rows share one tail, which is half of each event. */
    @SuppressWarnings("ReferenceEquality") // A snapshot has one stamp object, and a miss costs only time.
    private void tail(Op op, Stamp stamp, long now, JsonBuffer out) {
        Tail known = lastTail;
        if (op != Op.READ) {
            writeTail(op, stamp, now, out);
        } else if (known != null && known.stamp() == stamp && known.now() == now) {
            out.put(known.json());
        } else {
            int start = out.size();
            writeTail(op, stamp, now, out);
            lastTail = new Tail(stamp, now, out.since(start));
        }
    }

    private void writeTail(Op op, Stamp stamp, long now, JsonBuffer out) {
        out.put(source);
        if (stamp.transactionId() == Stamp.SNAPSHOT) {
            out.put(SNAPSHOT);
        } else {
            out.put(STREAM);
            out.number(stamp.transactionId());
        }
        out.put(LSN);
        out.number(stamp.lsn());
        out.put(TIME);
        out.number(stamp.millis());
        out.put(OP);
        out.put(op.code);
        out.put('"');
        out.put(TIME);
        out.number(now);
        out.put('}');
    }

    public static ProblemException tooLarge(TableName table, String key, int limit) {
        String shown = key.length() > LONGEST_QUOTED_KEY ? key.substring(0, LONGEST_QUOTED_KEY) + "…" : key;
        return new ProblemException(Problem.blocked(
                "EventTooLarge",
                "The event for the row of " + table + " with the key " + shown + " is larger than the limit of "
                        + limit + " bytes. Nothing is lost: raise spec.topics.maxEventSize, and the worker's memory"
                        + " with it."));
    }

    private void object(@Nullable Row row, int[] columns, JsonBuffer out) {
        if (row == null) {
            out.ascii("null");
            return;
        }
        out.put('{');
        boolean first = true;
        for (int column : columns) {
            if (row.isUnavailable(column)) {
                continue;
            }
            if (!first) {
                out.put(',');
            }
            first = false;
            out.put(names[column]);
            try {
                row.write(column, encodings[column], out);
            } catch (IllegalArgumentException e) {
                throw new ProblemException(Problem.blocked(
                        "UnreadableValue",
                        "A value in column " + schema.columns().get(column).name() + " of " + schema.table()
                                + " cannot be sent exactly: " + e.getMessage() + "."));
            }
        }
        out.put('}');
    }
}
