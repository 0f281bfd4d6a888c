package dev.continuo.worker.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.protocol.Adoption;
import dev.continuo.protocol.Problem;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SeamTest {
    private static final long STOP = 0x50;
    private static final long OWN = 7;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # slot  | in snapshot | log's end | republished | gap
            sound   | false       | 0/50      | false       |
            none    | false       | 0/50      | false       | SlotMissing
            foreign | false       | 0/50      | false       | SlotMissing
            lost    | true        | 0/50      | false       | SlotInvalidated
            sound   | true        | 0/50      | false       | SnapshotUnfinished
            sound   | false       | 0/48      | true        | HistoryDiverged
            sound   | false       | 0/50      | true        | TableChanged
            """)
    void obstacles(String state, boolean inSnapshot, String walEnd, boolean republished, String reason) {
        Slot slot = state.equals("none")
                ? null
                : new Slot(
                        !state.equals("foreign"),
                        new Lsn(0x10),
                        state.equals("lost") ? "wal_removed" : null,
                        null,
                        null,
                        false);
        assertThat(Seam.obstacle(
                                new Adoption.Offset(STOP, OWN, true, inSnapshot),
                                "s",
                                slot,
                                Lsn.parse(walEnd),
                                republished)
                        .map(Problem::reason))
                .isEqualTo(Optional.ofNullable(reason));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # slot | streamed | slot's first | its own, 7 | start or gap
            0/50   | true     |              | Elsewhere  | 0/50
            0/10   | true     | 5            | IsNext     | 0/50
            0/10   | true     | 5            | EndsThere  | 0/50
            0/10   | true     | 7            | EndsThere  | 0/50
            0/10   | true     | 7            | IsNext     | 0/10
            0/10   | true     | 5            | Elsewhere  | HistoryDiverged
            0/10   | true     |              | Elsewhere  | HistoryDiverged
            0/10   | false    |              | Elsewhere  | 0/10
            0/60   | true     | 7            | Elsewhere  | 0/60
            0/60   | true     | 8            | Elsewhere  | SlotAhead
            0/60   | true     |              | Elsewhere  | SlotAhead
            0/60   | false    | 7            | Elsewhere  | SlotAhead
            """)
    void onlyWhatIsProvenSentIsSkipped(String confirmed, boolean streamed, Long first, Seam.Own own, String expected) {
        Seam.Verdict verdict = Seam.locate(
                new Adoption.Offset(STOP, OWN, streamed, false),
                "s",
                Lsn.parse(confirmed),
                new Seam.Replayed(first == null ? null : new Transaction(first, 0), own));
        assertThat(
                        verdict instanceof Seam.Start start
                                ? start.position().lsn().toString()
                                : ((Seam.Gap) verdict).problem().reason())
                .isEqualTo(expected);
    }

    @Test
    void theGuardReplaysASlotThatHasYetToReachTheImportedPosition() {
        Transaction first = new Transaction(5, 0);
        Slot slot = new Slot(true, new Lsn(0x10), null, null, null, false);
        Seam.Start start = (Seam.Start) Seam.locate(
                new Adoption.Offset(STOP, OWN, true, false),
                "s",
                slot.confirmed(),
                new Seam.Replayed(first, Seam.Own.IsNext));
        ServerIdentity server = new ServerIdentity("1", 2, 1, new Lsn(STOP), Map.of());
        Lineage lineage = new Lineage(1, "1", 2, 1, "s", "p", false, "v", Map.of());

        assertThat(Guard.history(lineage, start.position(), server, slot))
                .isEqualTo(new Guard.NeedsReplay(new Position.Last(first, slot.confirmed())));
    }
}
