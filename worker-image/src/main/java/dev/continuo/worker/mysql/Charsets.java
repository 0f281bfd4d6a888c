package dev.continuo.worker.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.worker.event.Row;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Turns stored text into UTF-8. Java's tables differ from the server's, so all but Unicode is converted by the server. */
final class Charsets {
    static final String UTF8 = "utf8";
    private static final int BYTE_VALUES = 256;
    private static final Map<String, Charset> UNICODE = Map.of(
            UTF8,
            UTF_8,
            "ucs2",
            UTF_16BE,
            "utf16",
            UTF_16BE,
            "utf16le",
            UTF_16LE,
            "utf32",
            Charset.forName("UTF-32BE"));

    private final Session session;
    /** The character of each byte. Empty for a set with several bytes to a character. */
    private final Map<String, String> tables = new ConcurrentHashMap<>();

    Charsets(Session session) {
        this.session = session;
    }

    void decode(String charset, byte[] bytes, int start, int length, Row row, int column) throws SQLException {
        Charset unicode = UNICODE.get(charset);
        if (charset.equals(UTF8)) {
            if (!isAscii(bytes, start, length)) {
                strictly(UTF_8, bytes, start, length);
            }
            row.set(column, bytes, start, length);
        } else if (unicode != null) {
            // Java's UTF-32 takes a leading U+FEFF for a byte order mark.
            boolean marked = charset.equals("utf32")
                    && length >= 4
                    && ByteBuffer.wrap(bytes).getInt(start) == 0xfeff;
            row.set(column, (marked ? "\ufeff" : "") + strictly(unicode, bytes, start, length));
        } else {
            row.set(column, legacy(charset, Arrays.copyOfRange(bytes, start, start + length)));
        }
    }

    private String legacy(String charset, byte[] bytes) throws SQLException {
        String table = table(charset);
        String text;
        if (!table.isEmpty()) {
            char[] chars = new char[bytes.length];
            for (int i = 0; i < chars.length; i++) {
                chars[i] = table.charAt(bytes[i] & 0xff);
            }
            text = new String(chars);
        } else {
            text = isAscii(bytes, 0, bytes.length) ? new String(bytes, US_ASCII) : convert(charset, bytes);
        }
        // The server puts a question mark for what it cannot convert.
        long marks =
                IntStream.range(0, bytes.length).filter(i -> bytes[i] == '?').count();
        if (text.chars().filter(c -> c == '?').count() != marks || text.isEmpty() != (bytes.length == 0)) {
            throw invalid();
        }
        return text;
    }

    private String table(String charset) throws SQLException {
        String table = tables.get(charset);
        if (table == null) {
            boolean single = session.value(
                            "SELECT MAX(MAXLEN) FROM information_schema.CHARACTER_SETS WHERE CHARACTER_SET_NAME = ?",
                            charset)
                    .equals("1");
            StringBuilder all = new StringBuilder();
            if (single) {
                // One at a time, since the server refuses a whole text for one byte that it does not know.
                String each = IntStream.range(0, BYTE_VALUES)
                        .mapToObj(b -> "IFNULL(" + conversion(charset, new byte[] {(byte) b}) + ", '?')")
                        .collect(Collectors.joining(", "));
                session.lines("SELECT " + each)
                        .get(0)
                        .values()
                        .forEach(one -> all.append(one.length() == 1 ? one : "?"));
            }
            table = all.toString();
            tables.put(charset, table);
        }
        return table;
    }

    private String convert(String charset, byte[] bytes) throws SQLException {
        return session.value("SELECT " + conversion(charset, bytes));
    }

    private static String conversion(String charset, byte[] bytes) {
        return "CONVERT(CONVERT(X'" + HexFormat.of().formatHex(bytes) + "' USING " + Names.quote(charset)
                + ") USING utf8mb4)";
    }

    private static String strictly(Charset charset, byte[] bytes, int start, int length) {
        try {
            return charset.newDecoder()
                    .decode(ByteBuffer.wrap(bytes, start, length))
                    .toString();
        } catch (CharacterCodingException e) {
            throw invalid();
        }
    }

    private static boolean isAscii(byte[] bytes, int start, int length) {
        for (int i = start; i < start + length; i++) {
            if (bytes[i] < 0) {
                return false;
            }
        }
        return true;
    }

    private static Inexact invalid() {
        return new Inexact("it has bytes that are no Unicode character in its character set", false);
    }
}
