package dev.continuo.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.kafka.KafkaBroker;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.postgres.Writer;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.SourceConfig.Reader;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TablePattern;
import dev.continuo.protocol.TableRules;
import dev.continuo.protocol.Topics;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.protocol.WorkerStatus.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SelectionIT {
    private static void awaitSelected(WorkerProcess source, String... tables) {
        Set<TableName> wanted = Stream.of(tables).map(TableName::parse).collect(Collectors.toSet());
        source.await(
                "the tables " + wanted,
                status -> status.source().tables() != null
                        && Set.copyOf(status.source().tables()).equals(wanted));
    }

    @ParameterizedTest
    @EnumSource(Reader.class)
    void everySafeTableIsCapturedAsTablesComeAndGo(Reader reader) {
        try (Pipeline pipeline = new Pipeline()
                .reader(reader)
                .watchful()
                .selection(new SourceConfig.Selection(
                        List.of(
                                new SourceConfig.Pattern(TablePattern.parse("log_*"), Rules.APPEND_ONLY),
                                new SourceConfig.Pattern(TablePattern.ALL, TableRules.NONE)),
                        List.of(TablePattern.parse("tmp_*"))))) {
            Database database = pipeline.source();
            database.execute(
                    "CREATE TABLE a (id int PRIMARY KEY) PARTITION BY RANGE (id); CREATE TABLE a1 PARTITION OF a DEFAULT; INSERT INTO a VALUES (1)",
                    "CREATE SCHEMA s; CREATE TABLE s.gone (id int PRIMARY KEY); INSERT INTO s.gone VALUES (1)",
                    "CREATE TABLE keyless (v int); INSERT INTO keyless VALUES (1)",
                    "CREATE UNLOGGED TABLE scratch (id int PRIMARY KEY)",
                    "CREATE TABLE tmp_1 (id int PRIMARY KEY)");
            database.asSuperuser().execute("CREATE TABLE private (id int PRIMARY KEY)");
            WorkerProcess source = pipeline.startSource();
            awaitSelected(source, "a", "s.gone");
            Stream.of("a", "s.gone").map(TableName::parse).forEach(pipeline::createTopic);
            assertThat(String.join(
                            "\n", source.awaitState(State.Streaming).source().warnings()))
                    .contains(
                            "No table matches public.log_*",
                            "public.keyless has no primary key",
                            "public.scratch are not in the log",
                            "may not read public.private")
                    .doesNotContain("tmp_1", "a1");
            assertThat(database.strings("SELECT tablename FROM pg_publication_tables ORDER BY 1"))
                    .containsExactly("a", "gone");
            database.execute("UPDATE keyless SET v = 2");

            Writer.createTable(database, "later", 500);
            database.execute(
                    "CREATE TABLE log_1 (v int); ALTER TABLE log_1 REPLICA IDENTITY FULL; INSERT INTO log_1 VALUES (1)");
            try (Writer writer = Writer.start(database, "later", 1)) {
                awaitSelected(source, "a", "s.gone", "later", "log_1");
                Asks.awaitCheck(source, WorkerStatus.Source::imageComplete, "TopicMissing");
                database.execute("INSERT INTO a VALUES (2)");
                assertThat(Events.await(pipeline, "a", 2))
                        .as("the others stream meanwhile")
                        .hasSize(2);
                Stream.of("later", "log_1").map(TableName::parse).forEach(pipeline::createTopic);
                // Each of these falls before the publication, or before the snapshot, or after it.
                for (int v = 2; Events.ops(pipeline, "log_1").stream().noneMatch("c"::equals); v++) {
                    assertThat(v).isLessThan(5000);
                    database.execute("INSERT INTO log_1 VALUES (" + v + ")");
                }
                writer.awaitCommits(20);
            }
            Events.awaitImage(pipeline, database, "later");
            Events.drain(source, database);
            assertThat(Events.of(pipeline, "log_1"))
                    .extracting(event -> event.after().get("v").asText())
                    .as("each row once")
                    .isEqualTo(database.strings("SELECT v FROM log_1 ORDER BY v"));
            assertThat(source.awaitState(State.Streaming).source().gaps()).isEmpty();
            if (reader == Reader.Native) {
                aDroppedTableLeavesAndItsSuccessorIsAGap(pipeline, source);
            }
        }
    }

    private static void aDroppedTableLeavesAndItsSuccessorIsAGap(Pipeline pipeline, WorkerProcess source) {
        Database database = pipeline.source();
        database.execute("DROP TABLE s.gone");
        awaitSelected(source, "a", "later", "log_1");
        assertThat(source.awaitState(State.Streaming).source().gaps())
                .singleElement()
                .satisfies(gap -> {
                    assertThat(gap.message()).contains("s.gone", "no longer captured");
                    assertThat(gap.unrepaired()).isEmpty();
                });
        database.execute("CREATE TABLE s.gone (id int PRIMARY KEY); INSERT INTO s.gone VALUES (2)");
        assertThat(source.awaitProblem("TableChanged").message()).contains("made again");
        assertThat(Events.ops(pipeline, "s.gone"))
                .as("nothing is deleted unasked")
                .containsExactly("r");
        Asks.repair(source, "accept", "s.gone");
        Events.awaitImage(pipeline, database, "s.gone");
    }

    @Test
    void aPublicationOfAllTablesIsMadeOnlyWhereItBreaksNoUpdate() {
        try (Pipeline pipeline = new Pipeline()
                .watchful()
                .createPublication(SourceConfig.PublicationCreate.AllTables)
                .selection(SourceConfig.Selection.allBut(List.of()))) {
            Database database = pipeline.source();
            Database admin = database.asSuperuser();
            pipeline.ownerCredentials(Scratch.credentials(admin.user(), admin.password()));
            database.execute("CREATE TABLE keyless (v int)", "CREATE TABLE t (id int PRIMARY KEY)");
            WorkerProcess source = pipeline.capture("t").startSource();
            assertThat(source.awaitProblem("ReplicaIdentityUnusable").message()).contains("public.keyless");
            database.execute("UPDATE keyless SET v = 1", "ALTER TABLE keyless REPLICA IDENTITY FULL");
            source.awaitState(State.Streaming);
            assertThat(database.strings("SELECT puballtables FROM pg_publication"))
                    .containsExactly("t");
            database.execute(
                    "INSERT INTO keyless VALUES (1)",
                    "ALTER TABLE keyless ADD PRIMARY KEY (v)",
                    "INSERT INTO keyless VALUES (2)");
            pipeline.createTopic(TableName.parse("keyless"));
            Events.awaitImage(pipeline, database, "keyless");
        }
    }

    @Test
    void fiveHundredTablesStreamWithinTheDefaultMemoryAndTooManyAreRefused() throws Exception {
        // A broker of its own, or every later test would carry these topics.
        try (KafkaBroker kafka = KafkaBroker.start(Tools.QUICK_JVM);
                Pipeline pipeline = new Pipeline(PostgresServer.shared(), PostgresServer.shared(), kafka)
                        .selection(SourceConfig.Selection.allBut(List.of()))) {
            Database database = pipeline.source();
            String each = "DO $$ BEGIN FOR n IN %d..%d LOOP EXECUTE format('%s', 't' || n); END LOOP; END $$";
            database.execute(
                    each.formatted(
                            1,
                            500,
                            "CREATE TABLE %1$I (id int PRIMARY KEY, v varchar(200)); INSERT INTO %1$I SELECT g, md5(g::text) FROM generate_series(1, 100) g"),
                    "CREATE SCHEMA more",
                    each.formatted(1, 501, "CREATE TABLE more.%I (id int PRIMARY KEY)"));
            // With the optimizing compiler, as in the image, since its memory counts too.
            WorkerProcess source = pipeline.startSource("-XX:TieredStopAtLevel=4");
            assertThat(source.awaitProblem("TooManyTables").message()).contains("1000 tables, and 1 more");
            database.execute("DROP SCHEMA more CASCADE");
            List<TableName> tables = source.await(
                            "500 tables", status -> status.source().tables() != null)
                    .source()
                    .tables();
            assertThat(tables).hasSize(500);
            kafka.admin()
                    .createTopics(tables.stream()
                            .map(table -> new NewTopic(pipeline.topic(table.toString()), 1, (short) 1)
                                    .configs(Topics.tableSettings(
                                            Topics.DEFAULT_HISTORY, Topics.DEFAULT_MAX_EVENT_BYTES)))
                            .toList())
                    .all()
                    .get();
            source.awaitState(State.Streaming);
            database.execute(each.formatted(1, 500, "UPDATE %I SET v = repeat(v, 6)"));
            source.await(
                    "every change",
                    status -> status.source().eventsSent() == 100_000
                            && status.source().imageComplete().holds());
            Stream.of("t1", "t250", "t500").forEach(table -> Events.awaitImage(pipeline, database, table));
            assertThat(source.get("/status")).hasSizeLessThan(20_000);
            assertThat(peakMebibytes(source)).isLessThan(512);
        }
    }

    private static long peakMebibytes(WorkerProcess worker) throws IOException {
        String peak = Files.readAllLines(Path.of("/proc/" + worker.pid() + "/status")).stream()
                .filter(line -> line.startsWith("VmHWM"))
                .findFirst()
                .orElseThrow();
        return Long.parseLong(peak.replaceAll("\\D", "")) >> 10;
    }
}
