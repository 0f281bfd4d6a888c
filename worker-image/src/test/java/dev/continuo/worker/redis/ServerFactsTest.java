package dev.continuo.worker.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.runtime.Host;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerFactsTest {
    @ParameterizedTest
    @CsvSource({"AK, ''", "g$lshzxeK, ''", "AE, K", "Kg$lshzx, e", "'', Kg$lshzxe"})
    void theSettingNeedsEveryClassOfChange(String setting, String lacking) {
        assertThat(Probe.lacking(setting)).isEqualTo(lacking);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            only time has passed     | 6 | 101 | cmdstat_flushdb:calls=1,usec=9                  |
            a flush                  | 6 | 101 | cmdstat_flushdb:calls=2,usec=9                  | FLUSHDB
            the first of its kind    | 6 | 101 | cmdstat_flushdb:calls=1 cmdstat_swapdb:calls=1  | SWAPDB
            a reset and a flush      | 1 | 500 | cmdstat_flushdb:calls=1                         | reset
            a reset under much INFO  | 9 | 50  | cmdstat_flushdb:calls=1                         | reset
            """)
    void whatSendsNoNotificationIsCounted(String name, long infos, long total, String more, String cause) {
        Optional<String> found = Notifications.unannounced(
                info("cmdstat_info:calls=5 total_commands_processed:100 cmdstat_flushdb:calls=1,usec=3"),
                info("cmdstat_info:calls=" + infos + " total_commands_processed:" + total + " " + more));
        if (cause == null) {
            assertThat(found).isEmpty();
        } else {
            assertThat(found).get().asString().contains(cause);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "redis_version:7.0.0 role:master,",
        "redis_version:10.1.0 role:master,",
        "redis_version:6.2.6 role:master, VersionTooOld",
        "redis_version:8.0.0 role:slave, NoPrimary",
        "redis_version:8.0.0 redis_mode:sentinel, TopologyUnsupported"
    })
    void someServersAreRefused(String facts, String reason) {
        assertThat(primary(facts).refusal().map(Problem::reason)).isEqualTo(Optional.ofNullable(reason));
    }

    @Test
    void oneServerUnderTwoNamesIsOnePrimary() {
        Primary one = primary("run_id:a master_replid:x master_replid2:0");
        assertThat(Primary.choose(List.of(one, one))).isEqualTo(one);
    }

    private static Primary primary(String facts) {
        return new Primary(new Host("redis", 6379), info(facts));
    }

    private static Info info(String facts) {
        return Info.parse("# Section\r\n" + facts.replace(" ", "\r\n"));
    }
}
