package dev.continuo.worker.postgres.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.continuo.protocol.Gap;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.source.Allowance;
import dev.continuo.worker.source.CheckpointLog;
import dev.continuo.worker.source.Gaps;
import dev.continuo.worker.source.Resend;
import dev.continuo.worker.source.Resends;
import dev.continuo.worker.source.StoredCheckpoint;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CheckpointFormatTest {

    @Test
    void version1OpensWhole() throws IOException {
        CheckpointLog log = StoredCheckpoint.version1();

        assertThat(log.entry(Position.KEY, Position.class))
                .isEqualTo(Position.at(new Lsn(0xFFFFFF00L))
                        .after(new Transaction(771, 1767225600000L), new Lsn(0x1000000A0L))
                        .within(new Transaction(772, 1767225600001L), Map.of("public.orders", 2048L)));
        assertThat(log.entry(Lineage.KEY, Lineage.class))
                .isEqualTo(new Lineage(
                        1,
                        "7586632011942287361",
                        16385,
                        2,
                        "shop",
                        "shop",
                        true,
                        "16400.760",
                        Map.of(
                                "public.orders",
                                new Lineage.Table(
                                        16390,
                                        16401,
                                        List.of("id"),
                                        new Layout("0a", "0b", List.of(16390L)),
                                        null,
                                        false,
                                        null))));
        assertThat(log.entry(Handover.KEY, Handover.class))
                .isEqualTo(new Handover(
                        1,
                        "to-18",
                        Requests.Fence.Triggers,
                        Handover.Step.Drained,
                        1767225900000L,
                        new Handover.Drain(16, 773, "0c", false),
                        Handover.Ending.Complete));
        List<TableName> orders = List.of(TableName.parse("orders"));
        assertThat(log.entry(Gaps.KEY, Gaps.class).entries())
                .containsExactly(
                        new Gaps.Entry(
                                new Gap(
                                        1,
                                        GapReason.SlotMissing,
                                        "Gone.",
                                        orders,
                                        List.of(),
                                        "0/10",
                                        "0/20",
                                        "2026-01-01T00:00:00Z",
                                        "2026-01-01T00:01:00Z"),
                                Gaps.Consent.Given,
                                false,
                                List.of()),
                        new Gaps.Entry(
                                new Gap(
                                        2,
                                        GapReason.SlotAhead,
                                        "Ahead.",
                                        orders,
                                        orders,
                                        "0/30",
                                        null,
                                        "2026-01-02T00:00:00Z",
                                        null),
                                Gaps.Consent.Policy,
                                true,
                                orders));
    }

    @Test
    void version1WithRulesOpensWhole() throws IOException {
        CheckpointLog log = StoredCheckpoint.version1WithRules();
        TableName orders = TableName.parse("orders");
        Layout layout = new Layout("0a", "0b", List.of(16390L), "0c");
        assertThat(log.entry(Lineage.KEY, Lineage.class).find(orders))
                .contains(new Lineage.Table(
                        16390,
                        16401,
                        List.of("id"),
                        layout,
                        List.of("hashed integer"),
                        true,
                        new Lineage.Horizon(new Lsn(0x20), new XidSnapshot(780, Set.of(775L)))));
        assertThat(log.entry(ColumnHistory.key(orders), ColumnHistory.class))
                .isEqualTo(new ColumnHistory(
                        1,
                        "77/5",
                        16390,
                        List.of(
                                new ColumnHistory.Entry(1, List.of("v", "w"), false),
                                new ColumnHistory.Entry(2, List.of("old"), true))));
        assertThat(log.entry(Allowance.KEY, Allowance.Usage.class)).isEqualTo(new Allowance.Usage(1, 25, 1500));
        assertThat(log.entry(Resends.Stored.key("again"), Resends.Stored.class))
                .isEqualTo(new Resends.Stored(
                        1,
                        "0d",
                        List.of(new Outcome.Table(TableName.parse("items"), 3, 0, 0, 0, 2, List.of())),
                        new Resend.Cursor(orders, "0e", 256, 9, 8)));
    }

    @Test
    void version1OfAnAdoptionOpensWhole() throws IOException {
        assertThat(StoredCheckpoint.version1Adopted().entry(Adopted.KEY, Adopted.class))
                .isEqualTo(new Adopted(1, List.of(TableName.parse("orders")), Map.of("shop.public.items", 120L)));
    }

    @Test
    void aLaterVersionIsRefused() {
        CheckpointLog log = new CheckpointLog(Map.of(Position.KEY, Json.MAPPER.valueToTree(Map.of("version", 2))), 0);

        assertThatThrownBy(() -> log.entry(Position.KEY, Position.class)).hasMessageContaining("version 2");
    }
}
