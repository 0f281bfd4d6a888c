package dev.continuo.e2e.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.event.TableSchema.UserType;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Position;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that take a padding run once row by row, and once by COPY. */
class SinkWritesIT extends DestinationCase {

    @Test
    void batchesOfAnySizeGiveWhatApplyingEachChangeInTurnWould() throws Exception {
        Random random = new Random(7);
        Map<Integer, String[]> model = new TreeMap<>();
        try (Replica replica = new Replica(database, Replica.shape("id integer", "v text", "toast text"))) {
            for (int batch = 0; batch < 40; batch++) {
                for (int i = random.nextInt(500); i >= 0; i--) {
                    int id = random.nextInt(150);
                    String value = batch + "-" + i;
                    int kind = random.nextInt(20);
                    if (kind < 4) {
                        replica.tombstone(id);
                        model.remove(id);
                    } else if (kind == 4) {
                        replica.upsert(id, value);
                        model.put(id, new String[] {value, model.containsKey(id) ? model.get(id)[1] : ""});
                    } else {
                        replica.upsert(id, value, kind == 5 ? null : value);
                        model.put(id, new String[] {value, kind == 5 ? "" : value});
                    }
                }
                replica.write();
                assertThat(rows())
                        .isEqualTo(model.entrySet().stream()
                                .map(row -> "(" + row.getKey() + "," + String.join(",", row.getValue()) + ")")
                                .toList());
            }
            assertThat(database.strings(
                            "SELECT relname FROM pg_class WHERE relname ~ '^continuo_stage' AND relfilenode = oid"))
                    .as("the one staging table, never made again or truncated")
                    .containsExactly("continuo_stage_0");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 300})
    void keysThatAreEqualButSpeltDifferentlyAreOneRow(int padding) throws Exception {
        try (Replica replica = new Replica(database, Replica.shape("id numeric", "v text"))) {
            replica.upsert("1.0", "a").upsert("1.00", "b").upsert("2.0", "c").tombstone("2.00");
            replica.padded(padding, "9").write();
            assertThat(rows()).containsExactly("(1.00,b)");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 300})
    void keysOfUserTypesFindTheirRows(int padding) throws Exception {
        List<UserType> types = List.of(
                new UserType("app", "size", List.of("s", "m", "l"), null),
                new UserType("app", "Key", null, "app.size"));
        try (Replica replica = new Replica(database, Replica.shape(types, "id app.\"Key\""))) {
            replica.upsert("s").upsert("m").write();
            replica.tombstone("s").upsert("m").padded(padding, "l").write();
            assertThat(rows()).containsExactly("(m)");
        }
    }

    @Test
    void aKeyFromAnExtensionIsComparedAsItsIndexDoes() throws Exception {
        database.execute("CREATE EXTENSION citext");
        halts("KeyUnsafe", () -> new Replica(database, 3, Replica.shape("id public.citext")));
        try (Replica replica = new Replica(database, Replica.shape("id public.citext"))) {
            replica.upsert("Ann").upsert("Bob").tombstone("ANN").write();
            assertThat(rows()).containsExactly("(Bob)");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 300})
    void aPartitionedTableTakesACompositeKeyInAnyOrder(int padding) throws Exception {
        database.execute(
                "CREATE TABLE t (v text, region text, id int GENERATED ALWAYS AS IDENTITY, PRIMARY KEY (region, id))"
                        + " PARTITION BY LIST (region)",
                "CREATE TABLE t_all PARTITION OF t DEFAULT");
        TableSchema one = Replica.shape("id integer", "region text", "v text");
        TableSchema shape =
                new TableSchema(1, one.table(), one.topic(), one.columns(), List.of("id", "region"), List.of());
        try (Replica replica = new Replica(database, shape)) {
            replica.upsert(1, "eu", "a")
                    .upsert(1, "us", "b")
                    .upsert(2, "eu", "c")
                    .write();
            replica.padded(padding, 9, "eu")
                    .tombstone(1, "eu")
                    .upsert(1, "us", "d")
                    .upsert(2, "eu")
                    .write();
            assertThat(rows()).containsExactly("(d,us,1)", "(c,eu,2)");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 300})
    void anotherUniqueIndexGetsChangesInTheSourcesOrder(int padding) throws Exception {
        database.execute("CREATE TABLE t (id int PRIMARY KEY, v text UNIQUE)");
        try (Replica replica = new Replica(database, SIMPLE)) {
            replica.upsert(1, "a").upsert(2, "b").write();
            replica.upsert(1, "c")
                    .upsert(2, "a")
                    .upsert(1, "b")
                    .padded(padding, 9)
                    .write();
            assertThat(rows()).containsExactly("(1,b)", "(2,a)");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 300})
    void aValueThatDoesNotFitIsRejectedByColumnAndNotCut(int padding) throws Exception {
        database.execute(
                "CREATE DOMAIN small AS int CHECK (VALUE < 10)",
                "CREATE TABLE t (id int PRIMARY KEY, v varchar(3), u uuid, n small NOT NULL)");
        TableSchema shape = Replica.shape("id integer", "v character varying(3)", "u uuid", "n integer");
        try (Replica replica = new Replica(database, shape)) {
            Map<String, Object[]> bad = Map.of(
                    "v", new Object[] {1, "secret", null, 1},
                    "u", new Object[] {1, "ok", "secret", 1},
                    "n", new Object[] {1, "ok", null, 11},
                    "id", new Object[] {1.5, "ok", null, 1});
            bad.forEach((column, values) -> {
                assertThrows(RejectedException.class, replica.padded(padding, 9).upsert(values)::write);
                RejectedException alone = assertThrows(RejectedException.class, replica.upsert(values)::write);
                assertThat(alone.column()).isEqualTo(column);
                assertThat(alone).hasNoCause().hasMessageNotContaining("secret");
            });
            replica.upsert(1, "ok", null, 1).padded(padding, 9).write();
            assertThat(rows()).containsExactly("(1,ok,,1)");
        }
    }

    @Test
    void aZeroDateFromMySqlIsRejectedByColumn() throws Exception {
        try (Replica replica = new Replica(database, Replica.shape("id integer", "d date"))) {
            for (String date : List.of("0000-00-00", "2024-00-10", "2024-02-00")) {
                assertThat(assertThrows(RejectedException.class, replica.upsert(1, date)::write)
                                .column())
                        .isEqualTo("d");
            }
        }
    }

    @Test
    void anEarlierHolderCanWriteNothingEvenFromTheRightOffset() throws Exception {
        try (Replica earlier = new Replica(database, SIMPLE);
                Replica later = new Replica(database, SIMPLE)) {
            halts("Fenced", earlier.upsert(1, "stale")::write);
            later.upsert(2, "new").write();
            assertThat(rows()).containsExactly("(2,new)");
        }
    }

    @Test
    void aTableThatWasReplacedIsLoadedFromTheStart() throws Exception {
        try (Replica replica = new Replica(database, SIMPLE)) {
            replica.upsert(1, "a").write();
            database.execute("DROP TABLE t", "CREATE TABLE t (id int PRIMARY KEY, v text)", "INSERT INTO t VALUES (5)");
            halts("Fenced", replica.upsert(2, "b")::write);
        }
        runRequiredSql(halts("TableNotEmpty", () -> new Replica(database, SIMPLE)));
        try (Replica replica = new Replica(database, SIMPLE)) {
            assertThat(replica.position().nextOffset()).isZero();
        }
    }

    @Test
    void offsetsOfVersionOneResumeFromADumpAndLaterVersionsAreRefused() throws Exception {
        try (InputStream dump = getClass().getResourceAsStream("/sink/offsets-v1.sql")) {
            database.execute(new String(dump.readAllBytes(), UTF_8));
        }
        try (Replica replica = new Replica(database, SIMPLE)) {
            assertThat(replica.position()).isEqualTo(new Position("topic-id", 42, 40));
            assertThat(replica.catchUp()).isEqualTo(new CatchUp(1_767_225_600_000L, 604_800_000, false));
            replica.upsert(2, "b").write();
            assertThat(rows()).containsExactly("(1,a)", "(2,b)");
        }
        database.execute("UPDATE _continuo.sink_offsets SET version = 2");
        halts("OffsetsUnreadable", () -> new Replica(database, SIMPLE));
    }
}
