package dev.continuo.e2e.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.continuo.e2e.monitoring.Prometheus.Pod;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.postgres.Writer;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.source.Asks;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus.State;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * Real faults of one pipeline, seen by a real Prometheus through the chart's rules. The operator's two replicas are stand-ins,
 * which serve the series that its own unit test pins.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AlertsIT {
    private static final String WINDOW = "3s";

    private final Rendered chart = Rendered.withMonitoring(Stream.concat(
                    Stream.of(
                            "monitoring.podMonitors.interval=1s",
                            "monitoring.alerts.window=" + WINDOW,
                            "monitoring.alerts.rules.RetainedLogGrowing.aboveBytes=" + (4 << 20)),
                    Stream.of("Gap", "SourceStalled", "RetentionUnhealthy", "RetainedLogGrowing", "WorkerDown")
                            .map("monitoring.alerts.rules.%s.for=1s"::formatted))
            .toArray(String[]::new));
    private final int sourcePort = Network.freePort();
    private PostgresServer server;
    private Pipeline pipeline;
    private List<HttpServer> operators;
    private Prometheus prometheus;
    private WorkerProcess source;
    private WorkerProcess sink;

    @BeforeAll
    void startAPipelineWhoseSnapshotIsSeen() throws IOException {
        server = PostgresServer.start(PostgresServer.DEFAULT_VERSION);
        pipeline = new Pipeline(server)
                .watchful()
                .retention(new SourceConfig.Retention(8 << 20, null))
                .capture("items");
        WorkerConfig sinkConfig = pipeline.workerConfig(pipeline.sinkConfig(), WorkerConfig.Intent.Run);
        operators = List.of(standInOperator(), standInOperator());
        prometheus = new Prometheus(
                chart,
                operators.stream()
                        .map(operator -> operator.getAddress().getPort())
                        .map(port -> new Pod("ns", "operator-" + port, port, Map.of()))
                        .toList(),
                List.of(
                        new Pod("test", "source", sourcePort, Map.of("continuo.dev/source", sourceName())),
                        new Pod(
                                "test",
                                "sink",
                                sinkConfig.statusPort(),
                                Map.of("continuo.dev/sink", pipeline.sinkId().name()))));

        Writer.createTable(pipeline.source(), "items", 10_000);
        pipeline.snapshot(new SourceConfig.Snapshot(1, 300L));
        startSource();
        sink = pipeline.start(sinkConfig, "-DCONTINUO_LOG_FORMAT=json", "-DCONTINUO_LOG_LEVEL=debug");
        prometheus.awaitResult("continuo_source_snapshot_remaining_seconds > 0");
        source.close();
        pipeline.snapshot(new SourceConfig.Snapshot(1, null));
        startSource();
        pipeline.awaitInSync();
    }

    @AfterAll
    void stop() {
        prometheus.close();
        operators.forEach(operator -> operator.stop(0));
        pipeline.close();
        server.close();
    }

    @Test
    @Order(1)
    void walThatAnOpenTransactionHoldsBackFiresBothItsAlerts() throws SQLException {
        awaitStreamingWithAlerts();
        try (Connection forgotten = pipeline.source().connect();
                Statement statement = forgotten.createStatement()) {
            forgotten.setAutoCommit(false);
            statement.execute("DELETE FROM items WHERE id = 1");
            prometheus.await("the alerts on WAL", () -> {
                server.admin().execute("SELECT pg_logical_emit_message(true, 'busy', repeat('x', 1 << 20))");
                return sourceAlerts().equals(Set.of("ContinuoRetainedLogGrowing", "ContinuoRetentionUnhealthy"));
            });
            assertThat(server.admin().number("SELECT pg_current_wal_lsn() - restart_lsn FROM pg_replication_slots"))
                    .isGreaterThan(8 << 20);
            forgotten.commit();
        }
        // The slot moves on at a record of the running transactions, which a checkpoint writes.
        prometheus.await("the WAL to be released", () -> {
            server.admin().execute("CHECKPOINT");
            return sourceAlerts().isEmpty();
        });
        pipeline.awaitInSync();
    }

    @Test
    @Order(2)
    void aSourceWhoseDatabaseIsDownIsStalled() {
        awaitStreamingWithAlerts();
        server.stop();
        source.awaitProblem("DatabaseUnreachable");
        prometheus.await(
                "the stall and its reason",
                () -> alerts(sourceName()).stream()
                        .anyMatch(alert -> alert.at("/annotations/description")
                                .asText()
                                .contains("reports DatabaseUnreachable.")));
        assertThat(alerts(sourceName())).singleElement().satisfies(alert -> {
            assertThat(alert.path("labels"))
                    .isEqualTo(Json.MAPPER.valueToTree(Map.of(
                            "alertname", "ContinuoSourceStalled",
                            "severity", "critical",
                            "kind", "CdcSource",
                            "namespace", "test",
                            "name", sourceName())));
            assertThat(alert.at("/annotations/summary").asText())
                    .isEqualTo("CdcSource test/" + sourceName() + " sends no changes");
        });

        server.start();
        pipeline.source().execute("DELETE FROM items WHERE id = 2");
        awaitStreamingWithAlerts();
        pipeline.awaitInSync();
    }

    @Test
    @Order(3)
    void aSlotThatIsLostWhileTheWorkerIsDownIsAGapUntilItIsRepaired() {
        awaitStreamingWithAlerts();
        source.close();
        awaitAlerts("ContinuoWorkerDown");
        pipeline.source().await("SELECT NOT active FROM pg_replication_slots");
        pipeline.source().string("SELECT pg_drop_replication_slot(?)", pipeline.slot());
        pipeline.source().execute("DELETE FROM items WHERE id = 3");
        startSource();
        source.awaitProblem("SlotMissing");
        awaitAlerts("ContinuoGap");

        Asks.repair(source, "repair");
        awaitStreamingWithAlerts("ContinuoGapRepaired");
        pipeline.awaitInSync();
    }

    @Test
    @Order(4)
    void twoOperatorsGiveEachAlertOnceAndInTheResourcesNamespace() {
        prometheus.awaitResult("count(continuo_resource_condition{name='shop'}) == 2");
        prometheus.await(
                "their alerts",
                () -> !alerts("shop").isEmpty() && !alerts("new").isEmpty());
        assertThat(Stream.concat(alerts("shop").stream(), alerts("new").stream()))
                .map(alert -> alert.at("/annotations/summary").asText())
                .containsExactly(
                        "CdcSource team/shop may have lost changes", "CdcSource team/new has no worker that answers");
    }

    @Test
    @Order(5)
    void everyMetricAndLabelOfTheRulesIsExported() {
        for (JsonNode alert : chart.alerts()) {
            assertExported(
                    alert.path("expr").asText(), alert.path("annotations").toString());
        }
    }

    @Test
    @Order(6)
    void everyQueryOfTheDashboardHasShownSomething() {
        JsonNode dashboard = chart.dashboard();
        assertThat(dashboard.findParents("expr")).hasSizeGreaterThan(20).allSatisfy(target -> {
            String query = filled(target.path("expr").asText());
            assertExported(query, target.path("legendFormat").asText());
            assertThat(prometheus.everGiven(query)).as(query).isNotEmpty();
        });
        assertThat(dashboard.at("/templating/list").findParents("includeAll"))
                .hasSize(2)
                .allSatisfy(variable -> {
                    String query = filled(variable.path("query").asText())
                            .replaceAll("label_values\\((.*), (\\w+)\\)", "group by ($2) ($1)");
                    assertExported(query, "");
                    assertThat(prometheus.everGiven(query)).as(query).isNotEmpty();
                });
    }

    @Test
    @Order(7)
    void theDocsListEveryMetricOfOursThatWasSeen() throws IOException {
        assertThat(Files.readString(Tools.CHECKOUT.resolve("docs/monitoring.md")))
                .contains(prometheus.series("{__name__=~'continuo_.+'}").stream()
                        .map(series -> series.path("__name__").asText().replaceAll("_(count|sum|max)$", ""))
                        .map("`%s`"::formatted)
                        .collect(Collectors.toSet()));
    }

    @Test
    @Order(8)
    void eachLineOfAJsonLogNamesTheResource() {
        assertThat(sink.log())
                .contains("\"message\":\"Streaming\"")
                .doesNotContain(pipeline.destination().password());
        assertThat(sink.log().lines()).allSatisfy(text -> {
            JsonNode line = Json.MAPPER.readTree(text);
            assertThat(line.path("resource.kind").asText()).isEqualTo("CdcSink");
            assertThat(line.path("resource.namespace").asText()).isEqualTo("test");
            assertThat(line.path("resource.name").asText())
                    .isEqualTo(pipeline.sinkId().name());
            if (!line.path("logger_name").asText().startsWith("dev.continuo")) {
                assertThat(line.path("level").asText())
                        .as("libraries stay quiet")
                        .isIn("WARN", "ERROR");
            }
        });
    }

    private void assertExported(String query, String shown) {
        Names names = Names.in(query, shown);
        assertThat(names.metrics()).as(query).isNotEmpty();
        for (String metric : names.metrics()) {
            assertThat(prometheus.series(metric)).as(metric).isNotEmpty();
        }
        Set<String> exported = new HashSet<>();
        names.metrics().stream()
                .flatMap(metric -> prometheus.series(metric).stream())
                .forEach(series -> series.fieldNames().forEachRemaining(exported::add));
        assertThat(exported).as(query).containsAll(names.labels());
    }

    /** As Grafana does, with "All" chosen. */
    private static String filled(String query) {
        return query.replace("$__rate_interval", WINDOW).replaceAll("\\$name(space)?", ".+");
    }

    private void awaitStreamingWithAlerts(String... names) {
        source.awaitState(State.Streaming);
        prometheus.awaitResult("continuo_worker_state{kind='CdcSource', state='Streaming'} == 1");
        awaitAlerts(names);
    }

    /** Waits until just these fire for the source. */
    private void awaitAlerts(String... names) {
        prometheus.await("the alerts " + List.of(names), () -> sourceAlerts().equals(Set.of(names)));
    }

    private Set<String> sourceAlerts() {
        return alerts(sourceName()).stream()
                .map(alert -> alert.at("/labels/alertname").asText())
                .collect(Collectors.toSet());
    }

    private List<JsonNode> alerts(String resource) {
        return prometheus.firing().stream()
                .filter(alert -> alert.at("/labels/name").asText().equals(resource))
                .toList();
    }

    private String sourceName() {
        return pipeline.sourceId().name();
    }

    /** Always on the port that Prometheus scrapes. */
    private void startSource() {
        source = pipeline.start(new WorkerConfig(
                WorkerConfig.VERSION,
                pipeline.sourceId(),
                WorkerConfig.Intent.Run,
                Network.HOST,
                sourcePort,
                pipeline.kafka().quickConnection(),
                pipeline.sourceConfig(),
                null));
    }

    private static HttpServer standInOperator() throws IOException {
        byte[] series =
                Files.readAllBytes(Tools.CHECKOUT.resolve("operator/src/test/resources/formats/metrics-v1.txt"));
        HttpServer server = HttpServer.create(new InetSocketAddress(Network.HOST, Network.freePort()), 0);
        server.createContext("/metrics", exchange -> {
            try (exchange) {
                exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4");
                exchange.sendResponseHeaders(200, series.length);
                exchange.getResponseBody().write(series);
            }
        });
        server.start();
        return server;
    }
}
