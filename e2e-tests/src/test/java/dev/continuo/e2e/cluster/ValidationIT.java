package dev.continuo.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.process.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What {@code kubectl apply} refuses. No Secret exists here, so no worker starts. */
class ValidationIT {
    private static final Database NOWHERE = new Database("127.0.0.1:1", "shop", "", "");
    private static final String SOURCE = Team.source("shop", NOWHERE);
    private static final String SINK = Team.sink("warehouse", "shop", NOWHERE);
    private static Team team;

    @BeforeAll
    static void applyValidResources() {
        team = new Team("validation");
        team.apply(SOURCE);
        team.apply(SINK);
        team.apply(of("mysql", "", "").replace("name: fresh", "name: other"));
        team.apply(String.join(
                "\n",
                Team.resource("CdcUpgrade", "up", "source: shop, fence: Triggers"),
                Team.resource("CdcSnapshot", "fix", "source: shop, mode: Repair"),
                Team.resource("CdcVerification", "check", "sink: warehouse")));
        team.apply(Team.source("explicit", NOWHERE, "topics: {prefix: " + team.namespace + ".p}")
                .replace("database: shop", "database: shop, slot: s, publication: {name: p}, reader: Debezium")
                .replace("{name: items}", "{name: items, partitions: 2}"));
    }

    @AfterAll
    static void close() {
        team.close();
    }

    static Stream<Arguments> malformed() {
        String fresh = Team.source("fresh", NOWHERE);
        return Stream.of(
                arguments(fresh.replace("name: fresh", "name: a.b"), "no dot"),
                arguments(fresh.replace("name: fresh", "name: " + "a".repeat(51)), "at most 50 characters"),
                arguments(fresh.substring(0, fresh.indexOf("spec:")), "spec is required"),
                arguments(fresh.replace("{name: items}", "{name: a, query: SELECT 1}"), "needs mode Copy"),
                arguments(
                        fresh.replace("{name: items}", "{name: a, includeColumns: [b], excludeColumns: [c]}"),
                        "at most one of includeColumns"),
                arguments(fresh + "  mode: Copy\n  limits: {events: 1}", "neither limits"),
                arguments(fresh + "  statusInterval: 61s", "spec.statusInterval"),
                arguments(fresh.replace("{name: items}", ""), "at least 1 items"),
                arguments(fresh.replace("{name: items}", "{name: a.b.c}"), "spec.tables[0].name"),
                arguments(fresh.replace("{name: items}", "{name: a}, {name: a}"), "Duplicate value"),
                arguments(fresh.replace("127.0.0.1:1", "postgres://db/shop"), "spec.postgres.hosts[0]"),
                arguments(fresh.replace("database: shop", "database: shop, slot: Has-Capitals"), "spec.postgres.slot"),
                arguments(fresh + "  onGap: Ignore", "Unsupported value"),
                arguments(fresh + "  retention: {warnAt: 10GB}", "spec.retention.warnAt"),
                arguments(fresh + "  retention: {dropSlotAt: 10240Mi}", "above warnAt"),
                arguments(Team.resource("CdcUpgrade", "x", "source: shop"), "spec.fence: Required"),
                arguments(
                        Team.resource("CdcUpgrade", "x", "source: shop, fence: None, drainTimeout: 0s"),
                        "spec.drainTimeout"),
                arguments(
                        Team.resource("CdcSnapshot", "x", "source: shop, mode: Repair, tables: [{name: a, filter: b}]"),
                        "needs mode Resend"),
                arguments(
                        Team.resource("CdcSnapshot", "x", "source: shop, mode: Repair, tables: []"),
                        "at least 1 items"),
                arguments(Team.resource("CdcVerification", "x", "mend: true"), "exactly one of source and sink"),
                arguments(
                        Team.resource("CdcVerification", "x", "source: a, sink: b"), "exactly one of source and sink"),
                arguments(Team.resource("CdcVerification", "x", "sink: b, sampleKeys: 101"), "spec.sampleKeys"),
                arguments(fresh + "  tabels: []", "unknown field"),
                arguments(fresh + "  format: JsonWithSchema", "needs postgres.reader Debezium"),
                arguments(fresh + "  adopt: {}", "adopt needs format JsonWithSchema"),
                arguments(fresh + "  topics: {partitions: 0}", "spec.topics.partitions"),
                arguments(fresh + "  topics: {history: 1 week}", "spec.topics.history"),
                arguments(fresh + "  topics: {maxEventSize: 513Mi}", "at most 512Mi"),
                arguments(fresh + "  worker: {resources: {limits: {memory: 1GB}}}", "limits.memory"),
                arguments(
                        fresh + "  worker: {scheduling: {topologySpreadConstraints: [{maxSkew: 99999999999}]}}",
                        "maxSkew"),
                arguments(SINK.replace("source: shop", "source: a/b/shop"), "spec.source"),
                arguments(fresh + "  topics: {config: {retention.ms: '1'}}", "config cannot set"),
                arguments(
                        fresh.replace("database: shop", "database: shop, tls: {mode: verify-ca}"), "needs a caSecret"),
                arguments(fresh.replace("credentialsSecret: ", "credentialsSecret: other/"), "credentialsSecret"),
                arguments(fresh + "  worker: {kafkaSecret: continuo-system/kafka-admin}", "kafkaSecret"),
                arguments(
                        Team.resource("KafkaUserAcl", "x", "authentication: {type: External}"),
                        "principal is required"),
                arguments(
                        Team.resource("KafkaUserAcl", "x", "authentication: {type: External, principal: 'User:*'}"),
                        "principal"),
                arguments(
                        Team.resource("KafkaUserAcl", "x", "authentication: {passwordSecret: a, rotateEvery: 1d}"),
                        "at most one"),
                arguments(
                        Team.resource("KafkaUserAcl", "x", "acls: [{resource: Group, name: a.b, operations: [Write]}]"),
                        "a Group has"),
                arguments(
                        Team.resource(
                                "KafkaUserAcl", "x", "acls: [{resource: Topic, name: 'a.*', operations: [Read]}]"),
                        "patternType Prefixed"),
                arguments(
                        Team.resource(
                                "KafkaUserAcl",
                                "x",
                                "acls: [{resource: Topic, name: a.b, operations: [Read], host: 10.0.0.0/8}]"),
                        "host"),
                arguments(
                        Team.resource(
                                "KafkaUserAcl", "x", "acls: [{resource: Cluster, name: a.b, operations: [Alter]}]"),
                        "Unsupported value"),
                arguments(SINK + "  redis: {hosts: [a]}", "exactly one of postgres, mysql, redis and amqp"),
                arguments(Team.resource("CdcSink", "x", "source: a"), "exactly one of postgres, mysql, redis and amqp"),
                arguments(SINK + "  replicas: -1", "spec.replicas"));
    }

    /** A source of this kind of database, with more fields there and in its spec. */
    private static String of(String kind, String fields, String spec) {
        String database = kind.equals("redis") ? "" : "database: shop, credentialsSecret: absent, ";
        return Team.resource(
                "CdcSource", "fresh", "%s: {hosts: ['127.0.0.1:1'], %s%s}, %s".formatted(kind, database, fields, spec));
    }

    static Stream<Arguments> beyondItsKind() {
        String stream = "streams: [a], ";
        return Stream.of(
                arguments(Team.resource("CdcSource", "fresh", "suspend: true"), "exactly one of postgres"),
                arguments(of("mysql", "", "redis: {hosts: ['127.0.0.1:1'], streams: [a]}"), "exactly one of postgres"),
                arguments(of("mysql", "", "format: JsonWithSchema"), "needs postgres.reader Debezium"),
                arguments(of("mariadb", "", "debezium: {max.batch.size: '1'}"), "debezium is only for postgres"),
                arguments(of("mysql", "", "retention: {dropSlotAt: 1Ti}"), "dropSlotAt is only for postgres"),
                arguments(of("mysql", "", "mode: Copy, limits: {events: 1}"), "neither limits"),
                arguments(of("mysql", "", "adopt: {}"), "adopt is only for postgres"),
                arguments(of("mysql", "serverId: 4294967296", ""), "spec.mysql.serverId"),
                arguments(of("mongodb", "", "mode: Copy"), "mode Copy needs postgres, mysql or mariadb"),
                arguments(of("mongodb", "", "tables: [{name: a, maskColumns: [{name: b}]}]"), "and key need postgres"),
                arguments(of("mongodb", "tls: {mode: prefer}", ""), "spec.mongodb.tls.mode"),
                arguments(of("mongodb", "tls: {caSecret: ca}", ""), "mode disable takes no caSecret"),
                arguments(of("redis", "", ""), "give streams, keys or both"),
                arguments(of("redis", stream + "tls: {mode: allow}", ""), "spec.redis.tls.mode"),
                arguments(of("redis", stream, "tables: [{name: a}]"), "in place of tables"),
                arguments(of("redis", "streams: [a, a]", ""), "Duplicate value"),
                arguments(of("redis", "keys: [{name: a, pattern: b}, {name: a, pattern: c}]", ""), "Duplicate value"),
                arguments(of("sqlserver", "", "tables: [{name: a, key: [b]}]"), "and key need postgres"),
                arguments(of("oracle", "", "tables: [{name: a.b, excludeColumns: [c]}]"), "and key need postgres"),
                arguments(of("sqlserver", "", "onGap: Repair"), "a preview takes none of"),
                arguments(of("oracle", "tls: {clientSecret: c}", ""), "no client certificate"),
                arguments(of("db2", "", "mode: Copy"), "mode Copy needs"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource({"malformed", "beyondItsKind"})
    void malformed(String yaml, String complaint) {
        assertThatThrownBy(() -> team.apply(yaml)).hasMessageContaining(complaint);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cdcsource/shop     | {"topics":{"prefix":"x.y"}}                       | prefix cannot be changed
            cdcsource/explicit | {"topics":{"prefix":"x.y"}}                       | prefix cannot be changed
            cdcsource/explicit | {"topics":null}                                   | prefix cannot be changed
            cdcsource/shop     | {"topics":{"partitions":2}}                       | partitions cannot be changed
            cdcsource/shop     | {"tables":[{"name":"items","partitions":2}]}      | partitions cannot be changed
            cdcsource/explicit | {"tables":[{"name":"items"}]}                     | partitions cannot be changed
            cdcsource/shop     | {"tables":[{"name":"items","topic":"x.y"}]}       | topic cannot be changed
            cdcsource/explicit | {"format":"JsonWithSchema"}                       | format cannot be changed
            cdcsource/explicit | {"postgres":{"reader":null}}                      | reader cannot be changed
            cdcsource/shop     | {"postgres":{"slot":"s"}}                         | slot cannot be changed
            cdcsource/explicit | {"postgres":{"slot":null}}                        | slot cannot be changed
            cdcsource/shop     | {"postgres":{"publication":{"name":"p"}}}         | name cannot be changed
            cdcsource/explicit | {"postgres":{"publication":null}}                 | name cannot be changed
            cdcsource/explicit | {"adopt":{}}                                      | adopt cannot be set or unset
            cdcsource/shop     | {"mode":"Copy"}                                   | mode cannot be changed
            cdcsource/shop     | {"tables":[{"name":"items","appendOnly":true}]}   | appendOnly cannot be changed
            cdcsource/other    | {"mysql":null,"mariadb":{"hosts":["127.0.0.1:1"],"database":"shop","credentialsSecret":"absent"}} | kind of database cannot be changed
            cdcsink/warehouse  | {"postgres":null,"redis":{"hosts":["a"]}}         | kind of destination cannot be changed
            cdcsink/warehouse  | {"source":"explicit"}                             | source cannot be changed
            """)
    void whatShapesATopicCannotBeChangedSetOrUnset(String object, String spec, String complaint) {
        assertThatThrownBy(() -> team.patch(object, "{\"spec\":" + spec + "}")).hasMessageContaining(complaint);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cdcupgrade/up         | {"fence":"None"}             | only resume and preflightOnly
            cdcupgrade/up         | {"drainTimeout":"1m"}        | only resume and preflightOnly
            cdcsnapshot/fix       | {"tables":[{"name":"a"}]}    | spec cannot be changed
            cdcverification/check | {"mend":true}                | spec cannot be changed
            """)
    void aOneOffCannotBeChanged(String object, String spec, String complaint) {
        assertThatThrownBy(() -> team.patch(object, "{\"spec\":" + spec + "}")).hasMessageContaining(complaint);
    }

    @Test
    void aSourceCanMoveToAnotherServerAndDatabase() {
        team.patch(
                "cdcsource/explicit", "{\"spec\":{\"postgres\":{\"hosts\":[\"127.0.0.1:2\"],\"database\":\"moved\"}}}");
        assertThat(team.awaitState("cdcsource/explicit", "SecretMissing")
                        .at("/spec/postgres/database")
                        .asText())
                .isEqualTo("moved");
    }

    @Test
    void aPreviewSaysSoEvenWithoutAWorker() {
        team.apply(of("oracle", "", "tables: [{name: A.B}]").replace("name: fresh", "name: preview"));
        assertThat(team.awaitState("cdcsource/preview", "SecretMissing")
                        .at("/status/warnings/0")
                        .asText())
                .contains("has not been run against a server");
        assertThat(team.kubectl("get", "cdcsource/preview")).contains("Oracle (preview)");
        team.kubectl("delete", "cdcsource/preview", "--timeout=60s");
    }

    @Test
    void anUpgradeWhoseSourceCannotStartSaysWhyAndCanBeDeleted() {
        team.apply(Team.resource("CdcUpgrade", "early", "source: shop, fence: Triggers"));
        assertThat(team.awaitMessage("cdcupgrade/early", "WaitingForWorker")).contains("SecretMissing", "shop-db");
        team.kubectl("delete", "cdcupgrade/early", "--timeout=60s");
    }

    @Test
    void theLargestListOfTablesCanBeAppliedAndChanged() {
        String tables = IntStream.range(0, 999)
                .mapToObj(i -> "{name: 's.\"t " + i + "\"', partitions: 2}")
                .collect(Collectors.joining(","));
        team.apply(Team.source("many", NOWHERE).replace("{name: items}", tables));
        team.apply(Team.source("many", NOWHERE).replace("{name: items}", tables + ",{name: last}"));
        assertThat(team.awaitState("cdcsource/many", "SecretMissing").at("/spec/tables"))
                .hasSize(1000);
    }

    @Test
    void aPrefixOfAnotherNamespaceIsRefusedByTheOperator() {
        team.apply(Team.source("foreign", NOWHERE, "topics: {prefix: default.shop}"));
        assertThat(team.awaitMessage("cdcsource/foreign", "InvalidSpec"))
                .contains("must start with '" + team.namespace + ".'");
        team.kubectl("delete", "cdcsource/foreign", "--timeout=60s");
    }

    @Test
    void everyExampleIsAccepted() throws IOException {
        Path examples = Tools.CHECKOUT.resolve("examples");
        try (Team reader = new Team("examples");
                Stream<Path> files = Files.walk(examples)) {
            List<Path> manifests =
                    files.filter(file -> file.toString().endsWith(".yaml")).toList();
            String accepted = reader.kubectl(
                    "apply", "--dry-run=server", "--validate=strict", "--recursive", "-f", examples.toString());

            assertThat(accepted.lines().filter(line -> line.contains(" created")))
                    .hasSizeGreaterThanOrEqualTo(manifests.size())
                    .isNotEmpty();
        }
    }

    @Test
    void aMaskSurvivesABareYamlNull() {
        team.apply(Team.source("masked", NOWHERE)
                .replace("{name: items}", "{name: items, maskColumns: [{name: pin, with: Null}]}"));

        assertThat(team.get("cdcsource/masked")
                        .at("/spec/tables/0/maskColumns/0/name")
                        .asText())
                .isEqualTo("pin");
    }
}
