package dev.continuo.worker.event;

import dev.continuo.protocol.Json;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Finds where the fields of JSON objects lie, and copies nothing. Jackson would hold each string as characters, which
 * for the largest event is more than a worker's heap can spare.
 */
public final class JsonCursor {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101_0101_0101_0101L;

    private final byte[] bytes;
    private final int limit;
    private int at;
    private int nameStart;
    private int nameEnd;
    private boolean justOpened;

    // Kafka hands out slices of heap arrays; the offset is accounted for.
    @SuppressWarnings("ByteBufferBackingArray")
    public JsonCursor(ByteBuffer json) {
        bytes = json.array();
        at = json.arrayOffset() + json.position();
        limit = at + json.remaining();
    }

    public byte[] bytes() {
        return bytes;
    }

    /** Where the present field's name begins, after its quote. */
    public int nameStart() {
        return nameStart;
    }

    public int position() {
        return at;
    }

    /** Skips white space, and answers the byte after it. */
    public byte peek() {
        // The source's own events have no white space.
        return at < limit && bytes[at] > ' ' ? bytes[at] : peekPastSpace();
    }

    private byte peekPastSpace() {
        skipSpace();
        if (at >= limit) {
            throw malformed();
        }
        return bytes[at];
    }

    public void openObject() {
        expect('{');
        justOpened = true;
    }

    /** Moves to the next field's value, or past the end of the object. */
    public boolean nextField() {
        boolean first = justOpened;
        justOpened = false;
        if (peek() == '}') {
            at++;
            return false;
        }
        if (!first) {
            expect(',');
        }
        expect('"');
        nameStart = at;
        at = pastString(at);
        nameEnd = at - 1;
        expect(':');
        peek();
        return true;
    }

    /** Compares the field's name as it is written, escapes and all. */
    public boolean nameIs(byte[] name) {
        return Arrays.equals(bytes, nameStart, nameEnd, name, 0, name.length);
    }

    public String name() {
        try {
            return Json.MAPPER.readValue(bytes, nameStart - 1, nameEnd - nameStart + 2, String.class);
        } catch (IOException e) {
            throw malformed();
        }
    }

    public void skipValue() {
        byte first = peek();
        if (first == '"') {
            at = pastString(at + 1);
        } else if (first == '{' || first == '[') {
            at = pastNested(at + 1);
        } else if (inLiteral(first)) {
            at = pastLiteral(at + 1);
        } else {
            throw malformed();
        }
    }

    public void expectEnd() {
        skipSpace();
        if (at < limit) {
            throw malformed();
        }
    }

    private int pastLiteral(int from) {
        int i = from;
        while (i < limit && inLiteral(bytes[i])) {
            i++;
        }
        return i;
    }

    private int pastNested(int from) {
        int depth = 1;
        int i = from;
        while (i < limit) {
            byte b = bytes[i++];
            if (b == '"') {
                i = pastString(i);
            } else if (b == '{' || b == '[') {
                depth++;
            } else if (b == '}' || b == ']') {
                if (--depth == 0) {
                    return i;
                }
            } else if (b != ':' && b != ',' && !inLiteral(b) && !isSpace(b)) {
                break;
            }
        }
        throw malformed();
    }

    private int pastString(int from) {
        for (int i = nextSpecial(from); i < limit; i = nextSpecial(i + 1)) {
            byte b = bytes[i];
            if (b == '"') {
                return i + 1;
            }
            if (b == '\\') {
                i++;
            }
        }
        throw malformed();
    }

    private static boolean isSpace(byte b) {
        return b == ' ' || b == '\n' || b == '\r' || b == '\t';
    }

    /** Passes over eight bytes at a time while none is a quote or a backslash. */
    private int nextSpecial(int from) {
        int i = from;
        for (; i <= limit - Long.BYTES; i += Long.BYTES) {
            long word = (long) WORDS.get(bytes, i);
            long found = lowestZeroByte(word ^ (ONES * '"')) | lowestZeroByte(word ^ (ONES * '\\'));
            if (found != 0) {
                return i + Long.numberOfTrailingZeros(found) / Byte.SIZE;
            }
        }
        return i;
    }

    /** Sets the top bit of the lowest byte that is zero, and of none below it. */
    private static long lowestZeroByte(long word) {
        return (word - ONES) & ~word & (ONES << 7);
    }

    private void skipSpace() {
        while (at < limit && isSpace(bytes[at])) {
            at++;
        }
    }

    private void expect(char wanted) {
        if (peek() != wanted) {
            throw malformed();
        }
        at++;
    }

    private static boolean inLiteral(byte b) {
        return (b >= '0' && b <= '9') || (b >= 'a' && b <= 'z') || b == '-' || b == '.' || b == '+' || b == 'E';
    }

    private static RejectedException malformed() {
        return new RejectedException(null, "it is not a well-formed JSON object");
    }
}
