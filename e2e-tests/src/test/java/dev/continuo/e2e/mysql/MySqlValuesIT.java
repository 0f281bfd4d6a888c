package dev.continuo.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.source.Asks;
import dev.continuo.e2e.source.Events;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Gap;
import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.SchemaHistoryOptions;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.capture.Position;
import dev.continuo.worker.mysql.MySqlDatabase;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.ProblemException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Values from a table and from the binlog, through a real PostgreSQL sink. */
class MySqlValuesIT {
    /** @param pairs each a literal, then PostgreSQL's text of what must arrive */
    private record Case(String type, List<String> pairs) {}

    private static Case of(String type, String... pairs) {
        return new Case(type, List.of(pairs));
    }

    private static Case same(String type, String... values) {
        return new Case(
                type,
                Stream.of(values)
                        .flatMap(value -> Stream.of("'" + value + "'", value))
                        .toList());
    }

    private static List<Case> cases(Flavor flavor) {
        String wide =
                IntStream.range(0, 64).mapToObj(i -> "'m" + i + "'").collect(Collectors.joining(",", "set(", ")"));
        List<Case> cases = new ArrayList<>(List.of(
                same("tinyint(1)", "-128", "127", "2"),
                same("tinyint unsigned", "255"),
                same("smallint unsigned", "65535"),
                same("mediumint", "-8388608", "8388607"),
                same("mediumint unsigned", "16777215"),
                same("int(8) zerofill", "4294967295", "7"),
                same("bigint", "-9223372036854775808", "9223372036854775807"),
                same("bigint unsigned", "18446744073709551615", "9223372036854775808", "0"),
                same("decimal(65,30)", "-" + "9".repeat(35) + "." + "9".repeat(30), "0." + "0".repeat(29) + "1"),
                same("decimal(6,2) zerofill", "1.50", "0.00"),
                same("numeric", "-1000000000"),
                same("float", "1.2345678", "3.4e+38", "1e-45", "1.6777216e+07", "0.1"),
                same("float(7,2)", "12345.67"),
                same("float(40)", "0.30000000000000004"),
                same("double", "-1.7976931348623157e+308", "5e-324", "1e+15", "0.0001", "-1.2345678901234568e-300"),
                of("bit", "1", "1", "0", "0"),
                of("bit(10)", "b'0000000101'", "0000000101"),
                of("bit(64)", "18446744073709551615", "1".repeat(64)),
                of("year", "2155", "2155", "1901", "1901", "0", "0"),
                same("date", "0001-01-01", "9999-12-31", "1582-10-10"),
                same("datetime(6)", "1000-01-01 00:00:00.000001", "9999-12-31 23:59:59.999999", "2024-03-31 02:30:00"),
                same("datetime(1)", "2024-02-29 12:00:00.5"),
                of(
                        "timestamp(3) NULL",
                        "'1970-01-01 05:30:01'",
                        "1970-01-01 00:00:01+00",
                        "'2038-01-19 08:44:07.12'",
                        "2038-01-19 03:14:07.12+00"),
                of("time", "'-838:59:59'", "PT-838H-59M-59S", "'24:00:00'", "PT24H", "'00:00:00'", "PT0S"),
                of("time(2)", "'-00:00:00.01'", "PT-0.01S", "'-01:00:01.5'", "PT-1H-1.5S"),
                of("time(6)", "'838:59:58.999999'", "PT838H59M58.999999S", "'-00:01:00.000001'", "PT-1M-0.000001S"),
                of("char(100)", "' a  '", " a", "'😀'", "😀", "''", ""),
                of("varchar(300)", "'a\\\\b\\n''\" '", "a\\b\n'\" ", "'NULL'", "NULL"),
                of("varchar(9) CHARACTER SET latin1", "X'80E9813F'", "€é\u0081?"),
                same("text CHARACTER SET cp1251", "Жук"),
                same("varchar(9) COLLATE latin2_general_ci", "Łódź"),
                same("varchar(9) CHARACTER SET sjis", "表ソ?", "plain"),
                same("char(4) CHARACTER SET utf16", "😀é"),
                same("varchar(4) CHARACTER SET utf32", "\ufeffx"),
                same("nchar(3)", "密"),
                of("binary(4)", "X'00FF'", "\\x00ff0000", "X'20202020'", "\\x20202020"),
                of("varbinary(9)", "X'C32800'", "\\xc32800", "''", "\\x"),
                of("mediumblob", "X'00'", "\\x00"),
                of("point", "POINT(1, 2)", "\\x000000000101000000000000000000f03f0000000000000040"),
                of(
                        "enum('a,b', 'it''s', 'c\\\\d', 'é ', '(x)')",
                        "1",
                        "a,b",
                        "2",
                        "it's",
                        "3",
                        "c\\d",
                        "4",
                        "é",
                        "'none'",
                        ""),
                of(wide, "'m0,m63'", "m0,m63", "''", "")));
        if (flavor == Flavor.MariaDb) {
            cases.add(same("json", "{\"b\":1,  \"a\":1.0}"));
            cases.add(same("uuid", "123e4567-e89b-12d3-a456-426655440000", "00112233-4455-4677-8899-aabbccddeeff"));
            return cases;
        }
        String numbers =
                "[1.0, -0.0, 1e15, 100000000000000.0, 1e-16, 0.000000000000001, 1.5e300, 1234567890123456.8, 18446744073709551615, -70000]";
        String large = "{\"k\": [\"" + "x".repeat(70_000) + "\", 70000, true, null]}";
        cases.add(same("json", numbers, large, "null", "{}", "\"é😀\""));
        cases.add(
                of(
                        "json",
                        "JSON_OBJECT('bb', 'q\"\\\\\\n\\Z', 'a', JSON_ARRAY())",
                        "{\"a\": [], \"bb\": \"q\\\"\\\\\\n\\u001a\"}",
                        "JSON_ARRAY(1.50, DATE '2024-02-29', TIME '-23:00:00.5', TIMESTAMP '2024-02-29 01:02:03', X'CAFE')",
                        "[1.50, \"2024-02-29\", \"-23:00:00.500000\", \"2024-02-29 01:02:03.000000\", \"base64:type15:yv4=\"]"));
        return cases;
    }

    private static final int ROWS = 6;
    /** One table's name, as MySQL and as a spec write it. */
    private static final String QUOTED = "`Q``r.\"s`";

    private static final String AWKWARD = "\"Q`r.\"\"s\"";

    @ParameterizedTest
    @EnumSource
    void valuesArriveExactlyOrStopTheSource(Flavor flavor) {
        List<Case> cases = cases(flavor);
        try (Shop shop = new Shop(flavor)) {
            String columns = IntStream.range(0, cases.size())
                    .mapToObj(i -> "c" + i + " " + cases.get(i).type())
                    .collect(Collectors.joining(", ", "(id int PRIMARY KEY, ", ", twice int AS (id * 2) VIRTUAL)"));
            shop.execute(
                    "CREATE TABLE known " + columns,
                    "CREATE TABLE odd (id int PRIMARY KEY, d date NOT NULL, t datetime, s timestamp NULL, v longblob, w text)");
            // Each index adds a hidden column. Debezium's parser does not know INET6.
            shop.execute(
                    flavor == Flavor.MySql
                            ? "ALTER TABLE odd ADD INDEX ((id + 1)), ADD a binary(16) DEFAULT X'20010db8'"
                            : "ALTER TABLE odd ADD UNIQUE (v), ADD a inet6 DEFAULT '2001:db8::'");
            insert(shop, "known", cases, 0);
            shop.capture("known");
            shop.capture("odd");
            shop.execute(
                    "CREATE TABLE " + QUOTED + " (id bigint unsigned PRIMARY KEY)",
                    "INSERT INTO " + QUOTED + " VALUES (9223372036854775808), (18446744073709551615)");
            shop.capture(AWKWARD);
            WorkerProcess source = shop.stream();
            insert(shop, "known", cases, ROWS);
            shop.await("known", 2 * ROWS);
            shop.execute("DELETE FROM " + QUOTED);
            assertThat(shop.await(AWKWARD, 4))
                    .extracting(event ->
                            event.op() + Events.parse(event.key()).get("id").asText())
                    .containsExactly(
                            "r9223372036854775808",
                            "r18446744073709551615",
                            "d9223372036854775808",
                            "d18446744073709551615");

            shop.execute(
                    "SET sql_mode = ''",
                    "INSERT INTO odd (id, d) VALUES (1, '2024-01-01')",
                    "INSERT INTO odd VALUES (2, '2024-00-10', '0000-00-00', '0000-00-00', NULL, NULL, DEFAULT)");
            assertThat(source.awaitProblem("ZeroDate").message()).contains("column d of " + shop.database.table("odd"));
            assertThat(shop.events("odd").size()).isLessThan(2);
            source.kill();
            // The columns now come from the DDL, and the rows follow before the catalog can take its place.
            shop.execute("DROP TABLE known", "CREATE TABLE known " + columns);
            insert(shop, "known", cases, 0);
            insert(shop, "known", cases, ROWS);
            shop.pipeline
                    .onGap(SourceConfig.OnGap.Repair)
                    .database(shop.database.source(MySqlSource.ZeroDates.Null, false, SchemaHistoryOptions.ALL));
            source = shop.stream();
            assertThat(Asks.awaitRepaired(source))
                    .extracting(Gap::message)
                    .singleElement()
                    .asString()
                    .contains("was dropped");
            assertThat(source.log()).doesNotContain("could not be parsed");

            List<Events.Event> events = shop.await("known", 4 * ROWS);
            assertThat(events)
                    .extracting(Events.Event::op)
                    .containsExactlyElementsOf(IntStream.range(0, 4 * ROWS)
                            .mapToObj(i -> i < ROWS ? "r" : "c")
                            .toList());
            for (int i = ROWS; i < events.size(); i++) {
                assertThat(values(events.get(i))).isEqualTo(values(events.get(i % ROWS)));
            }
            assertThat(shop.await("odd", 2).get(1).after())
                    .hasToString(
                            "{\"id\":2,\"d\":null,\"t\":null,\"s\":null,\"v\":null,\"w\":null,\"a\":\"IAENuAAAAAAAAAAAAAAAAA==\"}");
            assertThat(Asks.verify(source, "same", false).reason()).isEqualTo("Equal");
            throughTheSink(shop, cases);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aLoadStopsAtEachKindOfZeroDateOrSendsNull(Flavor flavor) throws Exception {
        try (Shop shop = new Shop(flavor);
                Attempt attempt = new Attempt()) {
            shop.execute("CREATE TABLE z (id int PRIMARY KEY, required date NOT NULL, optional date)");
            for (String date : List.of("'0000-00-00'", "'2024-00-10'")) {
                for (String column : List.of("required", "optional")) {
                    shop.execute(
                            "SET sql_mode = ''",
                            "REPLACE INTO z VALUES (1, '2024-01-01', '2024-01-01')",
                            "UPDATE z SET " + column + " = " + date);
                    assertThatThrownBy(() -> load(shop, MySqlSource.ZeroDates.Halt, attempt))
                            .isInstanceOf(ProblemException.class)
                            .hasMessageContaining("column " + column + " of " + shop.database.table("z"));
                    assertThat(load(shop, MySqlSource.ZeroDates.Null, attempt)).containsExactly(column);
                }
            }
        }
    }

    /** In this process. Answers with the columns that are null. */
    private static List<String> load(Shop shop, MySqlSource.ZeroDates zeroDates, Attempt attempt) throws Exception {
        MySqlSource source = shop.database.source(zeroDates, false, SchemaHistoryOptions.ALL);
        Position start = Position.of(
                "", Map.of("gtids", "", "server", "", "file", "", "end", "0", "created", "0", "millis", "0"));
        var rows = new MySqlDatabase.Driver(shop.pipeline.sourceId(), shop.pipeline.sourceConfig(), source)
                .connect(attempt, null)
                .read(new SourceConfig.Table(TableName.parse(shop.database.table("z")), "z"), null, start, attempt);
        List<String> nulls = new ArrayList<>();
        rows.read(row -> IntStream.range(0, 3)
                .filter(column -> !row.hasValue(column))
                .forEach(column -> nulls.add(rows.form().names().get(column))));
        return nulls;
    }

    private static void throughTheSink(Shop shop, List<Case> cases) {
        byte[] huge = new byte[17 << 20];
        new Random(1).nextBytes(huge);
        Unchecked.run(() -> {
            try (Connection connection = shop.database.connect();
                    PreparedStatement insert =
                            connection.prepareStatement("INSERT INTO odd (id, d, v) VALUES (3, '2024-01-01', ?)")) {
                insert.setBytes(1, huge);
                insert.execute();
            }
        });
        WorkerProcess sink = shop.pipeline.startSink();
        Database destination = shop.pipeline.destination();
        String odd = shop.database.table("odd");
        String known = shop.database.table("known");
        destination.await("SELECT to_regclass(?) IS NOT NULL AND to_regclass(?) IS NOT NULL", odd, known);
        destination.await(
                "SELECT (SELECT count(*) FROM " + odd + ") = 3 AND (SELECT count(*) FROM " + known + ") = " + 2 * ROWS);
        assertThat(destination.string("SELECT md5(v) FROM " + odd + " WHERE id = 3"))
                .isEqualTo(shop.database.string("SELECT MD5(v) FROM odd WHERE id = 3"));
        destination.execute("ALTER DATABASE " + destination.name() + " SET IntervalStyle = iso_8601");
        for (int i = 0; i < cases.size(); i++) {
            Case one = cases.get(i);
            String value = one.type().startsWith("timestamp")
                    ? "(c" + i + " AT TIME ZONE 'UTC') || '+00'"
                    : "c" + i + "::text";
            assertThat(destination.strings("SELECT " + value + " FROM " + known + " ORDER BY id"))
                    .as(one.type())
                    .isEqualTo(IntStream.range(0, 2 * ROWS)
                            .mapToObj(row -> cell(one, 2 * (row % ROWS) + 1))
                            .toList());
        }
        sink.request(new Requests(List.of(), List.of(), List.of(new Requests.Verification("sink", false, 10))));
        assertThat(sink.awaitOutcome("sink", Outcome.Phase.Complete).reason()).isEqualTo("Equal");

        shop.execute(
                "INSERT INTO odd (id, d, w) VALUES (4, '2024-01-01', 'good'), (5, '2024-01-01', CONCAT('a', CHAR(0))), (6, '2024-01-01', 'good')");
        assertThat(sink.awaitProblem("BadRecord").message()).contains(odd, "column w", "offset");
        assertThat(destination.number("SELECT max(id) FROM " + odd)).isEqualTo(4);
    }

    private static JsonNode values(Events.Event event) {
        ObjectNode row = event.after().deepCopy();
        assertThat(row.get("twice").asInt()).isEqualTo(2 * row.get("id").asInt());
        return row.without(List.of("id", "twice"));
    }

    private static String cell(Case one, int index) {
        return index < one.pairs().size() ? one.pairs().get(index) : null;
    }

    private static void insert(Shop shop, String table, List<Case> cases, int firstId) {
        shop.execute(
                "SET sql_mode = '', time_zone = '+05:30'",
                IntStream.range(0, ROWS)
                        .mapToObj(row -> cases.stream()
                                .map(one -> String.valueOf(cell(one, 2 * row)))
                                .collect(Collectors.joining(", ", "(" + (firstId + row) + ", ", ", DEFAULT)")))
                        .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", "")));
    }
}
