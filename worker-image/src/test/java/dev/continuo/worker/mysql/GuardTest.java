package dev.continuo.worker.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SchemaHistoryOptions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GuardTest {
    /** The source read the server a, and asks the server in the fourth column. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            nothing happened                     | MySql   | a:1-5       | a | a:1-5       | ''      | ''     | Found   |
            a purge of what was read             | MySql   | a:1-5       | a | a:1-9       | a:1-5   | ''     | Unknown |
            a purge of one more                  | MySql   | a:1-5       | a | a:1-9       | a:1-6   | ''     | Unknown | LogPurged
            a hole that is filled                | MySql   | a:1-2:4     | a | a:1-4       | ''      | ''     | Found   |
            a hole that is filled and purged     | MySql   | a:1-2:4     | a | a:1-4       | a:1-4   | ''     | Unknown | LogPurged
            a replica that has it all            | MySql   | a:1-5       | b | a:1-5,b:1   | ''      | ''     | Unknown |
            a replica with a hole                | MySql   | a:1-5       | b | a:1-3:5-9   | ''      | ''     | Unknown | HistoryDiverged
            a replica with a purged errant one   | MySql   | a:1-5       | b | a:1-5,b:1   | b:1     | ''     | Unknown | LogPurged
            a replica without a tagged one       | MySql   | a:1-5:x:1   | b | a:1-5       | ''      | ''     | Unknown | HistoryDiverged
            a replica without the part sent      | MySql   | a:1-5       | b | a:1-5,b:1-9 | ''      | a:6    | Unknown | HistoryDiverged
            a replica with the part sent         | MySql   | a:1-5       | b | a:1-6       | ''      | a:6    | Unknown |
            sent before it counts as executed    | MySql   | a:1-5       | a | a:1-4       | ''      | ''     | Found   |
            a restore that has written on        | MySql   | a:1-5       | a | a:1-9       | ''      | ''     | Gone    | HistoryDiverged
            a stranger                           | MySql   | a:1-5       | b | b:1-9       | ''      | ''     | Unknown | DifferentDatabase
            a stranger after an empty log        | MySql   | ''          | b | ''          | ''      | ''     | Unknown | DifferentDatabase
            a failover in one domain             | MariaDb | 0-1-5       | b | 0-1-5,0-2-9 | ''      | ''     | Unknown |
            a purge from before the failover     | MariaDb | 0-2-6       | b | 0-1-5,0-2-9 | 0-1-5   | ''     | Unknown |
            a number that was used twice         | MariaDb | 0-1-5       | b | 0-1-4,0-2-9 | ''      | ''     | Unknown | HistoryDiverged
            a part sent under a reused number    | MariaDb | 0-1-5       | b | 0-1-5,0-2-9 | ''      | 0-1-6  | Unknown | HistoryDiverged
            a purge                              | MariaDb | 0-1-5       | a | 0-1-9       | 0-1-6   | ''     | Unknown | LogPurged
            a purged domain that was never read  | MariaDb | 0-1-5       | a | 0-1-5,7-1-1 | 7-1-1   | ''     | Unknown | LogPurged
            a new server under the old ID        | MariaDb | 0-1-5       | a | 0-1-9       | ''      | ''     | Unknown | HistoryDiverged
            another cluster                      | MariaDb | 0-1-5       | b | 0-2-9       | ''      | ''     | Unknown | DifferentDatabase
            """)
    void decides(
            String name,
            Flavor flavor,
            String read,
            String server,
            String history,
            String purged,
            String open,
            Guard.Trace trace,
            String reason) {
        Place place = new Place(Gtids.parse(flavor, read), "a", new Log.Offset("binlog.000001", 9), 0, 0, Map.of());
        Guard.Facts facts = new Guard.Facts(server, Gtids.parse(flavor, history), Gtids.parse(flavor, purged), trace);
        assertThat(Guard.decide(place, List.of(Gtids.parse(flavor, open)), place.gtids(), facts)
                        .map(Problem::reason))
                .isEqualTo(Optional.ofNullable(reason));
    }

    @Test
    void rangesJoinAndTagsStayApart() {
        assertThat(MySqlGtids.parse("B:1-2:4:x:7,\na:9")
                        .with("b:3")
                        .with("b:x:9")
                        .with("a:8"))
                .hasToString("a:8-9,b:1-4:x:7:9");
    }

    @ParameterizedTest
    @CsvSource({
        "PT0S, P9D, WithinLimits",
        "P30D, P14D, WithinLimits",
        "P30D, P16D, HeadroomLow",
        "PT1H, PT1S, ExpiryShort"
    })
    void warnsBeforeTheLogExpires(Duration expiry, Duration behind, String reason) {
        assertThat(Outlook.retention(expiry, behind).reason()).isEqualTo(reason);
    }

    @ParameterizedTest
    @CsvSource({
        "log_bin, OFF, BinlogOff",
        "gtid_mode, ON_PERMISSIVE, GtidModeOff",
        "binlog_row_value_options, PARTIAL_JSON, RowImageNotFull",
        "binlog_transaction_compression, ON, BinlogCompressed",
        "read_only, ON, ReplicaNotLogging"
    })
    void refusesASettingThatHidesRows(String name, String value, String reason) {
        Map<String, String> values = new HashMap<>(Map.of("log_bin", "ON", "gtid_mode", "ON", "read_only", "OFF"));
        values.put(name, value);
        assertThat(Preflight.ofSettings(Flavor.MySql, new Settings(values)))
                .extracting(Problem::reason)
                .containsExactly(reason);
    }

    @Test
    void aHostWithoutAPortGetsMySqls() {
        Endpoint endpoint = new Endpoint(List.of("db", "db:3306", "[::1]:7"), null, PostgresConnection.Tls.DEFAULT);
        MySqlSource source = new MySqlSource(
                Flavor.MySql,
                endpoint,
                "shop",
                null,
                null,
                MySqlSource.ZeroDates.Halt,
                false,
                SchemaHistoryOptions.ALL);
        assertThat(Connector.ofEachHost(source))
                .extracting(one -> one.host().toString())
                .containsExactly("db:3306", "[::1]:7");
    }

    @Test
    void refusesADatabaseThatIsFilteredOut() {
        Log.Offset end = new Log.Offset("binlog.000001", 4);
        assertThat(Preflight.ofFilters("shop", new Log.Status(end, List.of("other"), List.of())))
                .isPresent();
        assertThat(Preflight.ofFilters("shop", new Log.Status(end, List.of(), List.of("shop"))))
                .isPresent();
        assertThat(Preflight.ofFilters("shop", new Log.Status(end, List.of("shop"), List.of("other"))))
                .isEmpty();
    }
}
