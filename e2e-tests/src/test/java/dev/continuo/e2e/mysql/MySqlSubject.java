package dev.continuo.e2e.mysql;

import dev.continuo.e2e.source.Asks;
import dev.continuo.e2e.source.SqlSubject;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.worker.sql.Jdbc;
import java.util.List;

/** A primary and its replica, for the contract. */
final class MySqlSubject extends SqlSubject {
    private final MySqlServer primary;
    private final MySqlServer replica;
    private final Pipeline pipeline = new Pipeline();
    private volatile MySqlSchema database;

    MySqlSubject(Flavor flavor) {
        super("ON DUPLICATE KEY UPDATE");
        primary = MySqlServer.start(flavor);
        replica = primary.startReplica();
        database = primary.createDatabase("shop");
        database.execute("CREATE TABLE t (id bigint PRIMARY KEY, version bigint NOT NULL)");
        replica.awaitReplayOf(primary);
        pipeline.database(database.sourceOn(replica, primary));
    }

    @Override
    public Pipeline pipeline() {
        return pipeline;
    }

    @Override
    public String table() {
        return "shop.t";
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
        Asks.awaitCheck(source, WorkerStatus.Source::failoverReady, "ReplicasLogging");
        replica.awaitReplayOf(primary);
        primary.crash();
        source.awaitProblem("NoPrimary");
        replica.promote();
        database = database.on(replica);
    }

    @Override
    public GapReason loseLog() {
        replica.purge();
        return GapReason.LogPurged;
    }

    @Override
    public void close() {
        replica.close();
        primary.close();
    }
}
