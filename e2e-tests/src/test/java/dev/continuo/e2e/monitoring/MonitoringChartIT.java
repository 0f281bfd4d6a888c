package dev.continuo.e2e.monitoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the chart renders for monitoring, with no server. */
class MonitoringChartIT {
    private static final Rendered CHART = Rendered.withMonitoring();

    @Test
    void promtoolAcceptsTheRulesAndEachFiresInItsCasesAlone() throws IOException {
        Path folder = Scratch.folder("rules");
        String promtool = Prometheus.program("promtool");
        assertThat(Command.run(
                        promtool,
                        "check",
                        "rules",
                        "--lint-fatal",
                        CHART.writeRules(folder).toString()))
                .contains("SUCCESS: " + CHART.alerts().size() + " rules found");

        String cases = read("e2e-tests/src/test/resources/monitoring/alert-cases.yaml");
        assertThat(cases)
                .contains(
                        names(CHART).stream().map("alertname=\"%s\""::formatted).toList());
        assertThat(Command.run(
                        promtool,
                        "test",
                        "rules",
                        Scratch.write(folder.resolve("cases.yaml"), cases).toString()))
                .contains("SUCCESS");
    }

    @Test
    void everyAlertLinksToItsRunbookAndEveryRunbookHasAnAlert() throws IOException {
        String page = "docs/monitoring.md";
        List<String> runbooks = read(page)
                .lines()
                .filter(line -> line.startsWith("### Continuo"))
                .map(line -> line.substring("### ".length()))
                .toList();
        assertThat(names(CHART)).containsExactlyInAnyOrderElementsOf(runbooks);
        for (JsonNode alert : CHART.alerts()) {
            assertThat(alert.at("/annotations/runbook_url").asText())
                    .isEqualTo(page + "#" + alert.path("alert").asText().toLowerCase(Locale.ROOT));
        }
        assertThat(read("charts/continuo/files/alerts.yaml").lines().filter(line -> line.matches("\\w+:")))
                .as("each alert has its values")
                .hasSameSizeAs(runbooks);
    }

    @Test
    void nothingNeedsThePrometheusOperatorUnlessAskedFor() {
        assertThat(Rendered.of(List.of()).objects())
                .isNotEmpty()
                .noneMatch(object -> object.path("apiVersion").asText().startsWith("monitoring.coreos.com"));
    }

    @Test
    void theOperatorsPodMonitorFindsItsPodsAndTheirPort() {
        JsonNode monitor = CHART.get("PodMonitor", "r-operator").path("spec");
        JsonNode pod = CHART.get("Deployment", "r-operator").at("/spec/template");
        assertThat(pod.at("/metadata/labels").properties())
                .containsAll(monitor.at("/selector/matchLabels").properties());
        assertThat(pod.at("/spec/containers/0/ports").findValues("name"))
                .contains(monitor.at("/podMetricsEndpoints/0/port"));
    }

    @Test
    void valuesShapeTheObjects() {
        Rendered chart = Rendered.withMonitoring(
                "namespaces={a,b}",
                "monitoring.labels.release=stack",
                "monitoring.alerts.labels.team=data",
                "monitoring.alerts.rules.GapRepaired.enabled=false",
                "monitoring.alerts.rules.DeadLetters.severity=page",
                "monitoring.alerts.rules.RetainedLogGrowing.aboveBytes=53687091200");
        assertThat(chart.get("PodMonitor", "r-workers").at("/spec/namespaceSelector"))
                .hasToString("{\"matchNames\":[\"a\",\"b\"]}");
        assertThat(chart.get("PrometheusRule", "r-alerts")
                        .at("/metadata/labels/release")
                        .asText())
                .isEqualTo("stack");
        assertThat(names(chart)).contains("ContinuoGap").doesNotContain("ContinuoGapRepaired");
        assertThat(chart.alerts().toString())
                .contains("\"labels\":{\"severity\":\"page\",\"team\":\"data\"}", "> 53687091200");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            monitoring.alerts.rules.ContinuoGap.for=1m            | has ContinuoGap, which is none of DeadLetters,
            monitoring.alerts.rules.SinkLagging.aboveBytes=1      | SinkLagging takes no aboveBytes
            monitoring.alerts.rules.SinkLagging.aboveSeconds=null | set its enabled to false
            monitoring.alerts.rules.Gap.for=5 minutes             | does not match pattern
            logs.level=verbose                                    | debug
            """)
    void aMistakeInTheValuesIsNamed(String setting, String message) {
        assertThatThrownBy(() -> Rendered.withMonitoring(setting))
                .satisfies(failure ->
                        assertThat(failure.getMessage().split("failed:", 2)[1]).containsIgnoringCase(message));
    }

    private static List<String> names(Rendered chart) {
        return chart.alerts().stream()
                .map(alert -> alert.path("alert").asText())
                .toList();
    }

    private static String read(String file) throws IOException {
        return Files.readString(Tools.CHECKOUT.resolve(file));
    }
}
