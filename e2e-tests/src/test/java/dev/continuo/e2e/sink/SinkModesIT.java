package dev.continuo.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.continuo.protocol.PostgresSink;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.SinkConfig.Deletes;
import dev.continuo.protocol.SinkConfig.WriteMode;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Write modes, kinds of delete, metadata and chosen types. */
class SinkModesIT extends DestinationCase {

    @ParameterizedTest
    @CsvSource({"Upsert, Soft", "Upsert, Ignore", "Append, Hard", "Append, Ignore"})
    void batchesOfAnySizeGiveWhatApplyingEachChangeInTurnWould(WriteMode mode, Deletes deletes) throws Exception {
        Random random = new Random(3);
        boolean append = mode == WriteMode.Append;
        Map<Long, String[]> model = new TreeMap<>();
        try (Replica replica = new Replica(config(mode, deletes, true), SIMPLE)) {
            long offset = 0;
            for (int batch = 0; batch < 16; batch++) {
                for (int i = random.nextInt(600); i >= 0; i--, offset++) {
                    long id = random.nextInt(100 + 100 * batch);
                    long row = append ? offset : id;
                    String value = "v" + offset;
                    int kind = random.nextInt(10);
                    if (kind > 2) {
                        replica.upsert(id, value);
                        model.put(row, new String[] {"" + id, value, "u", "f", "" + offset});
                        continue;
                    }
                    String[] old = model.get(row);
                    boolean live = old != null && old[3].equals("f");
                    boolean whole = kind == 0 && (append || old == null || live);
                    String kept = old == null ? (whole ? value : "") : old[1];
                    if (whole) {
                        replica.delete(id, kept);
                    } else {
                        replica.delete(id);
                    }
                    if (deletes != Deletes.Ignore && (append || whole || live)) {
                        model.put(row, new String[] {"" + id, kept, "d", "t", "" + offset});
                    }
                    if (random.nextBoolean()) {
                        replica.tombstone(id);
                        offset++;
                    }
                }
                replica.write();
                assertThat(database.strings(
                                "SELECT concat_ws(',', id, coalesce(v, ''), _continuo_op, _continuo_deleted, _continuo_offset) FROM t ORDER BY "
                                        + (append ? "_continuo_offset" : "id")))
                        .isEqualTo(model.values().stream()
                                .map(row -> String.join(",", row))
                                .toList());
            }
        }
        assertThat(
                        database.number(
                                "SELECT count(*) FROM t WHERE (_continuo_partition = 0 AND _continuo_source_time"
                                        + " BETWEEN now() - interval '1 hour' AND _continuo_processed_at AND _continuo_processed_at <= now()) IS NOT TRUE"))
                .isZero();
    }

    @Test
    void anExistingTableTakesSoftDeletesAndRefusesAppendsUntilItsKeyIsGone() throws Exception {
        database.execute(
                "CREATE TABLE t (id int PRIMARY KEY, v text NOT NULL)", "INSERT INTO t VALUES (1, 'a'), (2, 'b')");
        try (Replica replica = new Replica(config(WriteMode.Upsert, Deletes.Soft, false), SIMPLE)) {
            replica.tombstone(1).delete(3).write();
            assertThat(rows()).containsExactly("(1,a,t)", "(2,b,f)");
        }
        SinkConfig append = config(WriteMode.Append, Deletes.Hard, false);
        runRequiredSql(halts("UniqueIndexUnsafe", () -> new Replica(append, SIMPLE)));
        try (Replica replica = new Replica(append, SIMPLE)) {
            replica.upsert(2, "c").write();
        }
        assertThat(database.strings("SELECT v FROM t WHERE id = 2 ORDER BY v")).containsExactly("b", "c");
    }

    @Test
    void aKeylessTableIsAppendedAndTellsOperationsOnceThereIsMoreThanInserts() throws Exception {
        try (Replica replica = new Replica(database, Events.keyless(SIMPLE))) {
            for (int i = 0; i < 300; i++) {
                replica.insert(1, "same");
            }
            replica.write();
            assertThat(rows()).hasSize(300).containsOnly("(1,same)");
            replica.delete(1, "same").insert(2, "new").write();
            assertThat(rows()).hasSize(302).containsOnly("(1,same,)", "(1,same,d)", "(2,new,c)");
        }
    }

    @Test
    void chosenTypesAreUsedAndFollowARename() throws Exception {
        Map<String, String> types = Map.of("id", "BIGINT", "v", "varchar (3)", "doc", "jsonb");
        TableSchema shape = Replica.shape("id integer", "v text", "doc text");
        try (Replica replica = new Replica(typed(types), shape)) {
            replica.upsert(1, "abc", "{\"a\":1}").write();
            replica.then(Replica.shape("id integer", "v>w text", "doc text"));
            assertThat(assertThrows(RejectedException.class, replica.upsert(2, "abcd", "1")::write)
                            .column())
                    .isEqualTo("w");
        }
        assertThat(
                        database.strings(
                                "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0 ORDER BY attnum"))
                .containsExactly("bigint", "character varying(3)", "jsonb");
        try (Replica replica = new Replica(
                typed(Map.of("w", "varchar(4)", "doc", "jsonb")),
                Replica.shape("id integer", "v>w text", "doc text"))) {
            runRequiredSql(halts("ColumnMismatch", replica.upsert(2, "abcd", "1")::write));
            replica.upsert(2, "abcd", "1").write();
        }
        assertThat(database.strings("SELECT w || doc::text FROM t ORDER BY id"))
                .containsExactly("abc{\"a\": 1}", "abcd1");
    }

    @Test
    void whatIsNoTypeOrCouldMergeKeysIsRefusedByColumn() {
        database.execute("CREATE TABLE bystander ()");
        for (String type : List.of(
                "text); DROP TABLE public.bystander; --",
                "serial",
                "select",
                "text(5)",
                "void",
                "varchar(0)",
                "nosuch.type")) {
            assertThat(halts("InvalidColumnType", () -> new Replica(typed(Map.of("v", type)), SIMPLE))
                            .message())
                    .as(type)
                    .contains("column v of public.t");
        }
        assertThat(halts("InvalidColumnType", () -> new Replica(typed(Map.of("id", "real")), SIMPLE))
                        .message())
                .contains("two rows could become one");
        assertThat(database.strings("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
                .containsExactly("bystander");
    }

    @Test
    void theSinksOwnTablesAreNoTargets() {
        SinkConfig config = new SinkConfig(
                new PostgresSink(database.connection()),
                "schemas",
                List.of(new SinkConfig.Table(SIMPLE.topic(), TableName.parse("_continuo.sink_offsets"))));
        halts("InvalidName", () -> new Replica(config, Events.keyless(SIMPLE)));
        assertThat(database.string("SELECT to_json(t) FROM _continuo.sink_offsets t"))
                .doesNotContain("\"v\"");
    }

    private SinkConfig typed(Map<String, String> types) {
        return Replica.config(database, SinkConfig.Writing.DEFAULT, types);
    }

    private SinkConfig config(WriteMode mode, Deletes deletes, boolean metadata) {
        return Replica.config(database, new SinkConfig.Writing(mode, deletes, true, metadata), Map.of());
    }
}
