package dev.continuo.worker.mysql;

import com.github.shyiko.mysql.binlog.event.deserialization.AbstractRowsEventDataDeserializer;
import dev.continuo.protocol.Json;
import dev.continuo.worker.capture.Form;
import dev.continuo.worker.event.Row;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;

/** Reads one table's row images from the binlog. Debezium's own reader makes a zero date null before anything can see it. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
final class LogRows {
    private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4};
    private static final int[] MICROS_PER_UNIT = {0, 10_000, 100, 1};

    private final Decoding decoding;
    private final TableMap map;
    private final Form form;

    /** The map must fit the definition. */
    LogRows(Decoding decoding, TableMap map) {
        this.decoding = decoding;
        this.map = map;
        this.form = decoding.definition().form();
    }

    Form form() {
        return form;
    }

    boolean isFor(Definition definition, TableMap other) {
        return decoding.definition().equals(definition) && map.equals(other);
    }

    /** Reads the bitmap of an image's columns, and answers whether it has them all. */
    boolean isWhole(ByteBuffer in) {
        return bitmap(in).nextClearBit(0) >= map.fields().size();
    }

    private BitSet bitmap(ByteBuffer in) {
        return BitSet.valueOf(bytes(in, (map.fields().size() + 7) / 8));
    }

    Row read(ByteBuffer in, boolean old) throws SQLException {
        List<Column> columns = decoding.definition().columns();
        BitSet nulls = bitmap(in);
        Row row = new Row(columns.size());
        for (int i = nulls.nextClearBit(0); i < map.fields().size(); i = nulls.nextClearBit(i + 1)) {
            try {
                if (i < columns.size()) {
                    cell(in, columns.get(i), map.fields().get(i), row, i);
                } else {
                    // A hidden hash.
                    in.getLong();
                }
            } catch (Inexact why) {
                decoding.reject(why, row, i, old);
            }
        }
        return row;
    }

    private void cell(ByteBuffer in, Column column, TableMap.Field field, Row row, int index) throws SQLException {
        switch (column.kind()) {
            case Text, Binary, Address, Uuid, Json -> sized(in, column, field, row, index);
            default -> row.set(index, fixed(in, column, field));
        }
    }

    private void sized(ByteBuffer in, Column column, TableMap.Field field, Row row, int index) throws SQLException {
        boolean bounded = field.type() == TableMap.STRING || field.type() == TableMap.VARCHAR;
        int length = (int) little(in, bounded ? (field.size() > 255 ? 2 : 1) : field.size());
        int start = in.position();
        in.position(start + length);
        switch (column.kind()) {
            case Text -> decoding.charsets().decode(column.charset(), in.array(), start, length, row, index);
            case Json -> row.set(index, JsonText.of(in.array(), start, length));
            case Uuid -> {
                ByteBuffer whole = ByteBuffer.allocate(16).put(in.array(), start, length);
                row.set(index, new UUID(whole.getLong(0), whole.getLong(8)).toString());
            }
            default -> {
                byte[] text =
                        Values.binary(in.array(), start, length, field.type() == TableMap.STRING ? field.size() : 0);
                row.set(index, text, 0, text.length);
            }
        }
    }

    private String fixed(ByteBuffer in, Column column, TableMap.Field field) {
        int size = field.size();
        return switch (column.kind()) {
            case TinyInt -> integer(in, 1, column);
            case SmallInt -> integer(in, 2, column);
            case MediumInt -> integer(in, 3, column);
            case Int -> integer(in, 4, column);
            case BigInt -> integer(in, 8, column);
            case Decimal ->
                decimal(
                        size,
                        field.scale(),
                        bytes(in, decimalBytes(size - field.scale()) + decimalBytes(field.scale())));
            case Float -> Values.real(in.getFloat());
            case Double -> Values.doublePrecision(in.getDouble());
            case Bit -> Values.bits(bytes(in, (size + 7) / 8), size);
            case Year -> {
                int year = in.get() & 0xff;
                yield Integer.toString(year == 0 ? 0 : 1900 + year);
            }
            case Date -> {
                int packed = (int) little(in, 3);
                yield decoding.date(packed >> 9, packed >> 5 & 15, packed & 31);
            }
            case DateTime -> dateTime(big(in, 5) - (1L << 39), micros(in, size));
            case Timestamp -> timestamp(big(in, 4), micros(in, size));
            case Time -> time(in, (size + 1) / 2);
            case Enum -> label(column, (int) little(in, size));
            case Set -> {
                long members = little(in, size);
                yield BitSet.valueOf(new long[] {members}).stream()
                        .mapToObj(bit -> label(column, bit + 1))
                        .collect(Collectors.joining(","));
            }
            default -> throw new IllegalStateException(column.kind() + " has no fixed size");
        };
    }

    /** Number zero is what the server stores for a value that is no label. */
    private static String label(Column column, int number) {
        if (number > column.labels().size()) {
            throw new Inexact("its label is not in the schema history", false);
        }
        return number == 0 ? "" : column.labels().get(number - 1);
    }

    private static String integer(ByteBuffer in, int bytes, Column column) {
        long value = little(in, bytes);
        int unused = Long.SIZE - 8 * bytes;
        return column.unsigned() ? Long.toUnsignedString(value) : Long.toString(value << unused >> unused);
    }

    static String decimal(int precision, int scale, byte[] packed) {
        return AbstractRowsEventDataDeserializer.asBigDecimal(precision, scale, packed)
                .setScale(scale)
                .toPlainString();
    }

    private static int decimalBytes(int digits) {
        return digits / 9 * 4 + BYTES_FOR_DIGITS[digits % 9];
    }

    private String dateTime(long packed, int micros) {
        int months = (int) (packed >> 22);
        int rest = (int) packed;
        return decoding.date(months / 13, months % 13, rest >> 17 & 31) + " "
                + Values.timeOfDay(rest >> 12 & 31, rest >> 6 & 63, rest & 63, micros);
    }

    private String timestamp(long seconds, int micros) {
        LocalDateTime utc = LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC);
        return (seconds == 0 && micros == 0
                        ? decoding.date(0, 0, 0)
                        : decoding.date(utc.getYear(), utc.getMonthValue(), utc.getDayOfMonth()))
                + " " + Values.timeOfDay(utc.getHour(), utc.getMinute(), utc.getSecond(), micros) + "+00";
    }

    /** The whole and its fraction are one signed number. */
    private static String time(ByteBuffer in, int fractionBytes) {
        int shift = 8 * fractionBytes;
        long packed = big(in, 3 + fractionBytes) - (1L << (23 + shift));
        int whole = (int) (Math.abs(packed) >> shift);
        int fraction = (int) (Math.abs(packed) & ((1L << shift) - 1));
        return Values.duration(
                packed < 0, whole >> 12, whole >> 6 & 63, whole & 63, fraction * MICROS_PER_UNIT[fractionBytes]);
    }

    private static int micros(ByteBuffer in, int digits) {
        int bytes = (digits + 1) / 2;
        return (int) big(in, bytes) * MICROS_PER_UNIT[bytes];
    }

    static long little(ByteBuffer in, int bytes) {
        long value = 0;
        for (int i = 0; i < bytes; i++) {
            value |= (in.get() & 0xffL) << (8 * i);
        }
        return value;
    }

    private static long big(ByteBuffer in, int bytes) {
        long value = 0;
        for (int i = 0; i < bytes; i++) {
            value = value << 8 | (in.get() & 0xffL);
        }
        return value;
    }

    private static byte[] bytes(ByteBuffer in, int count) {
        byte[] bytes = new byte[count];
        in.get(bytes);
        return bytes;
    }
}
