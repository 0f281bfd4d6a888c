package dev.continuo.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.continuo.e2e.source.Asks;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Gap;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.SchemaHistoryOptions;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableRules;
import dev.continuo.protocol.WorkerStatus.State;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** With {@code onlyCapturedTables}, the stream meets tables that the schema history knows nothing of. */
class MySqlUnrecordedIT {
    private static final TableRules HIDDEN = new TableRules(null, null, List.of("v"), null, null, false);

    @Test
    void aTableThatJoinsUnloadedLosesNoInsertAndAShadowTableShowsNoHiddenColumn() {
        try (Shop shop = new Shop(Flavor.MariaDb).simple("t")) {
            Stream.of("plain", "altered", "hidden")
                    .forEach(table ->
                            shop.execute("CREATE TABLE " + table + " (id int PRIMARY KEY, v text, note text)"));
            shop.execute("CREATE TABLE renamed (id int PRIMARY KEY, former text, v text)");
            shop.pipeline
                    .snapshot(new SourceConfig.Snapshot(1, null, SourceConfig.SnapshotMode.Never))
                    .database(shop.database.source(
                            MySqlSource.ZeroDates.Halt, false, new SchemaHistoryOptions(true, true)));
            try (WorkerProcess first = shop.stream()) {
                shop.execute("ALTER TABLE renamed CHANGE former note text");
                shop.drain(first);
            }
            // That rename came before this rule, so it shows nothing that the rule hides.
            shop.pipeline.capture(
                    shop.database.table("renamed"),
                    new TableRules(null, List.of("id", "note"), null, null, null, false));
            WorkerProcess source = joinWhileBehind(shop);
            swapInAShadow(shop, source);
        }
    }

    private static WorkerProcess joinWhileBehind(Shop shop) {
        shop.execute(
                "INSERT INTO altered VALUES (1, 'v', 'note')",
                "INSERT INTO plain VALUES (1, 'a', 'b')",
                "INSERT INTO plain VALUES (2, 'c', 'd')",
                "ALTER TABLE altered MODIFY v text AFTER note",
                "INSERT INTO hidden VALUES (1, 'secret', 'note')",
                "ALTER TABLE hidden MODIFY v text AFTER note");
        shop.capture("plain");
        shop.capture("altered");
        shop.pipeline.capture(shop.database.table("hidden"), HIDDEN);
        // One worker reads the row of altered, and the next its DDL.
        try (WorkerProcess limited =
                shop.pipeline.limits(new SourceConfig.Limits(2L, null)).startSource()) {
            assertThat(limited.awaitState(State.LimitReached).source().gaps()).isEmpty();
        }
        assertThat(shop.events("altered")).hasSize(1);

        WorkerProcess source = shop.pipeline.limits(SourceConfig.Limits.NONE).startSource();
        assertThat(shop.await("plain", 2))
                .extracting(event -> event.op() + event.after())
                .containsExactly("c{\"id\":1,\"v\":\"a\",\"note\":\"b\"}", "c{\"id\":2,\"v\":\"c\",\"note\":\"d\"}");
        assertThat(source.await("two gaps", status -> status.source().gaps().size() == 2)
                        .source()
                        .gaps())
                .extracting(gap -> gap.tables().get(0).table(), Gap::reason)
                .containsExactly(tuple("altered", GapReason.TableChanged), tuple("hidden", GapReason.ChangeUnreadable));
        Asks.repair(source, "both");
        shop.awaitImage(source, "altered");
        assertThat(shop.events("hidden"))
                .extracting(event -> event.after().toString())
                .containsExactly("{\"id\":1,\"note\":\"note\"}");
        return source;
    }

    private static void swapInAShadow(Shop shop, WorkerProcess first) {
        shop.execute(
                "CREATE TABLE shadow LIKE hidden",
                "ALTER TABLE shadow DROP note, CHANGE v note text",
                "INSERT INTO shadow SELECT id, v FROM hidden");
        shop.drain(first);
        first.close();
        shop.execute("RENAME TABLE hidden TO old, shadow TO hidden");
        WorkerProcess source = shop.pipeline.startSource();
        assertThat(source.awaitProblem("ColumnRenamed").message()).contains("column v of", "become note");
        assertThat(shop.events("hidden") + source.log()).doesNotContain("secret");
    }
}
