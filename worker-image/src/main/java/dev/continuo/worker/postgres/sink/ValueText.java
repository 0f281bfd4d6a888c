package dev.continuo.worker.postgres.sink;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.JsonString;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.Row;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Base64;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites an event's JSON values as PostgreSQL's input text, through one small buffer. */
final class ValueText implements JsonString.Receiver<SQLException> {
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int BASE64_CHUNK = 16 << 10;
    private static final int LONGEST_DATE = 64;

    private static final byte[] HEX = "0123456789abcdef".getBytes(US_ASCII);
    private static final Pattern ODD_YEAR = Pattern.compile("([+-]?\\d{4,9})(-\\d\\d-\\d\\d[T\\d:.Z]*)");

    interface Output {
        void write(byte[] bytes, int length) throws SQLException;
    }

    private final byte[] buffer = new byte[BUFFER_BYTES];
    private final boolean forCopy;
    private final Output output;
    private int length;

    /** @param forCopy whether to escape as COPY's text format asks */
    ValueText(boolean forCopy, Output output) {
        this.forCopy = forCopy;
        this.output = output;
    }

    /** The value must be there, and not null. */
    void value(Row row, int index, TableSchema.Column column) throws SQLException {
        byte[] json = row.bytes(index);
        int start = row.start(index);
        int end = row.end(index);
        Encoding encoding = column.encoding();
        try {
            if (json[start] != '"') {
                if (encoding != Encoding.Integer && encoding != Encoding.Float && encoding != Encoding.Boolean) {
                    throw new RejectedException(column.name(), "the value is not a JSON string");
                }
                copy(json, start, end);
                return;
            }
            switch (encoding) {
                case Binary -> binary(json, start + 1, end - 1);
                case Date, Timestamp, TimestampUtc -> date(json, start + 1, end - 1);
                default -> JsonString.unescape(json, start + 1, end - 1, this);
            }
        } catch (RejectedException e) {
            throw new RejectedException(column.name(), String.valueOf(e.getMessage()));
        } catch (IllegalArgumentException e) {
            throw new RejectedException(column.name(), "the value is not well-formed for the encoding " + encoding);
        }
    }

    void raw(int b) throws SQLException {
        if (length == buffer.length) {
            flush();
        }
        buffer[length++] = (byte) b;
    }

    void ascii(String plain) throws SQLException {
        for (int i = 0; i < plain.length(); i++) {
            raw(plain.charAt(i));
        }
    }

    void flush() throws SQLException {
        int filled = length;
        length = 0;
        output.write(buffer, filled);
    }

    void discard() {
        length = 0;
    }

    @Override
    public void plain(byte[] bytes, int start, int end) throws SQLException {
        copy(bytes, start, end);
    }

    @Override
    public void escaped(int b) throws SQLException {
        if (b == 0) {
            throw new RejectedException(null, "PostgreSQL cannot store the character U+0000");
        }
        character(b);
    }

    private void character(int b) throws SQLException {
        int special = forCopy ? "\\\n\r\t".indexOf(b) : -1;
        if (special < 0) {
            raw(b);
        } else {
            raw('\\');
            raw("\\nrt".charAt(special));
        }
    }

    private void binary(byte[] json, int start, int end) throws SQLException {
        character('\\');
        raw('x');
        for (int at = start; at < end; at += BASE64_CHUNK) {
            ByteBuffer decoded =
                    Base64.getDecoder().decode(ByteBuffer.wrap(json, at, Math.min(BASE64_CHUNK, end - at)));
            while (decoded.hasRemaining()) {
                byte b = decoded.get();
                raw(HEX[(b >> 4) & 0xf]);
                raw(HEX[b & 0xf]);
            }
        }
    }

    /** PostgreSQL reads ISO 8601 but for its signed years, and has no year 0: that is 1 BC. */
    private void date(byte[] json, int start, int end) throws SQLException {
        require(end > start && end - start <= LONGEST_DATE);
        if (json[start] > '0' && json[start] <= '9') {
            for (int at = start; at < end; at++) {
                require(json[at] >= ' ' && json[at] != '\\');
            }
            copy(json, start, end);
            return;
        }
        String text = new String(json, start, end - start, US_ASCII);
        if (!text.equals("infinity") && !text.equals("-infinity")) {
            Matcher date = ODD_YEAR.matcher(text);
            require(date.matches());
            int year = Integer.parseInt(date.group(1));
            text = String.format(
                    Locale.ROOT,
                    "%04d%s%s",
                    year > 0 ? year : 1 - year,
                    date.group(2).replace('T', ' '),
                    year > 0 ? "" : " BC");
        }
        copy(text.getBytes(US_ASCII), 0, text.length());
    }

    private void copy(byte[] bytes, int start, int end) throws SQLException {
        int at = start;
        while (at < end) {
            if (length == buffer.length) {
                flush();
            }
            int count = Math.min(end - at, buffer.length - length);
            System.arraycopy(bytes, at, buffer, length, count);
            length += count;
            at += count;
        }
    }

    private static void require(boolean wellFormed) {
        if (!wellFormed) {
            throw new IllegalArgumentException();
        }
    }
}
