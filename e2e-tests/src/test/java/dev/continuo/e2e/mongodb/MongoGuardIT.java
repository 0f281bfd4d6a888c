package dev.continuo.e2e.mongodb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.PrivateCa;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.MongoSource;
import dev.continuo.protocol.PostgresConnection.Tls;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.capture.Database;
import dev.continuo.worker.capture.Position;
import dev.continuo.worker.mongodb.MongoDriver;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.Failures;
import dev.continuo.worker.runtime.Restart;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.bson.Document;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** Logins, refusals and the guard, asked of the worker's own classes, which spares a worker's start for each. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class MongoGuardIT {
    private final Attempt attempt = new Attempt();
    private MongoSet set;
    private MongoSource shop;
    private String host;
    private Credentials user;

    @BeforeAll
    void start() {
        set = new MongoSet(1, 40);
        shop = set.source("shop");
        host = set.primary().address();
        user = shop.endpoint().credentials();
        set.database("shop").getCollection("t").insertOne(new Document("_id", 1));
    }

    @AfterAll
    void stop() {
        attempt.close();
        set.close();
    }

    @Test
    @Order(1)
    void aBadLoginIsNamed() {
        Problem wrong = problem(source(host, Scratch.credentials("shop", "guessed"), MongoSet.PLAIN));
        assertThat(wrong.reason()).isEqualTo("AuthenticationFailed");
        assertThat(wrong.message()).doesNotContain("guessed");
        assertThat(problem(source(host, null, MongoSet.PLAIN)).message()).contains("credentialsSecret");
        assertThat(problem(source(Network.HOST + ":" + Network.freePort(), user, MongoSet.PLAIN))
                        .reason())
                .isEqualTo("DatabaseUnreachable");

        set.admin(Document.parse("{createUser: 'bare', pwd: 'bare', roles: []}"));
        Problem bare = problem(source(host, Scratch.credentials("bare", "bare"), MongoSet.PLAIN));
        assertThat(bare.reason()).isEqualTo("PrivilegeMissing");
        assertThat(bare.requiredSql())
                .singleElement()
                .asString()
                .contains("grantRolesToUser(\"bare\"", "clusterMonitor");
    }

    @Test
    @Order(2)
    void tlsChecksWhatItsModeSays() throws Exception {
        String ca = set.ca().certificate().toString();
        String other = PrivateCa.create(Scratch.folder("ca")).certificate().toString();
        String byName = host.replace(Network.HOST, "localhost");
        for (MongoSource good : List.of(
                source(host, user, new Tls("verify-full", ca, null)),
                source(byName, user, new Tls("verify-ca", ca, null)),
                source(host, user, new Tls("require", null, null)))) {
            assertThat(connect(good).tables()).containsExactly(TableName.parse("shop.t"));
        }
        assertThat(problem(source(host, user, new Tls("verify-full", other, null)))
                        .reason())
                .isEqualTo("CertificateUntrusted");
        assertThat(problem(source(byName, user, new Tls("verify-full", ca, null)))
                        .reason())
                .isEqualTo("HostNameMismatch");
        assertThat(problem(source(host, user, Tls.DEFAULT)).reason()).isEqualTo("InvalidTlsMode");

        set.database("$external")
                .runCommand(new Document("createUser", "CN=capture").append("roles", MongoSet.roles("shop")));
        Credentials subject =
                new Credentials(Scratch.credentials("CN=capture", "").usernameFile(), null);
        assertThat(connect(source(
                                host,
                                subject,
                                new Tls("verify-full", ca, set.ca().issueClient("capture"))))
                        .tables())
                .hasSize(1);
    }

    @Test
    @Order(3)
    void whatHasNoChangeStreamIsRefused() throws Exception {
        set.database("shop").createView("view", "t", List.of());
        set.database("shop").runCommand(Document.parse("{create: 'series', timeseries: {timeField: 'at'}}"));
        Map<TableName, Database.Table> found = connect(shop)
                .describe(Stream.of("shop.view", "shop.series", "shop.absent", "other.t")
                        .map(MongoGuardIT::table)
                        .toList());
        assertThat(found.values())
                .extracting(table -> table.refusal().reason())
                .containsExactly("TableUnsupported", "TableUnsupported");

        try (MongoServer lone = new MongoServer(List.of())) {
            lone.awaitPrimary();
            assertThat(problem(source(lone.address(), null, MongoSet.PLAIN)).reason())
                    .isEqualTo("NotReplicaSet");
        }
    }

    @Test
    @Order(4)
    void aDroppedCollectionNeverReadsAsEmpty() throws Exception {
        set.database("shop").getCollection("brief").insertOne(new Document());
        Database database = connect(shop);
        Database.Rows rows = database.read(table("shop.brief"), null, database.anchor(), attempt);
        set.database("shop").getCollection("brief").drop();
        assertThat(catchThrowable(() -> rows.read(row -> {}))).isInstanceOf(Restart.class);
    }

    @Test
    @Order(5)
    void aRestoredDiskAndAnotherReplicaSetAreGaps() throws Exception {
        MongoServer server = set.primary();
        Database before = connect(shop);
        Position early = before.anchor();
        Path backup = Scratch.folder("backup");
        set.admin(new Document("fsync", 1).append("lock", true));
        Command.run("cp", "-a", server.data() + "/.", backup.toString());
        set.admin(new Document("fsyncUnlock", 1));
        set.database("shop").getCollection("t").insertOne(new Document("_id", "undone"));
        Position late = before.anchor();
        assertThat(before.guard(late)).isEmpty();

        server.kill();
        Scratch.delete(server.data());
        Files.move(backup, server.data());
        set.startPrimary();
        set.database("shop").getCollection("t").insertOne(new Document("_id", "past the checkpoint"));
        assertThat(catchThrowable(() -> before.guard(early)))
                .as("a hold on the old process")
                .isNotNull();
        assertThat(connect(shop).guard(early)).isEmpty();
        assertThat(connect(shop).guard(late)).map(Problem::reason).contains("HistoryDiverged");

        server.kill();
        Scratch.delete(server.data());
        Files.createDirectory(server.data());
        server.start();
        set.initiate();
        assertThat(connect(set.source("shop")).guard(early))
                .map(Problem::reason)
                .contains("DifferentDatabase");
    }

    private static SourceConfig.Table table(String name) {
        return new SourceConfig.Table(TableName.parse(name), name);
    }

    private static MongoSource source(String host, Credentials credentials, Tls tls) {
        return new MongoSource(new Endpoint(List.of(host), credentials, tls), "shop", "admin");
    }

    private Database connect(MongoSource source) throws Exception {
        return new MongoDriver(source).connect(attempt, null);
    }

    private Problem problem(MongoSource source) {
        Throwable failure = catchThrowable(() -> connect(source).tables());
        assertThat(failure).isNotNull();
        return Failures.explain(failure, new MongoDriver(source)::explain);
    }
}
