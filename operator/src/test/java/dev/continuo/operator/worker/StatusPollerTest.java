package dev.continuo.operator.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.WorkerStatus;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class StatusPollerTest {
    private static final WorkerStatus STATUS =
            new WorkerStatus("current", WorkerStatus.State.Streaming, null, true, null, null);

    private static Optional<WorkerStatus> ask(Duration deadline, String digest, HttpHandler worker) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/status", worker);
        server.start();
        try {
            return new StatusPoller(deadline)
                    .ask("127.0.0.1", server.getAddress().getPort(), digest)
                    .get(1, TimeUnit.MINUTES);
        } finally {
            server.stop(0);
        }
    }

    private static Optional<WorkerStatus> ask(String digest, String reply) throws Exception {
        return ask(Duration.ofSeconds(30), digest, exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, reply.length());
                exchange.getResponseBody().write(reply.getBytes(UTF_8));
            }
        });
    }

    @Test
    void onlyASoundAnswerForTheCurrentConfigCounts() throws Exception {
        String json = Json.text(STATUS);
        assertThat(ask("current", json)).contains(STATUS);
        assertThat(ask("newer", json)).isEmpty();
        assertThat(ask("current", "<html>")).isEmpty();
        assertThat(ask("current", json + " ".repeat(16 << 20))).isEmpty();
    }

    @Test
    void aBodyThatNeverEndsMeetsTheDeadline() throws Exception {
        assertThat(ask(Duration.ofMillis(500), "current", exchange -> {
                    exchange.sendResponseHeaders(200, 100);
                    exchange.getResponseBody().flush();
                }))
                .isEmpty();
    }
}
