package dev.continuo.operator.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.Socket;
import org.junit.jupiter.api.Test;

class PageServerTest {
    @Test
    void itOnlyReadsAndOnlyForLocalhost() throws IOException {
        HttpServer server = PageServer.start(0, Page::toString);
        try {
            assertThat(server.getAddress().getAddress().isLoopbackAddress()).isTrue();
            assertThat(ask(server, "GET /?still&namespace=a", "localhost:8081"))
                    .contains(" 200 ", "default-src 'none'", "namespace=a, still=true");
            assertThat(ask(server, "GET /page.css", "[::1]:9")).contains("text/css");
            assertThat(ask(server, "GET /", "localhost.example.com")).contains(" 403 ");
            assertThat(ask(server, "POST /", "127.0.0.1")).contains(" 405 ");
            assertThat(ask(server, "GET /../logback.xml", "127.0.0.1")).contains(" 404 ");
        } finally {
            server.stop(0);
        }
    }

    private static String ask(HttpServer server, String request, String host) throws IOException {
        try (Socket socket =
                new Socket(server.getAddress().getAddress(), server.getAddress().getPort())) {
            socket.getOutputStream()
                    .write((request + " HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
