package dev.continuo.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.sandbox.Kubectl;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** That the options of a spec reach the workers, and their answers the status. The process tests cover each one's cases. */
class OptionsIT {
    private static final String SOURCE = "cdcsource/shop";
    private static final String SINK = "cdcsink/warehouse";
    private static final String LISTED = "tables: [{name: items}]";

    @Test
    void aPipelineWithPatternsMasksLimitsAndDeadLetters() {
        try (Team team = new Team("options")) {
            Database shop = team.database("shop");
            team.secret("shop-db", shop.user(), shop.password());
            team.secret("hash", Map.of("key", "0123456789abcdef0123456789abcdef"));
            shop.execute(
                    "CREATE TABLE people (id int PRIMARY KEY, age int, email text, phone text, pin text)",
                    "INSERT INTO people SELECT n, n, 'hidden-mail', 'hidden-phone', 'hidden-pin' FROM generate_series(1, 50) n",
                    "CREATE TABLE tmp_x (id int PRIMARY KEY)");
            team.apply(
                    Team.source(
                                    "shop",
                                    shop,
                                    "hashKeySecret: hash",
                                    "excludeTables: [tmp_*]",
                                    "limits: {events: 20}",
                                    "statusInterval: 1s",
                                    "topics: {eraseWithin: 2d}")
                            .replace(
                                    LISTED,
                                    "tables: [{name: people, excludeColumns: [pin], maskColumns: [{name: email, with: Hash}, {name: phone}]}, {name: '*'}]"));
            team.awaitState(SOURCE, "LimitReached");
            assertThat(KafkaView.setting(team.namespace + ".shop.public.people", "min.compaction.lag.ms"))
                    .isEqualTo("86400000");

            team.patch(SOURCE, "{\"spec\":{\"limits\":null}}");
            team.awaitState(SOURCE, "Streaming");
            List<String> pods = team.pods("continuo.dev/source=shop");
            shop.execute("CREATE TABLE later (id int PRIMARY KEY); INSERT INTO later VALUES (7)");
            team.await(
                    SOURCE,
                    "to take the new table",
                    source -> source.at("/status/topics")
                            .findValuesAsText("table")
                            .equals(List.of("public.later", "public.people")));

            Database warehouse = team.database("warehouse");
            team.secret("warehouse-db", warehouse.user(), warehouse.password());
            team.apply(Team.sink("warehouse", "shop", warehouse) + "  deletes: Soft\n  onBadRecord: DeadLetter\n");
            team.awaitState(SINK, "Streaming");
            warehouse.await("SELECT to_regclass('later') IS NOT NULL AND to_regclass('people') IS NOT NULL");
            warehouse.await("SELECT (SELECT count(*) FROM later) = 1 AND count(*) = 50 FROM people");
            assertThat(team.pods("continuo.dev/source=shop")).isEqualTo(pods);
            assertThat(warehouse.strings("SELECT p::text FROM people p"))
                    .allMatch(row -> row.matches("\\(\\d+,\\d+,[0-9a-f]{64},,f\\)"));

            warehouse.execute("ALTER TABLE people ADD CONSTRAINT young CHECK (age < 100)");
            shop.execute("UPDATE people SET age = 120 WHERE id = 1", "DELETE FROM people WHERE id = 2");
            warehouse.await("SELECT _continuo_deleted AND age = 2 FROM people WHERE id = 2");
            JsonNode sink = team.await(
                    SINK,
                    "to count the letter",
                    found -> found.at("/status/deadLetters").asInt() == 1);
            assertThat(KafkaView.topics())
                    .contains(sink.at("/status/deadLetterTopic").asText());
            warehouse.execute("ALTER TABLE people DROP CONSTRAINT young");
            team.kubectl("annotate", SINK, "continuo.dev/replay=1");
            warehouse.await("SELECT age = 120 FROM people WHERE id = 1");

            warehouse.execute("DELETE FROM people WHERE id > 45");
            team.apply(Team.resource(
                    "CdcSnapshot", "again", "source: shop, mode: Resend, tables: [{name: people, filter: 'id > 40'}]"));
            JsonNode resend = team.await(
                    "cdcsnapshot/again",
                    "to end",
                    found -> found.at("/status/finishedAt").isTextual());
            assertThat(resend.at("/status/eventsSent").asInt()).isEqualTo(10);
            warehouse.await("SELECT count(*) = 50 FROM people");

            team.apply(Team.resource("CdcVerification", "check", "sink: warehouse"));
            team.awaitState("cdcverification/check", "Equal");
            assertThat(team.visibleWithoutSecrets()).doesNotContain("hidden-", "0123456789abcdef");
        }
    }

    @Test
    void aCopyCompletesWithoutReplicationRightsAndItsPodsEnd() {
        try (Team team = new Team("copy")) {
            Database shop = team.filledDatabase("shop");
            shop.asSuperuser().execute("ALTER ROLE " + shop.user() + " NOREPLICATION");
            shop.execute(
                    "CREATE TABLE notes (id int PRIMARY KEY, n int); CREATE INDEX ON notes (n); INSERT INTO notes VALUES (1, 5)");
            team.apply(
                    Team.source("shop", shop, "mode: Copy")
                            .replace(
                                    LISTED,
                                    "tables: [{name: '*'}, {name: joined, query: 'SELECT n FROM notes JOIN items USING (id)'}]"));
            Database warehouse = team.database("warehouse");
            team.secret("warehouse-db", warehouse.user(), warehouse.password());
            team.apply(Team.sink("warehouse", "shop", warehouse) + "  createIndexes: true\n");

            team.awaitState(SINK, "Complete");
            team.awaitInSync(shop, warehouse);
            assertThat(warehouse.strings("SELECT n FROM joined")).containsExactly("5");
            assertThat(warehouse.number("SELECT count(*) FROM pg_indexes WHERE tablename = 'notes'"))
                    .isEqualTo(2);
            Wait.until("the pods to end", () -> team.pods(Team.WORKERS).isEmpty());

            team.apply(Team.resource("CdcVerification", "check", "sink: warehouse"));
            JsonNode check = team.await(
                    "cdcverification/check",
                    "to end",
                    found -> found.at("/status/finishedAt").isTextual());
            assertThat(check.at("/status/sink/rowsRead").asInt()).isEqualTo(201);
            assertThat(check.at("/status/differences").asInt(-1)).isZero();
            Wait.until(
                    "the sink's pod to end again", () -> team.pods(Team.WORKERS).isEmpty());
            for (String object : List.of(SOURCE, SINK)) {
                assertThat(Kubectl.condition(team.awaitState(object, "Complete"), "Complete")
                                .path("status")
                                .asText())
                        .isEqualTo("True");
            }
            assertThat(Team.slots(shop)).isEmpty();
        }
    }

    @Test
    void fiveHundredTablesStreamWithinTheDefaultMemoryLimit() {
        try (Team team = new Team("many")) {
            Database shop = team.database("shop");
            team.secret("shop-db", shop.user(), shop.password());
            shop.execute(
                    forEachTable(
                            "CREATE TABLE table_%1$d (id int PRIMARY KEY, note text); INSERT INTO table_%1$d VALUES (1, 'loaded')"));
            team.apply(Team.source("shop", shop, "deletionPolicy: {topics: Delete}")
                    .replace(LISTED, ""));
            JsonNode source = team.await(
                    SOURCE,
                    "to load every table",
                    found -> found.at("/status/topics").size() == 500
                            && Kubectl.condition(found, "ImageComplete")
                                    .path("status")
                                    .asText()
                                    .equals("True"));
            assertThat(source.toString().length()).isLessThan(100_000);

            shop.execute(forEachTable("INSERT INTO table_%d VALUES (2, 'streamed')"));
            team.apply(Team.resource("KafkaUserAcl", "app", "readSources: [shop]"));
            team.awaitState("kafkauseracl/app", "Granted");
            try (Application app = new Application(team, "app")) {
                for (int table : List.of(1, 250, 500)) {
                    Wait.until(
                            "table " + table + " to stream",
                            () -> app.reads(team.namespace + ".shop.public.table_" + table)
                                    && app.kcat(
                                                    "",
                                                    "-C",
                                                    "-e",
                                                    "-q",
                                                    "-t",
                                                    team.namespace + ".shop.public.table_" + table)
                                            .matches("(?s).*loaded.*streamed.*"));
                }
            }
            team.awaitState(SOURCE, "Streaming");
            JsonNode pod = team.get("pods", "-l", Team.WORKERS).at("/items/0");
            assertThat(pod.at("/spec/containers/0/resources/limits/memory").asText())
                    .isEqualTo("512Mi");
            assertThat(pod.at("/status/containerStatuses/0/restartCount").asInt(-1))
                    .isZero();
        }
    }

    private static String forEachTable(String sql) {
        return IntStream.rangeClosed(1, 500).mapToObj(sql::formatted).collect(Collectors.joining(";"));
    }
}
