package dev.continuo.e2e.kafka;

import dev.continuo.e2e.process.ChildProcess;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.PrivateCa;
import dev.continuo.e2e.process.Relay;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.protocol.ClientCertificate;
import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.KafkaConnection;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** A real single-node Kafka with ACLs on, and listeners for SASL, SASL over TLS and mutual TLS. {@link #ADMIN} is a superuser. */
public final class KafkaBroker implements AutoCloseable {
    public static final String ADMIN = "admin";

    /** The PLAIN user that has no grants. {@link #ADMIN} can log in by PLAIN too. */
    public static final String PLAIN_USER = "plain";

    public static final String PLAIN_PASSWORD = "pä\"ss'\\ wörd;密";

    private static final String MECHANISM = "SCRAM-SHA-512";
    private static final String SETTINGS = """
            process.roles=broker,controller
            node.id=1
            controller.listener.names=CONTROLLER
            inter.broker.listener.name=INTERNAL
            listener.security.protocol.map=CLIENT:SASL_PLAINTEXT,TLS:SASL_SSL,MTLS:SSL,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT
            sasl.enabled.mechanisms=SCRAM-SHA-512,PLAIN
            listener.name.client.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
            listener.name.tls.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
            ssl.keystore.type=PEM
            ssl.truststore.type=PEM
            listener.name.mtls.ssl.client.auth=required
            authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
            # Only the broker's own two listeners, on loopback, are anonymous.
            super.users=User:admin;User:CN=admin;User:ANONYMOUS
            auto.create.topics.enable=false
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=2
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=2
            group.initial.rebalance.delay.ms=0
            group.min.session.timeout.ms=1000
            # A killed broker can register again only once its old session has ended.
            broker.session.timeout.ms=4000
            broker.heartbeat.interval.ms=500
            # Kafka 4.3.1 can lose every SCRAM user when it replays the deletion of one without a metadata snapshot.
            metadata.log.max.snapshot.interval.ms=10000
            log.cleaner.dedupe.buffer.size=16777216
            log.cleaner.backoff.ms=500
            log.retention.check.interval.ms=1000
            log.initial.task.delay.ms=1000
            log.index.size.max.bytes=1048576
            num.network.threads=2
            num.io.threads=4
            """;
    private static @Nullable KafkaBroker shared;

    private final Path folder = Scratch.folder("kafka");
    private final Path config = folder.resolve("server.properties");
    private final Path log = Scratch.log("kafka");
    private final Credentials credentials =
            Scratch.credentials(ADMIN, UUID.randomUUID().toString());
    private final PrivateCa ca = PrivateCa.create(folder);
    private final String address = Network.HOST + ":" + Network.freePort();
    private final String tlsAddress = Network.HOST + ":" + Network.freePort();
    private final String mutualTlsAddress = Network.HOST + ":" + Network.freePort();
    private final String plainAddress = "127.0.0.1:" + Network.freePort();
    private final List<String> jvmFlags;
    private @Nullable ChildProcess process;
    private @Nullable Admin admin;

    private KafkaBroker(List<String> jvmFlags) {
        this.jvmFlags = jvmFlags;
    }

    /** The broker that all tests in this JVM share. A test that kills it starts it again. */
    public static synchronized KafkaBroker shared() {
        if (shared == null) {
            shared = start(Tools.QUICK_JVM);
        }
        return shared;
    }

    /** @param settings each {@code name=value} */
    public static KafkaBroker start(List<String> jvmFlags, String... settings) {
        KafkaBroker broker = new KafkaBroker(jvmFlags);
        broker.format(settings);
        return broker.start();
    }

    /** A broker that sends the clients of {@link #connection} through the relay. */
    public static KafkaBroker startBehind(Relay relay) {
        KafkaBroker broker = new KafkaBroker(Tools.QUICK_JVM);
        relay.leadTo(broker.address);
        broker.format("advertised.listeners=CLIENT://" + relay.address() + ",INTERNAL://" + broker.plainAddress);
        return broker.start();
    }

    private void format(String... settings) {
        String plainUsers = escaped(
                "org.apache.kafka.common.security.plain.PlainLoginModule required user_%s=\"%s\" user_%s=\"%s\";"
                        .formatted(
                                ADMIN,
                                credentials.password(),
                                PLAIN_USER,
                                PLAIN_PASSWORD.replaceAll("[\"\\\\]", "\\\\$0")));
        String controller = "127.0.0.1:" + Network.freePort();
        Scratch.write(
                config,
                SETTINGS
                        + String.join(
                                "\n",
                                "listeners=CLIENT://" + address + ",TLS://" + tlsAddress + ",MTLS://" + mutualTlsAddress
                                        + ",INTERNAL://" + plainAddress + ",CONTROLLER://" + controller,
                                "controller.quorum.voters=1@" + controller,
                                "ssl.keystore.location=" + ca.serverKeyAndCertificate(),
                                "ssl.truststore.location=" + ca.certificate(),
                                "listener.name.client.plain.sasl.jaas.config=" + plainUsers,
                                "listener.name.tls.plain.sasl.jaas.config=" + plainUsers,
                                "log.dirs=" + folder.resolve("data"),
                                String.join("\n", settings)));
        Command.run(java(
                "kafka.tools.StorageTool",
                "format",
                "--config",
                config.toString(),
                "--cluster-id",
                Uuid.randomUuid().toString(),
                "--add-scram",
                MECHANISM + "=[name=" + ADMIN + ",password=" + credentials.password() + "]"));
    }

    /** As a value in a properties file. */
    private static String escaped(String text) {
        return text.chars()
                .mapToObj(c -> c == '\\' || c > '~' ? "\\u%04x".formatted(c) : Character.toString(c))
                .collect(Collectors.joining());
    }

    /** Starts a stopped broker on its ports and data, and waits until it serves. */
    public synchronized KafkaBroker start() {
        if (isRunning()) {
            throw new IllegalStateException("Kafka already runs at " + address);
        }
        int earlierLog = process == null ? 0 : process.log().length();
        ChildProcess started = ChildProcess.start(java("kafka.Kafka", config.toString()), log);
        process = started;
        started.await(
                "Kafka to start",
                Wait.DEADLINE,
                () -> started.log().indexOf("Kafka Server started", earlierLog) >= 0,
                () -> "");
        return this;
    }

    public void kill() {
        process().end("KILL");
    }

    public synchronized boolean isRunning() {
        return process != null && process.isAlive();
    }

    public synchronized ChildProcess process() {
        return Objects.requireNonNull(process);
    }

    /** As the superuser, without TLS. */
    public KafkaConnection connection() {
        return connection(credentials);
    }

    /** As an anonymous superuser on loopback, which spares a short-lived client the cost of SCRAM. */
    public KafkaConnection quickConnection() {
        return new KafkaConnection(plainAddress, null, null);
    }

    public KafkaConnection connection(Credentials user) {
        return new KafkaConnection(address, null, new KafkaConnection.Sasl(MECHANISM, user));
    }

    /** As the superuser, with TLS and the broker's private CA. */
    public KafkaConnection tlsConnection() {
        return new KafkaConnection(
                tlsAddress,
                new KafkaConnection.Tls(ca.certificate().toString(), null),
                new KafkaConnection.Sasl(MECHANISM, credentials));
    }

    /** As the principal {@code User:CN=<name>}, by a new certificate. */
    public KafkaConnection mutualTlsConnection(String name) {
        return mutualTlsConnection(ca.issueClient(name));
    }

    public KafkaConnection mutualTlsConnection(ClientCertificate client) {
        return new KafkaConnection(
                mutualTlsAddress, new KafkaConnection.Tls(ca.certificate().toString(), client), null);
    }

    public PrivateCa ca() {
        return ca;
    }

    /** The file that has a short topic's records of partition 0. */
    public Path firstSegment(String topic) {
        return folder.resolve("data").resolve(topic + "-0").resolve("0".repeat(20) + ".log");
    }

    public Path caFile() {
        return ca.certificate();
    }

    /** Shared: do not close it. */
    public synchronized Admin admin() {
        if (admin == null) {
            admin = Admin.create(connection().clientProperties());
        }
        return admin;
    }

    /** Returns once every partition has a leader. */
    public void createTopic(String name, int partitions, Map<String, String> settings) {
        Unchecked.run(() -> admin().createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(settings)))
                .all()
                .get());
        Wait.until("topic " + name, () -> admin().listTopics().names().get().contains(name));
        Unchecked.run(() -> admin().listOffsets(IntStream.range(0, partitions)
                        .boxed()
                        .collect(Collectors.toMap(
                                partition -> new TopicPartition(name, partition), partition -> OffsetSpec.latest())))
                .all()
                .get());
    }

    public List<ConsumerRecord<String, String>> read(String topic) {
        return TopicReader.readCommitted(quickConnection().clientProperties(), topic);
    }

    @Override
    public synchronized void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
        kill();
        Scratch.delete(folder);
    }

    private List<String> java(String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Tools.java(),
                "-Xmx1g",
                "--enable-native-access=ALL-UNNAMED",
                "-Dlogback.configurationFile=logback-harness.xml",
                "-Dharness.log.level=INFO"));
        command.addAll(jvmFlags);
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(arguments));
        return command;
    }
}
