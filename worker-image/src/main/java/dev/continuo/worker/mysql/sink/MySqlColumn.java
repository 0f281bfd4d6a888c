package dev.continuo.worker.mysql.sink;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.mysql.Names;
import dev.continuo.worker.sink.Row;
import dev.continuo.worker.sql.Table;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A column, and how values go in and come out.
 *
 * @param collation empty unless it holds characters
 * @param plain it has no default, comment or other attribute that a change of type would have to repeat
 */
record MySqlColumn(
        String name,
        ColumnType columnType,
        String collation,
        boolean nullable,
        boolean required,
        boolean generated,
        boolean plain)
        implements Table.Column {

    @Override
    public int number() {
        return 0;
    }

    @Override
    public String type() {
        return columnType.sql();
    }

    boolean comparesExactly() {
        return collation.isEmpty() || collation.endsWith("_nopad_bin") || collation.equals("utf8mb4_0900_bin");
    }

    String typeWithCollation() {
        return type() + (collation.isEmpty() ? "" : " COLLATE " + collation);
    }

    /** The row's value as this column keeps it. One that the row lacks is null. */
    byte @Nullable [] value(Row row, int index, TableSchema.Column source) {
        return exact(
                source.encoding(),
                index < 0 || !row.has(index) || row.isNull(index) ? null : EventValue.of(row, index, source));
    }

    /** In place of a null, the server would count on in an AUTO_INCREMENT column. */
    byte @Nullable [] exact(Encoding encoding, byte @Nullable [] value) {
        if (value == null && !nullable) {
            throw new RejectedException(name, "the column is NOT NULL");
        }
        try {
            return value == null ? null : ExactValues.of(columnType, encoding, value);
        } catch (RejectedException e) {
            throw new RejectedException(name, String.valueOf(e.getMessage()));
        }
    }

    /** What to select for {@link #stored}. The server would write a FLOAT with six digits. */
    String selected(String alias) {
        String column = alias + "." + Names.quote(name);
        return switch (columnType.kind()) {
            case Single -> column + " + 0e0";
            case Bit -> "CAST(" + column + " AS UNSIGNED)";
            case Date, DateTime, Timestamp, Time, Json, Uuid -> "CAST(" + column + " AS CHAR)";
            default -> column;
        };
    }

    /** In the spelling of {@link #value}, unless it is one that no event has, such as the 30th of February. */
    byte @Nullable [] stored(ResultSet row, int index) throws SQLException {
        if (columnType.family() == ColumnType.Family.Number || columnType.family() == ColumnType.Family.Bits) {
            String text = row.getString(index);
            return text == null
                    ? null
                    : switch (columnType.kind()) {
                        case Single, Double ->
                            ExactValues.doubleText(Double.parseDouble(text)).getBytes(US_ASCII);
                        default -> new BigDecimal(text).toPlainString().getBytes(US_ASCII);
                    };
        }
        byte[] bytes = row.getBytes(index);
        boolean temporal =
                columnType.family() == ColumnType.Family.Moment || columnType.family() == ColumnType.Family.Time;
        return bytes != null && temporal && columnType.scale() > 0
                ? new String(bytes, US_ASCII).replaceFirst("\\.?0*$", "").getBytes(US_ASCII)
                : bytes;
    }

    boolean areEqual(byte @Nullable [] one, byte @Nullable [] other) {
        if (one == null || other == null || columnType.kind() != ColumnType.Kind.Json) {
            return Arrays.equals(one, other);
        }
        return JsonValues.areEqual(one, other);
    }
}
