package dev.continuo.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.Writer;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.sandbox.OperatorPods;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** What Argo CD and the status page make of one pipeline's real statuses, through its life. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ViewsIT {
    private static final String SOURCE = "cdcsource/shop";

    private static Team team;
    private static ArgoCd argo;
    private static Browser browser;
    private static Database shop;
    private static Database warehouse;

    @BeforeAll
    static void open() {
        team = new Team("team");
        argo = new ArgoCd(team);
        browser = new Browser(team.namespace);
        shop = team.filledDatabase("shop");
    }

    @AfterAll
    static void close() {
        browser.close();
        team.close();
    }

    @Test
    @Order(1)
    void resourcesProgressUntilChangesFlow() {
        warehouse = team.startSink("warehouse", "shop");
        team.apply(Team.resource("KafkaUserAcl", "analytics", "readSources: [shop]"));
        assertHealth("cdcsink/warehouse", "SourceMissing", "Progressing");
        assertHealth("kafkauseracl/analytics", "SourceMissing", "Progressing");

        team.apply(Team.source("shop", shop, "snapshot: {rowsPerSecond: 12}"));
        assertHealth(SOURCE, "Snapshotting", "Progressing");
        assertThat(browser.await("<progress")).contains("Snapshot: ", team.namespace + ".shop.public.items");

        assertHealth(SOURCE, "Streaming", "Healthy");
        assertHealth("cdcsink/warehouse", "Streaming", "Healthy");
        assertHealth("kafkauseracl/analytics", "Granted", "Healthy");
        ObjectNode edited = (ObjectNode) team.get(SOURCE);
        edited.withObject("/metadata").put("generation", 99);
        assertThat(argo.health(edited)).startsWith("Progressing");
        assertThat(argo.health(edited.without("status"))).startsWith("Progressing");

        try (Writer writer = Writer.start(shop, "items", 9)) {
            writer.awaitCommits(50);
            assertThat(browser.await("(Rate <b>[1-9].*){2}"))
                    .contains("Next action: </b>None.")
                    .containsPattern("<path d=\"M[^\"]*L")
                    .doesNotContain("http://", "https://", "<script");
        }
    }

    @Test
    @Order(2)
    void aGapIsDegradedUntilItsRepair() {
        team.patch(SOURCE, "{\"spec\":{\"suspend\":true,\"snapshot\":{\"rowsPerSecond\":null}}}");
        assertHealth(SOURCE, "Suspended", "Suspended");
        shop.await("SELECT NOT active FROM pg_replication_slots WHERE database = current_database()");
        shop.execute(
                "SELECT pg_drop_replication_slot('" + Team.slots(shop).get(0) + "')",
                "DELETE FROM items WHERE id % 25 = 0");
        team.patch(SOURCE, "{\"spec\":{\"suspend\":false}}");
        assertHealth(SOURCE, "SlotMissing", "Degraded");
        assertThat(browser.await("class=\"open\""))
                .containsPattern("Next action: </b>CdcSource shop: [^<]*CdcSnapshot");

        team.apply(Team.resource("CdcSnapshot", "repair", "source: shop, mode: Repair"));
        assertHealth("cdcsnapshot/repair", "Mended", "Healthy");
        assertHealth(SOURCE, "Streaming", "Healthy");
        team.awaitInSync(shop, warehouse);
    }

    @Test
    @Order(3)
    void aVerificationThatFindsDifferencesIsDegraded() {
        warehouse.execute("INSERT INTO items VALUES (9999, 0, 'planted')");
        team.apply(Team.resource("CdcVerification", "look", "sink: warehouse"));
        assertHealth("cdcverification/look", "DifferencesFound", "Degraded");
        team.apply(Team.resource("CdcVerification", "mend", "sink: warehouse, mend: true"));
        assertHealth("cdcverification/mend", "Mended", "Healthy");
        team.kubectl("delete", "cdcverification", "--all");
    }

    @Test
    @Order(4)
    void aDrainedUpgradeWaitsForAPerson() {
        team.apply(Team.resource("CdcUpgrade", "to-19", "source: shop, fence: Triggers"));
        assertHealth("cdcupgrade/to-19", "Drained", "Suspended");
        assertHealth(SOURCE, "Upgrading", "Progressing");
        assertThat(browser.await("aria-current=\"step\">Upgrade the database"))
                .contains("Next action: </b>CdcUpgrade to-19", "class=\"repaired\"")
                .doesNotContain("reject_write");
        Path picture = Tools.CHECKOUT.resolve("e2e-tests/target/status-page.png");
        browser.screenshot(picture);
        assertThat(picture).isNotEmptyFile();

        team.patch("cdcupgrade/to-19", "{\"spec\":{\"resume\":true}}");
        assertHealth("cdcupgrade/to-19", "Complete", "Healthy");
    }

    @Test
    @Order(5)
    void thePageIsNotServedOnThePodsAddress() {
        String pod = "/api/v1/namespaces/continuo-system/pods/" + OperatorPods.leader();
        assertThat(Command.run("kubectl", "get", "--raw", pod + ":8080/proxy/healthz"))
                .contains("ok");
        assertThatThrownBy(() -> Command.run("kubectl", "get", "--raw", pod + ":8081/proxy/"))
                .hasMessageContaining("ServiceUnavailable");
    }

    private static void assertHealth(String object, String reason, String health) {
        assertThat(argo.health(team.awaitState(object, reason))).startsWith(health + " " + reason + ": ");
    }
}
