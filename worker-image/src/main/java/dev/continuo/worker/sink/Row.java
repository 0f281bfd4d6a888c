package dev.continuo.worker.sink;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.continuo.worker.event.JsonCursor;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** Where each column's JSON value lies in a change. One row is read again and again, for changes of one schema. */
public final class Row {
    private static final byte[] BEFORE = "before".getBytes(US_ASCII);
    private static final byte[] AFTER = "after".getBytes(US_ASCII);
    private static final byte[] OP = "op".getBytes(US_ASCII);
    private static final byte[] SOURCE = "source".getBytes(US_ASCII);
    private static final byte[] TS_MS = "ts_ms".getBytes(US_ASCII);
    private static final byte[] LSN = "lsn".getBytes(US_ASCII);
    private static final byte[] NULL = "null".getBytes(US_ASCII);
    private static final int ABSENT = -1;

    private final List<String> names;
    private final byte[][] jsonNames;
    private final int[] keyColumns;
    private final boolean[] inKey;
    private final byte[][] arrays;
    private final int[] starts;
    private final int[] ends;
    private char op;
    private int present;

    public Row(TableSchema schema) {
        names = schema.columns().stream().map(TableSchema.Column::name).toList();
        jsonNames =
                names.stream().map(JsonStringEncoder.getInstance()::quoteAsUTF8).toArray(byte[][]::new);
        keyColumns = schema.key().stream().mapToInt(names::indexOf).toArray();
        inKey = new boolean[names.size()];
        Arrays.stream(keyColumns).forEach(column -> inKey[column] = true);
        arrays = new byte[names.size()][];
        starts = new int[names.size()];
        ends = new int[names.size()];
    }

    /** A delete has the columns of the record's key alone. */
    public void read(Change change) {
        read(change, false);
    }

    /** A delete also has whatever values the event has from before it. */
    public void readWithBefore(Change change) {
        read(change, true);
    }

    private void read(Change change, boolean before) {
        clear();
        op = change.value() == null ? 'd' : readEnvelope(new JsonCursor(change.value()));
        if (deleted()) {
            clear();
            if (before && change.value() != null) {
                JsonCursor json = new JsonCursor(change.value());
                if (enterField(json, BEFORE) && json.peek() == '{') {
                    readColumns(json, false);
                }
            }
        }
        if (!complete() && keyColumns.length > 0) {
            JsonCursor key = new JsonCursor(change.key());
            readColumns(key, true);
            key.expectEnd();
        }
        for (int column : keyColumns) {
            if (!has(column) || isNull(column)) {
                throw new RejectedException(names.get(column), "its key lacks a value");
            }
        }
    }

    /** Also lets go of the last change, which may be large. */
    public void clear() {
        Arrays.fill(starts, ABSENT);
        Arrays.fill(arrays, NULL);
        present = 0;
    }

    public boolean deleted() {
        return op == 'd';
    }

    public char op() {
        return op;
    }

    /** The event's operation, or 0 where it cannot be read. */
    static char op(ByteBuffer event) {
        try {
            JsonCursor json = new JsonCursor(event);
            return enterField(json, OP) ? skipLetter(json) : 0;
        } catch (RejectedException e) {
            return 0;
        }
    }

    private static char skipLetter(JsonCursor json) {
        int start = json.position();
        json.skipValue();
        return json.position() - start == "\"c\"".length() ? (char) json.bytes()[start + 1] : 0;
    }

    /** Whether every column is there. One that is not must keep its value. */
    public boolean complete() {
        return present == starts.length;
    }

    public boolean has(int column) {
        return starts[column] != ABSENT;
    }

    public boolean isNull(int column) {
        return Arrays.equals(arrays[column], starts[column], ends[column], NULL, 0, NULL.length);
    }

    public byte[] bytes(int column) {
        return arrays[column];
    }

    /** Where the value starts in {@link #bytes}; for a string, at its opening quote. */
    public int start(int column) {
        return starts[column];
    }

    public int end(int column) {
        return ends[column];
    }

    /** Answers the operation. */
    private char readEnvelope(JsonCursor json) {
        char found = 0;
        boolean hasAfter = false;
        json.openObject();
        while (json.nextField()) {
            if (json.nameIs(AFTER) && json.peek() == '{') {
                readColumns(json, false);
                hasAfter = true;
            } else if (json.nameIs(OP)) {
                found = skipLetter(json);
            } else {
                json.skipValue();
            }
        }
        json.expectEnd();
        if (found != 'd' && !(hasAfter && (found == 'c' || found == 'u' || found == 'r'))) {
            throw new RejectedException(null, "it is neither a delete, nor a read, create or update with a row");
        }
        return found;
    }

    private void readColumns(JsonCursor json, boolean key) {
        json.openObject();
        for (int field = 0; json.nextField(); field++) {
            int likely = key && field < keyColumns.length ? keyColumns[field] : field;
            int column =
                    likely < jsonNames.length && json.nameIs(jsonNames[likely]) ? likely : names.indexOf(json.name());
            if (column < 0 || (key && !inKey[column])) {
                throw new RejectedException(
                        null, "its " + (key ? "key" : "row") + " has a field that its schema lacks");
            }
            if (json.peek() == '{' || json.peek() == '[') {
                throw new RejectedException(names.get(column), "the value is a JSON object or array");
            }
            present += has(column) ? 0 : 1;
            arrays[column] = json.bytes();
            starts[column] = json.position();
            json.skipValue();
            ends[column] = json.position();
        }
    }

    /** When the source committed the event. An event that does not say gets the stand-in. */
    static long commitMillis(ByteBuffer event, long otherwise) {
        return sourceNumber(event, TS_MS, otherwise);
    }

    static long sourcePosition(ByteBuffer event, long otherwise) {
        return sourceNumber(event, LSN, otherwise);
    }

    private static long sourceNumber(ByteBuffer event, byte[] name, long otherwise) {
        try {
            JsonCursor json = new JsonCursor(event);
            if (!enterField(json, SOURCE) || !enterField(json, name)) {
                return otherwise;
            }
            int start = json.position();
            json.skipValue();
            return Long.parseLong(new String(json.bytes(), start, json.position() - start, US_ASCII));
        } catch (RejectedException | NumberFormatException e) {
            return otherwise;
        }
    }

    private static boolean enterField(JsonCursor json, byte[] name) {
        json.openObject();
        while (json.nextField()) {
            if (json.nameIs(name)) {
                return true;
            }
            json.skipValue();
        }
        return false;
    }
}
