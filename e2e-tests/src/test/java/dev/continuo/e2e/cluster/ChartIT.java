package dev.continuo.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.kafka.TopicReader;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.postgres.Writer;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.PrivateCa;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.sandbox.OperatorPods;
import dev.continuo.e2e.sandbox.Sandbox;
import dev.continuo.protocol.ClientCertificate;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.utils.SecurityUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Installs the chart with other values, and puts the sandbox's own back. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ChartIT {
    private static Path sandboxValues;

    @BeforeAll
    static void saveValues() {
        sandboxValues = Scratch.write(
                Scratch.folder("values").resolve("values.yaml"),
                Command.run("helm", "get", "values", "continuo", "-n", "continuo-system", "-o", "yaml"));
    }

    @AfterAll
    static void restoreValues() {
        install(Sandbox.chart(), List.of());
    }

    private static void install(String chart, List<String> settings) {
        run(
                List.of("helm", "upgrade", "--install", "--wait", "--timeout=6m", "--namespace=continuo-system"),
                List.of("continuo", chart),
                settings);
    }

    private static void run(List<String> program, List<String> arguments, List<String> settings) {
        List<String> command = new ArrayList<>(program);
        command.addAll(arguments);
        command.add("--values=" + sandboxValues);
        settings.forEach(setting -> command.add("--set=" + setting));
        Command.run(command);
    }

    @Test
    @Order(1)
    void theOperatorServesMetricsAndCannotListOrDeleteSecrets() {
        assertThat(OperatorPods.metrics(OperatorPods.leader()))
                .contains("jvm_memory_used_bytes", "reconciliations_", "cdcsource");
        assertThat(Command.run(
                        "kubectl",
                        "auth",
                        "can-i",
                        "--list",
                        "--as=system:serviceaccount:continuo-system:continuo-operator"))
                .containsPattern("\nsecrets .*\\[get create patch]")
                .doesNotContain("delete");
    }

    @Test
    @Order(2)
    void viewersSeeAndEditorsChangeTheKindsButNotTheirStatus() {
        try (Team team = new Team("roles")) {
            for (String role : List.of("view", "edit", "admin")) {
                team.kubectl("create", "rolebinding", role, "--clusterrole=" + role, "--user=" + role);
                String rights = team.kubectl("auth", "can-i", "--list", "--as=" + role);
                assertThat(rights.lines().filter(line -> line.contains(".continuo.dev")))
                        .hasSize(7)
                        .allMatch(line -> line.contains("list") && !line.contains("/status"))
                        .allMatch(line -> line.contains("create") != role.equals("view"));
            }
        }
    }

    @Test
    @Order(3)
    void aDebeziumPipelineSurvivesAnUpgradeToTlsUninstallingAndThePlainYaml() {
        try (Team team = new Team("tls");
                Team unlisted = new Team("unlisted")) {
            Database shop = team.filledDatabase("shop");
            shop.execute("INSERT INTO items SELECT n, 0, repeat(md5(n::text), 8) FROM generate_series(201, 30000) n");
            team.apply(debeziumSource(shop));
            Database warehouse = team.startSink("warehouse", "shop");
            team.awaitState("cdcsource/shop", "Streaming");
            team.awaitInSync(shop, warehouse);
            assertThat(team.kubectl(
                            "get", "pods", "-o", "jsonpath={..containers[0].resources.limits.memory} {..restartCount}"))
                    .as("both workers' memory limits, and their restarts")
                    .isEqualTo("512Mi 512Mi 0 0");

            List<String> settings = List.of(
                    "kafka.bootstrapServers=" + System.getenv("KAFKA_TLS_BOOTSTRAP"),
                    "kafka.tls.enabled=true",
                    "kafka.tls.caSecret=kafka-ca",
                    "cleanupTimeoutSeconds=10",
                    "replicas=1",
                    "namespaces={" + team.namespace + "}",
                    "imagePullSecrets[0].name=registry",
                    "networkPolicy.enabled=true",
                    "tenants." + team.namespace + ".prefixes={legacy.}",
                    "tenants." + team.namespace + ".principals={CN=billing}");
            anUpgradeUnderLoadLosesNothing(team, shop, warehouse, settings);
            thePoliciesSelectTheWorkersAndAdmitTheOperator(team);
            unlisted.apply(Team.resource("KafkaUserAcl", "ignored", ""));

            String pods = team.podsAndRestarts();
            Command.run("helm", "uninstall", "continuo", "-n", "continuo-system", "--wait");
            shop.execute("UPDATE items SET note = note || 'without an operator'");
            team.awaitInSync(shop, warehouse);
            assertThat(team.kubectl("get", "continuo", "-o", "name").lines()).hasSize(2);

            Path plain = Scratch.folder("plain-yaml");
            run(
                    List.of(Tools.CHECKOUT
                            .resolve("e2e-tests/scripts/plain-yaml")
                            .toString()),
                    List.of(Sandbox.chart(), plain.toString()),
                    settings);
            Command.run("kubectl", "apply", "-f", plain.toString());
            try {
                aUserReadsOverTlsAndATenantGetsItsFurtherNames(team);
                assertThat(team.podsAndRestarts()).isEqualTo(pods);
                aDeletionWithoutItsDatabaseEndsAndNamesTheSlot(team, shop);
                anUnlistedNamespaceIsLeftAlone(unlisted);
                aListedNamespacesDeletionEndsAndNamesTheSlot(team, shop);
            } finally {
                Command.run(
                        "kubectl",
                        "delete",
                        "-f",
                        plain.resolve("continuo.yaml").toString(),
                        "--ignore-not-found",
                        "--cascade=foreground");
            }
            assertThat(unlisted.get("kafkauseracl/ignored").isMissingNode()).isFalse();
        }
    }

    private static void anUpgradeUnderLoadLosesNothing(
            Team team, Database shop, Database warehouse, List<String> settings) {
        Writer writer = Writer.start(shop, "items", 9);
        try (writer) {
            Team.awaitArrival(writer, shop, warehouse);
            install(chartWithAShortName(), settings);
            for (String worker : List.of("shop-source", "warehouse-sink")) {
                JsonNode rolled = team.await(
                        "deployment/" + worker,
                        "to be rolled out",
                        deployment -> deployment
                                                .at("/status/observedGeneration")
                                                .asInt()
                                        > 1
                                && deployment
                                        .at("/metadata/annotations")
                                        .path("deployment.kubernetes.io/revision")
                                        .asText()
                                        .equals("2")
                                && deployment.at("/status/updatedReplicas").asInt() == 1
                                && deployment.at("/status/replicas").asInt() == 1);
                assertThat(rolled.at("/spec/template/spec/imagePullSecrets/0/name")
                                .asText())
                        .isEqualTo("registry");
                assertThat(team.get("configmap/" + worker).path("data").toString())
                        .contains(System.getenv("KAFKA_TLS_BOOTSTRAP"), "BEGIN CERTIFICATE");
            }
            Team.awaitArrival(writer, shop, warehouse);
        }
        team.awaitInSync(shop, warehouse);
        assertThat(team.awaitState("cdcsource/shop", "Streaming").path("status").has("gaps"))
                .isFalse();
        team.awaitState("cdcsink/warehouse", "Streaming");
        KafkaView.assertStreamedOnceInOrder(team.namespace + ".shop.public.items", writer);
        assertThat(team.get("crd/cdcupgrades.continuo.dev")
                        .at("/spec/names/shortNames/0")
                        .asText())
                .isEqualTo("next");
    }

    /** A next version, in which a CRD differs. */
    private static String chartWithAShortName() {
        Path folder = Scratch.folder("next-chart");
        Command.run("tar", "-xf", Sandbox.chart(), "-C", folder.toString());
        Path crd = folder.resolve("continuo/templates/crds/cdcupgrades.yaml");
        Scratch.write(crd, read(crd.toString()).replace("\n  names:\n", "\n  names:\n    shortNames: [next]\n"));
        return folder.resolve("continuo").toString();
    }

    /** The built-in node enforces no policy, so this looks at which pods they mean. */
    private static void thePoliciesSelectTheWorkersAndAdmitTheOperator(Team team) {
        for (String worker : List.of("shop-source", "warehouse-sink")) {
            JsonNode policy = team.get("networkpolicy/" + worker).path("spec");
            assertThat(team.pods(selector(policy))).singleElement().asString().startsWith("pod/" + worker);
            JsonNode peer = policy.at("/ingress/0/from/0");
            assertThat(OperatorPods.KUBECTL.run("get", "pods", "-l", selector(peer), "-o", "name"))
                    .contains(OperatorPods.leader());
            assertThat(peer.path("namespaceSelector").toString()).contains(OperatorPods.NAMESPACE);
            assertThat(policy.at("/ingress/0/from/1").toString()).contains("monitoring");
        }
    }

    private static String selector(JsonNode rule) {
        return rule.at("/podSelector/matchLabels")
                .propertyStream()
                .map(label -> label.getKey() + "=" + label.getValue().asText())
                .collect(Collectors.joining(","));
    }

    private static void anUnlistedNamespaceIsLeftAlone(Team unlisted) {
        JsonNode user = unlisted.get("kafkauseracl/ignored");
        assertThat(user.has("status") || user.path("metadata").has("finalizers"))
                .isFalse();
        assertThat(unlisted.kubectl(
                        "auth", "can-i", "--list", "--as=system:serviceaccount:continuo-system:continuo-operator"))
                .contains("cdcsources")
                .doesNotContain("secrets", "configmaps", "pods", "deployments");
    }

    /** The operator's role in it is deleted along with it. */
    private static void aListedNamespacesDeletionEndsAndNamesTheSlot(Team team, Database shop) {
        team.apply(Team.source("shop", shop, "worker: {serviceAccountName: absent}")
                .replace("name: shop", "name: last"));
        team.awaitState("cdcsource/last", "PodRejected");
        team.kubectl("delete", "namespace", team.namespace, "--timeout=3m");
        assertThat(Team.events("default", team.namespace))
                .anyMatch(event -> event.startsWith("Warning SlotLeftBehind: CdcSource last"));
        assertThat(KafkaView.users()).noneMatch(user -> user.contains(team.namespace));
    }

    private static void aUserReadsOverTlsAndATenantGetsItsFurtherNames(Team team) {
        String legacy = "acls: [{resource: Topic, name: legacy.a, operations: [Read]}]";
        team.apply(Team.resource("KafkaUserAcl", "app", "readSources: [shop]") + "\n"
                + Team.resource(
                        "KafkaUserAcl",
                        "billing",
                        "authentication: {type: External, principal: CN=billing}, " + legacy));
        team.awaitState("kafkauseracl/app", "Granted");
        team.awaitState("kafkauseracl/billing", "Granted");
        String topic = team.namespace + ".shop.public.items";
        try (Application app = new Application(team, "app")) {
            Wait.until("the user to read", () -> app.reads(topic));
            assertThat(app.kcat("", "-C", "-c", "1", "-t", topic)).contains("\"after\"");
        }
        assertThat(KafkaView.acls("CN=billing")).containsExactly("READ legacy.a");
    }

    private static String debeziumSource(Database shop) {
        return Team.source("shop", shop).replace("postgres: {", "postgres: {reader: Debezium, ");
    }

    private static void aDeletionWithoutItsDatabaseEndsAndNamesTheSlot(Team team, Database shop) {
        String slot = Team.slots(shop).get(0);
        team.apply(debeziumSource(shop).replace(shop.address(), Network.HOST + ":" + Network.freePort()));
        team.kubectl("delete", "cdcsource/shop", "--timeout=2m");
        String warning = Team.events(team.namespace, "shop").stream()
                .filter(event -> event.startsWith("Warning SlotLeftBehind"))
                .findFirst()
                .orElseThrow();
        assertThat(warning).contains(slot, "within 10 s");
        assertThat(OperatorPods.logs()).contains("SlotLeftBehind", slot);

        shop.execute(warning.substring(warning.indexOf("SELECT"), warning.indexOf("\";") + 2)
                .split("(?<=;) "));
        assertThat(Team.slots(shop)).isEmpty();
        assertThat(shop.strings("SELECT pubname FROM pg_publication")).isEmpty();
    }

    @Test
    @Order(4)
    void byCertificatesAloneAGivenUserWorksWithJustTheListedAcls() {
        PrivateCa ca = new PrivateCa(Path.of(System.getenv("KAFKA_CA_FILE")).getParent());
        Team.secret("continuo-system", "kafka-client", files(ca.issueClient("admin")));
        install(
                Sandbox.chart(),
                List.of(
                        "replicas=1",
                        "kafka.bootstrapServers=" + System.getenv("KAFKA_MTLS_BOOTSTRAP"),
                        "kafka.tls.enabled=true",
                        "kafka.tls.caSecret=kafka-ca",
                        "kafka.tls.clientSecret=kafka-client",
                        "kafka.auth.type=None",
                        "kafka.auth.credentialsSecret=",
                        "kafka.manageUsers=false",
                        "kafka.manageAcls=false"));
        try (PostgresServer postgres = PostgresServer.startWithTls(ca);
                Team team = new Team("managed")) {
            postgres.admin().execute("CREATE ROLE capture LOGIN REPLICATION", "CREATE DATABASE shop OWNER capture");
            Database shop =
                    new Database(postgres.admin().address(), "shop", PostgresServer.SUPERUSER, PostgresServer.PASSWORD);
            Writer.createTable(shop, "items", 200);
            shop.execute("ALTER TABLE items OWNER TO capture");
            postgres.authenticate("hostssl all capture all cert");
            team.secret("shop-db", Map.of("username", "capture"));
            team.secret("shop-ca", Map.of("ca.crt", read(ca.certificate().toString())));
            team.secret("shop-client", files(ca.issueClient("capture")));
            String source = Team.source("shop", shop)
                    .replace(
                            "postgres: {",
                            "postgres: {tls: {mode: verify-full, caSecret: shop-ca, clientSecret: shop-client}, ");
            team.apply(source);
            List<String> required = Team.texts(
                    team.awaitState("cdcsource/shop", "KafkaSecretRequired").at("/status/requiredAcls"));
            KafkaView.ask(admin -> admin.createAcls(required.stream()
                            .flatMap(line -> bindings("CN=" + team.namespace, line))
                            .toList())
                    .all());

            team.secret("given", files(ca.issueClient(team.namespace)));
            team.apply(source + "  worker: {kafkaSecret: given}");
            team.apply(Team.resource(
                            "KafkaUserAcl",
                            "app",
                            "readSources: [shop], authentication: {type: External, principal: CN=" + team.namespace
                                    + ".app}")
                    + "\n" + Team.resource("KafkaUserAcl", "scram", ""));
            team.awaitState("cdcsource/shop", "Streaming");

            String topic = team.namespace + ".shop.public.items";
            assertThat(TopicReader.readCommitted(Sandbox.kafkaProperties(), topic))
                    .hasSize(200);
            assertThat(Team.texts(team.awaitState("kafkauseracl/app", "AclsNotManaged")
                            .at("/status/requiredAcls")))
                    .contains("Topic " + topic + ": Read, Describe");
            team.awaitState("kafkauseracl/scram", "UsersNotManaged");
            assertThat(KafkaView.acls("CN=" + team.namespace + ".app")).isEmpty();
            assertThat(KafkaView.users()).noneMatch(user -> user.contains(team.namespace));
            assertThat(team.visibleWithoutSecrets()).doesNotContain("PRIVATE KEY");
        }
    }

    private static Map<String, String> files(ClientCertificate client) {
        return Map.of("tls.crt", read(client.certificateFile()), "tls.key", read(client.keyFile()));
    }

    private static String read(String file) {
        return Unchecked.get(() -> Files.readString(Path.of(file)));
    }

    private static Stream<AclBinding> bindings(String user, String line) {
        String[] words = line.split("[:,]? ");
        ResourcePattern resource =
                new ResourcePattern(SecurityUtils.resourceType(words[0]), words[1], PatternType.LITERAL);
        return Arrays.stream(words)
                .skip(2)
                .map(operation -> new AclBinding(
                        resource,
                        new AccessControlEntry(
                                "User:" + user, "*", SecurityUtils.operation(operation), AclPermissionType.ALLOW)));
    }
}
