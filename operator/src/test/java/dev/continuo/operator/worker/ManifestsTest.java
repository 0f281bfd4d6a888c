package dev.continuo.operator.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.continuo.api.CdcSource;
import dev.continuo.api.CredentialsKeys;
import dev.continuo.operator.Resources;
import dev.continuo.operator.Settings;
import dev.continuo.protocol.KafkaConnection;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.WorkerConfig;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestsTest {
    private static final SecretMount MOUNT = SecretMount.login("database", "db", new CredentialsKeys("user", "pass"));

    private static Deployment deployment(CdcSource source, WorkerConfig.Intent intent, String secretVersion) {
        SinkConfig job =
                new SinkConfig(new PostgresConnection(List.of("db"), "d", MOUNT.credentials()), "s", List.of());
        WorkerConfig config = new WorkerConfig(
                WorkerConfig.VERSION,
                WorkerId.of(source).resource(),
                intent,
                "",
                1,
                new KafkaConnection("k:1", null, null),
                null,
                job);
        return new Manifests(
                        source,
                        config,
                        null,
                        List.of(new Mounted(MOUNT, secretVersion)),
                        new Settings.Image("i", "Never", List.of()),
                        new Settings.Logs("json", "debug"))
                .deployment(1);
    }

    private static Deployment deployment(String worker) {
        return deployment(Resources.source("shop", "worker: " + worker), WorkerConfig.Intent.Run, "a");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                          | {cpu=100m} {memory=512Mi}
            {requests: {memory: 64Mi}}  | {cpu=100m, memory=64Mi} {memory=512Mi}
            {requests: {memory: 1Gi}}   | {cpu=100m, memory=1Gi} {memory=1Gi}
            {limits: {cpu: 50m}}        | {} {cpu=50m, memory=512Mi}
            {limits: {memory: 2Gi}}     | {cpu=100m} {memory=2Gi}
            """)
    void defaultResourcesNeverContradictGivenOnes(String given, String expected) {
        ResourceRequirements resources = deployment("{resources: " + given + "}")
                .getSpec()
                .getTemplate()
                .getSpec()
                .getContainers()
                .get(0)
                .getResources();
        assertThat(resources.getRequests() + " " + resources.getLimits()).isEqualTo(expected);
    }

    @Test
    void aWorkerGetsTheLogSettings() {
        assertThat(deployment("{}")
                        .getSpec()
                        .getTemplate()
                        .getSpec()
                        .getContainers()
                        .get(0)
                        .getEnv())
                .extracting(variable -> variable.getName() + "=" + variable.getValue())
                .contains("CONTINUO_LOG_FORMAT=json", "CONTINUO_LOG_LEVEL=debug");
    }

    @Test
    void aWorkerHasTheLabelsAndThePortThatTheChartsPodMonitorNames() {
        var pod = deployment("{}").getSpec().getTemplate();
        assertThat(pod.getMetadata().getLabels())
                .containsEntry("app.kubernetes.io/managed-by", "continuo")
                .containsEntry("continuo.dev/source", "shop");
        assertThat(pod.getSpec().getContainers().get(0).getPorts())
                .anyMatch(port -> port.getName().equals("status"));
    }

    @Test
    void givenLabelsCannotTakeThePodOutOfItsDeployment() {
        Deployment deployment = deployment("{labels: {continuo.dev/source: other, team: a}}");
        assertThat(deployment.getSpec().getTemplate().getMetadata().getLabels())
                .containsEntry("team", "a")
                .containsAllEntriesOf(deployment.getSpec().getSelector().getMatchLabels());
        assertThat(deployment.getSpec().getStrategy().getType()).isEqualTo("Recreate");
    }

    @Test
    void configSecretsSettingsAndTheRestartAnnotationEachMakeANewRevision() {
        CdcSource plain = Resources.source("shop", "{}");
        CdcSource restarted = Resources.source("shop", "{}");
        restarted.getMetadata().setAnnotations(Map.of("continuo.dev/restart", "1"));
        assertThat(Stream.of(
                                deployment("{}"),
                                deployment("{scheduling: {priorityClassName: high}}"),
                                deployment(plain, WorkerConfig.Intent.Suspend, "a"),
                                deployment(plain, WorkerConfig.Intent.Run, "b"),
                                deployment(restarted, WorkerConfig.Intent.Run, "a"))
                        .map(made -> made.getSpec()
                                .getTemplate()
                                .getMetadata()
                                .getAnnotations()
                                .get(Manifests.REVISION)))
                .doesNotHaveDuplicates();
        assertThat(deployment("{}")).isEqualTo(deployment(plain, WorkerConfig.Intent.Run, "a"));
    }

    @Test
    void aSecretsVersionFollowsOnlyTheValuesInUse() {
        UnaryOperator<String> version =
                yaml -> Mounted.of(MOUNT, Resources.parse(yaml, Secret.class)).version();
        String secret =
                "{metadata: {name: db, uid: u, resourceVersion: '1'}, data: {user: YQ==, pass: Yg==, other: Yw==}}";
        assertThat(version.apply(secret))
                .isEqualTo(version.apply(secret.replace("'1'", "'2'").replace("Yw==", "ZA==")))
                .isNotEqualTo(version.apply(secret.replace("Yg==", "ZA==")));
        assertThatThrownBy(() -> version.apply(secret.replace("pass", "pw")))
                .hasMessage("The Secret db has no key pass. Its keys are [other, pw, user].");
    }
}
