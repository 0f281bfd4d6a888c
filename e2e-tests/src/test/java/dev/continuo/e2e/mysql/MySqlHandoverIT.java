package dev.continuo.e2e.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.continuo.e2e.source.Asks;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Gap;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.WorkerStatus.State;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** One source goes through a hand-over of each kind, and its topic gets each change once and nothing else. */
class MySqlHandoverIT {
    private final List<String> due = new ArrayList<>();
    private Shop shop;
    private WorkerProcess source;
    private int lastId = 100;

    @Test
    void mySqlMovesByReplicaByDumpAndInPlaceFrom80To96() {
        try (MySqlServer first = MySqlServer.startVersion("8.0");
                MySqlServer replica = first.startReplica();
                MySqlServer fresh = MySqlServer.start(Flavor.MySql);
                Shop opened = new Shop(first)) {
            start(opened, first, replica);
            promote(first, replica);
            // The dump carries the GTIDs over, so the guard sees nothing amiss.
            dumpAndLoad(replica, fresh);

            drain("inPlace");
            fresh.upgradeTo("9.6");
            source.awaitOutcome("inPlace", Outcome.Phase.Complete);
            flows();
            assertThat(fresh.admin().string("SELECT VERSION()")).startsWith("9.6");
            assertThat(source.status().source().gaps()).isEmpty();
        }
    }

    @Test
    void mariaDbMovesByReplicaAndByDumpToAServerWithTheSameId() {
        try (MySqlServer first = MySqlServer.start(Flavor.MariaDb);
                MySqlServer replica = first.startReplica();
                MySqlServer fresh = MySqlServer.start(
                        Flavor.MariaDb,
                        "--server-id=" + replica.admin().string("SELECT @@server_id"),
                        "--log-bin=named-for-its-host");
                Shop opened = new Shop(first)) {
            start(opened, first, replica);
            promote(first, replica);
            source.close();
            insert();
            source = shop.stream();
            flows();
            assertThat(source.status().source().gaps()).isEmpty();

            // It has used every GTID that the source has read.
            fresh.admin()
                    .execute(IntStream.range(0, 60)
                            .mapToObj(i -> "CREATE OR REPLACE DATABASE other")
                            .toArray(String[]::new));
            dumpAndLoad(replica, fresh);
            assertThat(Asks.awaitRepaired(source)).extracting(Gap::reason).containsExactly(GapReason.HistoryDiverged);
        }
    }

    private void start(Shop opened, MySqlServer primary, MySqlServer replica) {
        shop = opened.simple("t");
        shop.execute("INSERT INTO t VALUES (1, 'é'), (2, 'b'), (3, 'c')");
        IntStream.of(1, 2, 3).forEach(id -> expect("r", id));
        replica.awaitReplayOf(primary);
        shop.pipeline.database(shop.database.sourceWithOwnerOn(primary, replica));
        source = shop.stream();
    }

    private void promote(MySqlServer primary, MySqlServer replica) {
        drain("promote");
        replica.awaitReplayOf(primary);
        primary.admin().execute("SET GLOBAL read_only = ON");
        replica.promote();
        shop.movedTo(replica);
        resume("promote");
        primary.crash();
    }

    private void dumpAndLoad(MySqlServer old, MySqlServer fresh) {
        drain("dump");
        fresh.createDatabase(shop.database.name());
        old.dumpInto(fresh, shop.database.name());
        old.crash();
        shop.movedTo(fresh);
        loseARowUnlogged();
        source.close();
        source = shop.pipeline.database(shop.database.sourceWithOwnerOn(fresh)).startSource(upgrade("dump", false));
        resume("dump");
    }

    /** As a load that went wrong would. */
    private void loseARowUnlogged() {
        String trigger = shop.database.string(
                "SELECT TRIGGER_NAME FROM information_schema.TRIGGERS WHERE TRIGGER_SCHEMA = DATABASE() AND EVENT_MANIPULATION = 'DELETE'");
        shop.execute("SET sql_log_bin = 0", "DROP TRIGGER " + trigger, "DELETE FROM t WHERE id = 2");
        expect("d", 2);
    }

    private void drain(String name) {
        insert();
        source.request(upgrade(name, false));
        source.awaitOutcome(name, Outcome.Phase.Drained);
        assertThat(sent()).isEqualTo(due);
        assertFenced(name);
    }

    private void resume(String name) {
        source.awaitOutcome(name, "waiting", outcome -> outcome.reason().equals("WaitingForResume"));
        assertFenced(name);
        source.request(upgrade(name, true));
        source.awaitOutcome(name, Outcome.Phase.Complete);
        assertThat(sent()).as("what is sent when the fence is lifted").isEqualTo(due);
        flows();
    }

    private void assertFenced(String name) {
        assertThatThrownBy(() -> shop.execute("INSERT INTO t VALUES (0, 'no')"))
                .hasStackTraceContaining("Writes are paused for the CdcUpgrade test/" + name);
    }

    private void flows() {
        insert();
        shop.awaitImage(source, "t");
        source.awaitState(State.Streaming);
        assertThat(sent()).isEqualTo(due);
    }

    private void insert() {
        shop.execute("INSERT INTO t VALUES (" + ++lastId + ", 'é')");
        expect("c", lastId);
    }

    private void expect(String op, int id) {
        due.add(op + "{\"id\":" + id + "}");
    }

    private List<String> sent() {
        return shop.events("t").stream().map(event -> event.op() + event.key()).toList();
    }

    static Requests upgrade(String name, boolean resume) {
        return new Requests(
                List.of(new Requests.Upgrade(name, Requests.Fence.Triggers, 60, resume, false, false)),
                List.of(),
                List.of());
    }
}
