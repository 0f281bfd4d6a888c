package dev.continuo.worker.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Serves {@code /status} to the operator, {@code /healthz} to the kubelet and {@code /metrics} to Prometheus. */
public final class StatusServer implements AutoCloseable {
    private static final int BACKLOG = 64;
    private static final int THREADS = 4;

    private final HttpServer server;
    private final ExecutorService threads;

    public StatusServer(WorkerConfig config, Job job, Health health, PrometheusMeterRegistry metrics)
            throws IOException {
        // Seconds for a request and for its reply, so that a silent client cannot keep a thread.
        System.setProperty("sun.net.httpserver.maxReqTime", "10");
        System.setProperty("sun.net.httpserver.maxRspTime", "10");
        System.setProperty("jdk.httpserver.maxConnections", Integer.toString(BACKLOG));
        server = HttpServer.create(new InetSocketAddress(config.statusHost(), config.statusPort()), BACKLOG);
        threads = Executors.newFixedThreadPool(THREADS, Daemons.named("status"));
        server.setExecutor(threads);
        String digest = config.digest();
        Supplier<WorkerStatus> status =
                () -> health.status(digest, job.sourceProgress(), job.sinkProgress(), job.outcomes());
        StatusMetrics gauges = new StatusMetrics(metrics);
        serve("/status", "application/json", () -> Json.write(status.get()));
        serve("/healthz", "text/plain", () -> "ok\n".getBytes(UTF_8));
        serve(
                "/metrics",
                "text/plain; version=0.0.4",
                () -> gauges.scrape(status.get()).getBytes(UTF_8));
        server.start();
    }

    private void serve(String path, String contentType, Supplier<byte[]> body) {
        server.createContext(path, exchange -> {
            try (exchange) {
                byte[] bytes = body.get();
                exchange.getResponseHeaders().set("Content-Type", contentType);
                exchange.sendResponseHeaders(200, bytes.length);
                exchange.getResponseBody().write(bytes);
            }
        });
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdown();
    }
}
