package dev.continuo.worker.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/** Turns the inside of a JSON string into UTF-8, a piece at a time, so that a large one is not held as characters. */
public final class JsonString {
    private static final int UNICODE_ESCAPE = 6;

    public interface Receiver<E extends Exception> {
        /** Holds no quote, backslash or control character. */
        void plain(byte[] bytes, int start, int end) throws E;

        /** One byte of what an escape stands for. */
        void escaped(int b) throws E;
    }

    private JsonString() {}

    /** @throws IllegalArgumentException where it is malformed */
    public static <E extends Exception> void unescape(byte[] json, int start, int end, Receiver<E> receiver) throws E {
        int plain = start;
        int at = start;
        while (at < end) {
            byte b = json[at];
            if (b != '\\') {
                require(b < 0 || b >= ' ');
                at++;
                continue;
            }
            receiver.plain(json, plain, at);
            if (json[at + 1] == 'u') {
                at = unicode(json, at, end, receiver);
            } else {
                receiver.escaped(unescape(json[at + 1]));
                at += 2;
            }
            plain = at;
        }
        receiver.plain(json, plain, end);
    }

    private static int unescape(byte letter) {
        return switch (letter) {
            case '"', '\\', '/' -> letter;
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            default -> throw new IllegalArgumentException();
        };
    }

    /** Answers where the escape, or the pair of them, ends. */
    private static <E extends Exception> int unicode(byte[] json, int at, int end, Receiver<E> receiver) throws E {
        char first = codeUnit(json, at, end);
        require(!Character.isLowSurrogate(first));
        int codePoint = first;
        if (Character.isHighSurrogate(first)) {
            char second = codeUnit(json, at + UNICODE_ESCAPE, end);
            require(Character.isLowSurrogate(second));
            codePoint = Character.toCodePoint(first, second);
        }
        for (byte b : Character.toString(codePoint).getBytes(UTF_8)) {
            receiver.escaped(b);
        }
        return at + UNICODE_ESCAPE * Character.charCount(codePoint);
    }

    private static char codeUnit(byte[] json, int at, int end) {
        require(at + UNICODE_ESCAPE <= end && json[at] == '\\' && json[at + 1] == 'u');
        int unit = 0;
        for (int i = at + 2; i < at + UNICODE_ESCAPE; i++) {
            unit = (unit << 4) | HexFormat.fromHexDigit(json[i]);
        }
        return (char) unit;
    }

    private static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw new IllegalArgumentException();
        }
    }
}
