package dev.continuo.e2e.sink;

import static dev.continuo.e2e.sink.DestinationCase.SIMPLE;
import static dev.continuo.e2e.sink.DestinationCase.halts;
import static dev.continuo.e2e.sink.Replica.shape;
import static dev.continuo.e2e.sink.SinkAuditIT.change;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.SinkConfig.Deletes;
import dev.continuo.protocol.SinkConfig.WriteMode;
import dev.continuo.protocol.SinkConfig.Writing;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.Audit;
import dev.continuo.worker.sink.Comparison;
import dev.continuo.worker.sink.SchemaHistory;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Values and keys, on both servers. */
class MySqlSinkValuesIT {
    private static final String ODD_TEXT = "'); DROP TABLE t; -- \\' ? {fn x} \"`\0\t\r\n Zoë 東京 🎉  \\";

    /** A source's type, the type that is made for it, a value as an event has it, and the server's text for it. */
    private record Sample(String source, String made, Object value, String stored) {}

    /** A source's type, the column's, a value that it keeps, and some that it would change. */
    private record Limit(String source, String column, Object fits, List<Object> others) {}

    private static final List<Sample> SAMPLES = List.of(
            new Sample("boolean", "tinyint", true, "1"),
            new Sample("smallint", "smallint", -32768, "-32768"),
            new Sample("bigint", "bigint", Long.MIN_VALUE, "-9223372036854775808"),
            new Sample("numeric(20,0)", "decimal(20,0)", "18446744073709551615", "18446744073709551615"),
            new Sample("numeric(12,2)", "decimal(12,2)", "-9999999999.90", "-9999999999.90"),
            new Sample("numeric(2,-3)", "decimal(5,0)", "99000", "99000"),
            new Sample("numeric", "decimal(65,30)", "1.23", "1.23" + "0".repeat(28)),
            new Sample("numeric(70,40)", "longtext", "1.50", "1.50"),
            new Sample("real", "float", 1.2345678f, "1.2345677614212036"),
            new Sample("real", "float", Float.MAX_VALUE, "3.4028234663852886e38"),
            new Sample("double precision", "double", 0.1 + 0.2, "0.30000000000000004"),
            new Sample("double precision", "double", -Double.MAX_VALUE, "-1.7976931348623157e308"),
            new Sample("double precision", "double", Double.MIN_VALUE, "5e-324"),
            new Sample("date", "date", "0001-01-01", "0001-01-01"),
            new Sample("date", "date", "0000-00-00", "0000-00-00"),
            new Sample("date", "date", "2024-00-10", "2024-00-10"),
            new Sample(
                    "timestamp without time zone", "datetime(6)", "0000-00-00T00:00:00", "0000-00-00 00:00:00.000000"),
            new Sample(
                    "timestamp without time zone",
                    "datetime(6)",
                    "9999-12-31T23:59:59.999999",
                    "9999-12-31 23:59:59.999999"),
            new Sample("timestamp with time zone", "datetime(6)", "1969-12-31T23:59:50Z", "1969-12-31 23:59:50.000000"),
            new Sample("time without time zone", "time(6)", "24:00:00", "24:00:00.000000"),
            new Sample("interval", "longtext", "P1M-2DT0.000007S", "P1M-2DT0.000007S"),
            new Sample("bit(16)", "bit(16)", "1000000000000011", "32771"),
            new Sample("bytea", "longblob", "AP9cJw==", "00FF5C27"),
            new Sample(
                    "uuid", "char(36)", "3b241101-e2bb-4255-8caf-4136c566a962", "3b241101-e2bb-4255-8caf-4136c566a962"),
            new Sample("character(5)", "varchar(5)", "🎉b   ", "🎉b   "),
            new Sample(
                    "jsonb",
                    "longtext",
                    "{\"f\": 1.10, \"n\": 123456789012345678901234}",
                    "{\"f\": 1.10, \"n\": 123456789012345678901234}"),
            new Sample("integer[]", "longtext", "{1,NULL}", "{1,NULL}"),
            new Sample("text", "longtext", "", ""),
            new Sample("text", "longtext", ODD_TEXT, ODD_TEXT),
            new Sample("text", "longtext", ODD_TEXT.repeat(5000), ODD_TEXT.repeat(5000)),
            new Sample("bytea", "longblob", "AP9c".repeat(30_000), "00FF5C".repeat(30_000)));

    private static final List<Limit> LIMITS = List.of(
            new Limit("bigint", "int", Integer.MIN_VALUE, List.of(2_147_483_648L)),
            new Limit("integer", "tinyint unsigned", 255, List.of(-1, 256)),
            new Limit("numeric", "int", "7.000", List.of("7.5")),
            new Limit("numeric", "decimal(4,2)", "99.990", List.of("0.001", "100", "NaN", "Infinity")),
            new Limit("numeric", "double", "0.1", List.of("0.12345678901234567891", "0.10000000000000001")),
            new Limit("double precision", "float", 0.5, List.of(0.1 + 0.2, 1e300, 1e-300, "NaN", "-Infinity")),
            new Limit("date", "date", "9999-12-31", List.of("infinity", "+12000-01-01", "-0043-03-15", "0000-01-01")),
            new Limit(
                    "timestamp without time zone",
                    "datetime(3)",
                    "2024-02-29T02:30:00.123",
                    List.of("2024-02-29T02:30:00.1234")),
            new Limit("timestamp without time zone", "date", "2024-02-29T00:00:00", List.of("2024-02-29T00:00:01")),
            new Limit(
                    "timestamp with time zone",
                    "timestamp NULL",
                    "2024-02-29T00:00:00Z",
                    List.of("1969-01-01T00:00:00Z")),
            new Limit("interval", "time(1)", "PT-838H-59M-58.5S", List.of("PT839H", "P1D", "PT0.25S")),
            new Limit("text", "varchar(3)", "🎉é ", List.of("abcd", "abc ")),
            new Limit("text", "char(3)", "a", List.of("a ")),
            new Limit("text", "tinytext", "é".repeat(127), List.of("é".repeat(128), "é".repeat(127) + "  ")),
            new Limit("text", "varchar(9) CHARACTER SET latin1", "é", List.of("東")),
            new Limit("text", "enum('new','it''s')", "it's", List.of("NEW", "1", "new ")),
            new Limit("bytea", "binary(2)", "AAE=", List.of("AA==", "AAEC")),
            new Limit(
                    "numeric",
                    "decimal(65,30)",
                    "1.2300",
                    List.of("0." + "0".repeat(39) + "1", "1" + "0".repeat(80), "-Infinity")),
            new Limit("bigint", "double", 1_152_921_504_606_847_000L, List.of(1L << 60)));

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void everyTypeKeepsItsValuesAndVerifiesAsEqual(Flavor flavor) throws Exception {
        MySqlTarget target = MySqlTarget.on(flavor);
        TableSchema shape = numbered(SAMPLES.stream().map(Sample::source).toList());
        Object[] values =
                Stream.concat(Stream.of(1), SAMPLES.stream().map(Sample::value)).toArray();
        Object[] nulls = new Object[values.length];
        nulls[0] = 2;
        try (Replica replica = target.replica(shape);
                Audit audit = target.audit(Writing.DEFAULT)) {
            replica.upsert(values).upsert(nulls).write();
            List<String> columns = target.columns();
            for (int i = 0; i < SAMPLES.size(); i++) {
                Sample sample = SAMPLES.get(i);
                assertThat(columns.get(i + 1)).isEqualTo("c" + i + " " + sample.made());
                String read = switch (sample.made()) {
                    case "longblob" -> "hex(c%d)";
                    case "float", "double" -> "c%d + 0e0";
                    case "bit(16)" -> "c%d + 0";
                    default -> "concat(c%d)";
                };
                assertThat(target.lines("SELECT " + read.formatted(i) + " FROM t ORDER BY id"))
                        .as(sample.source())
                        .containsExactly(sample.stored(), "null");
            }

            Comparison comparison = audit.compare(MySqlTarget.TOPIC, new SchemaHistory(List.of(shape)));
            comparison.addApplied(List.of(change(shape, 0, values), change(shape, 1, nulls)));
            comparison.snapshot();
            Outcome.Table found = comparison.compare(true, 5);
            assertThat(found.samples()).isEmpty();
            assertThat(found.rowsRead()).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void aValueThatWouldBeCutOrRoundedIsRefusedByItsColumn(Flavor flavor) throws Exception {
        MySqlTarget target = MySqlTarget.on(flavor);
        target.execute("CREATE TABLE t (id int PRIMARY KEY"
                + IntStream.range(0, LIMITS.size())
                        .mapToObj(i -> ", c" + i + " " + LIMITS.get(i).column())
                        .collect(joining())
                + ")");
        Object[] fitting =
                Stream.concat(Stream.of(1), LIMITS.stream().map(Limit::fits)).toArray();
        try (Replica replica =
                target.replica(numbered(LIMITS.stream().map(Limit::source).toList()))) {
            replica.upsert(fitting).write();
            List<String> before = target.lines("CHECKSUM TABLE t");
            for (int i = 0; i < LIMITS.size(); i++) {
                for (Object value : LIMITS.get(i).others()) {
                    Object[] values = fitting.clone();
                    values[i + 1] = value;
                    String what = value + " in " + LIMITS.get(i).column();
                    RejectedException why = assertThrows(RejectedException.class, replica.upsert(values)::write, what);
                    assertThat(why.column()).as(what).isEqualTo("c" + i);
                }
            }
            assertThat(target.lines("CHECKSUM TABLE t")).isEqualTo(before);
            assertThat(target.lines("SELECT next_offset FROM _continuo_sink_offsets"))
                    .containsExactly("1");
            assertThat(target.lines("SELECT concat(c10), c15 FROM t")).containsExactly("-838:59:58.5|it's");
        }
    }

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void chosenTypesAreMadeAndStillRoundNothing(Flavor flavor) throws Exception {
        MySqlTarget target = MySqlTarget.on(flavor);
        TableSchema shape = shape("id text", "price numeric", "doc jsonb");
        for (String invalid : List.of("int; DROP TABLE x", "geometry", "varchar", "int", "longtext")) {
            halts(
                    "InvalidColumnType",
                    () -> new Replica(target.config(Writing.DEFAULT, Map.of("id", invalid)), shape).close());
        }
        Map<String, String> types = Map.of("id", "VARCHAR (20)", "price", " Numeric(10, 2)\n", "doc", "json");
        try (Replica replica = new Replica(target.config(Writing.DEFAULT, types), shape)) {
            replica.upsert("a", "1.5", "{\"n\": 18446744073709551615}").write();
            assertThat(assertThrows(RejectedException.class, replica.upsert("a", "1.555", null)::write)
                            .column())
                    .isEqualTo("price");
            for (String doc :
                    List.of("{\"n\": 18446744073709551616}", "[0.12345678901234567891]", "{\"a\": 1, \"a\": 2}")) {
                if (flavor == Flavor.MySql) {
                    assertThat(assertThrows(RejectedException.class, replica.upsert("b", "1", doc)::write)
                                    .column())
                            .isEqualTo("doc");
                } else {
                    replica.upsert("b", "1", doc).write();
                    assertThat(target.lines("SELECT doc FROM t WHERE id = 'b'")).containsExactly(doc);
                }
            }
            assertThat(target.rows()).startsWith("a|1.50|{\"n\": 18446744073709551615}");
        }
    }

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void keysThatDifferInCaseAccentOrTrailingSpaceStayDistinct(Flavor flavor) throws Exception {
        MySqlTarget target = MySqlTarget.on(flavor);
        TableSchema shape = Events.keyed(shape("id text", "part bytea", "v integer"), "id", "part");
        try (Replica replica = target.replica(shape)) {
            List<String> keys = List.of("a", "A", "a ", "á", "a\0", "", " ", "a\\", "A\\");
            keys.forEach(key -> replica.upsert(key, "AA==", keys.indexOf(key)));
            replica.upsert("a", "AAA=", 9).write();
            replica.upsert("A", "AA==", 10)
                    .tombstone("a ", "AA==")
                    .tombstone(" ", "AA==")
                    .tombstone("A\\", "AA==")
                    .write();
            assertThat(target.lines("SELECT v FROM t ORDER BY v")).containsExactly("0", "3", "4", "5", "7", "9", "10");
            assertThat(assertThrows(RejectedException.class, replica.upsert("a".repeat(385), "", 1)::write)
                            .column())
                    .isEqualTo("id");
        }

        for (String collation : List.of("utf8mb4_general_ci", "utf8mb4_bin")) {
            MySqlTarget own = MySqlTarget.on(flavor);
            own.execute("CREATE TABLE t (id varchar(9) COLLATE " + collation + " PRIMARY KEY, v int)");
            try (Replica replica = own.replica(shape("id text", "v integer"))) {
                own.run(halts("ColumnMismatch", replica.upsert("a", 1)::write));
            }
            try (Replica replica = own.replica(shape("id text", "v integer"))) {
                replica.upsert("a", 1).upsert("A", 2).upsert("a ", 3).write();
                replica.tombstone("a").write();
                assertThat(own.rows()).containsExactly("A|2", "a |3");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void aNumericKeyInANarrowerColumnIsOneRowHoweverItIsSpelt(Flavor flavor) throws Exception {
        MySqlTarget target = MySqlTarget.on(flavor);
        TableSchema shape = shape("id numeric", "v text");
        SinkConfig soft =
                target.config(new Writing(WriteMode.Upsert, Deletes.Soft, true, false), Map.of("id", "bigint"));
        try (Replica replica = new Replica(soft, shape)) {
            replica.upsert("1.0", "old").tombstone("1.0").upsert("1.00", "new").write();
            assertThat(target.lines("SELECT id, v FROM t WHERE NOT _continuo_deleted"))
                    .containsExactly("1|new");
        }
        halts("KeyUnsafe", () -> new Replica(soft, 2, shape).close());

        SinkConfig fixed = MySqlTarget.on(flavor).config(Writing.DEFAULT, Map.of());
        new Replica(fixed, 2, shape("id numeric(65,30)", "v text")).close();
    }

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void aKeyOfEachTypeFindsItsRowAndNoOther(Flavor flavor) throws Exception {
        Map<String, List<Object>> keys = Map.of(
                "numeric(20,0)", List.of("18446744073709551613", "18446744073709551614", "18446744073709551615"),
                "real", List.of(0.1f, 1.2345678f, 1.2345679f),
                "bit(64)", List.of("0".repeat(64), "1".repeat(63) + "0", "1".repeat(64)),
                "date", List.of("0000-00-00", "2024-00-10", "2024-02-00"),
                "timestamp with time zone",
                        List.of("1969-01-01T00:00:00Z", "2024-01-01T00:00:00.000001Z", "2024-01-01T00:00:00.000002Z"),
                "time without time zone", List.of("00:00:00", "23:59:59.999999", "24:00:00"));
        for (Map.Entry<String, List<Object>> one : keys.entrySet()) {
            MySqlTarget target = MySqlTarget.on(flavor);
            List<Object> key = one.getValue();
            try (Replica replica = target.replica(shape("id " + one.getKey(), "v integer"))) {
                replica.upsert(key.get(0), 0)
                        .upsert(key.get(1), 1)
                        .upsert(key.get(2), 2)
                        .write();
                replica.upsert(key.get(1), 3)
                        .tombstone(key.get(0))
                        .tombstone(key.get(2))
                        .write();
            }
            assertThat(target.lines("SELECT v FROM t")).as(one.getKey()).containsExactly("3");
        }
    }

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void aSecondUniqueIndexKeepsTheSourcesOrderAndNeverPicksTheRow(Flavor flavor) throws Exception {
        MySqlTarget target = MySqlTarget.on(flavor);
        target.execute("CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, v varchar(9), UNIQUE KEY one_v (v))");
        try (Replica replica = target.replica(SIMPLE)) {
            replica.upsert(1, "a").upsert(0, "zero").write();
            RejectedException why = assertThrows(RejectedException.class, replica.upsert(2, "a")::write);
            assertThat(why.getMessage()).contains("unique index", "one_v");
            assertThat(assertThrows(RejectedException.class, replica.upsert(0, "a")::write)
                            .getMessage())
                    .contains("one_v");
            assertThat(target.rows()).containsExactly("0|zero", "1|a");

            // Folded by key, each order of these would collide.
            replica.upsert(2, "c")
                    .upsert(1, "b")
                    .upsert(2, "a")
                    .upsert(1, "c")
                    .tombstone(0)
                    .upsert(3, "zero")
                    .write();
            assertThat(target.rows()).containsExactly("1|c", "2|a", "3|zero");
        }
        SinkConfig config = target.config(Writing.DEFAULT, Map.of());
        target.run(halts("UniqueIndexUnsafe", () -> new Replica(config, 2, SIMPLE).close()));
        new Replica(config, 2, SIMPLE).close();
    }

    @Test
    void aRowBeyondThePacketLimitIsRefusedAndTheConnectionLasts() throws Exception {
        MySqlTarget target = MySqlTarget.on(Flavor.MariaDb);
        Replica replica;
        target.execute("SET GLOBAL max_allowed_packet = 1048576");
        try {
            replica = target.replica(SIMPLE);
        } finally {
            target.execute("SET GLOBAL max_allowed_packet = 67108864");
        }
        try (replica) {
            assertThat(assertThrows(RejectedException.class, replica.upsert(1, "'".repeat(600_000))::write)
                            .getMessage())
                    .contains("max_allowed_packet");
            IntStream.range(0, 300).forEach(id -> replica.upsert(id, "'".repeat(id % 100 == 0 ? 500_000 : 9_000)));
            replica.write();
            assertThat(target.lines("SELECT count(*), sum(length(v)) FROM t")).containsExactly("300|4173000");
        }
    }

    private static TableSchema numbered(List<String> types) {
        return shape(Stream.concat(
                        Stream.of("id integer"),
                        IntStream.range(0, types.size()).mapToObj(i -> "c" + i + " " + types.get(i)))
                .toArray(String[]::new));
    }
}
