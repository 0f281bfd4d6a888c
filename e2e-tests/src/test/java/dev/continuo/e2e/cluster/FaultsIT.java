package dev.continuo.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.sandbox.Kubectl;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;

/** Each fault is named in status, holds up no other resource, and passes once it is mended. */
class FaultsIT {
    @Test
    void fourBrokenSourcesSayWhyAndRecoverOneByOne() throws IOException {
        try (Team team = new Team("faults");
                ServerSocket silent = new ServerSocket(0, 50, InetAddress.getByName(Network.HOST))) {
            Database password = team.filledDatabase("password");
            Database host = team.filledDatabase("host");
            Database table = team.filledDatabase("table");
            Database secret = team.filledDatabase("secret");
            String silentAddress = Network.HOST + ":" + silent.getLocalPort();
            team.secret("password-db", password.user(), "wrong");
            table.execute("DROP TABLE items");
            team.kubectl("delete", "secret/secret-db");
            team.apply(String.join(
                    "\n---\n",
                    Team.source("host", host).replace(host.address(), silentAddress),
                    Team.source("password", password),
                    Team.source("table", table),
                    Team.source("secret", secret, "deletionPolicy: {slot: Retain}")));

            assertThat(team.awaitMessage("cdcsource/secret", "SecretMissing")).contains("secret-db");
            assertThat(team.awaitMessage("cdcsource/password", "AuthenticationFailed"))
                    .contains(password.user());
            assertThat(team.awaitMessage("cdcsource/table", "TableMissing")).contains("items");
            assertThat(team.awaitMessage("cdcsource/host", "DatabaseUnreachable"))
                    .contains(silentAddress);
            assertThat(Team.events(team.namespace, "password"))
                    .anyMatch(event -> event.startsWith("Warning AuthenticationFailed"));

            team.secret("secret-db", secret.user(), secret.password());
            team.secret("password-db", password.user(), password.password());
            table.execute("CREATE TABLE items (id int PRIMARY KEY)");
            for (String name : List.of("secret", "password", "table")) {
                team.awaitState("cdcsource/" + name, "Streaming");
            }
            team.awaitState("cdcsource/host", "DatabaseUnreachable");
            team.apply(Team.source("host", host));
            team.awaitState("cdcsource/host", "Streaming");

            // The four that now run each end in another way.
            retainingKeepsTheSlotWithAWarning(team, secret);
            aForegroundDeletionAfterTheSecretsDropsTheSlot(team, host);
            aGapOutlivesTheWorkerAndAbandoningEndsTheDeletion(team, table);
            aNamespaceDeletionEndsAndNamesTheSlot(team, password);
        }
    }

    private static void retainingKeepsTheSlotWithAWarning(Team team, Database database) {
        team.kubectl("delete", "cdcsource/secret", "--timeout=2m");
        assertThat(Team.slots(database)).hasSize(1);
        assertThat(Team.events(team.namespace, "secret")).anyMatch(event -> event.startsWith("Warning SlotRetained"));
    }

    private static void aForegroundDeletionAfterTheSecretsDropsTheSlot(Team team, Database database) {
        assertThat(Team.slots(database)).hasSize(1);
        team.kubectl("delete", "secret/host-db", "cdcsource/host", "--cascade=foreground", "--timeout=3m");
        assertThat(Team.slots(database)).isEmpty();
    }

    private static void aGapOutlivesTheWorkerAndAbandoningEndsTheDeletion(Team team, Database database) {
        String source = "cdcsource/table";
        String slot = Team.slots(database).get(0);
        team.patch(source, "{\"spec\":{\"worker\":{\"scheduling\":{\"nodeSelector\":{\"no\":\"such-node\"}}}}}");
        assertThat(team.awaitMessage(source, "Unschedulable")).contains("selector");
        database.execute("INSERT INTO items VALUES (1)", "SELECT pg_drop_replication_slot('" + slot + "')");
        team.patch(source, "{\"spec\":{\"worker\":null}}");
        JsonNode halted = team.awaitState(source, "SlotMissing");
        assertThat(Kubectl.condition(halted, "Continuous").path("status").asText())
                .isEqualTo("False");
        assertThat(Kubectl.condition(halted, "Stalled").path("status").asText()).isEqualTo("True");
        assertThat(team.kubectl("get", source)).containsPattern("table +False +SlotMissing +False ");
        assertThat(halted.at("/status/gaps/0/reason").asText()).isEqualTo("SlotMissing");

        team.patch(source, "{\"spec\":{\"worker\":{\"serviceAccountName\":\"absent\"}}}");
        assertThat(Kubectl.condition(team.awaitState(source, "PodRejected"), "Continuous"))
                .isEqualTo(((ObjectNode) Kubectl.condition(halted, "Continuous"))
                        .put(
                                "observedGeneration",
                                halted.at("/metadata/generation").asInt() + 1));

        assertThat(team.get(source).at("/status/gaps")).isEqualTo(halted.at("/status/gaps"));

        team.kubectl("delete", source, "--wait=false");
        assertThat(team.awaitMessage(source, "Deleting")).contains(slot, "continuo.dev/abandon");
        team.kubectl("annotate", source, "continuo.dev/abandon=true");
        team.awaitGone(source);
        assertThat(Team.events(team.namespace, "table"))
                .anyMatch(event -> event.startsWith("Warning SlotLeftBehind") && event.contains("abandon"));
    }

    private static void aNamespaceDeletionEndsAndNamesTheSlot(Team team, Database database) {
        team.kubectl("delete", "namespace", team.namespace, "--timeout=2m");
        String slot = Team.slots(database).get(0);
        assertThat(Team.events("default", team.namespace))
                .anyMatch(event -> event.startsWith("Warning SlotLeftBehind")
                        && event.contains("pg_drop_replication_slot('" + slot + "')"));
        assertThat(KafkaView.users()).noneMatch(user -> user.contains(team.namespace));
    }

    @Test
    void whatBelongsToOthersIsLeftAlone() {
        try (Team team = new Team("others")) {
            Database shop = team.filledDatabase("shop");
            team.secret("twin-db", shop.user(), shop.password());
            String noPod = "worker: {serviceAccountName: absent}";
            String topic = team.namespace + ".shop.public.items";

            KafkaView.ask(admin -> admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1)))
                    .all());
            team.apply(Team.source("shop", shop, noPod));
            assertThat(team.awaitMessage("cdcsource/shop", "TopicMismatch")).contains(topic, "cleanup.policy=delete");
            assertThat(KafkaView.setting(topic, "cleanup.policy")).isEqualTo("delete");

            team.kubectl("create", "configmap", "shop-source", "--from-literal=mine=yes");
            KafkaView.ask(admin -> admin.deleteTopics(List.of(topic)).all());
            assertThat(team.awaitMessage("cdcsource/shop", "NameTaken")).contains("ConfigMap shop-source");
            assertThat(team.get("configmap/shop-source").path("data").toString())
                    .isEqualTo("{\"mine\":\"yes\"}");
            team.kubectl("delete", "configmap/shop-source");
            team.awaitState("cdcsource/shop", "PodRejected");

            team.apply(
                    Team.source("twin", shop, noPod).replace("{name: items}", "{name: items, topic: " + topic + "}"));
            assertThat(team.awaitMessage("cdcsource/twin", "Conflict"))
                    .contains(topic, "CdcSource " + team.namespace + "/shop");
            assertThat(KafkaView.users()).noneMatch(user -> user.endsWith(team.namespace + ".twin"));

            team.kubectl("scale", "deployment/shop-source", "--replicas=2");
            team.await(
                    "deployment/shop-source",
                    "to have one worker again",
                    deployment -> deployment.at("/spec/replicas").asInt() == 1);
        }
    }
}
