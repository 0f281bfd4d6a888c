package dev.continuo.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.Writer;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.sandbox.Kubectl;
import dev.continuo.e2e.sandbox.OperatorPods;
import dev.continuo.e2e.sandbox.Sandbox;
import dev.continuo.protocol.Topics;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** One pipeline from its creation to its deletion. The steps share it, since pods are slow to start. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LifecycleIT {
    private static final String SOURCE = "cdcsource/shop";
    private static final String SINK = "cdcsink/warehouse";
    private static final String SOURCE_PODS = "continuo.dev/source=shop";

    private static Team team;
    private static Database shop;
    private static Database warehouse;
    private static String prefix;

    @BeforeAll
    static void startWithASinkThatLacksItsSourceSecretAndPassword() {
        team = new Team("lifecycle");
        prefix = team.namespace + ".shop";
        shop = team.filledDatabase("shop");
        warehouse = team.database("warehouse");
        team.apply(Team.sink("warehouse", "shop", warehouse));
        team.awaitState(SINK, "SourceMissing");
        team.apply(Team.source("shop", shop, "topics: {partitions: 2}"));
        assertThat(team.awaitMessage(SINK, "SecretMissing")).contains("warehouse-db");
        team.secret("warehouse-db", warehouse.user(), "next-password");
        assertThat(team.awaitMessage(SINK, "AuthenticationFailed")).contains(warehouse.user());
        warehouse.execute("ALTER ROLE CURRENT_USER PASSWORD 'next-password'");
        warehouse = warehouse.as(warehouse.user(), "next-password");
        awaitStreaming();
    }

    @AfterAll
    static void close() {
        team.close();
    }

    private static void awaitStreaming() {
        team.awaitState(SOURCE, "Streaming");
        team.awaitState(SINK, "Streaming");
    }

    @Test
    @Order(1)
    void rowsArriveAndTheColumnsSaySo() {
        team.awaitInSync(shop, warehouse);
        team.await(
                SINK,
                "to count its rows",
                sink -> sink.at("/status/rowsWritten").asLong() == 200);
        team.await(
                SOURCE,
                "to show figures",
                source -> source.path("status").has("lag")
                        && source.path("status").has("retainedLog"));
        assertThat(team.kubectl("get", SOURCE)).containsPattern("shop +True +Streaming +True +\\d+s +\\d+(B|Ki|Mi) ");
        assertThat(team.kubectl("get", SINK)).containsPattern("warehouse +shop +True +Streaming +True +\\d+s +200 ");
        assertThat(Team.events(team.namespace, "shop")).contains("Normal Streaming: Changes are flowing.");
        assertThat(KafkaView.setting(prefix + ".public.items", "cleanup.policy"))
                .isEqualTo("compact");
    }

    @Test
    @Order(2)
    void eachWorkerHasItsOwnKafkaUserAndNoMore() {
        assertThat(KafkaView.acls("continuo-sink." + team.namespace + ".warehouse"))
                .containsExactlyInAnyOrder(
                        "READ " + prefix + ".public.items",
                        "DESCRIBE " + prefix + ".public.items",
                        "DESCRIBE_CONFIGS " + prefix + ".public.items",
                        "READ " + prefix + ".continuo-schemas",
                        "DESCRIBE " + prefix + ".continuo-schemas",
                        "DESCRIBE_CONFIGS " + prefix + ".continuo-schemas",
                        "READ " + team.namespace + ".warehouse.continuo-sink");
        assertThat(KafkaView.acls("continuo-source." + prefix))
                .hasSize(11)
                .allMatch(acl -> acl.contains(" " + prefix + "."));

        assertThat(team.visibleWithoutSecrets())
                .doesNotContain(
                        team.secretValue("shop-source-kafka", "password"), shop.password(), "serviceAccountToken");
        assertThat(team.kubectl("get", "configmaps,secrets,deployments,pods", "-o", "yaml"))
                .doesNotContain("tracked-by-gitops");
    }

    @Test
    @Order(3)
    void killingEachPartUnderWritesLosesAndRepeatsNothing() {
        Writer writer = Writer.start(shop, "items", 7);
        try (writer) {
            awaitArrival(writer);
            killLeader(writer);
            killOperatorAndWorkers(writer);
            awaitArrival(writer);
            killKafka(writer);
            awaitArrival(writer);
            killPostgres(writer);
            awaitArrival(writer);
        }
        team.awaitInSync(shop, warehouse);
        awaitStreaming();
        assertThat(team.kubectl("get", "events", "--field-selector=reason=WorkerCrashed", "-o", "name"))
                .isEmpty();
        KafkaView.assertStreamedOnceInOrder(prefix + ".public.items", writer);
    }

    private static void killLeader(Writer writer) {
        OperatorPods.awaitReady();
        String pods = team.podsAndRestarts();
        String leader = OperatorPods.leader();
        String standby = OperatorPods.all().stream()
                .filter(pod -> !pod.equals(leader))
                .findFirst()
                .orElseThrow();
        assertThat(reconciliations(standby)).isZero();
        OperatorPods.KUBECTL.killPod(leader);
        awaitArrival(writer);

        long written = team.get(SINK).at("/status/rowsWritten").asLong();
        String next = OperatorPods.leader();
        assertThat(next).isNotEqualTo(leader);
        team.await(SINK, "to count on", sink -> sink.at("/status/rowsWritten").asLong() > written);
        assertThat(reconciliations(next)).isPositive();
        assertThat(team.podsAndRestarts()).isEqualTo(pods);
    }

    private static void killOperatorAndWorkers(Writer writer) {
        List<String> workers = team.pods(Team.WORKERS);
        OperatorPods.deleteLeader();
        // Without waiting, so that an old pod may still run when its successor starts.
        team.kubectl("delete", "pods", "-l", Team.WORKERS, "--grace-period=0", "--force");
        awaitArrival(writer);
        assertThat(team.pods(Team.WORKERS)).hasSize(2).doesNotContainAnyElementsOf(workers);
        OperatorPods.awaitReady();
    }

    private static void killKafka(Writer writer) {
        Sandbox.killKafka();
        try {
            writer.awaitCommits(30);
            assertThat(team.awaitMessage(SOURCE, "KafkaUnreachable")).contains("does not answer");
        } finally {
            Sandbox.startKafka();
        }
    }

    /** Source and destination are on the one server. */
    private static void killPostgres(Writer writer) {
        Sandbox.killPostgres();
        try {
            // The first message can be of the stream's broken connection.
            team.await(SOURCE, "to name the host", source -> {
                JsonNode ready = Kubectl.condition(source, "Ready");
                return ready.path("reason").asText().equals("DatabaseUnreachable")
                        && ready.path("message").asText().contains(shop.address());
            });
            assertThat(writer.failures()).isPositive();
        } finally {
            Sandbox.startPostgres();
        }
    }

    private static void awaitArrival(Writer writer) {
        Team.awaitArrival(writer, shop, warehouse);
    }

    @Test
    @Order(4)
    void aSettledPipelineIsLeftAloneAndNothingLoops() {
        assertThat(team.get("deployment/shop-source")
                        .at("/metadata/annotations")
                        .path("deployment.kubernetes.io/revision")
                        .asText())
                .isEqualTo("1");
        Supplier<String> versions = () -> team.kubectl(
                "get",
                "deployments,configmaps,secrets",
                "-l",
                Team.WORKERS,
                "-o",
                "jsonpath={.items[*].metadata.resourceVersion}");
        team.kubectl("rollout", "status", "deployments", "--timeout=2m");
        String before = versions.get();
        String leader = OperatorPods.leader();
        team.kubectl("annotate", "secret/shop-db", "refreshed=now");
        double childWrites = childWrites();
        assertThat(childWrites).isPositive();
        double reconciled = reconciliations(leader);
        long start = System.nanoTime();
        // A watch prints one line at its start, and one for each write.
        List<CompletableFuture<String>> watches = Stream.of(SOURCE, SINK)
                .map(resource -> CompletableFuture.supplyAsync(
                        () -> team.kubectl("get", resource, "--watch", "--request-timeout=10s", "-o", "name"),
                        watch -> new Thread(watch).start()))
                .toList();
        watches.forEach(writes -> assertThat(writes.join().lines().count()).isBetween(1L, 3L));
        // Two resources, each looked at every 5 s and after its own status is written.
        assertThat(reconciliations(leader) - reconciled).isPositive().isLessThan(2 * (System.nanoTime() - start) / 1e9);
        assertThat(childWrites()).isEqualTo(childWrites);
        assertThat(versions.get()).isEqualTo(before);
    }

    /** By the API server's count, which also has the writes that changed nothing. */
    private static double childWrites() {
        return sum(
                team.kubectl("get", "--raw", "/metrics"),
                "apiserver_request_total\\{.*resource=\"(deployments|configmaps|secrets|pods)\".*subresource=\"\".*verb=\"(APPLY|PATCH)\".*");
    }

    private static double reconciliations(String pod) {
        return sum(OperatorPods.metrics(pod), "reconciliations_started_total.*");
    }

    private static double sum(String metrics, String pattern) {
        return metrics.lines()
                .filter(Pattern.compile(pattern).asMatchPredicate())
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    @Test
    @Order(5)
    void suspendedWorkersMoveNothingAndResumeWithChangedSettings() {
        team.kubectl("annotate", SOURCE, "continuo.dev/suspend=true");
        team.patch(SINK, "{\"spec\":{\"suspend\":true}}");
        assertThat(Kubectl.condition(team.awaitState(SOURCE, "Suspended"), "Ready")
                        .path("status")
                        .asText())
                .isEqualTo("False");
        team.awaitState(SINK, "Suspended");
        assertThat(team.pods(SOURCE_PODS)).hasSize(1);
        assertThat(shop.strings(
                        "SELECT slot_name FROM pg_replication_slots WHERE active AND database = current_database()"))
                .isEmpty();
        shop.execute("UPDATE items SET note = 'while suspended'");
        assertThat(warehouse.number("SELECT count(*) FROM items WHERE note = 'while suspended'"))
                .isZero();

        team.apply(Team.source("shop", shop, "topics: {partitions: 2, maxEventSize: 64Mi}")
                .replace("annotations: {", "annotations: {continuo.dev/suspend: 'false', "));
        team.patch(SINK, "{\"spec\":{\"suspend\":false}}");
        team.kubectl("scale", SINK, "--replicas=2");
        awaitStreaming();
        team.awaitInSync(shop, warehouse);
        assertThat(team.get(SINK).at("/status/replicas").asInt()).isEqualTo(2);
        assertThat(KafkaView.setting(prefix + ".public.items", "max.message.bytes"))
                .isEqualTo(Integer.toString(Topics.maxBatchBytes(64 << 20)));
        team.kubectl("scale", SINK, "--replicas=1");
    }

    @Test
    @Order(6)
    void passwordsRotatedUnderLoadAreTakenUpAndShowNowhere() {
        String kafkaPassword = team.secretValue("warehouse-sink-kafka", "password");
        String password = "pä\"ss\\ wörd";
        try (Writer writer = Writer.start(shop.asSuperuser(), "items", 8)) {
            awaitArrival(writer);
            team.kubectl("delete", "secret/warehouse-sink-kafka");
            shop.asSuperuser()
                    .execute(
                            "ALTER ROLE " + shop.user() + " PASSWORD '" + password + "'",
                            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '" + shop.user()
                                    + "'");
            shop = shop.as(shop.user(), password);
            team.awaitState(SOURCE, "AuthenticationFailed");
            List<String> before = team.pods(Team.WORKERS);
            team.secret("shop-db", shop.user(), password);
            team.kubectl("delete", "secret/shop-source-kafka");
            Wait.until("a new pod", () -> team.pods(SOURCE_PODS).stream().anyMatch(pod -> !before.contains(pod)));
            awaitArrival(writer);
        }
        team.awaitInSync(shop, warehouse);
        awaitStreaming();
        String next = team.secretValue("warehouse-sink-kafka", "password");
        assertThat(next).isNotEmpty().isNotEqualTo(kafkaPassword);
        assertThat(team.visibleWithoutSecrets()).doesNotContain("wörd", "first-password", kafkaPassword, next);
    }

    @Test
    @Order(7)
    void theRestartAnnotationReplacesTheWorkerOnce() {
        List<String> before = team.pods(SOURCE_PODS);
        long generation =
                team.get("deployment/shop-source").at("/metadata/generation").asLong();
        team.kubectl("annotate", SOURCE, "continuo.dev/restart=first");
        Wait.until("a new pod", () -> team.pods(SOURCE_PODS).stream().anyMatch(pod -> !before.contains(pod)));
        shop.execute("UPDATE items SET note = 'after the restart'");
        team.awaitInSync(shop, warehouse);
        awaitStreaming();
        assertThat(team.get("deployment/shop-source").at("/metadata/generation").asLong())
                .isEqualTo(generation + 1);
    }

    @Test
    @Order(8)
    void aProtectedSourceRunsOnThroughAForegroundDeletion() {
        team.kubectl("annotate", SOURCE, "continuo.dev/protect=true");
        team.kubectl("delete", SOURCE, "--cascade=foreground", "--wait=false");
        team.await(
                SOURCE,
                "to say that it waits",
                source -> source.at("/status/warnings").toString().contains("continuo.dev/protect")
                        && Kubectl.condition(source, "Ready")
                                .path("status")
                                .asText()
                                .equals("True"));
        shop.execute("UPDATE items SET note = 'while protected'");
        team.awaitInSync(shop, warehouse);
    }

    @Test
    @Order(9)
    void deletionDropsWhatWasMadeAndKeepsTopicsAndForeignSlots() {
        shop.execute("SELECT pg_create_logical_replication_slot('" + shop.name() + "_foreign', 'pgoutput')");
        assertThat(Team.slots(shop)).hasSize(2);
        team.kubectl("annotate", SOURCE, "continuo.dev/protect-");
        team.awaitGone(SOURCE);
        assertThat(Team.slots(shop)).containsExactly(shop.name() + "_foreign");
        assertThat(shop.strings("SELECT pubname FROM pg_publication")).isEmpty();
        assertThat(KafkaView.topics()).contains(prefix + ".public.items");
        assertThat(KafkaView.acls("continuo-source." + prefix)).isEmpty();

        team.await(
                SINK,
                "to say that it drains",
                sink -> sink.at("/status/warnings").toString().contains("shop was deleted"));
        team.awaitState(SINK, "Streaming");
        team.kubectl("delete", SINK, "--timeout=2m");
        assertThat(KafkaView.users()).noneMatch(user -> user.contains(team.namespace));
        assertThat(warehouse.number("SELECT count(*) FROM items")).isPositive();
        Wait.until(
                "the children to go",
                () -> team.kubectl("get", "deployments,configmaps,secrets,pods", "-l", Team.WORKERS, "-o", "name")
                        .isEmpty());
    }
}
