package dev.continuo.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.PrivateCa;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Wait;
import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.PostgresConnection.Tls;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.capture.Database;
import dev.continuo.worker.mysql.MySqlDatabase;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.Failures;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The worker's own checks against real servers, in this process, since a worker is slow to start. */
class MySqlPreflightIT {
    @ParameterizedTest
    @EnumSource
    void whatHidesRowsIsRefused(Flavor flavor) throws Exception {
        try (Shop shop = new Shop(flavor);
                Attempt attempt = new Attempt()) {
            String user = shop.database.name();
            shop.execute(
                    "CREATE TABLE fine (id int PRIMARY KEY, v text COMMENT 'ON DELETE CASCADE', at timestamp NULL ON UPDATE CURRENT_TIMESTAMP)",
                    "CREATE TABLE cascades (id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES fine (id) ON DELETE CASCADE)",
                    "CREATE TABLE nulls (id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES fine (id) ON UPDATE SET NULL)",
                    "CREATE TABLE plain (id int PRIMARY KEY) ENGINE = MyISAM",
                    "CREATE TABLE emoji (id int PRIMARY KEY, e enum('😀'))",
                    "CREATE TABLE loose (id int UNIQUE)",
                    "CREATE VIEW seen AS SELECT 1 AS id");
            Database database = connect(shop, shop.database.source(), attempt);
            assertThat(database.preflight()).isEmpty();
            Map<String, String> refusals = new HashMap<>();
            database.describe(
                            Stream.of("fine", "cascades", "nulls", "plain", "emoji", "loose", "seen", "Fine", "absent")
                                    .map(name -> new SourceConfig.Table(
                                            new TableName(user, name), name, MySqlCopyIT.keyed("id")))
                                    .toList())
                    .forEach((name, table) -> refusals.put(
                            name.table(),
                            table.refusal() == null ? "" : table.refusal().reason()));
            assertThat(refusals)
                    .isEqualTo(Map.of(
                            "fine",
                            "",
                            "cascades",
                            "CascadingForeignKey",
                            "nulls",
                            "CascadingForeignKey",
                            "plain",
                            "EngineUnsupported",
                            "emoji",
                            "UnsupportedColumn",
                            "loose",
                            "KeyUnusable",
                            "seen",
                            "NotATable"));

            shop.execute(
                    "SET GLOBAL binlog_format = MIXED, GLOBAL binlog_row_image = MINIMAL",
                    "REVOKE REPLICATION SLAVE ON *.* FROM " + user);
            List<Problem> found;
            try {
                found = database.preflight();
            } finally {
                shop.execute("SET GLOBAL binlog_format = ROW, GLOBAL binlog_row_image = FULL");
            }
            assertThat(found)
                    .extracting(Problem::reason)
                    .containsExactly("BinlogFormatNotRow", "RowImageNotFull", "PrivilegeMissing");
            found.forEach(problem -> shop.execute(problem.requiredSql().toArray(String[]::new)));
            assertThat(database.preflight()).isEmpty();

            shop.execute("REVOKE SELECT ON " + user + ".* FROM " + user, "GRANT SELECT (id) ON fine TO " + user);
            TableName fine = new TableName(user, "fine");
            Database limited = connect(shop, shop.database.sourceOn(shop.database.server()), attempt);
            assertThat(limited.describe(List.of(new SourceConfig.Table(fine, "fine")))
                            .get(fine)
                            .refusal()
                            .reason())
                    .isEqualTo("PrivilegeMissing");
            assertThat(limited.fence().preflight(List.of(fine)))
                    .extracting(Problem::reason)
                    .containsExactly("PrivilegeMissing", "PrivilegeMissing");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aBadConnectionIsNamedAndAGoodOneStreamsOverMutualTls(Flavor flavor) {
        try (Shop shop = new Shop(flavor).simple("t")) {
            MySqlServer server = shop.database.server();
            List<String> host = List.of(server.address());
            String password = MySqlSchema.PASSWORD;
            String ca = server.ca().certificate().toString();
            String otherCa =
                    PrivateCa.create(Scratch.folder("ca")).certificate().toString();
            Tls mutual = new Tls("verify-full", ca, server.ca().issueClient("worker"));
            assertThat(failure(shop, shop.database.source(host, "wrong", Tls.DEFAULT)))
                    .isEqualTo("AuthenticationFailed");
            assertThat(failure(
                            shop,
                            shop.database.source(
                                    List.of(Network.HOST + ":" + Network.freePort()), password, Tls.DEFAULT)))
                    .isEqualTo("DatabaseUnreachable");
            assertThat(failure(shop, shop.database.source(List.of("a/?b=c"), password, Tls.DEFAULT)))
                    .isEqualTo("InvalidHost");
            assertThat(failure(shop, shop.database.source(host, password, new Tls("verify-ca", otherCa, null))))
                    .isEqualTo("CertificateUntrusted");
            assertThat(failure(
                            shop,
                            shop.database.source(
                                    List.of(server.address().replace("127.0.0.1", "localhost")), password, mutual)))
                    .isEqualTo("HostNameMismatch");

            shop.execute("ALTER USER " + shop.database.name() + " REQUIRE X509");
            assertThat(failure(shop, shop.database.source(host, password, new Tls("verify-full", ca, null))))
                    .isEqualTo("AuthenticationFailed");
            shop.pipeline.database(shop.database.source(host, password, mutual));
            shop.stream();
            shop.execute("INSERT INTO t VALUES (1, 'a')");
            assertThat(shop.await("t", 1).get(0).op()).isEqualTo("c");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aServerIdIsKeptFromAnotherSourceAndNotFromItsOwnNextWorker(Flavor flavor) throws Exception {
        try (Shop shop = new Shop(flavor);
                Attempt attempt = new Attempt();
                Attempt first = new Attempt()) {
            MySqlSource source = shop.database.sourceWithServerId(4_294_967_295L);
            assertThat(connect(shop, source, first).preflight()).isEmpty();
            Database rival = new MySqlDatabase.Driver(
                            new ResourceId("other", "rival"), shop.pipeline.sourceConfig(), source)
                    .connect(attempt, null);
            assertThat(rival.preflight()).extracting(Problem::reason).containsExactly("ServerIdInUse");
            assertThat(connect(shop, source, first).preflight()).isEmpty();
            first.close();
            Wait.until("the ID to be free", () -> rival.preflight().isEmpty());
        }
    }

    private static Database connect(Shop shop, MySqlSource source, Attempt attempt) throws SQLException {
        return new MySqlDatabase.Driver(shop.pipeline.sourceId(), shop.pipeline.sourceConfig(), source)
                .connect(attempt, null);
    }

    private static String failure(Shop shop, MySqlSource source) {
        try (Attempt attempt = new Attempt()) {
            Throwable failure = catchThrowable(() -> connect(shop, source, attempt));
            assertThat(failure).isNotNull();
            return Failures.explain(
                            failure,
                            new MySqlDatabase.Driver(shop.pipeline.sourceId(), shop.pipeline.sourceConfig(), source)
                                    ::explain)
                    .reason();
        }
    }
}
