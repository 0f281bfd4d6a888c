package dev.continuo.e2e.sink;

import static dev.continuo.e2e.sink.DestinationCase.SIMPLE;
import static dev.continuo.e2e.sink.DestinationCase.halts;
import static dev.continuo.e2e.sink.Replica.shape;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.continuo.e2e.mysql.MySqlServer;
import dev.continuo.e2e.mysql.SinkDatabase;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.Wait;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.SinkConfig.Deletes;
import dev.continuo.protocol.SinkConfig.WriteMode;
import dev.continuo.protocol.SinkConfig.Writing;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.Audit;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Indexer;
import dev.continuo.worker.sink.Position;
import java.io.InputStream;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Write modes, schema changes and what is stored, with each batch chosen by the test. */
class MySqlSinkTablesIT {
    private static final Writing HANDS_OFF = new Writing(WriteMode.Upsert, Deletes.Hard, false, false);

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void eachModeWritesWhatItSays(Flavor flavor) throws Exception {
        Map<Writing, List<String>> expected = Map.of(
                new Writing(WriteMode.Upsert, Deletes.Hard, true, true),
                List.of("1|b|u|0|3", "3|back|c|0|7"),
                new Writing(WriteMode.Upsert, Deletes.Ignore, true, true),
                List.of("1|b|u|0|3", "2|a|c|0|1", "3|back|c|0|7"),
                new Writing(WriteMode.Upsert, Deletes.Soft, true, true),
                List.of("1|b|u|0|3", "2|a|d|1|4", "3|back|c|0|7", "4|old|d|1|8"),
                new Writing(WriteMode.Append, Deletes.Hard, true, false),
                List.of(
                        "1|a|c|0|0",
                        "1|b|u|0|3",
                        "2|a|c|0|1",
                        "2|null|d|1|4",
                        "3|a|c|0|2",
                        "3|back|c|0|7",
                        "4|old|d|1|8"));
        for (Map.Entry<Writing, List<String>> mode : expected.entrySet()) {
            MySqlTarget target = MySqlTarget.on(flavor);
            try (Replica replica = target.replica(mode.getKey(), SIMPLE)) {
                replica.insert(1, "a").insert(2, "a").insert(3, "a").write();
                replica.upsert(1, "b")
                        .delete(2)
                        .tombstone(2)
                        .tombstone(3)
                        .insert(3, "back")
                        .delete(4, "old")
                        .write();
            }
            assertThat(target.lines("SELECT id, v, _continuo_op, _continuo_deleted, _continuo_offset FROM t"
                            + " WHERE _continuo_source_time <= _continuo_processed_at ORDER BY 1, 5"))
                    .as("%s", mode.getKey())
                    .isEqualTo(mode.getValue());
        }
    }

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void aColumnThatAnEventLacksKeepsItsValue(Flavor flavor) throws Exception {
        MySqlTarget target = MySqlTarget.on(flavor);
        try (Replica replica = target.replica(shape("id integer", "v text", "large text"))) {
            replica.upsert(1, "a", "kept").upsert(1, "b").upsert(2, "new").write();
            replica.upsert(1, "b").write();
            assertThat(target.rows()).containsExactly("1|b|kept", "2|new|null");
        }
    }

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void theTableFollowsTheSourceAndOlderEventsStillFit(Flavor flavor) throws Exception {
        MySqlTarget target = MySqlTarget.on(flavor);
        TableSchema first = shape("id integer", "v character varying(3)", "gone text");
        try (Replica replica = target.replica(first)) {
            replica.upsert(1, "a", "x").write();
            replica.then(shape("id bigint", "v>w text", "n integer"))
                    .upsert(1L << 40, "longer", 7)
                    .write();
            replica.as(first).upsert(2, "old", "y").write();
            assertThat(target.columns()).containsExactly("id bigint", "w longtext", "gone longtext", "n int");
            assertThat(target.rows()).containsExactly("1|a|x|null", "2|old|y|null", "1099511627776|longer|null|7");

            target.run(halts(
                    "ColumnReused", () -> replica.then(shape("id bigint", "v>w text", "n integer", "gone date"))));
            replica.prepare();
            assertThat(target.columns()).endsWith("gone_old_1 longtext", "n int", "gone date");
            replica.then(shape("id bigint", "v>w text", "n bytea", "gone date"));
            halts("ColumnMismatch", replica.upsert(1, "a", "AA==", null)::write);
            halts("InvalidName", () -> replica.then(shape("id bigint", "v>w text", "W text")));
        }
    }

    /** The ALTER TABLE commits by itself, and the sink's record of it is lost with its connection. */
    @ParameterizedTest
    @EnumSource(Flavor.class)
    void aSwapOfNamesIsNotUndoneAfterACrashThatFollowsIt(Flavor flavor) throws Exception {
        MySqlTarget target = MySqlTarget.on(flavor);
        TableSchema before = shape("id integer", "a text", "b text");
        TableSchema after = shape("id integer", "a>b text", "b>a text");
        try (Replica replica = target.replica(before)) {
            replica.upsert(1, "first", "second").write();
            target.execute("CREATE TRIGGER crash BEFORE INSERT ON _continuo_sink_shapes FOR EACH ROW"
                    + " IF NEW.fitting NOT LIKE '%\"next\"%' THEN SIGNAL SQLSTATE '45000'; END IF");
            assertThrows(SQLException.class, () -> replica.then(after));
        }
        assertThat(target.lines("SELECT b, a FROM t")).containsExactly("first|second");
        target.execute("DROP TRIGGER crash");
        try (Replica replica = target.replica(before, after)) {
            assertThat(replica.position().nextOffset()).isEqualTo(1);
            replica.upsert(2, "first", "second").write();
        }
        assertThat(target.lines("SELECT b, a FROM t")).containsExactly("first|second", "first|second");
    }

    @Test
    void withoutCreateTablesTheSinkGivesTheSql() throws Exception {
        MySqlTarget target = MySqlTarget.on(Flavor.MySql);
        target.run(halts("TableMissing", () -> target.replica(HANDS_OFF, SIMPLE).close()));
        try (Replica replica = target.replica(HANDS_OFF, SIMPLE)) {
            replica.upsert(1, "a").write();
            target.run(halts("SchemaChangeNeeded", () -> replica.then(shape("id integer", "v>w text", "v text"))));
            replica.prepare().upsert(2, "b", "c").write();
            assertThat(target.rows()).containsExactly("1|a|null", "2|b|c");
        }
    }

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void aTableThatRisksItsRowsIsRefusedWithTheSql(Flavor flavor) throws Exception {
        Map<String, String> tables = Map.of(
                "EngineUnsupported", "(id int PRIMARY KEY, v text) ENGINE=MyISAM",
                "KeyMismatch", "(id int NOT NULL, v text)",
                "ForeignKeyUnsafe",
                        "(id int PRIMARY KEY, v text, p int, FOREIGN KEY (p) REFERENCES t (id) ON DELETE CASCADE)",
                "ColumnMismatch", "(id int PRIMARY KEY, v text, more int NOT NULL)");
        for (Map.Entry<String, String> table : tables.entrySet()) {
            MySqlTarget target = MySqlTarget.on(flavor);
            target.execute("CREATE TABLE t " + table.getValue());
            Executable write = () -> {
                try (Replica replica = target.replica(SIMPLE)) {
                    replica.upsert(1, "a").write();
                }
            };
            target.run(halts(table.getKey(), write));
            assertDoesNotThrow(write);
            assertThat(target.lines("SELECT id, v FROM t")).containsExactly("1|a");
        }
    }

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void aReplacedTableIsNoticedAndALateWriteIsFenced(Flavor flavor) throws Exception {
        MySqlTarget target = MySqlTarget.on(flavor);
        try (Replica old = target.replica(SIMPLE)) {
            old.upsert(1, "a").write();
            try (Replica next = target.replica(SIMPLE)) {
                halts("Fenced", old.upsert(1, "late")::write);
                next.upsert(2, "b").write();
                assertThat(target.rows()).containsExactly("1|a", "2|b");

                target.execute("RENAME TABLE t TO kept", "CREATE TABLE t (id int PRIMARY KEY, v text)");
                halts("Fenced", next.upsert(3, "c")::write);
                halts("Fenced", () -> next.destination().check(MySqlTarget.TOPIC.all()));
                assertThat(target.rows()).isEmpty();
            }
        }
        target.execute("INSERT INTO t VALUES (9, 'foreign')");
        target.run(halts("TableNotEmpty", () -> target.replica(SIMPLE).close()));
        try (Replica replica = target.replica(SIMPLE)) {
            assertThat(replica.position().nextOffset()).isZero();
            replica.upsert(1, "a").write();
        }
        target.execute("ALTER TABLE t FORCE");
        try (Replica replica = target.replica(SIMPLE)) {
            assertThat(replica.position().nextOffset()).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void aRestoredDumpOfVersionOneResumesAndALaterVersionIsRefused(Flavor flavor) throws Exception {
        MySqlTarget target = MySqlTarget.on(flavor);
        try (InputStream dump = getClass().getResourceAsStream("/sink/mysql-v1.sql")) {
            target.execute(new String(dump.readAllBytes(), UTF_8)
                    .replace("warehouse_db", target.database().name())
                    .split(";\n"));
        }
        try (Replica replica = target.replica(SIMPLE, shape("id integer", "v>w text"));
                Audit audit = target.audit(Writing.DEFAULT)) {
            assertThat(replica.position()).isEqualTo(new Position("topic-id", 42, 40));
            assertThat(replica.deadLetters()).isEqualTo(1);
            assertThat(target.lines("SELECT w FROM t")).containsExactly("a");
            assertThat(audit.stored("monthly").orElseThrow().reason()).isEqualTo("Equal");

            CatchUp stored =
                    new CatchUp(Instant.parse("2026-01-02T03:04:05.678Z").toEpochMilli(), 604_800_000, false);
            assertThat(replica.catchUp()).isEqualTo(stored);
            replica.destination().noteExpired(MySqlTarget.TOPIC.all().get(0), stored);
            assertThat(replica.catchUp().expired()).isTrue();
        }
        target.execute("UPDATE _continuo_sink_offsets SET version = 2");
        halts("OffsetsUnreadable", () -> target.replica(SIMPLE).close());
    }

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void indexesAfterACopyAreMadeOnceAndAreUniqueOnlyOnWholeValues(Flavor flavor) throws Exception {
        MySqlTarget target = MySqlTarget.on(flavor);
        TableSchema plain = shape("id integer", "n integer", "v text");
        TableSchema shape = new TableSchema(
                plain.version(),
                plain.table(),
                plain.topic(),
                plain.columns(),
                plain.key(),
                plain.types(),
                List.of(new TableSchema.Index(List.of("n"), true), new TableSchema.Index(List.of("v", "n"), true)));
        try (Replica replica = target.replica(shape);
                Indexer indexer =
                        Replica.driver(target.config(Writing.DEFAULT, Map.of())).indexer()) {
            replica.upsert(1, 1, "a").write();
            String created =
                    "SELECT create_time FROM information_schema.tables WHERE table_schema = database() AND table_name = 't'";
            List<String> before = target.lines(created);
            Wait.until(
                    "a later second",
                    () -> target.lines("SELECT now() > (" + created + ")").contains("1"));
            indexer.provide(shape);
            indexer.provide(shape);

            assertThat(target.lines(created)).as("the stamp").isNotEqualTo(before);
            replica.destination().check(MySqlTarget.TOPIC.all());
            replica.upsert(2, 2, "b").write();
        }
        assertThat(target.lines("SELECT column_name, non_unique, sub_part FROM information_schema.statistics"
                        + " WHERE table_schema = database() AND index_name LIKE 'continuo%'"))
                .containsExactlyInAnyOrder("n|0|null", "v|1|384", "n|1|null");
    }

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void theSinkFindsThePrimaryOverTlsAndSaysWhatItLacks(Flavor flavor) throws Exception {
        MySqlTarget target = MySqlTarget.on(flavor);
        SinkDatabase database = target.database();
        MySqlServer server = database.schema().server();
        List<String> hosts = List.of(Network.HOST + ":" + Network.freePort(), server.address());
        SinkConfig plain = target.config(Writing.DEFAULT, Map.of());
        SinkConfig secured = database.receiving(
                plain,
                database.destination(
                        hosts,
                        new PostgresConnection.Tls(
                                "verify-ca", server.ca().certificate().toString(), null)));
        SinkConfig open = database.receiving(
                plain, database.destination(hosts, new PostgresConnection.Tls("disable", null, null)));
        target.execute(
                "ALTER USER " + database.name() + " REQUIRE SSL",
                "REVOKE CREATE ON " + database.name() + ".* FROM " + database.name());

        SQLException refused = assertThrows(SQLException.class, () -> new Replica(open, SIMPLE).close());
        assertThat(Replica.driver(open).explain(refused).reason()).isEqualTo("AuthenticationFailed");
        target.run(halts("PrivilegeMissing", () -> new Replica(secured, SIMPLE).close()));
        try (Replica replica = new Replica(secured, SIMPLE)) {
            replica.upsert(1, "a").write();
            target.execute("SET GLOBAL read_only = ON");
            halts("NoPrimary", () -> replica.destination().check(List.of()));
            halts("NoPrimary", () -> new Replica(secured, SIMPLE).close());
            halts("NoPrimary", () -> new Replica(plain, SIMPLE).close());
        } finally {
            target.execute("SET GLOBAL read_only = OFF");
        }
        assertThat(target.rows()).containsExactly("1|a");
    }
}
