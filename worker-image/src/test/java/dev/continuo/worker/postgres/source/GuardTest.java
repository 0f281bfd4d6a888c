package dev.continuo.worker.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TableRules;
import dev.continuo.worker.source.Gaps;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class GuardTest {
    private static final TableName T = TableName.parse("t");
    private static final Lineage LINEAGE = new Lineage(
            1,
            "77",
            5,
            2,
            "s",
            "p",
            true,
            "9.100",
            Map.of("public.t", new Lineage.Table(10, 11, List.of("id"), Layout.UNKNOWN, null, false, null)));
    private static final Position POSITION = Position.at(new Lsn(50)).after(new Transaction(7, 0), new Lsn(100));

    private static ServerIdentity server(String systemId, long database, int timeline, long walEnd, Long fork) {
        return new ServerIdentity(
                systemId, database, timeline, new Lsn(walEnd), fork == null ? Map.of() : Map.of(2, new Lsn(fork)));
    }

    private static Slot slot(long confirmed) {
        return new Slot(true, new Lsn(confirmed), null, 0L, null, true);
    }

    static Stream<Arguments> histories() {
        ServerIdentity same = server("77", 5, 2, 200, null);
        return Stream.of(
                arguments("slot at the checkpoint", same, slot(100), "Continuous"),
                arguments("idle server", server("77", 5, 2, 100, null), slot(100), "Continuous"),
                arguments("slot behind, as after a crash", same, slot(50), "NeedsReplay"),
                arguments("promoted at the checkpoint", server("77", 5, 3, 200, 100L), slot(100), "Continuous"),
                arguments("promoted before it", server("77", 5, 3, 200, 99L), slot(50), "HistoryDiverged"),
                arguments("a sibling timeline", server("77", 5, 3, 200, null), slot(100), "HistoryDiverged"),
                arguments("the old primary", server("77", 5, 1, 200, null), slot(100), "HistoryDiverged"),
                arguments("a shorter log", server("77", 5, 2, 99, null), slot(50), "HistoryDiverged"),
                arguments("another cluster", server("78", 5, 2, 200, null), slot(100), "DifferentDatabase"),
                arguments("another database", server("77", 6, 2, 200, null), slot(100), "DifferentDatabase"),
                arguments("no slot", same, null, "SlotMissing"),
                arguments(
                        "a physical slot of that name",
                        same,
                        new Slot(false, null, null, 0L, null, false),
                        "SlotMissing"),
                arguments("slot one byte ahead", same, slot(101), "SlotAhead"),
                arguments(
                        "idle time-out",
                        same,
                        new Slot(true, new Lsn(100), "idle_timeout", 0L, null, true),
                        "SlotInvalidated"));
    }

    @ParameterizedTest(name = "{0}: {3}")
    @MethodSource("histories")
    void history(String situation, ServerIdentity server, Slot slot, String expected) {
        assertThat(name(Guard.history(LINEAGE, POSITION, server, slot)))
                .as(situation)
                .isEqualTo(expected);
    }

    @Test
    void aSlotBehindItsOwnStartHasDiverged() {
        assertThat(name(Guard.history(LINEAGE, Position.at(new Lsn(100)), server("77", 5, 2, 200, null), slot(50))))
                .isEqualTo("HistoryDiverged");
    }

    @ParameterizedTest
    @CsvSource({
        "10, 11, id, 9.100,",
        "12, 11, id, 9.100, made again",
        "10, 12, id, 9.100, taken out",
        "10,   , id, 9.100, taken out",
        "10, 11, no, 9.100, another primary key",
        "10, 11, id, 9.101, altered"
    })
    void tables(long oid, Long membership, String key, String publication, String expected) {
        CatalogFacts catalog = catalog(oid, membership, key, publication);
        String found = Guard.publication(LINEAGE, catalog)
                .map(Problem::message)
                .orElse(TableGuard.changes(LINEAGE, catalog).get(T));
        if (expected == null) {
            assertThat(found).isNull();
        } else {
            assertThat(found).contains(expected);
        }
    }

    @ParameterizedTest
    @CsvSource({
        // key, in a gap, may be repaired, topic empty, way out
        "id, false, false, false,",
        "id, true,  false, false, CdcSnapshot",
        "id, true,  true,  false,",
        "no, true,  true,  false, delete the topic",
        "no, true,  true,  true,",
        "no, true,  false, true,  CdcSnapshot",
        "  , true,  true,  true,  Make the table again"
    })
    void aTableIsSetAsideUntilItMayAndCanBeRepaired(
            String key, boolean inGap, boolean mayRepair, boolean empty, String wayOut) {
        CatalogFacts catalog = key == null
                ? new CatalogFacts(List.of(), List.of(new CatalogFacts.Missing(T, null)), null)
                : catalog(12, 13L, key, "9.100");
        String found = TableGuard.setAside(LINEAGE, catalog, table -> inGap, table -> mayRepair, table -> empty)
                .get(T);
        if (wayOut == null) {
            assertThat(found).isNull();
        } else {
            assertThat(found).contains(wayOut);
        }
    }

    @ParameterizedTest
    @CsvSource({"0, 0, false", "1, 2, false", "2, 3, true", "500, 1000, false", "501, 1000, true"})
    void aRepairHaltsBeforeDeletingOverHalf(long deletes, long rows, boolean halts) {
        assertThat(Gaps.deletesTooMuch(deletes, rows)).isEqualTo(halts);
    }

    @Test
    void rulesThatArePutBackBeforeTheRewriteEndsStillCallForOne() {
        Layout first = new Layout("s", "r", List.of(), "a");
        Layout known = first.before(new Layout("s", "r", List.of(), "b")).before(first);
        assertThat(first.hasOtherColumnRulesThan(known)).isTrue();
        assertThat(first.hasOtherColumnRulesThan(first.before(new Layout("other", "r", List.of(), "a"))))
                .isFalse();
    }

    private static CatalogFacts catalog(long oid, Long membership, String key, String publication) {
        CatalogFacts.Table table = new CatalogFacts.Table(
                T,
                oid,
                "r",
                TableRules.NONE,
                new KeyFacts.Key(List.of(key), List.of("integer"), List.of(), false),
                true,
                false,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                true,
                false,
                true,
                membership,
                false,
                Layout.UNKNOWN);
        return new CatalogFacts(
                List.of(table), List.of(), new CatalogFacts.Publication(publication, true, true, false));
    }

    @ParameterizedTest
    @CsvSource({
        "'10:20:10,14', 9, true",
        "'10:20:10,14', 14, false",
        "'10:20:10,14', 15, true",
        "10:20:, 20, false",
        "4294967290:4294967300:4294967295, 4294967294, true",
        "4294967290:4294967300:4294967295, 4294967295, false",
        "4294967290:4294967300:, 3, true",
        "4294967290:4294967300:, 4, false"
    })
    void visibilityAcrossWraparound(String snapshot, long xid, boolean seen) {
        assertThat(XidSnapshot.parse(snapshot).sees(xid)).isEqualTo(seen);
    }

    private static String name(Guard.Verdict verdict) {
        return verdict instanceof Guard.Gap gap
                ? gap.problem().reason()
                : verdict.getClass().getSimpleName();
    }
}
