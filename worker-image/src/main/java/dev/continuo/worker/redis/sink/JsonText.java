package dev.continuo.worker.redis.sink;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.sink.Row;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;

/** Reads a value of an event without making characters of it, which for the largest event the heap could not spare. */
final class JsonText {
    private static final int UNIT = "\\u0000".length();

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
        int at = from;
        while (at < to) {
            if (json[at] != '\\') {
                text.put(json[at++]);
            } else if (json[at + 1] != 'u') {
                int known = "\"\\/bfnrt".indexOf(json[at + 1]);
                require(known >= 0);
                text.put((byte) "\"\\/\b\f\n\r\t".charAt(known));
                at += 2;
            } else {
                String units = String.valueOf(unit(json, at, to));
                if (Character.isSurrogate(units.charAt(0))) {
                    units += unit(json, at + UNIT, to);
                    require(Character.isSurrogatePair(units.charAt(0), units.charAt(1)));
                }
                text.put(units.getBytes(UTF_8));
                at += UNIT * units.length();
            }
        }
        return Arrays.copyOf(text.array(), text.position());
    }

    private static char unit(byte[] json, int at, int to) {
        require(at + UNIT <= to && json[at] == '\\' && json[at + 1] == 'u');
        return (char) HexFormat.fromHexDigits(new String(json, at + 2, UNIT - 2, US_ASCII));
    }

    private static void require(boolean valid) {
        if (!valid) {
            throw new IllegalArgumentException();
        }
    }
}
