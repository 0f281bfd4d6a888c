package dev.continuo.e2e.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.protocol.Json;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.postgres.Sql;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded tables with awkward names, and changes with awkward values. */
final class RandomTables {
    private static final List<String> PIECES = List.of(
            "a", "B", "7", "_", " ", ".", ",", "\"", "'", "\\", "?", "%s", "$1", "*", ";--", "{", "}", "\t", "\n", "\r",
            "\\N", "\\.", "é", "東", "🎉", "\u0001", "\u2028", "null");
    private static final int LONGEST_NAME_BYTES = 63;

    record Table(TableName name, String key, List<String> columns, List<String> types) {}

    private final Random random;
    private final Map<String, Supplier<String>> values = new TreeMap<>();

    RandomTables(long seed) {
        random = new Random(seed);
        values.put("text", () -> text(12));
        values.put("int8", () -> Long.toString(random.nextLong() >> random.nextInt(64)));
        values.put("float8", () -> Double.toString(Double.longBitsToDouble(random.nextLong())));
        values.put("float4", () -> Float.toString(Float.intBitsToFloat(random.nextInt())));
        values.put(
                "numeric",
                () -> BigDecimal.valueOf(random.nextLong(), random.nextInt(80) - 40)
                        .toPlainString());
        values.put("bool", () -> Boolean.toString(random.nextBoolean()));
        values.put(
                "bytea",
                () -> "\\x" + HexFormat.of().formatHex(text(9).getBytes(UTF_8)) + "00ff".repeat(random.nextInt(2)));
        values.put("date", () -> moment(""));
        values.put("timestamp", () -> moment(clock()));
        values.put("timestamptz", () -> moment(clock() + "+05:45"));
        values.put(
                "interval",
                () -> "%d mons %d days %d microseconds"
                        .formatted(random.nextInt(999) - 500, random.nextInt(999) - 500, random.nextInt()));
        values.put("jsonb", () -> Json.text(Map.of(text(3), List.of(text(5), random.nextLong()))));
        values.put("text[]", () -> "{NULL,\"" + text(6).replace("\\", "\\\\").replace("\"", "\\\"") + "\"}");
    }

    String name() {
        String name = text(8) + random.nextInt(1000);
        return name.getBytes(UTF_8).length <= LONGEST_NAME_BYTES ? name : name();
    }

    Table create(Connection connection, TableName name) throws SQLException {
        List<String> types = new ArrayList<>(values.keySet());
        Collections.shuffle(types, random);
        List<String> columns =
                Stream.generate(this::name).distinct().limit(types.size()).toList();
        String key = columns.get(
                types.indexOf(List.of("text", "bytea", "timestamptz", "int8").get(random.nextInt(4))));
        Sql.execute(connection, "CREATE SCHEMA IF NOT EXISTS " + Sql.identifier(name.schema()));
        Sql.execute(
                connection,
                "CREATE TABLE " + Sql.table(name) + " ("
                        + IntStream.range(0, types.size())
                                .mapToObj(i -> Sql.identifier(columns.get(i)) + " " + types.get(i))
                                .collect(Collectors.joining(", "))
                        + ", PRIMARY KEY (" + Sql.identifier(key) + "))");
        return new Table(name, key, columns, types);
    }

    /** Inserts, updates of any column, the key too, and deletes. */
    void change(Connection connection, Table table, int count) throws SQLException {
        String name = Sql.table(table.name());
        for (int i = 0; i < count; i++) {
            String someRow = " WHERE ctid = (SELECT ctid FROM " + name + " ORDER BY 1 OFFSET " + random.nextInt(20)
                    + " LIMIT 1)";
            int column = random.nextInt(table.columns().size());
            String sql = switch (random.nextInt(5)) {
                case 0 -> "DELETE FROM " + name + someRow;
                case 1, 2 ->
                    "UPDATE " + name + " SET " + Sql.identifier(table.columns().get(column)) + " = "
                            + literal(table, column) + someRow;
                default ->
                    "INSERT INTO " + name + " VALUES ("
                            + IntStream.range(0, table.columns().size())
                                    .mapToObj(each -> literal(table, each))
                                    .collect(Collectors.joining(", "))
                            + ")";
            };
            try {
                Sql.execute(connection, sql);
            } catch (SQLException e) {
                assertThat(e.getSQLState())
                        .as("only a repeated key may fail: %s", e)
                        .isEqualTo("23505");
            }
        }
    }

    private String literal(Table table, int column) {
        return !table.columns().get(column).equals(table.key()) && random.nextInt(8) == 0
                ? "NULL"
                : Sql.literal(values.get(table.types().get(column)).get());
    }

    private String text(int mostPieces) {
        return random.ints(random.nextInt(mostPieces + 1), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(Collectors.joining());
    }

    private String clock() {
        return " %02d:%02d:%02d.%06d"
                .formatted(random.nextInt(24), random.nextInt(60), random.nextInt(60), random.nextInt(1_000_000));
    }

    private String moment(String time) {
        boolean beforeChrist = random.nextInt(4) == 0;
        return "%04d-%02d-%02d%s%s"
                .formatted(
                        1 + random.nextInt(beforeChrist ? 4000 : 20_000),
                        1 + random.nextInt(12),
                        1 + random.nextInt(28),
                        time,
                        beforeChrist ? " BC" : "");
    }
}
