package dev.continuo.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.continuo.e2e.kafka.TopicReader;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.sandbox.Kubectl;
import dev.continuo.e2e.sandbox.OperatorPods;
import dev.continuo.e2e.sandbox.Sandbox;
import dev.continuo.worker.postgres.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Upgrades, repairs and verifications of one pipeline, whose pods none of them may restart. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class OneOffsIT {
    private static final String SOURCE = "cdcsource/shop";
    private static final String WRITE = "UPDATE items SET version = version + 1 WHERE id = 1";

    private static Team team;
    private static Database shop;
    private static Database warehouse;
    private static String pods;

    @BeforeAll
    static void startWithAVerificationThatLacksItsSource() {
        team = new Team("one-offs");
        shop = team.filledDatabase("shop");
        team.apply(Team.resource("CdcVerification", "early", "source: shop"));
        team.awaitState("cdcverification/early", "SourceMissing");
        team.apply(Team.source("shop", shop));
        warehouse = team.startSink("warehouse", "shop");
        team.awaitInSync(shop, warehouse);
        pods = team.podsAndRestarts();
        assertThat(team.awaitState("cdcverification/early", "Equal")
                        .at("/status/source/rowsRead")
                        .asLong())
                .isEqualTo(200);
    }

    @AfterAll
    static void close() {
        team.close();
    }

    @AfterEach
    void noPodWasRestarted() {
        assertThat(team.podsAndRestarts()).isEqualTo(pods);
    }

    @Test
    @Order(1)
    void aSinksVerificationFindsPlantedRowsAndMendsThemOnRequest() {
        warehouse.execute(
                "DELETE FROM items WHERE id = 5",
                "UPDATE items SET note = 'planted' WHERE id = 6",
                "INSERT INTO items VALUES (9999, 0, 'planted')");
        team.apply(Team.resource("CdcVerification", "look", "sink: warehouse"));
        JsonNode status =
                team.awaitState("cdcverification/look", "DifferencesFound").path("status");
        assertThat(status.at("/source/reason").asText()).isEqualTo("Equal");
        assertThat(status.at("/sink/tables/0/samples")
                        .valueStream()
                        .map(sample -> sample.path("difference").asText() + " "
                                + sample.path("key").asText()))
                .containsExactlyInAnyOrder("Missing {\"id\":5}", "Changed {\"id\":6}", "Extra {\"id\":9999}");
        assertThat(team.kubectl("get", "cdcverification/look"))
                .containsPattern("look +shop +warehouse +True +DifferencesFound +3 ");
        assertThat(warehouse.number("SELECT count(*) FROM items WHERE note = 'planted'"))
                .isEqualTo(2);

        team.apply(Team.resource("CdcVerification", "mend", "sink: warehouse, mend: true"));
        assertThat(team.awaitState("cdcverification/mend", "Mended")
                        .at("/status/sink/mended")
                        .asLong())
                .isEqualTo(3);
        team.awaitInSync(shop, warehouse);
        assertThat(Team.events(team.namespace, "look")).anyMatch(event -> event.startsWith("Warning DifferencesFound"));
    }

    @Test
    @Order(2)
    void anUpgradeOutlivesTheOperatorAfterEachStepAndRunsOnce() throws SQLException {
        String upgrade = "cdcupgrade/up";
        team.apply(Team.resource("CdcUpgrade", "up", "source: shop, fence: Triggers, preflightOnly: true"));
        team.awaitState(upgrade, "PreflightPassed");
        try (Connection open = shop.connect()) {
            open.setAutoCommit(false);
            Sql.execute(open, "UPDATE items SET note = 'the last before the fence' WHERE id = 2");
            team.patch(upgrade, "{\"spec\":{\"preflightOnly\":false}}");
            team.awaitState(upgrade, "Draining");
            OperatorPods.deleteLeader();
            open.commit();
        }
        assertThat(team.awaitState(upgrade, "Drained")
                        .at("/status/requiredSql/0")
                        .asText())
                .contains("reject_write");
        assertThat(team.kubectl("get", upgrade)).containsPattern("up +shop +Triggers +True +False +Drained ");
        assertFenced();

        OperatorPods.deleteLeader();
        team.patch(upgrade, "{\"spec\":{\"resume\":true}}");
        JsonNode complete = Kubectl.condition(team.awaitState(upgrade, "Complete"), "Complete");
        assertThat(complete.path("status").asText()).isEqualTo("True");

        OperatorPods.deleteLeader();
        team.patch(upgrade, "{\"spec\":{\"resume\":false}}");
        assertThat(Kubectl.condition(team.awaitState(upgrade, "Complete"), "Complete"))
                .isEqualTo(((ObjectNode) complete).put("observedGeneration", 4));
        assertThat(Team.events(team.namespace, "up"))
                .extracting(event -> event.split(":", 2)[0])
                .contains("Normal PreflightPassed", "Normal Draining", "Normal Drained", "Normal Complete");

        // As on a rebuilt cluster, with the manifest still in Git.
        team.kubectl("delete", upgrade, "--timeout=1m");
        team.apply(Team.resource("CdcUpgrade", "up", "source: shop, fence: Triggers"));
        assertThat(Kubectl.condition(team.awaitState(upgrade, "Complete"), "Drained")
                        .path("status")
                        .asText())
                .isEqualTo("False");
        assertWritesFlowWithoutAGap();
    }

    @Test
    @Order(3)
    void deletingAnUpgradeLiftsTheFenceEvenWhileTheSourcesSpecCannotBeApplied() {
        team.apply(Team.resource("CdcUpgrade", "second", "source: shop, fence: Triggers"));
        team.awaitState("cdcupgrade/second", "Drained");
        assertFenced();
        team.apply(Team.source("shop", shop).replace("shop-db", "absent"));
        team.awaitState(SOURCE, "SecretMissing");

        team.kubectl("delete", "cdcupgrade/second", "--timeout=2m");
        shop.execute(WRITE);
        assertThat(Team.slots(shop)).hasSize(1);
        assertThat(Team.events(team.namespace, "second")).anyMatch(event -> event.startsWith("Normal Aborted"));
        team.apply(Team.source("shop", shop));
        assertWritesFlowWithoutAGap();
    }

    private static void assertFenced() {
        assertThatThrownBy(() -> shop.execute(WRITE)).hasStackTraceContaining("Writes are paused");
        assertThat(Team.slots(shop)).isEmpty();
    }

    private static void assertWritesFlowWithoutAGap() {
        shop.execute(WRITE);
        team.awaitInSync(shop, warehouse);
        assertThat(team.awaitState(SOURCE, "Streaming").path("status").has("gaps"))
                .isFalse();
    }

    @Test
    @Order(4)
    void aDeletedTopicIsMadeAgainAndItsGapIsRepairedOnRequest() {
        String topic = team.namespace + ".shop.public.items";
        KafkaView.ask(admin -> admin.deleteTopics(List.of(topic)).all());
        shop.execute(WRITE);
        JsonNode halted = team.awaitState(SOURCE, "TopicReplaced");
        assertThat(Kubectl.condition(halted, "Continuous").path("reason").asText())
                .isEqualTo("TopicReplaced");
        assertThat(Team.texts(halted.at("/status/gaps/0/unrepaired"))).containsExactly("public.items");

        team.apply(Team.resource("CdcSnapshot", "fix", "source: shop, mode: Repair, tables: [{name: items}]"));
        JsonNode repair = team.awaitState("cdcsnapshot/fix", "Mended").path("status");
        assertThat(repair.path("rowsRead").asLong()).isEqualTo(200);
        // The stream may deliver the one row that was written.
        assertThat(repair.path("eventsSent").asLong()).isBetween(199L, 200L);
        assertThat(TopicReader.readCommitted(Sandbox.kafkaProperties(), topic).stream()
                        .map(ConsumerRecord::key)
                        .distinct())
                .hasSize(200);

        JsonNode whole = team.awaitState(SOURCE, "Streaming");
        assertThat(whole.at("/status/gaps"))
                .singleElement()
                .matches(gap -> gap.has("repairedAt") && !gap.has("unrepaired"));
        for (String type : List.of("Continuous", "ImageComplete", "RetentionHealthy")) {
            assertThat(Kubectl.condition(whole, type).path("status").asText())
                    .as(type)
                    .isEqualTo("True");
        }
        assertThat(Kubectl.condition(whole, "FailoverReady").path("reason").asText())
                .isEqualTo("NoStandbyListed");
        assertThat(Team.events(team.namespace, "shop"))
                .extracting(event -> event.split(":", 2)[0])
                .containsOnlyOnce("Warning GapDetected", "Normal GapRepaired");
        team.await(
                "configmap/shop-source",
                "to hold no request",
                config -> config.path("data")
                        .path("worker.json")
                        .asText()
                        .contains("{\"upgrades\":[],\"repairs\":[],\"verifications\":[],\"resends\":[]}"));
    }
}
