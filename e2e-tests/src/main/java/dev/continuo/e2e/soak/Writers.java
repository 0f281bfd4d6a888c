package dev.continuo.e2e.soak;

import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.soak.check.Gap;
import dev.continuo.e2e.soak.check.Transaction;
import dev.continuo.worker.postgres.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** Runs each workload on a connection of its own, through any outage, and records what may have committed. */
final class Writers implements AutoCloseable {
    private static final String COMMITS = Table.SCHEMA + ".commits";
    private static final Duration RETRY_PAUSE = Duration.ofMillis(300);

    private final Origin origin;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> results = new ArrayList<>();
    private final Queue<Transaction> recorded = new ConcurrentLinkedQueue<>();
    private final AtomicLong counter = new AtomicLong();
    private volatile String lastFailure = "none";
    private volatile boolean running = true;

    /** Makes and fills the tables. */
    Writers(Origin origin) {
        this.origin = origin;
        Unchecked.run(() -> {
            try (Connection connection = origin.connectAsOwner()) {
                Work work = new Work(connection, () -> Transaction.Change.FIRST);
                work.run("CREATE SCHEMA IF NOT EXISTS " + Table.SCHEMA);
                work.run("CREATE TABLE " + COMMITS + " (id bigint PRIMARY KEY)");
                for (Table table : Table.values()) {
                    work.run("CREATE TABLE " + table.qualified() + " (id bigint PRIMARY KEY, version bigint NOT NULL,"
                            + " note text" + (table == Table.documents ? ", body " + origin.largeText() : "") + ")");
                    if (table.rows > 0) {
                        work.load(table, 1, table.rows);
                    }
                }
            }
        });
    }

    /** @param rate transactions a second, over all writers, if they took no time */
    void start(long seed, int rate) {
        Random seeds = new Random(seed);
        long pauseMillis = 1000L * Workload.ALL.size() / rate;
        for (Workload workload : Workload.ALL) {
            Random random = new Random(seeds.nextLong());
            results.add(threads.submit(() -> Unchecked.run(() -> write(workload, random, pauseMillis))));
        }
    }

    /** Whatever is written from now on has a higher version. */
    long latestVersion() {
        return counter.get();
    }

    String lastFailure() {
        return lastFailure;
    }

    /** Stops the writers, and then commits one last change. Answers its version. */
    long finish() {
        close();
        results.forEach(result -> Unchecked.run(() -> result.get(Wait.DEADLINE.toSeconds(), TimeUnit.SECONDS)));
        Unchecked.run(() -> {
            try (Connection connection = open()) {
                transact(connection, (work, random) -> work.putBody(0, "the end"), new Random(0));
            }
        });
        return latestVersion();
    }

    List<Transaction> transactions() {
        return recorded.stream().sorted(Comparator.comparing(Transaction::id)).toList();
    }

    /** The transactions that the database has. */
    Set<Long> kept() {
        return Unchecked.get(() -> {
            try (Connection connection = origin.connect()) {
                return Set.copyOf(Sql.rows(connection, "SELECT id FROM " + COMMITS, row -> row.getLong(1)));
            }
        });
    }

    @Override
    public void close() {
        running = false;
        threads.shutdown();
    }

    private void write(Workload workload, Random random, long pauseMillis) throws InterruptedException {
        while (running) {
            try (Connection connection = open()) {
                while (running) {
                    transact(connection, workload, random);
                    Thread.sleep(pauseMillis);
                }
            } catch (SQLException e) {
                lastFailure = e.toString();
                Thread.sleep(RETRY_PAUSE.toMillis());
            }
        }
    }

    private Connection open() throws SQLException {
        Connection connection = origin.connect();
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        return connection;
    }

    private void transact(Connection connection, Workload workload, Random random) throws SQLException {
        long id = counter.incrementAndGet();
        long began = System.currentTimeMillis();
        long before = position(connection);
        long after = Long.MAX_VALUE;
        boolean acknowledged = false;
        Work work = new Work(connection, counter::incrementAndGet);
        try {
            connection.setAutoCommit(false);
            workload.fill(work, random);
            work.run("INSERT INTO " + COMMITS + " VALUES (?)", id);
            work.commit();
            acknowledged = true;
            connection.setAutoCommit(true);
            after = position(connection);
        } finally {
            if (work.mayHaveCommitted()) {
                recorded.add(new Transaction(id, began, before, after, acknowledged, work.changes()));
            }
        }
    }

    private long position(Connection connection) throws SQLException {
        return Gap.offsetOf(Sql.row(connection, origin.positionQuery(), row -> row.getString(1)));
    }
}
