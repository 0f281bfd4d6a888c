package dev.continuo.e2e.mongodb;

import com.mongodb.MongoCommandException;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import dev.continuo.e2e.process.PrivateCa;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.MongoSource;
import dev.continuo.protocol.PostgresConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.Document;

/** A replica set that asks for a login, and takes connections with TLS and without. */
public final class MongoSet implements AutoCloseable {
    public static final String PASSWORD = "p@ss:w/rd";
    public static final PostgresConnection.Tls PLAIN = new PostgresConnection.Tls("disable", null, null);

    private static final String ROOT = "root:root@";

    private final PrivateCa ca = PrivateCa.create(Scratch.folder("ca"));
    private final List<MongoServer> members;
    private MongoServer primary;
    private MongoClient client;

    public MongoSet(int size, int oplogMebibytes) {
        Path key = Scratch.write(Scratch.folder("mongodb-key").resolve("key"), "sharedByTheMembers");
        Unchecked.run(() -> Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("r--------")));
        List<String> options = List.of(
                "--replSet=rs",
                "--oplogSize=" + oplogMebibytes,
                // The server keeps the oplog since its last checkpoint.
                "--syncdelay=2",
                "--keyFile=" + key,
                "--tlsMode=allowTLS",
                "--tlsCertificateKeyFile=" + ca.serverKeyAndCertificate(),
                "--tlsCAFile=" + ca.certificate(),
                "--tlsAllowConnectionsWithoutCertificates",
                "--setParameter=periodicNoopIntervalSecs=2");
        members = Stream.generate(() -> new MongoServer(options)).limit(size).toList();
        primary = members.get(0);
        client = primary.connect(ROOT);
        initiate();
    }

    /** Makes a new replica set of members that have no data. */
    public void initiate() {
        reconnect();
        members.forEach(member -> member.await("the start", hello -> true));
        try (MongoClient local = primary.connect("")) {
            MongoDatabase admin = local.getDatabase("admin");
            // Alone, the first member is elected at once.
            admin.runCommand(new Document("replSetInitiate", new Document("_id", "rs").append("members", listed(1))));
            primary.awaitPrimary();
            admin.runCommand(Document.parse("{createUser: 'root', pwd: 'root', roles: ['root']}"));
        }
        for (int size = 2; size <= members.size(); size++) {
            int wanted = size;
            retry("a further member", () -> growTo(wanted));
            members.get(size - 1).await("the initial sync", hello -> hello.getBoolean("secondary"));
        }
        Wait.until(
                "all members to vote",
                () -> admin(new Document("replSetGetStatus", 1)).getInteger("votingMembersCount") == members.size());
        awaitKeys();
    }

    public PrivateCa ca() {
        return ca;
    }

    public MongoServer primary() {
        return primary;
    }

    /** On the present primary, as root. Writes wait for a majority. */
    public MongoDatabase database(String name) {
        return client.getDatabase(name);
    }

    public Document admin(Document command) {
        return database("admin").runCommand(command);
    }

    public void inTransaction(Consumer<ClientSession> work) {
        try (ClientSession session = client.startSession()) {
            session.withTransaction(() -> {
                work.accept(session);
                return true;
            });
        }
    }

    /** Makes a user of the database's name, with just the roles that the docs list. */
    public MongoSource source(String database) {
        admin(new Document("createUser", database).append("pwd", PASSWORD).append("roles", roles(database)));
        return new MongoSource(
                new Endpoint(
                        members.stream().map(MongoServer::address).toList(),
                        Scratch.credentials(database, PASSWORD),
                        PLAIN),
                database,
                "admin");
    }

    public static List<Document> roles(String database) {
        return List.of(
                new Document("role", "read").append("db", database),
                new Document("role", "clusterMonitor").append("db", "admin"));
    }

    /** Kills the primary once every member has all its writes, and has the next member elected. */
    public void failOver() {
        MongoServer next = members.get(members.indexOf(primary) + 1);
        database("filler")
                .runCommand(Document.parse(
                        "{insert: 'barrier', documents: [{}], writeConcern: {w: " + members.size() + "}}"));
        primary.kill();
        primary = next;
        reconnect();
        retry("the election", () -> new Document("replSetStepUp", 1));
        next.awaitPrimary();
    }

    /** After the primary was killed. */
    public void startPrimary() {
        primary.start();
        primary.awaitPrimary();
        reconnect();
        awaitKeys();
    }

    /**
     * Writes to another database until the oplog has dropped all that it has now.
     *
     * @param between runs after each step of the writing
     */
    public void rollOplog(int stepMebibytes, Runnable between) {
        MongoCollection<Document> filler = database("filler").getCollection("filler");
        filler.insertOne(new Document());
        BsonTimestamp newest = oplogEnd(-1);
        Wait.until("the oplog to roll over", () -> {
            for (int i = 0; i < 2 * stepMebibytes; i++) {
                filler.insertOne(new Document("text", "x".repeat(512 << 10)));
            }
            between.run();
            return oplogEnd(1).compareTo(newest) > 0;
        });
    }

    @Override
    public void close() {
        client.close();
        members.forEach(MongoServer::close);
    }

    /** @param direction 1 for the oldest entry, and -1 for the newest */
    public BsonTimestamp oplogEnd(int direction) {
        return Objects.requireNonNull(database("local")
                        .getCollection("oplog.rs", BsonDocument.class)
                        .find()
                        .sort(new Document("$natural", direction))
                        .projection(new Document("ts", 1))
                        .first())
                .getTimestamp("ts");
    }

    /**
     * A client sends back the last signed time that it saw. A server that has just started refuses that with KeyNotFound until it
     * has loaded its keys, which can be after its election.
     */
    private void reconnect() {
        client.close();
        client = primary.connect(ROOT);
    }

    private void awaitKeys() {
        Wait.until(
                "the primary to give its time",
                () -> admin(new Document("ping", 1)).containsKey("operationTime"));
    }

    private List<Document> listed(int size) {
        return IntStream.range(0, size)
                .mapToObj(i ->
                        new Document("_id", i).append("host", members.get(i).address()))
                .toList();
    }

    /** From the present config, whose version the server raises by itself when a new member gets its vote. */
    private Document growTo(int size) {
        Document config = admin(new Document("replSetGetConfig", 1)).get("config", Document.class);
        // A busy machine must not cause an election.
        config.get("settings", Document.class)
                .append("electionTimeoutMillis", 120_000)
                .append("heartbeatIntervalMillis", 500);
        config.append("members", listed(size))
                .append("version", config.getInteger("version") + 1)
                .remove("term");
        return new Document("replSetReconfig", config);
    }

    private void retry(String what, Supplier<Document> command) {
        StringBuilder last = new StringBuilder();
        Wait.until(
                what,
                Wait.DEADLINE,
                () -> {
                    try {
                        admin(command.get());
                        return true;
                    } catch (MongoCommandException notYet) {
                        last.replace(0, last.length(), notYet.getErrorMessage());
                        return false;
                    }
                },
                last::toString);
    }
}
