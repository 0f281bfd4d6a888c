package dev.continuo.e2e.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.continuo.e2e.kafka.KafkaBroker;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.Tools;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * The sandbox's daemon. It runs Kafka and PostgreSQL, and kills, starts or upgrades them on request.
 * Its arguments are a folder and PostgreSQL's version. It writes {@code cluster-setup.yaml} and {@code values.yaml} there,
 * and {@code env} when all is ready.
 */
public final class Servers {
    private volatile PostgresServer current;

    private Servers(PostgresServer first) {
        current = first;
    }

    public static void main(String[] args) throws IOException {
        Path state = Path.of(args[0]);
        CompletableFuture<KafkaBroker> startingKafka = CompletableFuture.supplyAsync(KafkaBroker::shared);
        PostgresServer postgres = PostgresServer.start(Integer.parseInt(args[1]));
        Servers servers = new Servers(postgres);
        for (String database : List.of("shop", "warehouse")) {
            Path sql = Tools.CHECKOUT.resolve("examples/quick-start/" + database + ".sql");
            Command.run(
                    "psql",
                    "-X",
                    "-v",
                    "ON_ERROR_STOP=1",
                    "-d",
                    postgres.admin().uri(),
                    "-f",
                    sql.toString());
        }
        KafkaBroker kafka = startingKafka.join();
        Files.writeString(state.resolve("cluster-setup.yaml"), ClusterSetup.manifests(postgres, kafka));
        Files.writeString(state.resolve("values.yaml"), ClusterSetup.helmValues(kafka));

        Map<String, Object> environment = Map.of(
                "KAFKA_BOOTSTRAP",
                kafka.connection().bootstrapServers(),
                "KAFKA_TLS_BOOTSTRAP",
                kafka.tlsConnection().bootstrapServers(),
                "KAFKA_MTLS_BOOTSTRAP",
                kafka.mutualTlsConnection(KafkaBroker.ADMIN).bootstrapServers(),
                "KAFKA_CA_FILE",
                kafka.caFile(),
                "KAFKA_ADMIN_CONFIG",
                writeAdminConfig(kafka, state.resolve("kafka-admin.properties")),
                "PGHOST",
                Network.HOST,
                "PGPORT",
                postgres.port(),
                "PGUSER",
                PostgresServer.SUPERUSER,
                "PGPASSWORD",
                PostgresServer.PASSWORD,
                "SANDBOX_CONTROL",
                serve(Map.of(
                        "/kafka/kill",
                        kafka::kill,
                        "/kafka/start",
                        kafka::start,
                        "/postgres/kill",
                        () -> servers.current.crash(),
                        "/postgres/start",
                        () -> servers.current.start(),
                        "/postgres/upgrade",
                        servers::upgradePostgres)));
        String assignments = environment.entrySet().stream()
                .map(variable -> variable.getKey() + "='"
                        + variable.getValue().toString().replace("'", "'\\''") + "'\n")
                .collect(Collectors.joining());
        Files.move(Files.writeString(state.resolve("env.part"), assignments), state.resolve("env"));
    }

    private void upgradePostgres() {
        PostgresServer old = current;
        if (old.version() == PostgresServer.DEFAULT_VERSION) {
            throw new IllegalStateException(
                    "PostgreSQL is " + old.version() + " already. Start a sandbox with CONTINUO_POSTGRES=17.");
        }
        current = old.upgradeTo(PostgresServer.DEFAULT_VERSION).start();
    }

    private static Path writeAdminConfig(KafkaBroker kafka, Path file) throws IOException {
        Properties properties = new Properties();
        kafka.connection().clientProperties().forEach((name, value) -> properties.setProperty(name, value.toString()));
        Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        try (OutputStream out = Files.newOutputStream(file)) {
            properties.store(out, null);
        }
        return file;
    }

    /** Answers a POST once its action is done. The server's thread keeps this JVM, and so its children, alive. */
    private static String serve(Map<String, Runnable> actions) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        actions.forEach((path, action) -> server.createContext(path, exchange -> {
            try (exchange) {
                if (!exchange.getRequestMethod().equals("POST")) {
                    exchange.sendResponseHeaders(405, -1);
                    return;
                }
                try {
                    action.run();
                    exchange.sendResponseHeaders(204, -1);
                } catch (RuntimeException | AssertionError e) {
                    exchange.sendResponseHeaders(500, 0);
                    exchange.getResponseBody().write(e.toString().getBytes(UTF_8));
                }
            }
        }));
        server.start();
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }
}
