package dev.continuo.worker.sql;

import dev.continuo.worker.runtime.Daemons;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Cuts a connection whose work outlasts a deadline. A socket's timeout covers reads, but not a blocked write. */
public final class Watchdog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);

    public interface Work {
        void run() throws SQLException;
    }

    private final Connection connection;
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, Daemons.named("watchdog"));

    public Watchdog(Connection connection) {
        this.connection = connection;
        timer.setRemoveOnCancelPolicy(true);
    }

    public void within(Duration deadline, Work work) throws SQLException {
        Future<?> alarm = timer.schedule(this::abort, deadline.toMillis(), TimeUnit.MILLISECONDS);
        try {
            work.run();
        } finally {
            alarm.cancel(false);
        }
    }

    public void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException e) {
            LOG.warn("Could not cut the connection to the destination", e);
        }
    }

    /** Cuts the connection too: a polite goodbye could block on a server that has stopped reading. */
    @Override
    public void close() {
        timer.shutdownNow();
        abort();
    }
}
