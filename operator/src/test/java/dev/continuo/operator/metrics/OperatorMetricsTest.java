package dev.continuo.operator.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.util.ContextInitializer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.api.CdcSource;
import dev.continuo.api.SourceStatus;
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
import java.util.logging.Level;
import java.util.logging.Logger;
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
    private static final Logger REQUEST_LOG = Logger.getLogger("io.fabric8.mockwebserver");

    static {
        REQUEST_LOG.setLevel(Level.WARNING);
    }

    KubernetesClient client;
    private final OperatorMetrics metrics = new OperatorMetrics();
    private Operator operator;
    private Controller<?> controller;

    static final class SourceReconciler implements Reconciler<CdcSource> {
        @Override
        public UpdateControl<CdcSource> reconcile(CdcSource source, Context<CdcSource> context) {
            if (source.getStatus() == null) {
                throw new IllegalStateException("Not\n\"now\"");
            }
            LoggerFactory.getLogger(SourceReconciler.class).info("Looked");
            return UpdateControl.noUpdate();
        }
    }

    @BeforeEach
    void register() {
        operator =
                new Operator(overrides -> overrides.withKubernetesClient(client).withMetrics(metrics.listener()));
        controller = (Controller<?>) operator.register(new SourceReconciler());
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
        CdcSource source = client.resource(source("shop", null)).create();
        awaitConditions(
                "condition=\"Ready\",kind=\"CdcSource\",name=\"shop\",namespace=\"team\",reason=\"NoStatus\",status=\"Unknown\"} 1.0");

        source.setStatus(status("Ready", "KafkaUnreachable"));
        client.resource(source).update();
        awaitConditions(
                "condition=\"Ready\",kind=\"CdcSource\",name=\"shop\",namespace=\"team\",reason=\"KafkaUnreachable\",status=\"False\"} 1.0");

        client.resource(source).delete();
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
            assertThat(line.path("resource.kind").asText()).isEqualTo("CdcSource");
            assertThat(line.path("resource.namespace").asText()).isEqualTo("team");
            assertThat(line.path("resource.name").asText()).isEqualTo("shop");
        });
        assertThat(lines).anySatisfy(line -> {
            assertThat(line.path("stack_trace").asText()).contains("Not\n\"now\"");
            assertThat(line.path("resource.name").asText()).isEqualTo("new");
        });
    }

    private void reconcileOneWellAndOneBadly() throws InterruptedException {
        client.resource(source("shop", status("Continuous", "SlotMissing"))).create();
        client.resource(source("new", null)).create();
        operator.start();
        await(() -> metrics.scrape().contains("reconciliations_success")
                && metrics.scrape().contains("reconciliations_failure"));
    }

    private static void configureLogs() throws Exception {
        LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
        context.reset();
        new ContextInitializer(context).autoConfig();
    }

    private static CdcSource source(String name, SourceStatus status) {
        CdcSource source = Resources.source(name, "{}");
        source.setStatus(status);
        return source;
    }

    private static SourceStatus status(String type, String reason) {
        return Resources.parse(
                "conditions: [{type: %s, status: 'False', reason: %s, message: Words}]".formatted(type, reason),
                SourceStatus.class);
    }

    private static List<String> series(List<String> lines) {
        return lines.stream()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.substring(0, line.lastIndexOf(' ')))
                // A memory pool's name depends on the collector.
                .map(series -> series.replaceAll(",id=\"[^\"]*\"", ""))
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
