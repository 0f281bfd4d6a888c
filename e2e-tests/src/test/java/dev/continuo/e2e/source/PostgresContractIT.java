package dev.continuo.e2e.source;

import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.postgres.Writer;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.WorkerStatus.State;
import dev.continuo.worker.sql.Jdbc;
import java.util.List;

class PostgresContractIT extends SourceContract {
    @Override
    protected Subject start() {
        return new Servers();
    }

    private static final class Servers extends SqlSubject {
        private final PostgresServer primary = PostgresServer.start(18);
        private final Pipeline pipeline = new Pipeline(primary);
        private final PostgresServer standby;
        private volatile Database database = pipeline.source();

        Servers() {
            super("ON CONFLICT (id) DO UPDATE SET");
            Writer.createTable(database, "t", 0);
            primary.admin().execute("SELECT pg_create_physical_replication_slot('b', true)");
            standby =
                    primary.startStandby("sync_replication_slots=on", "hot_standby_feedback=on", "primary_slot_name=b");
            primary.admin()
                    .execute(
                            "ALTER SYSTEM SET synchronized_standby_slots = 'b'",
                            "ALTER SYSTEM SET synchronous_standby_names = 'walreceiver'",
                            "SELECT pg_reload_conf()");
            pipeline.hosts(standby, primary);
        }

        @Override
        public Pipeline pipeline() {
            return pipeline;
        }

        @Override
        public String table() {
            return "t";
        }

        @Override
        protected void execute(String sql) {
            database.execute(sql);
        }

        @Override
        protected <T> List<T> query(String sql, Jdbc.Mapper<T> mapper) {
            return database.rows(sql, mapper);
        }

        @Override
        public void failOver(WorkerProcess source) {
            Wait.until("the slot to be synced", () -> {
                primary.admin().execute("SELECT pg_log_standby_snapshot()");
                return Boolean.TRUE.equals(
                        source.status().source().failoverReady().holds());
            });
            standby.admin()
                    .await(
                            "SELECT pg_last_wal_replay_lsn() >= ?::pg_lsn",
                            primary.admin().string("SELECT pg_current_wal_lsn()"));
            primary.crash();
            source.awaitState(State.Stopped);
            standby.promote();
            database = database.on(standby);
        }

        @Override
        public GapReason loseLog() {
            database.await("SELECT NOT active FROM pg_replication_slots WHERE slot_name = ?", pipeline.slot());
            database.string("SELECT pg_drop_replication_slot(?)", pipeline.slot());
            return GapReason.SlotMissing;
        }

        @Override
        public void close() {
            standby.close();
            primary.close();
        }
    }
}
