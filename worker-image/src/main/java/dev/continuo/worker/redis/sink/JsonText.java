package dev.continuo.worker.redis.sink;

import dev.continuo.worker.event.JsonString;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.sink.Row;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Reads a value of an event without making characters of it, which for the largest event the heap could not spare. */
final class JsonText {
    private JsonText() {}

    /** A string's UTF-8 without quotes and escapes, or any other value as it is written. */
    static byte[] of(Row row, int column, String name) {
        byte[] json = row.bytes(column);
        int start = row.start(column);
        int end = row.end(column);
        if (json[start] != '"') {
            return Arrays.copyOfRange(json, start, end);
        }
        for (int i = start + 1; i < end - 1; i++) {
            if (json[i] == '\\') {
                try {
                    return unescape(json, start + 1, end - 1);
                } catch (IllegalArgumentException e) {
                    throw new RejectedException(name, "the value has an escape that is no character");
                }
            }
        }
        return Arrays.copyOfRange(json, start + 1, end - 1);
    }

    private static byte[] unescape(byte[] json, int from, int to) {
        ByteBuffer text = ByteBuffer.allocate(to - from);
        JsonString.unescape(json, from, to, new JsonString.Receiver<RuntimeException>() {
            @Override
            public void plain(byte[] bytes, int start, int end) {
                text.put(bytes, start, end - start);
            }

            @Override
            public void escaped(int b) {
                text.put((byte) b);
            }
        });
        return Arrays.copyOf(text.array(), text.position());
    }
}
