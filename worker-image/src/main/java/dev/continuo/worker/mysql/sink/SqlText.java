package dev.continuo.worker.mysql.sink;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.worker.event.RejectedException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that is being put together. Small values go in as literals, and large ones as parameters, which are copied less. */
final class SqlText {
    /** No key is as long, and a parameter would not compare in its column's collation. */
    private static final int LONGEST_LITERAL = 16 << 10;

    private static final int PARAMETER_OVERHEAD = 32;
    private static final int MOST_BYTES_PER_CHAR = 3;

    private final StringBuilder text = new StringBuilder();
    private final List<byte[]> parameters = new ArrayList<>();
    private long parameterBytes;

    SqlText add(String sql) {
        text.append(sql);
        return this;
    }

    /** @param value as {@link ExactValues} gives it */
    SqlText add(ColumnType.Family family, byte @Nullable [] value) {
        if (value == null) {
            return add("NULL");
        }
        if (value.length > LONGEST_LITERAL) {
            parameters.add(value);
            parameterBytes += value.length + PARAMETER_OVERHEAD;
            for (byte b : value) {
                parameterBytes += b == '\'' ? 1 : 0;
            }
            return add(family == ColumnType.Family.Bytes ? "?" : "CONVERT(? USING utf8mb4)");
        }
        switch (family) {
            case Number, Bits -> text.append(new String(value, US_ASCII));
            case Bytes ->
                text.append("x'").append(HexFormat.of().formatHex(value)).append('\'');
            default -> text.append(literal(new String(value, UTF_8)));
        }
        return this;
    }

    SqlText add(MySqlColumn column, byte @Nullable [] value) {
        return add(column.columnType().family(), value);
    }

    /** For a statement of keys, which are never parameters. */
    @Override
    public String toString() {
        return text.toString();
    }

    /** At least what it takes on the wire. */
    long mostBytes() {
        return (long) text.length() * MOST_BYTES_PER_CHAR + parameterBytes;
    }

    /** Answers the rows that it matched. The server would end the connection at a statement that is too long. */
    int run(Link link) throws SQLException {
        String sql = text.toString();
        if (mostBytes() >= link.packetBytes()
                && sql.getBytes(UTF_8).length + parameterBytes + PARAMETER_OVERHEAD >= link.packetBytes()) {
            throw new RejectedException(
                    null,
                    "the row is larger than the destination's max_allowed_packet of " + link.packetBytes() + " bytes");
        }
        return link.write(sql, parameters);
    }

    /**
     * Holds no backslash. A {@link Link} takes one as itself, but the driver does not when it looks for JDBC's escapes in a
     * prepared statement, and would then rewrite braces in the text that follows.
     */
    static String literal(String text) {
        return text.indexOf('\\') < 0
                ? "'" + text.replace("'", "''") + "'"
                : "_utf8mb4 x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }
}
