package dev.continuo.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.continuo.e2e.amqp.Artemis;
import dev.continuo.e2e.amqp.Inbox;
import dev.continuo.e2e.amqp.ScriptedBroker;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.PrivateCa;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.AmqpSink;
import dev.continuo.protocol.ClientCertificate;
import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.PostgresConnection.Tls;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.SinkConfig.Deletes;
import dev.continuo.protocol.SinkConfig.WriteMode;
import dev.continuo.protocol.Topics;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus.State;
import dev.continuo.worker.amqp.AmqpDriver;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Destination;
import dev.continuo.worker.sink.Position;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sink.Topic;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What is the AMQP sink's own. The faults that all sinks share are in its contract test. */
class AmqpSinkIT {
    private static Artemis broker;

    private final Pipeline pipeline = new Pipeline();
    private final Events events = new Events(pipeline);
    private final String box = pipeline.sinkId().qualified() + ".letters";
    private Endpoint endpoint = Artemis.endpoint(broker.address());
    private Map<String, String> addresses = Map.of();
    private AmqpSink.AddressType type = AmqpSink.AddressType.Queue;
    private SinkConfig.Writing writing = SinkConfig.Writing.DEFAULT;
    private SinkConfig.DeadLetters letters;
    private Integer maxBytes;
    private String acceptGap;
    private String leftOut;

    @BeforeAll
    static void startBroker() {
        broker = new Artemis();
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @BeforeEach
    void makeTopics() {
        pipeline.kafka().createTopic(pipeline.sinkId().positionsTopic(), 1, Topics.stateSettings());
        pipeline.kafka().createTopic(box, 1, Map.of());
    }

    @AfterEach
    void close() {
        events.close();
        pipeline.close();
    }

    private SinkConfig config() {
        return new SinkConfig(
                new AmqpSink(endpoint, "{schema}.{table}", addresses, type, maxBytes, acceptGap),
                pipeline.schemaTopic(),
                pipeline.sinkConfig().tables().stream()
                        .filter(table -> !table.topic().equals(leftOut))
                        .toList(),
                writing,
                letters,
                null);
    }

    private WorkerProcess start() {
        return pipeline.start(pipeline.workerConfig(config(), WorkerConfig.Intent.Run));
    }

    /** In this JVM, as a Kafka user with only the grants that the operator gives for the positions. */
    private Destination open() throws Exception {
        String user = pipeline.sinkId().name();
        ResourcePattern topic =
                new ResourcePattern(ResourceType.TOPIC, pipeline.sinkId().positionsTopic(), PatternType.LITERAL);
        pipeline.kafka()
                .admin()
                .createAcls(List.of(AclOperation.READ, AclOperation.WRITE, AclOperation.DESCRIBE).stream()
                        .map(right -> new AclBinding(
                                topic, new AccessControlEntry("User:CN=" + user, "*", right, AclPermissionType.ALLOW)))
                        .toList())
                .all()
                .get();
        SinkConfig config = config();
        return new AmqpDriver(pipeline.sinkId(), pipeline.kafka().mutualTlsConnection(user), config, (AmqpSink)
                        config.destination())
                .open(unused -> new SchemaHistory(List.of()));
    }

    private static void awaitLetters(WorkerProcess sink, long count) {
        sink.await(
                count + " letters and no lag",
                status -> status.state() == State.Streaming
                        && status.sink() != null
                        && status.sink().deadLetters() == count
                        && status.sink().lagRecords() == 0);
    }

    @Test
    void eachChangeIsOneDurableMessageAtItsAddress() {
        TableSchema orders = events.simpleTable("orders");
        TableSchema split = events.simpleTable("split");
        addresses = Map.of(split.topic(), "shop/{table}/{operation}");
        endpoint = Artemis.endpoint(Network.HOST + ":" + Network.freePort(), broker.address());
        events.upsert(orders, 1, "a").upsert(orders, 1, "b").delete(orders, 1).tombstone(orders, 2);
        events.upsert(split, 7, "x").bareDelete(split, 7).commit();
        WorkerProcess sink = start();
        Expect.caughtUp(sink, 5);
        assertThat(Expect.verified(sink, "check", false, Outcome.NOT_COMPARED).message())
                .contains("cannot be read back");
        sink.close();

        broker.kill();
        broker.start();
        String huge = "x".repeat(16 << 20);
        events.tombstone(split, 7)
                .upsert(split, 8, huge)
                .upsert(orders, 3, "after")
                .commit();
        Expect.caughtUp(start(), 7);
        try (Inbox all = new Inbox(broker, "public.orders");
                Inbox updates = new Inbox(broker, "shop/split/update");
                Inbox deletes = new Inbox(broker, "shop/split/delete")) {
            assertThat(all.await(5))
                    .containsExactly(
                            "update {\"id\":1} a",
                            "update {\"id\":1} b",
                            "delete {\"id\":1}",
                            "delete {\"id\":2}",
                            "update {\"id\":3} after");
            assertThat(all.all().get(0).properties())
                    .containsEntry("continuo_table", "public.orders")
                    .containsEntry("continuo_offset", 0L)
                    .containsEntry("continuo_schema", orders.id());
            assertThat(updates.await(2))
                    .map(summary -> summary.replace(huge, "16 MiB"))
                    .containsExactly("update {\"id\":7} x", "update {\"id\":8} 16 MiB");
            assertThat(deletes.await(1))
                    .as("a tombstone that follows a restart")
                    .hasSize(1);
        }
    }

    @Test
    void anAddressThatTakesNothingHaltsItsTableAndMakesNoLetters() {
        List<TableSchema> shapes = List.of("a", "b", "c", "d", "fine").stream()
                .map(events::simpleTable)
                .toList();
        addresses = Map.of(
                shapes.get(0).topic(), "blocking.a",
                shapes.get(1).topic(), "failing.b",
                shapes.get(2).topic(), "missing.c",
                shapes.get(3).topic(), "forbidden.d");
        letters = new SinkConfig.DeadLetters(box, null);
        shapes.forEach(shape -> events.upsertRange(shape, 1, 250, "v"));
        events.commit();
        WorkerProcess sink = start();
        Problem problem = sink.await(
                        "four halted tables",
                        status -> status.problem() != null
                                && status.problem().reason().equals("NoCredit")
                                && status.problem().message().contains("public.b ("))
                .problem();
        assertThat(problem.reason()).isEqualTo("NoCredit");
        assertThat(problem.message())
                .contains("blocking.a", "public.c (AddressMissing)", "public.d (PrivilegeMissing)")
                .as("Artemis rejects, and then takes the credit back")
                .containsPattern("public.b \\((AddressFull|NoCredit)");

        for (String address : List.of("public.fine", "blocking.a", "failing.b")) {
            try (Inbox inbox = new Inbox(broker, address)) {
                assertThat(inbox.await(250)).as(address).hasSize(250).doesNotHaveDuplicates();
            }
        }
        sink.awaitProblem("AddressMissing");
        assertThat(pipeline.kafka().read(box)).isEmpty();
    }

    @Test
    void onlyAnAcceptedMessageCountsAndNoKeyOvertakesItself() throws Exception {
        AtomicInteger releases = new AtomicInteger(2);
        AtomicBoolean declining = new AtomicBoolean(true);
        AtomicBoolean rejecting = new AtomicBoolean(true);
        try (ScriptedBroker scripted = new ScriptedBroker(value -> switch (value) {
            case "released" -> releases.getAndDecrement() > 0 ? Released.getInstance() : Accepted.getInstance();
            case "modified" -> declining.get() ? new Modified(true, false) : Accepted.getInstance();
            case "undeliverable" -> new Modified(true, true);
            case "rejected" -> rejecting.get() ? new Rejected() : Accepted.getInstance();
            default -> Accepted.getInstance();
        })) {
            TableSchema t = events.simpleTable("t");
            endpoint = new Endpoint(List.of(scripted.address()), null, endpoint.tls());
            letters = new SinkConfig.DeadLetters(box, null);
            events.upsert(t, 1, "released").upsert(t, 1, "after released");
            events.upsert(t, 2, "modified").upsert(t, 2, "after modified").commit();
            WorkerProcess sink = start();
            sink.awaitProblem("MessageDeclined");
            assertThat(sink.log()).as("the link that had to be replaced").contains("NoCredit");
            assertThat(scripted.accepted()).containsExactly("released", "after released");
            assertThat(sink.status().sink().rowsWritten()).isZero();

            declining.set(false);
            events.upsert(t, 3, "undeliverable").upsert(t, 4, "first").upsert(t, 5, "rejected");
            events.upsert(t, 6, "x".repeat(20_000)).upsert(t, 7, "last").commit();
            awaitLetters(sink, 3);
            assertThat(scripted.accepted())
                    .containsExactly("released", "after released", "modified", "after modified", "first", "last");
            assertThat(pipeline.kafka().read(box))
                    .map(letter -> new String(
                            letter.headers().lastHeader("continuo.letter.cause").value(), StandardCharsets.UTF_8))
                    .containsExactly(
                            "the broker marked it as undeliverable at public.t",
                            "the broker rejected it at public.t with no condition",
                            "it is larger than the broker takes at public.t (amqp:link:message-size-exceeded)");
            sink.close();

            // The replay starts after the first batch, with the newer row still past the position.
            rejecting.set(false);
            events.upsertRange(t, 100, 2200, "filler").upsert(t, 5, "newer").commit();
            letters = new SinkConfig.DeadLetters(box, "again");
            awaitLetters(start(), 2);
            assertThat(scripted.accepted().stream().filter(Set.of("rejected", "newer")::contains))
                    .as("an earlier worker may have sent what lies past the position")
                    .containsExactly("newer");

            endpoint = Artemis.endpoint(scripted.address());
            assertThat(refusal().reason())
                    .as("a password never falls back to no login")
                    .isEqualTo("AuthenticationFailed");
        }
    }

    @Test
    void theWriteModeDecidesWhetherAnOvertakenLetterIsSent() {
        TableSchema t = events.simpleTable("letters");
        String large = "x".repeat(2000);
        type = AmqpSink.AddressType.Topic;
        maxBytes = 1024;
        letters = new SinkConfig.DeadLetters(box, null);
        try (Inbox inbox = new Inbox(broker, "public.letters", "topic", List.of())) {
            events.upsert(t, 1, large).upsert(t, 1, "newer").upsert(t, 2, large).commit();
            WorkerProcess sink = start();
            awaitLetters(sink, 2);
            sink.close();

            letters = new SinkConfig.DeadLetters(box, "once");
            sink = start();
            awaitLetters(sink, 1);
            events.upsert(t, 3, large).upsert(t, 3, "newer").delete(t, 9).commit();
            awaitLetters(sink, 2);
            sink.close();

            String givenUp = "letter " + t.topic() + " 0 2";
            events.send(new ProducerRecord<>(pipeline.sinkId().positionsTopic(), givenUp, null));
            events.delete(t, 8).commit();
            maxBytes = null;
            writing = new SinkConfig.Writing(WriteMode.Append, Deletes.Ignore, true, false);
            letters = new SinkConfig.DeadLetters(box, "again");
            awaitLetters(start(), 0);
            assertThat(inbox.await(4))
                    .containsExactly(
                            "update {\"id\":1} newer",
                            "update {\"id\":3} newer",
                            "delete {\"id\":9}",
                            "update {\"id\":3} " + large);
            assertThat(inbox.all())
                    .map(message -> message.properties().get("continuo_replayed"))
                    .containsExactly(false, false, false, true);
        }
    }

    @Test
    void aGapHaltsUntilANewValueAcceptsIt() throws Exception {
        TableSchema t = events.keylessTable("gaps");
        acceptGap = "from long ago";
        for (int n = 0; n < 3; n++) {
            events.event(t, null, Events.envelope("c", "null", Events.row(t, n)));
        }
        events.commit();
        pipeline.kafka()
                .admin()
                .deleteRecords(Map.of(new TopicPartition(t.topic(), 0), RecordsToDelete.beforeOffset(2)))
                .all()
                .get();
        WorkerProcess sink = start();
        assertThat(sink.awaitProblem("TopicTruncated").message()).contains("continuo.dev/accept-gap");
        sink.close();

        acceptGap = "now";
        sink = start();
        Expect.caughtUp(sink, 1);
        try (Inbox inbox = new Inbox(broker, "public.gaps")) {
            assertThat(inbox.await(1)).containsExactly("create -");
            assertThat(inbox.all().get(0).body().at("/after/n").asInt()).isEqualTo(2);
        }
        Events.replaceTopic(pipeline, t.topic());
        sink.awaitProblem("TopicReplaced");
        sink.close();

        pipeline.capture("other");
        leftOut = t.topic();
        acceptGap = "while the table is out of the sink";
        sink = start();
        Expect.caughtUp(sink, 0);
        sink.close();
        leftOut = null;
        sink = start();
        sink.awaitProblem("TopicReplaced");
        sink.close();

        try (Events refill = new Events(pipeline)) {
            refill.event(t, null, Events.envelope("c", "null", Events.row(t, 7)))
                    .commit();
        }
        acceptGap = "again";
        Expect.caughtUp(start(), 2);
        try (Inbox inbox = new Inbox(broker, "public.gaps")) {
            inbox.await(1);
            assertThat(inbox.all()
                            .get(inbox.all().size() - 1)
                            .body()
                            .at("/after/n")
                            .asInt())
                    .isEqualTo(7);
        }
    }

    @Test
    void anOlderReplicaMovesNoPositionAndAnExpiryIsKept() throws Exception {
        TableSchema t = events.simpleTable("fenced");
        Topic topic = new Topic(t.topic(), "id", 1);
        TopicPartition partition = topic.all().get(0);
        try (Destination older = open();
                Destination newer = open()) {
            older.prepare(topic, new SchemaHistory(List.of(t)));
            Position start = older.claim(topic.all()).get(partition);
            assertThat(newer.claim(topic.all())).containsEntry(partition, start);
            newer.write(move(partition, start, 9));
            assertThat(assertThrows(ProblemException.class, () -> older.write(move(partition, start, 5)))
                            .problem()
                            .reason())
                    .isEqualTo("Fenced");
            assertThat(newer.positions().get(partition).nextOffset()).isEqualTo(9);

            older.noteExpired(partition, older.catchUps().get(partition));
            newer.noteCaughtUp(Map.of(partition, new CatchUp(System.currentTimeMillis(), 1000, false)));
            assertThat(newer.catchUps().get(partition).expired()).isTrue();
        }
        events.send(new ProducerRecord<>(pipeline.sinkId().positionsTopic(), "position later", "{\"version\":2}"))
                .commit();
        assertThat(assertThrows(ProblemException.class, this::open).problem().message())
                .contains("has version 2");
    }

    private static Batch move(TopicPartition partition, Position from, long to) {
        return new Batch(List.of(), Map.of(partition, new Batch.Advance(from, new Position(from.topicId(), to, 0))));
    }

    @Test
    void loginsAndTlsWorkOrNameTheirFault() throws Exception {
        Credentials login = endpoint.credentials();
        String ca = broker.ca().certificate().toString();
        PrivateCa stranger = PrivateCa.create(Scratch.folder("ca"));
        ClientCertificate client = broker.ca().issueClient("sink");
        String byName = broker.tlsAddress().replace(Network.HOST, "localhost");
        List<String> results = new ArrayList<>();
        for (Endpoint one : List.of(
                via(broker.tlsAddress(), login, "verify-full", ca, null),
                via(broker.tlsAddress(), login, "require", null, null),
                via(byName, login, "verify-ca", ca, null),
                via(broker.mutualTlsAddress(), null, "verify-full", ca, client),
                via(broker.address(), Scratch.credentials(Artemis.USER, "wrong"), "disable", null, null),
                via(broker.address(), null, "disable", null, null),
                via(byName, login, "verify-full", ca, null),
                via(
                        broker.tlsAddress(),
                        login,
                        "verify-full",
                        stranger.certificate().toString(),
                        null),
                via(broker.mutualTlsAddress(), null, "verify-full", ca, stranger.issueClient("sink")),
                via(broker.tlsAddress(), login, "disable", null, null))) {
            endpoint = one;
            Problem problem = refusal();
            results.add(problem == null ? "connected" : problem.reason());
        }
        assertThat(results)
                .containsExactly(
                        "connected",
                        "connected",
                        "connected",
                        "connected",
                        "AuthenticationFailed",
                        "AuthenticationFailed",
                        "HostNameMismatch",
                        "CertificateUntrusted",
                        "ClientCertificateRefused",
                        "BrokerUnreachable");
    }

    private static Endpoint via(String host, Credentials login, String mode, String ca, ClientCertificate client) {
        return new Endpoint(List.of(host), login, new Tls(mode, ca, client));
    }

    /** Null where a link opens. */
    private Problem refusal() throws Exception {
        pipeline.capture("probe");
        SinkConfig config = config();
        AmqpDriver driver = new AmqpDriver(
                pipeline.sinkId(), pipeline.kafka().quickConnection(), config, (AmqpSink) config.destination());
        try (Destination destination = driver.open(unused -> new SchemaHistory(List.of()))) {
            destination.prepare(new Topic(pipeline.topic("probe"), "id", 1), new SchemaHistory(List.of()));
            return null;
        } catch (ProblemException e) {
            return e.problem();
        }
    }
}
