package dev.continuo.operator.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Serves the page on loopback alone, so that the right to port-forward is what guards it. */
final class PageServer {
    private static final int BACKLOG = 16;
    private static final int THREADS = 2;
    private static final String NAMESPACE = "namespace=";

    /** Another site could reach a forwarded port through a name of its own that resolves to loopback. */
    private static final Pattern LOCAL_HOST = Pattern.compile("(localhost|127\\.0\\.0\\.1|\\[::1])(:\\d+)?");

    private record Reply(int code, String type, String text) {}

    private PageServer() {}

    static HttpServer start(int port, Function<Page, String> render) throws IOException {
        String style;
        try (InputStream file = requireNonNull(PageServer.class.getResourceAsStream("page.css"))) {
            style = new String(file.readAllBytes(), UTF_8);
        }
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), BACKLOG);
        server.setExecutor(Executors.newFixedThreadPool(THREADS));
        server.createContext("/", exchange -> {
            try (exchange) {
                send(exchange, answer(exchange, style, render));
            }
        });
        server.start();
        return server;
    }

    private static Reply answer(HttpExchange request, String style, Function<Page, String> render) {
        if (!LOCAL_HOST
                .matcher(requireNonNullElse(request.getRequestHeaders().getFirst("Host"), ""))
                .matches()) {
            return new Reply(403, "text/plain", "Open this page as localhost, through kubectl port-forward.\n");
        }
        if (!request.getRequestMethod().equals("GET")) {
            request.getResponseHeaders().set("Allow", "GET");
            return new Reply(405, "text/plain", "This page is read-only.\n");
        }
        return switch (request.getRequestURI().getPath()) {
            case "/" -> new Reply(200, "text/html", render.apply(page(request)));
            case "/page.css" -> new Reply(200, "text/css", style);
            default -> new Reply(404, "text/plain", "The status page is at /.\n");
        };
    }

    private static Page page(HttpExchange request) {
        List<String> query = List.of(
                requireNonNullElse(request.getRequestURI().getQuery(), "").split("&", -1));
        return new Page(
                query.stream()
                        .filter(part -> part.startsWith(NAMESPACE))
                        .map(part -> part.substring(NAMESPACE.length()))
                        .findFirst()
                        .orElse(""),
                query.contains("still"));
    }

    private static void send(HttpExchange exchange, Reply reply) throws IOException {
        byte[] body = reply.text().getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", reply.type() + "; charset=utf-8");
        exchange.getResponseHeaders()
                .set("Content-Security-Policy", "default-src 'none'; style-src 'self'; frame-ancestors 'none'");
        exchange.getResponseHeaders().set("Cache-Control", "no-store");
        exchange.sendResponseHeaders(reply.code(), body.length);
        exchange.getResponseBody().write(body);
    }
}
