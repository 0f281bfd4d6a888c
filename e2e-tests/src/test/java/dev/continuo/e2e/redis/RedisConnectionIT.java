package dev.continuo.e2e.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.PrivateCa;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.RedisSource;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.worker.capture.Database;
import dev.continuo.worker.capture.Position;
import dev.continuo.worker.redis.RedisDatabase;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.Failures;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Logins, TLS and preflight. The driver runs in this JVM, which spares a worker's start for each case. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RedisConnectionIT {
    private static final PostgresConnection.Tls PLAIN = new PostgresConnection.Tls("disable", null, null);
    private static final String PROBE = "continuo:probe:test.redis";
    private static final List<RedisSource.Keys> KEYS = List.of(new RedisSource.Keys("all", "*"));

    private final PrivateCa ca = PrivateCa.create(Scratch.folder("ca"));
    private final int tlsPort = Network.freePort();
    private final RedisServer redis = RedisServer.startWithTls(ca, tlsPort);
    private final Attempt attempt = new Attempt();

    @AfterAll
    void stop() {
        attempt.close();
        redis.close();
    }

    @Test
    void aWrongLoginIsNamedWithoutItsPassword() {
        RedisTables.addUser(redis, "known", ">right +ping");
        Problem wrong = refusal(as("known", "guess"), 0);
        assertThat(wrong.reason()).isEqualTo("AuthenticationFailed");
        assertThat(wrong.message()).contains("WRONGPASS").doesNotContain("guess");
        assertThat(refusal(as("known", "right"), 0).reason()).isEqualTo("PrivilegeMissing");
        try (RedisServer locked = RedisServer.start("requirepass sesame")) {
            assertThat(refusal(RedisServer.endpoint(locked), 0).message()).contains("asks for a password");
            Endpoint withoutUser = new Endpoint(List.of(locked.address()), Scratch.credentials("", "sesame"), PLAIN);
            assertThat(connect(withoutUser, 0).server().id()).isEqualTo(locked.address());
        }
    }

    @Test
    void tlsIsCheckedAsItsModeSays() {
        String address = Network.HOST + ":" + tlsPort;
        String other = PrivateCa.create(Scratch.folder("ca")).certificate().toString();
        assertThat(connect(tls(address, "require", null), 0).server().id()).isEqualTo(address);
        assertThat(refusal(tls(address, "require", other), 0).reason()).isEqualTo("CertificateUntrusted");
        assertThat(refusal(tls(address, "verify-full", null), 0).reason()).isEqualTo("CertificateUntrusted");
        assertThat(refusal(tls(address, "prefer", null), 0).reason()).isEqualTo("InvalidTlsMode");
        assertThat(refusal(tls(address, "disable", null), 0).message()).contains("check that tls suits its port");

        String byName = "localhost:" + tlsPort;
        assertThat(connect(tls(byName, "verify-ca", ca.certificate().toString()), 0)
                        .server()
                        .id())
                .isEqualTo(byName);
        assertThat(refusal(tls(byName, "verify-full", ca.certificate().toString()), 0)
                        .reason())
                .isEqualTo("HostNameMismatch");
    }

    @Test
    void thePrimaryIsFoundOrItsAbsenceNamed() {
        assertThat(refusal(RedisServer.endpoint(redis), 99).reason()).isEqualTo("DatabaseMissing");
        try (RedisServer old = RedisServer.start();
                RedisServer replica = old.startReplica()) {
            assertThat(refusal(RedisServer.endpoint(replica), 0).reason()).isEqualTo("NoPrimary");
            assertThat(refusal(RedisServer.endpoint(old, redis), 0).reason()).isEqualTo("SeveralPrimaries");
            replica.promote();
            assertThat(connect(RedisServer.endpoint(old, replica), 0).server().id())
                    .isEqualTo(replica.address());
            old.kill();
            assertThat(refusal(RedisServer.endpoint(old), 0).reason()).isEqualTo("DatabaseUnreachable");
        }
        try (RedisServer node = RedisServer.start("cluster-enabled yes", "cluster-port " + Network.freePort())) {
            assertThat(refusal(RedisServer.endpoint(node), 0).reason()).isEqualTo("TopologyUnsupported");
        }
    }

    @Test
    void anotherDatabaseNumberIsAGap() throws Exception {
        Database first = connect(RedisServer.endpoint(redis), 1);
        Position position = first.anchor();
        assertThat(first.guard(position)).isEmpty();
        assertThat(connect(RedisServer.endpoint(redis), 2).guard(position).map(Problem::reason))
                .contains("DifferentDatabase");
    }

    @Test
    void aKeyThatNoEventCanHoldIsRefusedUnread() throws Exception {
        redis.call("SELECT", 7);
        redis.call("SETRANGE", "large", 2 << 20, "x");
        RedisDatabase.Driver driver = driver(RedisServer.endpoint(redis), 7);
        Database database = driver.connect(attempt, null);
        Database.Rows rows = database.read(driver.config().tables().get(0), null, database.anchor(), attempt);
        Problem problem = Failures.explain(catchThrowable(() -> rows.read(row -> {})), driver::explain);
        assertThat(problem.reason()).isEqualTo("EventTooLarge");
        assertThat(problem.message()).contains("keys.all", "value");
    }

    @Test
    void whereConfigIsForbiddenTheNotificationsAreTested() throws Exception {
        RedisTables.addUser(redis, "managed", ">pw " + RedisTables.COMMANDS + " -config");
        Problem unverified = connect(as("managed", "pw"), 0).preflight().get(0);
        assertThat(unverified.reason()).isEqualTo("NotificationsUnverified");
        assertThat(unverified.message()).contains("Grant +config|get", PROBE);

        // Exactly what the message asks for.
        RedisTables.addUser(redis, "managed", unverified.message().replaceFirst(".* by granting (.*)\\.$", "$1"));
        Database database = connect(as("managed", "pw"), 0);
        assertThat(database.preflight()).isEmpty();
        assertThat(database.readings(database.anchor()).warnings())
                .singleElement()
                .asString()
                .contains("eviction");
        try {
            redis.call("CONFIG", "SET", "notify-keyspace-events", "Kg$lsz");
            assertThat(database.preflight())
                    .singleElement()
                    .extracting(Problem::message)
                    .asString()
                    .contains("flags hx,", "provider");
        } finally {
            redis.call("CONFIG", "SET", "notify-keyspace-events", "KA");
        }
        assertThat(redis.call("INFO", "keyspace").toString()).doesNotContain("db0");
    }

    private Endpoint as(String user, String password) {
        return new Endpoint(List.of(redis.address()), Scratch.credentials(user, password), PLAIN);
    }

    private Endpoint tls(String address, String mode, String caFile) {
        return new Endpoint(List.of(address), null, new PostgresConnection.Tls(mode, caFile, ca.issueClient("cdc")));
    }

    private Database connect(Endpoint endpoint, int database) {
        return Unchecked.get(() -> driver(endpoint, database).connect(attempt, null));
    }

    private Problem refusal(Endpoint endpoint, int database) {
        RedisDatabase.Driver driver = driver(endpoint, database);
        Throwable failure = catchThrowable(() -> driver.connect(attempt, null));
        assertThat(failure).isNotNull();
        return Failures.explain(failure, driver::explain);
    }

    private static RedisDatabase.Driver driver(Endpoint endpoint, int database) {
        RedisSource source = new RedisSource(endpoint, database, List.of(), KEYS);
        return new RedisDatabase.Driver(
                new ResourceId("test", "redis"),
                new SourceConfig(
                        source,
                        source.tables("test.redis"),
                        "test.redis",
                        SourceConfig.Format.Json,
                        1 << 20,
                        new SourceConfig.Snapshot(1, null),
                        SourceConfig.OnGap.Halt,
                        SourceConfig.Retention.DEFAULT));
    }
}
