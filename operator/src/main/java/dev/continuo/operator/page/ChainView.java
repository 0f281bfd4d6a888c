package dev.continuo.operator.page;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.api.CdcSink;
import dev.continuo.api.CdcSource;
import dev.continuo.api.CdcUpgrade;
import dev.continuo.api.Conditioned;
import dev.continuo.api.OneOff;
import dev.continuo.api.SinkStatus;
import dev.continuo.api.SourceGap;
import dev.continuo.api.SourceStatus;
import dev.continuo.api.TableTopic;
import dev.continuo.operator.Obstacle;
import dev.continuo.operator.destination.DestinationKind;
import dev.continuo.operator.page.Standing.Tone;
import dev.continuo.operator.status.Conditions;
import dev.continuo.operator.status.Figures;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.CustomResource;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jsoup.nodes.Element;
import org.jspecify.annotations.Nullable;

/** Draws one pipeline. Whatever a resource says goes in as text, never as markup. */
record ChainView(Chain chain, History history, Instant now) {
    private static final int MOST_TOPICS = 8;
    private static final int MOST_GAPS = 5;
    private static final List<String> CHECKS =
            List.of("Continuous", "ImageComplete", "FailoverReady", "RetentionHealthy");

    void draw(Element parent) {
        NextAction next = NextAction.of(chain);
        Element section = toned(parent, "section", next.tone()).id(chain.id());
        section.appendElement("h2").text(chain.id());
        nextAction(section, next);

        CdcSource source = chain.source();
        SourceStatus status = source == null ? null : source.getStatus();
        Element flow = box(section, "flow");
        source(box(flow, "source"), source);
        topics(box(flow, "topics"), status == null ? null : status.topics());
        Element sinks = box(flow, "sinks");
        chain.sinks().forEach(sink -> sink(sinks, sink));
        if (chain.sinks().isEmpty()) {
            box(sinks, "card absent").text("No CdcSink reads these topics.");
        }

        chain.oneOffs().forEach(oneOff -> oneOff(section, oneOff));
        if (status != null && status.gaps() != null && !status.gaps().isEmpty()) {
            gaps(section, status.gaps());
        }
    }

    private static void nextAction(Element section, NextAction next) {
        Element banner = toned(section, "div", next.tone()).addClass("next");
        banner.appendElement("b").text(next.tone() == Tone.BUSY ? "Waiting: " : "Next action: ");
        banner.appendText(next.subject().isEmpty() ? next.text() : next.subject() + ": " + next.text());
        if (!next.sql().isEmpty()) {
            banner.appendElement("pre").text(String.join("\n", next.sql()));
        }
    }

    private void source(Element parent, @Nullable CdcSource source) {
        if (source == null) {
            box(parent, "card absent").text("There is no such CdcSource.");
            return;
        }
        SourceStatus status = source.getStatus();
        Element card = card(parent, source, status == null ? null : status.database());
        if (status == null) {
            return;
        }
        if (status.snapshot() != null) {
            snapshot(card, status.snapshot());
        }
        Element facts = card.appendElement("dl");
        fact(facts, "Position", status.position());
        fact(facts, "Retained log", status.retainedLog());
        warnings(card, status.warnings());
    }

    private static void snapshot(Element card, SourceStatus.Snapshot snapshot) {
        Element label = card.appendElement("label")
                .text(String.format(
                                Locale.ROOT,
                                "Snapshot: %,d of about %,d rows",
                                snapshot.rowsDone(),
                                snapshot.rowsTotal())
                        + (snapshot.secondsLeft() == null
                                ? ""
                                : ", " + Figures.duration(snapshot.secondsLeft()) + " left"));
        label.appendElement("progress")
                .attr("value", snapshot.rowsDone().toString())
                .attr("max", Long.toString(Math.max(1, snapshot.rowsTotal())));
    }

    private static void topics(Element parent, @Nullable List<TableTopic> topics) {
        if (topics == null || topics.isEmpty()) {
            box(parent, "card absent").text("No topics yet.");
            return;
        }
        Element card = box(parent, "card");
        card.appendElement("h3").text(topics.size() == 1 ? "1 topic" : topics.size() + " topics");
        Element list = card.appendElement("ul");
        topics.stream()
                .limit(MOST_TOPICS)
                .forEach(topic -> list.appendElement("li").text(topic.topic()));
        if (topics.size() > MOST_TOPICS) {
            card.appendElement("small").text("and " + (topics.size() - MOST_TOPICS) + " more");
        }
    }

    private void sink(Element parent, CdcSink sink) {
        Element card = card(parent, sink, destination(sink));
        SinkStatus status = sink.getStatus();
        if (status != null) {
            Element facts = card.appendElement("dl");
            fact(facts, "Written", status.rowsWritten());
            fact(facts, "Behind", status.lagRecords());
            fact(facts, "Dead letters", status.deadLetters());
            warnings(card, status.warnings());
        }
    }

    /** During an upgrade, the CRD may have a kind that this version lacks. */
    private static @Nullable String destination(CdcSink sink) {
        try {
            return DestinationKind.of(sink).title();
        } catch (Obstacle unknown) {
            return null;
        }
    }

    private Element card(Element parent, CustomResource<?, ? extends Conditioned> resource, @Nullable String system) {
        Standing standing = Standing.of(resource);
        Element card = toned(parent, "article", standing.tone()).addClass("card");
        Element heading = card.appendElement("h3").text(name(resource));
        heading.appendElement("small").text(requireNonNullElse(system, ""));
        pill(heading, standing);
        if (standing.tone() != Tone.GOOD
                && !standing.message().equals(NextAction.of(chain).text())) {
            card.appendElement("p").text(standing.message());
        }
        Element charts = box(card, "charts");
        Sparkline.LAG.draw(charts, history.of(resource), now);
        Sparkline.RATE.draw(charts, history.of(resource), now);
        Element checks = box(card, "checks");
        CHECKS.forEach(type -> Conditions.find(resource, type).ifPresent(condition -> {
            boolean holds = condition.getStatus().equals("True");
            checks.appendElement("span")
                    .addClass("is" + condition.getStatus())
                    .attr("title", condition.getMessage())
                    .text(holds ? type : type + ": " + condition.getReason());
        }));
        return card;
    }

    private String name(HasMetadata resource) {
        return chain.id().startsWith(resource.getMetadata().getNamespace() + "/")
                ? resource.getMetadata().getName()
                : Chain.id(resource);
    }

    private static void oneOff(Element section, OneOff<?, ?> oneOff) {
        Standing standing = Standing.of(oneOff);
        Element row = toned(section, "div", standing.tone()).addClass("job");
        pill(row.appendElement("h3").text(NextAction.title(oneOff)), standing);
        if (oneOff instanceof CdcUpgrade upgrade) {
            UpgradeStage reached = UpgradeStage.of(upgrade);
            Element steps = row.appendElement("ol");
            for (UpgradeStage stage : UpgradeStage.values()) {
                Element step = steps.appendElement("li").text(stage.title);
                if (stage == reached) {
                    step.attr("aria-current", "step");
                } else if (stage.compareTo(reached) < 0) {
                    step.addClass("done");
                }
            }
        }
        row.appendElement("p").text(standing.message());
    }

    private static void gaps(Element section, List<SourceGap> oldestFirst) {
        Element table = section.appendElement("table");
        row(table, "th", List.of("Gap", "Tables", "From", "To", "Found", "Repaired"));
        for (int i = oldestFirst.size() - 1; i >= 0; i--) {
            SourceGap gap = oldestFirst.get(i);
            // A gap also ends, with no repair, when its tables leave the source.
            boolean open = gap.unrepaired() != null;
            if (open || i >= oldestFirst.size() - MOST_GAPS) {
                int unlisted = gap.tableCount() - gap.tables().size();
                row(
                                table,
                                "td",
                                List.of(
                                        gap.reason(),
                                        String.join(", ", gap.tables())
                                                + (unlisted > 0 ? " and " + unlisted + " more" : ""),
                                        requireNonNullElse(gap.from(), ""),
                                        requireNonNullElse(gap.to(), ""),
                                        gap.detectedAt(),
                                        requireNonNullElse(gap.repairedAt(), open ? "Not yet" : "No longer captured")))
                        .addClass(open ? "open" : "repaired")
                        .attr("title", gap.message());
            }
        }
    }

    private static Element row(Element table, String cell, List<String> texts) {
        Element row = table.appendElement("tr");
        texts.forEach(text -> row.appendElement(cell).text(text));
        return row;
    }

    private static void warnings(Element card, @Nullable List<String> warnings) {
        if (warnings != null && !warnings.isEmpty()) {
            card.appendElement("p")
                    .addClass("warning")
                    .text(warnings.get(0)
                            + (warnings.size() > 1 ? " " + (warnings.size() - 1) + " more in status.warnings." : ""));
        }
    }

    private static void fact(Element facts, String name, @Nullable Object value) {
        if (value != null) {
            facts.appendElement("dt").text(name);
            facts.appendElement("dd")
                    .text(value instanceof Long count ? String.format(Locale.ROOT, "%,d", count) : value.toString());
        }
    }

    private static void pill(Element heading, Standing standing) {
        heading.appendElement("span").addClass("pill").text(standing.reason());
    }

    private static Element toned(Element parent, String tag, Tone tone) {
        return parent.appendElement(tag).addClass(tone.name().toLowerCase(Locale.ROOT));
    }

    private static Element box(Element parent, String classes) {
        return parent.appendElement("div").attr("class", classes);
    }
}
