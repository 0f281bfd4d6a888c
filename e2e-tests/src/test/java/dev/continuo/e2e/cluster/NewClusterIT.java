package dev.continuo.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.kafka.TopicReader;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.Writer;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.sandbox.Kubectl;
import dev.continuo.e2e.sandbox.Sandbox;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Kubernetes is lost, with every status and Secret. Kafka, the databases and the manifests remain. */
class NewClusterIT {
    private static final String UPGRADE =
            Team.resource("CdcUpgrade", "up", "source: shop, fence: Triggers, resume: true");
    private static final String RESEND = Team.resource("CdcSnapshot", "again", "source: shop, mode: Resend");
    private static final String MEND = Team.resource("CdcVerification", "mend", "sink: warehouse, mend: true");
    private static final String USER = Team.resource("KafkaUserAcl", "app", "readSources: [shop]");

    @Test
    void theSameManifestsResumeEveryPipelineAndRunNoOneOffAgain() {
        try (Team team = new Team("rebuilt")) {
            Database shop = team.filledDatabase("shop");
            Database archive = team.filledDatabase("archive");
            Database warehouse = team.startSink("warehouse", "shop");
            // With no tables named, only the status knew which there are.
            String source = "---\n" + Team.source("shop", shop).replace("tables: [{name: items}]", "");
            String copy = "---\n" + Team.source("archive", archive, "mode: Copy");
            team.apply(String.join("\n", source, copy, USER));
            team.awaitInSync(shop, warehouse);
            team.awaitState("cdcsource/archive", "Complete");
            team.apply(UPGRADE.replace("resume: true", "resume: false"));
            team.awaitState("cdcupgrade/up", "Drained");
            team.apply(UPGRADE);
            team.awaitState("cdcupgrade/up", "Complete");
            team.apply(RESEND + "\n" + MEND);
            List<String> finished = awaitOneOffs(team);
            String topic = team.namespace + ".shop.public.items";
            long rowsSent = rowsSent(topic);
            assertThat(rowsSent).isEqualTo(400);
            // Each would show a second run.
            warehouse.execute("INSERT INTO items VALUES (9999, 0, 'planted')");
            archive.execute("UPDATE items SET note = 'after the copy'");
            String cluster = clusterUid(team);

            Writer writer = Writer.start(shop, "items", 11);
            try (writer) {
                Team.awaitArrival(writer, shop, warehouse);
                Sandbox.replaceKubernetes();
                assertThat(clusterUid(team)).isNotEqualTo(cluster);
                assertThat(team.kubectl("get", "continuo", "--all-namespaces", "-o", "name"))
                        .isEmpty();
                assertThat(shop.number("SELECT count(*) FROM pg_replication_slots WHERE active"))
                        .isZero();

                // Each comes before what it needs.
                team.createNamespace();
                team.apply(String.join(
                        "\n",
                        MEND,
                        RESEND,
                        UPGRADE,
                        USER,
                        "---",
                        Team.sink("warehouse", "shop", warehouse),
                        source,
                        copy));
                team.awaitState("cdcsource/shop", "SecretMissing");
                team.secret("warehouse-db", warehouse.user(), warehouse.password());
                team.secret("archive-db", archive.user(), archive.password());
                team.secret("shop-db", shop.user(), shop.password());
                assertThat(awaitOneOffs(team)).isEqualTo(finished);
                Team.awaitArrival(writer, shop, warehouse);
            }

            assertThat(writer.failures()).as("writes that a fence rejected").isZero();
            assertThat(warehouse.strings("DELETE FROM items WHERE id = 9999 RETURNING note"))
                    .containsExactly("planted");
            team.awaitInSync(shop, warehouse);
            KafkaView.assertStreamedOnceInOrder(topic, writer);
            assertThat(rowsSent(topic)).isEqualTo(rowsSent);
            for (String pipeline : List.of("cdcsource/shop", "cdcsink/warehouse")) {
                JsonNode resource = team.awaitState(pipeline, "Streaming");
                assertThat(Kubectl.condition(resource, "Continuous")
                                .path("status")
                                .asText())
                        .isEqualTo("True");
                assertThat(resource.path("status").has("gaps")).isFalse();
            }
            team.awaitState("cdcsource/archive", "Complete");
            assertThat(TopicReader.readCommitted(Sandbox.kafkaProperties(), team.namespace + ".archive.public.items"))
                    .hasSize(200);
            team.awaitState("kafkauseracl/app", "Granted");
            try (Application app = new Application(team, "app")) {
                Wait.until("the user to read", () -> app.reads(topic));
            }
        }
    }

    /** Answers with the times at which they finished. */
    private static List<String> awaitOneOffs(Team team) {
        return List.of("cdcupgrade/up", "cdcsnapshot/again", "cdcverification/mend").stream()
                .map(oneOff -> team.await(
                                oneOff,
                                "to be complete",
                                found -> Kubectl.condition(found, "Complete")
                                        .path("status")
                                        .asText()
                                        .equals("True"))
                        .requiredAt("/status/finishedAt")
                        .asText())
                .toList();
    }

    /** By a first load, a resend or a repair. */
    private static long rowsSent(String topic) {
        return TopicReader.readCommitted(Sandbox.kafkaProperties(), topic).stream()
                .filter(record -> String.valueOf(record.value()).contains("\"op\":\"r\""))
                .count();
    }

    private static String clusterUid(Team team) {
        return team.get("namespace/kube-system").requiredAt("/metadata/uid").asText();
    }
}
