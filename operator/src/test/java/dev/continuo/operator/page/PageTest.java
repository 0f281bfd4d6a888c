package dev.continuo.operator.page;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.api.CdcSink;
import dev.continuo.api.CdcSource;
import dev.continuo.api.CdcUpgrade;
import dev.continuo.api.SinkStatus;
import dev.continuo.api.SourceStatus;
import dev.continuo.api.UpgradeStatus;
import dev.continuo.operator.Resources;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.Test;

class PageTest {
    private static final Instant NOW = Instant.parse("2026-01-01T00:00:00Z");
    private static final String READY = condition("Ready", "True", "Streaming", "Changes are flowing.");

    @Test
    void whatAResourceSaysStaysText() {
        String hostile = "<img src=x onerror=alert(1)>\"&";
        Document page = render(source(
                "shop", """
                conditions: [%s, %s]
                requiredSql: ['%3$s']
                topics: [{table: t, topic: '%3$s'}]
                gaps: [{id: 1, reason: TableChanged, message: '%3$s', tables: ['%3$s'], tableCount: 3, unrepaired: [t], detectedAt: now}]
                """.formatted(condition("Ready", "False", "TableChanged", hostile), stalled(), hostile)));
        assertThat(page.select("img, script, [onerror]")).isEmpty();
        assertThat(page.select(".next pre").text()).isEqualTo(hostile);
        assertThat(page.select("tr.open").attr("title")).isEqualTo(hostile);
        assertThat(page.select("tr.open td").get(1).text()).isEqualTo(hostile + " and 2 more");
    }

    @Test
    void troubleComesFirstAndOutlastsTheLimit() {
        List<HasMetadata> sources = IntStream.rangeClosed(0, Page.MOST_PIPELINES)
                .<HasMetadata>mapToObj(i -> source(
                        "s" + (1000 + i),
                        "conditions: [%s]"
                                .formatted(
                                        i < Page.MOST_PIPELINES
                                                ? READY
                                                : condition("Ready", "False", "SlotMissing", "Repair it.") + ","
                                                        + stalled())))
                .toList();
        Document page = render(sources.toArray(HasMetadata[]::new));
        assertThat(page.select("h2").eachText()).hasSize(Page.MOST_PIPELINES).startsWith("team/s1100", "team/s1000");
        assertThat(page.select(".notice").text()).contains("of 101 pipelines");
    }

    @Test
    void aSinkJoinsItsSourceAcrossNamespacesAndItsLettersAreTheNextAction() {
        CdcSink sink = Resources.sink("{source: team/shop}");
        sink.getMetadata().setNamespace("other");
        sink.setStatus(Resources.parse("{conditions: [%s], deadLetters: 2}".formatted(READY), SinkStatus.class));
        List<HasMetadata> all = List.of(sink, source("shop", "conditions: [%s]".formatted(READY)), source("new", "{}"));
        Document page = Jsoup.parse(new Page("other", true).render(all, false, new History(), NOW));
        assertThat(page.select("h2").eachText()).containsExactly("team/shop");
        assertThat(page.select(".sinks h3").text()).startsWith("other/warehouse");
        assertThat(page.select(".next").text()).contains("2 dead letters", "continuo.dev/replay");
        assertThat(page.select(".notice").text()).contains("out of date");
        assertThat(page.select("meta[http-equiv]")).isEmpty();
    }

    @Test
    void resourcesWithoutAStatusOrASourceAreDrawn() {
        Document page = render(
                Resources.sink("{}"),
                Resources.upgrade("up", "{}"),
                Resources.snapshot("again", "{}"),
                Resources.verification("look", "{sink: warehouse}"),
                Resources.source("new", "{}"));
        assertThat(page.select("h2").eachText()).containsExactly("team/new", "team/shop");
        assertThat(page.select(".pill").eachText()).hasSize(5).containsOnly("Pending");
        assertThat(page.select("[aria-current=step]").text()).isEqualTo("Preflight");
    }

    @Test
    void eachDestinationIsNamedAndAnUnknownOneSpoilsNothing() {
        Document page = render(
                Resources.sink("{}"),
                Resources.sinkOf("mysql", "{}"),
                Resources.sinkOf("redis", "{}"),
                Resources.sinkOf("amqp", "{}"),
                Resources.sink("{postgres: null}"));
        assertThat(page.select(".sinks h3 small"))
                .extracting(Element::text)
                .containsExactly("PostgreSQL", "MySQL", "Redis", "AMQP", "");
    }

    @Test
    void aSuspendedSourceStillAsksForItsRepair() {
        Document page = render(source(
                "shop",
                "conditions: [%s, %s]"
                        .formatted(
                                condition("Ready", "False", "Suspended", "No data moves."),
                                condition("Continuous", "False", "SlotMissing", "Repair it."))));
        assertThat(page.select(".next.bad").text()).isEqualTo("Next action: CdcSource shop: Repair it. No data moves.");
    }

    @Test
    void theGapOfATableThatLeftIsNotOpen() {
        Document page = render(
                source(
                        "shop",
                        "gaps: [{id: 1, reason: TableChanged, message: Dropped., tables: [t], tableCount: 1, detectedAt: now}]"));
        assertThat(page.select("tr.open")).isEmpty();
        assertThat(page.select("td").last().text()).isEqualTo("No longer captured");
    }

    @Test
    void aBlockedUpgradeDoesNotAskForItsFenceToBeLifted() {
        CdcUpgrade upgrade = Resources.upgrade("up", "{}");
        upgrade.setStatus(Resources.parse(
                "{conditions: [%s, %s, %s], requiredSql: [lift]}"
                        .formatted(
                                condition("Ready", "False", "CopyDiffers", "Restore it again."),
                                stalled(),
                                condition("Drained", "True", "Drained", "")),
                UpgradeStatus.class));
        Document page = render(upgrade);
        assertThat(page.select(".next").text()).isEqualTo("Next action: CdcUpgrade up: Restore it again.");
        assertThat(page.select("[aria-current=step]").text()).isEqualTo("Check and resume");
    }

    @Test
    void aRateSpansTheMovesOfItsCountAndIsUnknownAcrossARestart() {
        History history = new History();
        CdcSource source = null;
        for (int second = 0; second <= 60; second++) {
            long count = second < 12 ? 100 : second < 24 ? 220 : second < 50 ? 460 : 7;
            source = source("shop", "eventsSent: " + count);
            history.sample(List.of(source), NOW.plusSeconds(second));
        }
        assertThat(history.of(source))
                .extracting(History.Point::perSecond)
                .containsExactly(null, 10.0, 20.0, 0.0, null);

        history.sample(List.of(source), NOW.plusSeconds(51).plus(History.KEPT));
        assertThat(history.of(source)).hasSize(1);
        history.sample(List.of(), NOW);
        assertThat(history.of(source)).isEmpty();
    }

    private static Document render(HasMetadata... resources) {
        return Jsoup.parse(new Page("", false).render(List.of(resources), true, new History(), NOW));
    }

    private static CdcSource source(String name, String status) {
        CdcSource source = Resources.source(name, "{}");
        source.setStatus(Resources.parse(status, SourceStatus.class));
        return source;
    }

    private static String stalled() {
        return condition("Stalled", "True", "Any", "");
    }

    private static String condition(String type, String status, String reason, String message) {
        return "{type: %s, status: '%s', reason: %s, message: '%s', observedGeneration: 3}"
                .formatted(type, status, reason, message);
    }
}
