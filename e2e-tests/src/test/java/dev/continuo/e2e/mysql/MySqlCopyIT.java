package dev.continuo.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.CopyOptions;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TableRules;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus.State;
import dev.continuo.worker.mysql.MySqlOriginal;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.Failures;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MySqlCopyIT {
    @ParameterizedTest
    @EnumSource
    void tablesAndQueriesAreCopiedFromOneMoment(Flavor flavor) {
        try (Shop shop = new Shop(flavor).simple("a", "b")) {
            shop.execute(
                    "REVOKE REPLICATION SLAVE, REPLICATION CLIENT ON *.* FROM " + shop.database.name(),
                    IntStream.range(0, 2500)
                            .mapToObj(id -> "(" + id + ", 'old')")
                            .collect(Collectors.joining(",", "INSERT INTO a VALUES ", "")),
                    "INSERT INTO b SELECT * FROM a",
                    "CREATE TABLE kinds (id bigint unsigned PRIMARY KEY, l varchar(5) CHARACTER SET latin1, f float, b blob, d datetime(3), i bit(3), m mediumtext, y bool)",
                    "INSERT INTO kinds VALUES (18446744073709551615, 'é', 1.2345678, X'FF', '2024-02-29 01:02:03.5', 5, 'm', 2)");
            shop.pipeline.capture(shop.database.table("q"), keyed("id")).snapshot(new SourceConfig.Snapshot(2, 1500L));
            for (String bad :
                    List.of("DELETE FROM a", "SELECT nothing FROM a", "SELECT 1) x; DELETE FROM a; SELECT (1")) {
                assertThat(refusal(copy(shop, bad))).as(bad).isEqualTo("QueryInvalid");
            }

            String query =
                    "SELECT kinds.*, (SELECT COUNT(*) FROM b WHERE v = 'old') AS n, 1 / 4 AS part, NULL AS nothing FROM kinds -- ?\n;";
            WorkerProcess source =
                    shop.pipeline.start(shop.pipeline.workerConfig(copy(shop, query), WorkerConfig.Intent.Run));
            source.await(
                    "the first rows",
                    status -> status.source().snapshot() != null
                            && status.source().snapshot().rowsDone() > 0);
            shop.execute("UPDATE a SET v = 'new'", "DELETE FROM b");
            assertThat(shop.events("q")).as("the writes came during the copy").isEmpty();
            source.awaitState(State.Complete);
            for (String table : List.of("a", "b")) {
                assertThat(shop.events(table))
                        .hasSize(2500)
                        .allMatch(event -> event.after().get("v").asText().equals("old"));
            }
            assertThat(shop.events("q"))
                    .extracting(event -> event.after().toString())
                    .containsExactly(
                            "{\"id\":\"18446744073709551615\",\"l\":\"é\",\"f\":1.2345678,\"b\":\"/w==\",\"d\":\"2024-02-29T01:02:03.5\","
                                    + "\"i\":\"101\",\"m\":\"m\",\"y\":2,\"n\":2500,\"part\":\"0.2500\",\"nothing\":null}");
        }
    }

    @ParameterizedTest
    @EnumSource
    void theKeyOfAQueryOrAViewMustBeUniqueAndNeverNull(Flavor flavor) {
        try (Shop shop = new Shop(flavor).simple("a")) {
            shop.execute("INSERT INTO a VALUES (1, 'x'), (2, 'X')", "CREATE VIEW w AS SELECT id, v FROM a");
            shop.pipeline.capture(shop.database.table("q"), keyed("id"));
            for (String bad : List.of("SELECT 7 AS id, v FROM a", "SELECT NULLIF(id, 1) AS id, v FROM a")) {
                assertThat(refusal(copy(shop, bad))).as(bad).isEqualTo("KeyUnusable");
            }

            shop.pipeline.capture(shop.database.table("w"), keyed("v"));
            SourceConfig keysThatDifferInCase = copy(shop, "SELECT v AS id FROM a");
            shop.pipeline
                    .start(shop.pipeline.workerConfig(keysThatDifferInCase, WorkerConfig.Intent.Run))
                    .awaitState(State.Complete);
            assertThat(shop.events("q")).hasSize(2);
            assertThat(shop.events("w")).hasSize(2);

            shop.execute("INSERT INTO a VALUES (3, 'x')");
            assertThat(refusal(copy(shop, "SELECT id FROM a"))).isEqualTo("KeyUnusable");
        }
    }

    private static String refusal(SourceConfig config) {
        MySqlOriginal.Driver driver = new MySqlOriginal.Driver(config, (MySqlSource) config.database());
        try (Attempt attempt = new Attempt()) {
            Throwable failure =
                    catchThrowable(() -> driver.choose(attempt, null).open());
            assertThat(failure).isNotNull();
            return Failures.explain(failure, driver::explain).reason();
        }
    }

    private static SourceConfig copy(Shop shop, String query) {
        ObjectNode config = Json.MAPPER.valueToTree(shop.pipeline.sourceConfig());
        config.putPOJO(
                "copy",
                new CopyOptions(List.of(new CopyOptions.Query(TableName.parse(shop.database.table("q")), query))));
        return Json.read(Json.write(config), SourceConfig.class);
    }

    static TableRules keyed(String column) {
        return new TableRules(null, null, null, null, List.of(column), false);
    }
}
