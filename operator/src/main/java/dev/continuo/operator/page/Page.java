package dev.continuo.operator.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.protocol.Timestamps;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.List;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.DocumentType;
import org.jsoup.nodes.Element;

/**
 * The whole page. It has no script, and reloads itself.
 *
 * @param namespace empty for all
 * @param still it does not reload, so that text can be copied
 */
record Page(String namespace, boolean still) {
    static final int MOST_PIPELINES = 100;

    /** @param current whether all watches on the API server are up */
    String render(List<HasMetadata> resources, boolean current, History history, Instant now) {
        List<Chain> chains = Chain.of(resources).stream()
                .filter(chain -> namespace.isEmpty() || chain.touches(namespace))
                .toList();
        Document document = shell();
        Element body = document.body();
        header(body.appendElement("header"), resources, now);
        if (!current) {
            notice(body, "A watch on the API server is down, so this page may be incomplete or out of date.");
        }
        if (chains.isEmpty()) {
            notice(body, "There is no pipeline here. Apply a CdcSource to start one.");
        }
        if (chains.size() > MOST_PIPELINES) {
            notice(body, "These are the " + MOST_PIPELINES + " most urgent of " + chains.size() + " pipelines.");
        }
        Element main = body.appendElement("main");
        chains.stream().limit(MOST_PIPELINES).forEach(chain -> new ChainView(chain, history, now).draw(main));
        return document.outerHtml();
    }

    private Document shell() {
        Document document = Document.createShell("");
        document.outputSettings().prettyPrint(false);
        document.prependChild(new DocumentType("html", "", ""));
        document.child(0).attr("lang", "en");
        document.title("Continuo");
        Element head = document.head();
        // For a saved copy, which has no HTTP header to say so.
        head.appendElement("meta").attr("charset", "utf-8");
        head.appendElement("meta").attr("name", "viewport").attr("content", "width=device-width");
        head.appendElement("link").attr("rel", "stylesheet").attr("href", "page.css");
        if (!still) {
            head.appendElement("meta").attr("http-equiv", "refresh").attr("content", "10");
        }
        return document;
    }

    private void header(Element header, List<HasMetadata> resources, Instant now) {
        header.appendElement("h1").text("Continuo");
        Element nav = header.appendElement("nav");
        link(nav, "All namespaces", new Page("", still));
        resources.stream()
                .map(resource -> resource.getMetadata().getNamespace())
                .distinct()
                .sorted()
                .forEach(name -> link(nav, name, new Page(name, still)));
        header.appendElement("time").text(Timestamps.of(now));
        link(header, still ? "Reload every 10 s" : "Stop reloading", new Page(namespace, !still));
    }

    private void link(Element parent, String text, Page target) {
        Element link = parent.appendElement("a")
                .attr(
                        "href",
                        "?namespace=" + URLEncoder.encode(target.namespace, UTF_8) + (target.still ? "&still" : ""))
                .text(text);
        if (target.equals(this)) {
            link.attr("aria-current", "page");
        }
    }

    private static void notice(Element body, String text) {
        body.appendElement("p").addClass("notice").text(text);
    }
}
