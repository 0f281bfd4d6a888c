package dev.continuo.e2e.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.protocol.Json;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Helm makes of the values. It needs no cluster. */
class RenderingIT {
    private static final String DIGEST = "sha256:" + "0123456789abcdef".repeat(4);
    private static final String VALUES = """
            image: {repository: "registry.example.com:5000/cdc/operator", digest: "%s"}
            workerImage: {repository: "registry.example.com:5000/cdc/worker", tag: mine, digest: "%<s"}
            imagePullSecrets: [{name: registry}]
            namespaces: [team-b, "123", team-b]
            kafka: {bootstrapServers: "kafka:9092", auth: {type: ScramSha512, credentialsSecret: admin}}
            tenants: {team-b: {prefixes: [b.]}, team-a: {prefixes: [a.]}}
            networkPolicy:
              enabled: true
              operatorEgress: [{ports: [{port: 6443}]}]
              workerEgress: [{ports: [{port: 5432}]}]
            nodeSelector: {pool: system}
            tolerations: [{key: system, operator: Exists}]
            affinity: {nodeAffinity: {}}
            topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
            priorityClassName: high
            monitoring: {podMonitors: {enabled: true}, alerts: {enabled: true}, dashboard: {enabled: true}}
            podLabels: {team: platform, app.kubernetes.io/name: other}
            podAnnotations: {note: "yes"}
            """.formatted(DIGEST);

    private static String render(String... settings) {
        return Helm.render(VALUES, List.of(settings));
    }

    private static List<JsonNode> objects(String kind, String... settings) {
        return Helm.objects(VALUES, List.of(settings)).stream()
                .filter(object -> object.path("kind").asText().equals(kind))
                .toList();
    }

    private static JsonNode settings(JsonNode deployment) {
        String json =
                deployment.at("/spec/template/spec/containers/0/env/0/value").asText();
        return Unchecked.get(() -> Json.MAPPER.readTree(json));
    }

    @Test
    void itIsTheSameEachTimeAndHasNoHooks() {
        assertThat(render()).isEqualTo(render()).doesNotContain("helm.sh/hook");
    }

    @Test
    void imagesAndSchedulingReachThePods() {
        JsonNode deployment = objects("Deployment").get(0);
        JsonNode pod = deployment.at("/spec/template/spec");
        JsonNode given = Unchecked.get(() -> new YAMLMapper().readTree(VALUES));
        for (String field : List.of(
                "imagePullSecrets",
                "nodeSelector",
                "tolerations",
                "affinity",
                "topologySpreadConstraints",
                "priorityClassName")) {
            assertThat(pod.path(field)).as(field).isEqualTo(given.required(field));
        }
        assertThat(pod.at("/containers/0/image").asText())
                .matches("registry.example.com:5000/cdc/operator:[0-9.]+@" + DIGEST);
        JsonNode worker = settings(deployment).path("workerImage");
        assertThat(worker.path("name").asText()).isEqualTo("registry.example.com:5000/cdc/worker:mine@" + DIGEST);
        assertThat(worker.path("pullSecrets")).isEqualTo(given.get("imagePullSecrets"));
        JsonNode metadata = deployment.at("/spec/template/metadata");
        assertThat(metadata.path("annotations")).isEqualTo(given.get("podAnnotations"));
        assertThat(metadata.path("labels").toString()).contains("platform").doesNotContain("other");
    }

    @Test
    void secretsAreReadOnlyInTheListedNamespaces() {
        assertThat(objects("Role"))
                .filteredOn(role -> role.toString().contains("secrets"))
                .extracting(role -> role.at("/metadata/namespace").textValue())
                .containsExactly("123", "team-b");
        assertThat(objects("ClusterRole").toString()).doesNotContain("secrets");
    }

    @Test
    void egressRulesKeepTheWayToTheWorkersAndNoScrapersLetsNobodyIn() {
        JsonNode operator = objects("NetworkPolicy", "networkPolicy.metricsFrom=null")
                .get(0)
                .path("spec");
        assertThat(operator.path("policyTypes").toString()).isEqualTo("[\"Ingress\",\"Egress\"]");
        assertThat(operator.has("ingress")).isFalse();
        assertThat(operator.path("egress").findValuesAsText("port")).containsExactly("8080", "6443");
        JsonNode worker = settings(objects("Deployment").get(0)).path("workerNetworkPolicy");
        assertThat(worker.path("policyTypes")).isEqualTo(operator.path("policyTypes"));
        assertThat(worker.path("egress").findValuesAsText("port")).containsExactly("5432");
    }

    @Test
    void aSecondInstallBringsNoCrdsOrUserRoles() {
        assertThat(objects("CustomResourceDefinition")).hasSize(6);
        assertThat(render("installCrds=false", "aggregateRoles=false"))
                .doesNotContain("CustomResourceDefinition", "aggregate-to");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kafka.bootstrapServers=           | Set kafka.bootstrapServers
            kafka.bootstrapServers=no-port    | bootstrapServers
            kafka.auth.type=Basic             | ScramSha512
            kafka.auth.credentialsSecret=     | needs kafka.auth.credentialsSecret
            kafka.tls.caSecret=ca             | kafka.tls.enabled is not true
            kafka.bootstrapServer=typo:9092   | 'bootstrapServer'
            image.digest=0123abc              | /image/digest
            namespaces=team-a                 | want array
            namespaces={team-*}               | /namespaces/0
            imagePullSecrets={registry}       | want object
            leaseSeconds=1                    | /leaseSeconds
            """)
    void wrongValuesAreRefused(String setting, String complaint) {
        assertThatThrownBy(() -> render(setting))
                .satisfies(refusal ->
                        assertThat(refusal.getMessage().split("failed:", 2)[1]).contains(complaint));
    }
}
