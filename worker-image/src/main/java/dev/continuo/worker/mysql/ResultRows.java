package dev.continuo.worker.mysql;

import dev.continuo.protocol.Json;
import dev.continuo.worker.capture.Database;
import dev.continuo.worker.capture.Form;
import dev.continuo.worker.event.EventWriter;
import dev.continuo.worker.event.Row;
import java.io.IOException;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;

/**
 * Reads a table or a query's result inside a session's snapshot.
 *
 * @param from what follows FROM
 * @param stored whether text is fetched as it is stored, to be converted as the binlog's is
 */
record ResultRows(
        Session session, Decoding decoding, String from, boolean stored, long estimate, EventWriter.Stamp stamp)
        implements Database.Rows {
    // A filter can scan for long between two rows. The guard's connection notices a dead server sooner.
    static final Duration SILENCE_DEADLINE = Duration.ofHours(1);
    private static final int FETCHED_ROWS = 8;
    private static final Pattern SEPARATOR = Pattern.compile("[- :.]");

    @Override
    public Form form() {
        return decoding.definition().form();
    }

    @Override
    public void read(Visitor visitor) throws SQLException, IOException, InterruptedException {
        List<Column> columns = decoding.definition().columns();
        session.deadline(SILENCE_DEADLINE);
        session.execute("SET character_set_results = " + (stored ? "NULL" : "utf8mb4"));
        // It is not closed after a failure, since the driver would first fetch every row that is left.
        Statement statement = session.statement();
        statement.setFetchSize(FETCHED_ROWS);
        ResultSet result = statement.executeQuery(columns.stream()
                .map(ResultRows::selected)
                .collect(Collectors.joining(", ", "SELECT ", " FROM " + from)));
        Row row = new Row(columns.size());
        while (result.next()) {
            row.clear();
            for (int i = 0; i < columns.size(); i++) {
                try {
                    cell(result, columns.get(i), row, i);
                } catch (Inexact why) {
                    decoding.reject(why, row, i, false);
                }
            }
            visitor.visit(row);
        }
        statement.close();
    }

    private static String selected(Column column) {
        String name = Names.quote(column.name());
        return switch (column.kind()) {
            // Without ZEROFILL's zeros.
            case TinyInt, SmallInt, MediumInt, Int, BigInt, Decimal, Year -> name + " + 0";
            // The server would round a FLOAT to six digits.
            case Float, Double -> name + " * 1e0";
            // The driver would change a zero date.
            case Date, DateTime, Timestamp, Time, Uuid, Enum, Set -> "CONVERT(" + name + " USING utf8mb4)";
            case Bit -> "CAST(" + name + " AS UNSIGNED)";
            case Address -> "CAST(" + name + " AS BINARY)";
            case Text, Binary, Json, Unsupported -> name;
        };
    }

    private void cell(ResultSet result, Column column, Row row, int index) throws SQLException {
        switch (column.kind()) {
            case Text, Binary, Address -> {
                byte[] bytes = result.getBytes(index + 1);
                if (bytes != null && column.kind() == Column.Kind.Text) {
                    decoding.charsets().decode(column.charset(), bytes, 0, bytes.length, row, index);
                } else if (bytes != null) {
                    byte[] text = Values.binary(bytes, 0, bytes.length, 0);
                    row.set(index, text, 0, text.length);
                }
            }
            default -> {
                String text = result.getString(index + 1);
                row.set(index, text == null ? null : rewritten(column, text));
            }
        }
    }

    private String rewritten(Column column, String text) {
        return switch (column.kind()) {
            case Float -> Values.real((float) Double.parseDouble(text));
            case Double -> Values.doublePrecision(Double.parseDouble(text));
            case Bit -> Values.bits(new BigInteger(text).toByteArray(), column.length());
            case Date, DateTime, Timestamp -> {
                int[] parts = numbers(text);
                String date = decoding.date(parts[0], parts[1], parts[2]);
                yield column.kind() == Column.Kind.Date
                        ? date
                        : date + " " + Values.timeOfDay(parts[3], parts[4], parts[5], micros(text))
                                + (column.kind() == Column.Kind.Timestamp ? "+00" : "");
            }
            case Time -> {
                boolean negative = text.startsWith("-");
                int[] parts = numbers(text.substring(negative ? 1 : 0));
                yield Values.duration(negative, parts[0], parts[1], parts[2], micros(text));
            }
            default -> text;
        };
    }

    private static int[] numbers(String text) {
        return SEPARATOR.splitAsStream(text).mapToInt(Integer::parseInt).toArray();
    }

    private static int micros(String text) {
        int point = text.indexOf('.');
        return point < 0 ? 0 : Integer.parseInt((text.substring(point + 1) + "00000").substring(0, 6));
    }
}
