package dev.continuo.operator.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.util.ContextInitializer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.api.KafkaUserAcl;
import dev.continuo.api.UserStatus;
import dev.continuo.operator.Resources;
import dev.continuo.protocol.Json;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.server.mock.EnableKubernetesMockClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.Controller;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slf4j.LoggerFactory;

/** The real SDK, against fabric8's stand-in for the API server. */
@EnableKubernetesMockClient(crud = true, https = false)
@Timeout(120)
class OperatorMetricsTest {
    private static final String CONDITION = "continuo_resource_condition{";
    private static final String FORMAT = "CONTINUO_LOG_FORMAT";

    KubernetesClient client;
    private final OperatorMetrics metrics = new OperatorMetrics();
    private Operator operator;
    private Controller<?> controller;

    static final class UserReconciler implements Reconciler<KafkaUserAcl> {
        @Override
        public UpdateControl<KafkaUserAcl> reconcile(KafkaUserAcl user, Context<KafkaUserAcl> context) {
            if (user.getStatus() == null) {
                throw new IllegalStateException("Not\n\"now\"");
            }
            LoggerFactory.getLogger(UserReconciler.class).info("Looked");
            return UpdateControl.noUpdate();
        }
    }

    @BeforeEach
    void register() {
        operator =
                new Operator(overrides -> overrides.withKubernetesClient(client).withMetrics(metrics.listener()));
        controller = (Controller<?>) operator.register(new UserReconciler());
    }

    @AfterEach
    void stop() {
        operator.stop();
    }

    @Test
    void aReplicaThatDoesNotLeadFollowsTheConditionsUntilTheResourceIsGone() throws Exception {
        assertThat(conditions()).as("before the watches start").isEmpty();
        // As the SDK starts it under leader election.
        controller.start(false);
        KafkaUserAcl user = client.resource(user("app", null)).create();
        awaitConditions(
                "condition=\"Ready\",kind=\"KafkaUserAcl\",name=\"app\",namespace=\"team\",reason=\"NoStatus\",status=\"Unknown\"} 1.0");

        user.setStatus(status("KafkaUnreachable"));
        client.resource(user).update();
        awaitConditions(
                "condition=\"Ready\",kind=\"KafkaUserAcl\",name=\"app\",namespace=\"team\",reason=\"KafkaUnreachable\",status=\"False\"} 1.0");

        client.resource(user).delete();
        awaitConditions();
        assertThat(metrics.scrape()).doesNotContain("reconciliations_started");
        controller.stop();
    }

    /** The end-to-end test of the alerts and the dashboard has Prometheus scrape that file. */
    @Test
    void theLeaderExportsEverySeriesOfTheFixture() throws Exception {
        reconcileOneWellAndOneBadly();
        List<String> fixture = Files.readAllLines(Path.of("src/test/resources/formats/metrics-v1.txt"));
        assertThat(series(metrics.scrape().lines().toList())).containsAll(series(fixture));
    }

    @Test
    void jsonLogsNameTheResourceOfAReconcile() throws Exception {
        PrintStream console = System.out;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        try {
            System.setOut(new PrintStream(log, true, UTF_8));
            System.setProperty(FORMAT, "json");
            configureLogs();
            reconcileOneWellAndOneBadly();
        } finally {
            System.setOut(console);
            System.clearProperty(FORMAT);
            configureLogs();
        }
        List<JsonNode> lines = Json.MAPPER
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(log.toByteArray())
                .readAll();
        assertThat(lines).hasSize((int) log.toString(UTF_8).lines().count());
        assertThat(lines).anySatisfy(line -> {
            assertThat(line.path("message").asText()).isEqualTo("Looked");
            assertThat(line.path("resource.kind").asText()).isEqualTo("KafkaUserAcl");
            assertThat(line.path("resource.namespace").asText()).isEqualTo("team");
            assertThat(line.path("resource.name").asText()).isEqualTo("app");
        });
        assertThat(lines).anySatisfy(line -> {
            assertThat(line.path("stack_trace").asText()).contains("Not\n\"now\"");
            assertThat(line.path("resource.name").asText()).isEqualTo("new");
        });
    }

    private void reconcileOneWellAndOneBadly() throws InterruptedException {
        client.resource(user("app", status("KafkaUnreachable"))).create();
        client.resource(user("new", null)).create();
        operator.start();
        await(() -> metrics.scrape().contains("reconciliations_success")
                && metrics.scrape().contains("reconciliations_failure"));
    }

    private static void configureLogs() throws Exception {
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        context.reset();
        new ContextInitializer(context).autoConfig();
    }

    private static KafkaUserAcl user(String name, UserStatus status) {
        KafkaUserAcl user = Resources.user("{}");
        user.getMetadata().setName(name);
        user.setStatus(status);
        return user;
    }

    private static UserStatus status(String reason) {
        return Resources.parse(
                "conditions: [{type: Ready, status: 'False', reason: %s, message: Words}]".formatted(reason),
                UserStatus.class);
    }

    private static List<String> series(List<String> lines) {
        return lines.stream()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.substring(0, line.lastIndexOf(' ')))
                .toList();
    }

    private List<String> conditions() {
        return metrics.scrape()
                .lines()
                .filter(line -> line.startsWith(CONDITION))
                .map(line -> line.substring(CONDITION.length()))
                .toList();
    }

    private void awaitConditions(String... expected) throws InterruptedException {
        await(() -> conditions().equals(List.of(expected)));
    }

    private static void await(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(20);
        }
    }
}
