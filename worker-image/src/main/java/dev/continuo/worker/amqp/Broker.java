package dev.continuo.worker.amqp;

import dev.continuo.protocol.AmqpSink;
import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.UnusableTlsFileException;
import dev.continuo.worker.runtime.DirectTls;
import dev.continuo.worker.runtime.Host;
import dev.continuo.worker.runtime.ProblemException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.ClientOptions;
import org.apache.qpid.protonj2.client.Connection;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.DeliveryMode;
import org.apache.qpid.protonj2.client.Sender;
import org.apache.qpid.protonj2.client.SenderOptions;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.apache.qpid.protonj2.client.exceptions.ClientOperationTimedOutException;
import org.jspecify.annotations.Nullable;

/** One connection, with a link for each address. The client's reconnects stay off: a new attempt starts from the positions. */
final class Broker implements AutoCloseable {
    private static final int CREDIT_SECONDS = 5;
    private static final int PORT = 5672;
    private static final int TLS_PORT = 5671;
    private static final int CONNECT_SECONDS = 5;
    private static final int OPEN_SECONDS = 15;
    private static final int CLOSE_SECONDS = 2;
    private static final int IDLE_SECONDS = 30;

    /** Without the list, a client that has a password would settle for an anonymous login. */
    private static final List<String> WITH_PASSWORD = List.of("SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN");

    static {
        // Otherwise the JVM prints warnings between the lines of the log.
        System.setProperty("io.netty.noUnsafe", "true");
    }

    private final Connection connection;
    private final AmqpProblems problems;
    private final SenderOptions linkOptions = new SenderOptions()
            .deliveryMode(DeliveryMode.AT_LEAST_ONCE)
            .sendTimeout(CREDIT_SECONDS, TimeUnit.SECONDS)
            .closeTimeout(CLOSE_SECONDS, TimeUnit.SECONDS);
    private final Map<String, Sender> links = new HashMap<>();

    private Broker(Connection connection, AmqpProblems problems, AmqpSink.AddressType type) {
        this.connection = connection;
        this.problems = problems;
        linkOptions.targetOptions().capabilities(type.name().toLowerCase(Locale.ROOT));
    }

    /** To the first host that lets the sink in. */
    static Broker connect(ResourceId id, AmqpSink config) throws GeneralSecurityException, IOException {
        Endpoint endpoint = config.endpoint();
        DirectTls tls = new DirectTls(endpoint.tls());
        ConnectionOptions options = options(endpoint.credentials(), tls);
        List<Host> hosts = endpoint.hosts().stream()
                .map(host -> Host.parse(host, tls.enabled() ? TLS_PORT : PORT))
                .toList();
        List<Problem> failures = new ArrayList<>();
        for (Host host : hosts) {
            AmqpProblems problems = new AmqpProblems(host);
            Client client =
                    Client.create(new ClientOptions().id("continuo-" + id.qualified() + "-" + UUID.randomUUID()));
            try {
                Connection connection = client.connect(host.name(), host.port(), options);
                opened(connection.openFuture());
                // A broker that refuses the sink may first open the connection, and then close it.
                opened(connection.defaultSession().openFuture());
                return new Broker(connection, problems, config.addressType());
            } catch (ClientException e) {
                client.close();
                failures.add(problems.notConnected(e));
            }
        }
        throw new ProblemException(failures.stream()
                .filter(problem -> problem.kind() == Problem.Kind.Blocked)
                .findFirst()
                .orElseGet(() -> Problem.transientFault(
                        failures.get(0).reason(),
                        failures.stream().map(Problem::message).collect(Collectors.joining(" ")))));
    }

    private static ConnectionOptions options(@Nullable Credentials credentials, DirectTls tls)
            throws GeneralSecurityException, IOException {
        ConnectionOptions options = new ConnectionOptions()
                .closeTimeout(CLOSE_SECONDS, TimeUnit.SECONDS)
                .idleTimeout(IDLE_SECONDS, TimeUnit.SECONDS);
        options.transportOptions()
                .connectTimeout((int) TimeUnit.SECONDS.toMillis(CONNECT_SECONDS))
                .allowNativeIO(false);
        if (credentials != null && credentials.passwordFile() != null) {
            options.user(credentials.username()).password(credentials.password());
            WITH_PASSWORD.forEach(options.saslOptions()::addAllowedMechanism);
        }
        if (tls.enabled()) {
            try {
                options.sslOptions()
                        .sslEnabled(true)
                        .sslContextOverride(tls.context())
                        .verifyHost(tls.checksHostName());
            } catch (UnusableTlsFileException e) {
                throw new ProblemException(e.problem());
            }
        }
        return options;
    }

    private static <T> T opened(Future<T> opening) throws ClientException {
        try {
            return opening.get(OPEN_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof ClientException cause ? cause : new ClientException("opening failed", e);
        } catch (TimeoutException e) {
            throw new ClientOperationTimedOutException("no answer in " + OPEN_SECONDS + " s", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ClientException("interrupted", e);
        }
    }

    AmqpProblems problems() {
        return problems;
    }

    Sender link(String address) throws ClientException {
        Sender link = links.get(address);
        if (link == null) {
            link = opened(connection.openSender(address, linkOptions).openFuture());
            links.put(address, link);
        }
        return link;
    }

    /** After the broker has closed the link. The next use opens another. */
    void forget(String address) {
        links.remove(address);
    }

    /** The same for a link that is open, and has nothing unsettled. */
    void closeLink(String address) {
        Sender link = links.remove(address);
        if (link != null) {
            var unused = link.closeAsync();
        }
    }

    /** Heartbeats end a connection that has gone silent. */
    void requireConnected() {
        try {
            connection.defaultSession();
        } catch (ClientException e) {
            throw new ProblemException(problems.lost(e));
        }
    }

    /** Any thread may call it. */
    @Override
    public void close() {
        connection.client().close();
    }
}
