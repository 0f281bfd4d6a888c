package dev.continuo.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.kafka.KafkaBroker;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus.State;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.postgres.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class SinkFaultsIT {
    private static final String TALLY = "SELECT v || ':' || count(*) FROM items GROUP BY v ORDER BY v";
    private static final String SINK_SESSIONS =
            "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND application_name ~ 'sink'";

    @Test
    void aKillInTheMiddleOfABatchLosesAndRepeatsNothing() throws Exception {
        try (Pipeline pipeline = new Pipeline();
                Events events = new Events(pipeline)) {
            Database destination = pipeline.destination();
            TableSchema items = events.simpleTable("items");
            events.upsertRange(items, 1, 1000, "old").commit();
            WorkerProcess sink = pipeline.startSink();
            Expect.caughtUp(sink, 1000);

            try (Connection blocker = lockRow(destination, 500)) {
                events.upsertRange(items, 1, 1100, "new").commit();
                destination.await(SINK_SESSIONS + " AND wait_event_type = 'Lock'");
                sink.await("lag to show", status -> status.sink().lagSeconds() >= 2);
                sink.kill();
                blocker.rollback();
            }
            assertThat(destination.strings(TALLY)).containsExactly("old:1000");

            WorkerProcess suspended =
                    pipeline.start(pipeline.workerConfig(pipeline.sinkConfig(), WorkerConfig.Intent.Suspend));
            suspended.awaitState(State.Suspended);
            assertThat(destination.strings(TALLY)).containsExactly("old:1000");

            Expect.caughtUp(pipeline.startSink(), 2100);
            assertThat(destination.strings(TALLY)).containsExactly("new:1100");
        }
    }

    @Test
    void aReplicaFrozenInsideCopyHoldsUpNoSuccessorAndWritesNothingWhenItWakes() throws Exception {
        try (Pipeline pipeline = new Pipeline().partitions(4);
                Events events = new Events(pipeline);
                Connection watcher = pipeline.destination().connect()) {
            TableSchema items = events.simpleTable("items");
            events.upsertRange(items, 1, 100, "old").commit();
            WorkerProcess first = pipeline.startSink();
            Expect.caughtUp(first, 100);

            int sent = 100 + freezeInsideCopy(first, watcher, events, items);
            WorkerProcess second = pipeline.startSink();
            events.upsertRange(items, 1, 100, "new").commit();
            Expect.caughtUp(second, sent + 100);
            assertThat(second.log()).contains("Ended the open transaction");

            first.thaw();
            for (WorkerProcess replica : new WorkerProcess[] {first, second}) {
                replica.await(
                        "half of the partitions",
                        s -> s.sink() != null && s.sink().partitions() == 2);
            }
            assertThat(pipeline.destination().strings(TALLY)).containsExactly("new:100");
            events.upsertRange(items, 1, 100, "shared").commit();
            Expect.rows(pipeline, first, TALLY, "shared:100");
            assertThat(pipeline.destination().number("SELECT sum(events) FROM _continuo.sink_offsets"))
                    .isEqualTo(sent + 200);
        }
    }

    /** Sends large events until the worker is caught in the COPY of one. Answers how many it took. */
    private static int freezeInsideCopy(WorkerProcess sink, Connection watcher, Events events, TableSchema items)
            throws Exception {
        String copying = SINK_SESSIONS + " AND state = 'active' AND query ~ '^COPY'";
        String large = "x".repeat(40 << 20);
        for (int sent = 1; sent <= 20; sent++) {
            events.upsert(items, 1, large).commit();
            String applied = "SELECT sum(events) = " + (100 + sent) + " FROM _continuo.sink_offsets";
            while (sink.isAlive() && !holds(watcher, applied) && !holds(watcher, copying)) {
                Thread.sleep(5);
            }
            sink.freeze();
            Wait.until(
                    "the server to wait for the worker",
                    () -> holds(watcher, SINK_SESSIONS + " AND wait_event = 'ClientRead'"));
            if (holds(watcher, copying)) {
                return sent;
            }
            sink.thaw();
        }
        throw new AssertionError("The worker was never caught inside COPY.");
    }

    @Test
    void outagesShowWhileIdleAndACrashedOrRestoredDestinationCatchesUp() throws Exception {
        KafkaBroker kafka = KafkaBroker.shared();
        try (PostgresServer server = PostgresServer.start(14);
                Pipeline pipeline = new Pipeline(PostgresServer.shared(), server, kafka);
                Events events = new Events(pipeline)) {
            TableSchema items = events.simpleTable("items");
            events.upsertRange(items, 1, 1000, "old").commit();
            WorkerProcess sink = pipeline.startSink();
            Expect.caughtUp(sink, 1000);

            server.stop();
            sink.awaitProblem("DatabaseUnreachable");
            try (PostgresServer backup = server.coldCopy()) {
                server.start();
                sink.awaitState(State.Streaming);
                try (Connection blocker = lockRow(pipeline.destination(), 500)) {
                    events.upsertRange(items, 1, 1000, "new").delete(items, 7).commit();
                    pipeline.destination().await(SINK_SESSIONS + " AND wait_event_type = 'Lock'");
                    server.crash();
                    blocker.abort(Runnable::run);
                }
                sink.awaitProblem("DatabaseUnreachable");
                server.start();
                Expect.caughtUp(sink, 2001);
                assertThat(pipeline.destination().strings(TALLY)).containsExactly("new:999");

                server.stop();
                sink.awaitProblem("DatabaseUnreachable");
                backup.onPort(server.port()).start();
                Expect.caughtUp(sink, 2001);
                assertThat(pipeline.destination().strings(TALLY)).containsExactly("new:999");

                kafka.process().signal("STOP");
                try {
                    sink.awaitProblem("KafkaUnreachable");
                } finally {
                    kafka.process().signal("CONT");
                }
                // The broker is fenced for a moment as it wakes, and drops the marker of a commit that falls in it.
                sink.awaitState(State.Streaming);
                events.upsert(items, 7, "new").commit();
                Expect.caughtUp(sink, 2002);
                assertThat(sink.status().continuous()).isTrue();
            }
        }
    }

    @Test
    void aRecordThatCannotBeAppliedHaltsAtItsOffsetAndShowsNoValue() {
        try (Pipeline pipeline = new Pipeline();
                Events events = new Events(pipeline)) {
            Database destination = pipeline.destination();
            destination.execute(
                    "CREATE TABLE items (id int PRIMARY KEY, v text CONSTRAINT tame CHECK (v !~ 'secret'))");
            TableSchema items = events.simpleTable("items");
            events.upsertRange(items, 0, 299, "good").upsert(items, 300, "secret-1");
            events.upsertRange(items, 301, 599, "good").upsert(items, 600, "secret-2\0");
            events.upsert(items, 601, "after").commit();

            WorkerProcess sink = pipeline.startSink();
            Problem check = sink.awaitProblem("BadRecord");
            assertThat(check.message()).contains("offset 300 of partition 0", "public.items", "constraint tame");
            assertThat(destination.strings(TALLY)).containsExactly("good:300");

            destination.execute("ALTER TABLE items DROP CONSTRAINT tame");
            Problem nul = sink.await(
                            "the next bad record",
                            s -> s.problem() != null && s.problem().message().contains("offset 600"))
                    .problem();
            assertThat(nul.message()).contains("public.items, column v", "U+0000");
            assertThat(destination.strings(TALLY)).containsExactly("good:599", "secret-1:1");

            destination.execute("UPDATE _continuo.sink_offsets SET next_offset = 601");
            Expect.rows(pipeline, sink, TALLY, "after:1", "good:599", "secret-1:1");
            assertThat(sink.log() + check + nul).doesNotContain("secret");
        }
    }

    private static Connection lockRow(Database database, int id) throws SQLException {
        Connection connection = database.connect();
        connection.setAutoCommit(false);
        Sql.execute(connection, "SELECT FROM items WHERE id = " + id + " FOR UPDATE");
        return connection;
    }

    private static boolean holds(Connection connection, String query) throws SQLException {
        return Sql.row(connection, query, row -> row.getBoolean(1));
    }
}
