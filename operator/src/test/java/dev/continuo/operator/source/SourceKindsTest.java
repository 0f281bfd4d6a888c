package dev.continuo.operator.source;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.continuo.api.CdcSource;
import dev.continuo.api.SourceStatus;
import dev.continuo.operator.Obstacle;
import dev.continuo.operator.Resources;
import dev.continuo.operator.deletion.Deletion;
import dev.continuo.operator.kafka.Grant;
import dev.continuo.operator.kafka.TopicSpec;
import dev.continuo.operator.status.Observation;
import dev.continuo.operator.status.Report;
import dev.continuo.operator.tenancy.SourceReference;
import dev.continuo.operator.worker.SecretMount;
import dev.continuo.operator.worker.WorkerPlan;
import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.MongoSource;
import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.PreviewSource;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.RedisSource;
import dev.continuo.protocol.SchemaHistoryOptions;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.WorkerStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sources of every kind of database, from spec to plan, status and deletion. */
class SourceKindsTest {
    private static final String HISTORY = "team.shop.continuo-history";
    private static final Credentials LOGIN =
            new Credentials("/etc/continuo/database/username", "/etc/continuo/database/password");
    private static final PostgresConnection.Tls NO_TLS = new PostgresConnection.Tls("disable", null, null);
    private static final Endpoint USUAL = new Endpoint(List.of("db"), LOGIN, PostgresConnection.Tls.DEFAULT);

    private static WorkerPlan plan(String kind, String spec) {
        return SourcePlan.toRun(Resources.sourceOf(kind, spec), List.of(), Resources.AROUND);
    }

    private static CdcSource running(String kind, String spec) {
        CdcSource source = Resources.sourceOf(kind, spec);
        Report report = Report.of(source, Observation.noWorkers(Problem.transientFault("Starting", "")), List.of());
        source.setStatus(SourceStatuses.of(source, report, plan(kind, spec).source(), List.of(), Instant.EPOCH));
        return source;
    }

    @Test
    void mySqlHasSafeDefaultsAndEachSettingReachesTheConfig() {
        assertThat(plan("mysql", "{}").source().database())
                .isEqualTo(new MySqlSource(
                        MySqlSource.Flavor.MySql,
                        USUAL,
                        "d",
                        null,
                        null,
                        MySqlSource.ZeroDates.Halt,
                        false,
                        SchemaHistoryOptions.ALL));

        WorkerPlan plan = plan("mariadb", """
                mariadb:
                  ownerCredentialsSecret: owner
                  serverId: 4294967295
                  zeroDates: 'Null'
                  acceptCascades: true
                  schemaHistory: {onlyCapturedTables: true}
                """);
        assertThat(plan.secrets()).extracting(SecretMount::secret).containsExactly("db", "owner");
        assertThat(plan.source().database())
                .isEqualTo(new MySqlSource(
                        MySqlSource.Flavor.MariaDb,
                        USUAL,
                        "d",
                        plan.secrets().get(1).credentials(),
                        4_294_967_295L,
                        MySqlSource.ZeroDates.Null,
                        true,
                        new SchemaHistoryOptions(false, true)));
    }

    @Test
    void mongoHasNoTlsUntilItIsAskedFor() {
        assertThat(plan("mongodb", "{}").source().database())
                .isEqualTo(new MongoSource(new Endpoint(List.of("db"), LOGIN, NO_TLS), "d", "admin"));
        assertThat(plan("mongodb", "mongodb: {tls: {mode: verify-full, caSecret: ca}}")
                        .secrets())
                .extracting(SecretMount::secret)
                .containsExactly("db", "ca");
    }

    @Test
    void theTablesOfRedisAreItsStreamsAndKeysAndItNeedsNoLogin() {
        WorkerPlan plan =
                plan("redis", "redis: {database: 3, streams: ['a.b'], keys: [{name: carts, pattern: 'cart:*'}]}");

        assertThat(plan.source().database())
                .isEqualTo(new RedisSource(
                        new Endpoint(List.of("db"), null, NO_TLS),
                        3,
                        List.of("a.b", "orders"),
                        List.of(new RedisSource.Keys("carts", "cart:*"))));
        assertThat(plan.secrets()).isEmpty();
        assertThat(plan.source().selection()).isEqualTo(SourceConfig.Selection.NONE);
        assertThat(plan.topics())
                .extracting(TopicSpec::name)
                .startsWith("team.shop.keys.carts", "team.shop.streams.a-2eb", "team.shop.streams.orders");
    }

    @Test
    void theCleanUpOfRedisKnowsItsStreams() {
        assertThat(SourcePlan.toCleanUp(Resources.sourceOf("redis", "{}"), Resources.AROUND)
                        .source()
                        .tables())
                .extracting(table -> table.name().toString())
                .containsExactly("streams.orders");
    }

    @ParameterizedTest
    @CsvSource({"sqlserver, SqlServer, SQL Server", "oracle, Oracle, Oracle", "db2, Db2, Db2"})
    void aPreviewSaysSoInItsStatus(String kind, PreviewSource.Product product, String name) {
        String spec = kind + ": {schemaHistory: {onlyCapturedDatabases: true}}";
        assertThat(plan(kind, spec).source().database())
                .isEqualTo(new PreviewSource(product, USUAL, "d", new SchemaHistoryOptions(true, false)));
        SourceStatus status = running(kind, spec).getStatus();
        assertThat(status.database()).isEqualTo(name + " (preview)");
        assertThat(status.warnings()).singleElement().asString().contains(name, "has not been run against a server");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgres  | tables: [{name: t}, {name: 'u*'}]                     | [public.t] [public.u*] []
            postgres  | {}                                                    | [] [*.*] []
            mysql     | {tables: [{name: t}, {name: 'u*'}], excludeTables: [v]} | [d.t] [d.u*] [d.v]
            mysql     | tables: [{name: d.t}, {name: '*.u'}]                  | [d.t] [*.u] []
            mysql     | {mode: Copy, tables: [{name: x.t, query: SELECT 1}]}  | [x.t] [] []
            mariadb   | {mariadb: {database: 'a*'}, excludeTables: ['x*']}    | [] ["a*".*] ["a*".x*]
            mongodb   | tables: [{name: '"fs.files"'}]                        | [d."fs.files"] [] []
            mongodb   | {}                                                    | [] [d.*] []
            sqlserver | tables: [{name: t}, {name: s.t}]                      | [dbo.t, s.t] [] []
            oracle    | tables: [{name: S.T}]                                 | [S.T] [] []
            """)
    void aNameWithoutASchemaIsInTheKindsOwn(String kind, String spec, String expected) {
        SourceConfig config = plan(kind, spec).source();
        assertThat(config.tableNames() + " "
                        + config.selection().patterns().stream()
                                .map(SourceConfig.Pattern::name)
                                .toList() + " "
                        + config.selection().exclude())
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mysql   | tables: [{name: t}, {name: d.t}]                      | listed twice
            mysql   | tables: [{name: public.t}]                            | outside the source's database, d
            mongodb | tables: [{name: 'e*.t'}]                              | outside the source's database, d
            mysql   | tables: [{name: t, topic: team.x.continuo-history}]   | own state
            oracle  | tables: [{name: T}]                                   | needs a schema
            db2     | excludeTables: ['T*']                                 | needs a schema
            """)
    void refuses(String kind, String spec, String complaint) {
        assertThatThrownBy(() -> plan(kind, spec)).isInstanceOf(Obstacle.class).hasMessageContaining(complaint);
    }

    @ParameterizedTest
    @CsvSource({
        "postgres, Stream, false",
        "mysql, Stream, true",
        "mysql, Copy, false",
        "mariadb, Stream, true",
        "mongodb, Stream, false",
        "redis, Stream, false",
        "db2, Stream, true"
    })
    void theHistoryTopicIsMadeAndDeletedAndNeverShared(String kind, String mode, boolean hasHistory) {
        String spec = "mode: " + mode;
        CdcSource source = running(kind, spec);
        assertThat(plan(kind, spec).topics().stream()
                        .anyMatch(topic -> topic.name().equals(HISTORY)))
                .isEqualTo(hasHistory);
        assertThat(Claims.ownTopics(source, List.of(source)).contains(HISTORY)).isEqualTo(hasHistory);
        assertThat(SourceReference.readableTopics(source)).isNotEmpty().doesNotContain(HISTORY);
    }

    @Test
    void theHistoryTopicHasOnePartitionAndKeepsEverythingWhateverTheTablesTopicsDo() {
        String spec = """
                tables: [{name: t}]
                topics: {partitions: 4, replicationFactor: 3, cleanup: Delete, history: 1h, config: {min.insync.replicas: '2', segment.bytes: '9'}}
                """;
        WorkerPlan plan = SourcePlan.toRun(running("mysql", spec), List.of(), Resources.AROUND);

        assertThat(plan.topics())
                .filteredOn(topic -> topic.name().equals(HISTORY))
                .singleElement()
                .satisfies(topic -> {
                    assertThat(topic.partitions()).isEqualTo(1);
                    assertThat(topic.replicationFactor()).isEqualTo(3);
                    assertThat(topic.ours()).isTrue();
                    assertThat(topic.settings())
                            .isEqualTo(Map.of(
                                    "cleanup.policy",
                                    "delete",
                                    "retention.ms",
                                    "-1",
                                    "retention.bytes",
                                    "-1",
                                    "min.insync.replicas",
                                    "2"));
                });
        assertThat(plan.grants()).extracting(Grant::describe).contains("Topic " + HISTORY + ": Read, Write, Describe");
    }

    @Test
    void twoSourcesWithoutSlotsShareAServer() {
        CdcSource one = running("mysql", "{}");
        CdcSource other = Resources.sourceOf("mysql", "{}");
        other.getMetadata().setName("twin");

        assertThat(one.getStatus().slot()).isNull();
        assertThat(one.hasStreamed()).isTrue();
        assertThatCode(() -> Claims.check(other, List.of(one, other), Resources::tenant))
                .doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource({
        // kind, policy, seconds passed, the worker (none: it must not be asked)
        "mysql,   Delete, 0,   CleanedUp, gone",
        "mysql,   Retain, 0,   Starting,  waits",
        "mysql,   Delete, 120, Starting,  FenceLeftBehind",
        "mongodb, Delete, 0,   ,          gone",
        "oracle,  Retain, 0,   ,          gone",
        "redis,   Delete, 0,   Starting,  waits",
        "redis,   Delete, 120, Starting,  GroupLeftBehind",
        "redis,   Retain, 0,   ,          GroupRetained"
    })
    void aDeletionWaitsOnlyForWhatTheKindCanLeaveBehind(
            String kind, String policy, int seconds, WorkerStatus.State worker, String expected) {
        SlotOutcome outcome = SlotOutcome.of(
                Resources.sourceOf(kind, "deletionPolicy: {slot: " + policy + "}"),
                true,
                new Deletion(false, false, Instant.EPOCH, Duration.ofMinutes(2), Instant.ofEpochSecond(seconds)),
                () -> new Observation(
                        null,
                        1,
                        1,
                        List.of(new WorkerStatus("d", requireNonNull(worker), null, null, null, null)),
                        List.of(),
                        List.of()));
        assertThat(
                        outcome.waiting() != null
                                ? "waits"
                                : outcome.warning() != null ? outcome.warning().reason() : "gone")
                .isEqualTo(expected);
    }
}
