package dev.continuo.worker.mysql.sink;

import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.JsonString;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.Row;
import java.util.Arrays;
import java.util.Base64;

/** Reads an event's value: bytes as they are, and anything else as text in UTF-8. */
final class EventValue implements JsonString.Receiver<RuntimeException> {
    private final byte[] bytes;
    private int length;

    private EventValue(int mostBytes) {
        bytes = new byte[mostBytes];
    }

    /** The value must be there, and not null. */
    static byte[] of(Row row, int index, TableSchema.Column column) {
        byte[] json = row.bytes(index);
        int start = row.start(index);
        int end = row.end(index);
        Encoding encoding = column.encoding();
        if (json[start] != '"') {
            if (encoding != Encoding.Integer && encoding != Encoding.Float && encoding != Encoding.Boolean) {
                throw new RejectedException(column.name(), "the value is not a JSON string");
            }
            return Arrays.copyOfRange(json, start, end);
        }
        try {
            EventValue text = new EventValue(end - start - 2);
            JsonString.unescape(json, start + 1, end - 1, text);
            byte[] whole = text.length == text.bytes.length ? text.bytes : Arrays.copyOf(text.bytes, text.length);
            return encoding == Encoding.Binary ? Base64.getDecoder().decode(whole) : whole;
        } catch (IllegalArgumentException e) {
            throw new RejectedException(column.name(), "the value is not well-formed for the encoding " + encoding);
        }
    }

    @Override
    public void plain(byte[] from, int start, int end) {
        System.arraycopy(from, start, bytes, length, end - start);
        length += end - start;
    }

    @Override
    public void escaped(int b) {
        bytes[length++] = (byte) b;
    }
}
