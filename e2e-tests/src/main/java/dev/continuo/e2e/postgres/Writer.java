package dev.continuo.e2e.postgres;

import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.sql.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Seeded inserts, updates and deletes from several connections, through any outage, on a table made by {@link #createTable}.
 * Each thread has keys of its own and never reuses a version, so a key's versions rise in commit order.
 */
public final class Writer implements AutoCloseable {
    private static final int THREADS = 3;
    private static final int KEYS_PER_THREAD = 200;
    private static final int MAX_STATEMENTS = 5;
    private static final Duration PAUSE = Duration.ofMillis(20);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(200);

    /** @param version what an insert or update wrote, or for a delete the version that it removed */
    public record Change(long id, long version, boolean delete) {}

    private final Database database;
    private final String table;
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    private final List<Future<?>> results = new ArrayList<>();
    private final Queue<Change> acknowledged = new ConcurrentLinkedQueue<>();
    private final Queue<Change> uncertain = new ConcurrentLinkedQueue<>();
    private final AtomicLong versions;
    private final AtomicLong commits = new AtomicLong();
    private final AtomicLong failures = new AtomicLong();
    private volatile String lastFailure = "none";
    private volatile boolean running = true;

    private Writer(Database database, String table) {
        this.database = database;
        this.table = Sql.table(TableName.parse(table));
        versions = new AtomicLong(database.number("SELECT coalesce(max(version), 0) FROM " + this.table));
    }

    /** Makes the table, with ids from 1 to {@code rows} at version 0. */
    public static void createTable(Database database, String table, int rows) {
        String name = Sql.table(TableName.parse(table));
        database.execute(
                "CREATE TABLE " + name + " (id bigint PRIMARY KEY, version bigint NOT NULL, note text)",
                "INSERT INTO " + name + " SELECT n, 0, md5(n::text) FROM generate_series(1, " + rows + ") n");
    }

    public static Writer start(Database database, String table, long seed) {
        Writer writer = new Writer(database, table);
        Random seeds = new Random(seed);
        for (int i = 0; i < THREADS; i++) {
            int thread = i;
            Random random = new Random(seeds.nextLong());
            writer.results.add(writer.threads.submit(() -> Unchecked.run(() -> writer.write(thread, random))));
        }
        return writer;
    }

    /** Changes whose commit the server confirmed, in order for each key. */
    public List<Change> acknowledged() {
        return List.copyOf(acknowledged);
    }

    /** Changes whose commit got no answer: they may or may not have happened. */
    public List<Change> uncertain() {
        return List.copyOf(uncertain);
    }

    public long commits() {
        return commits.get();
    }

    /** Connections that were lost or refused. */
    public long failures() {
        return failures.get();
    }

    /** Waits for this many more commits. */
    public void awaitCommits(int more) {
        long target = commits() + more;
        Wait.until(
                more + " more commits", Wait.DEADLINE, () -> commits() >= target, () -> "Last failure: " + lastFailure);
    }

    /** Stops writing. Once it returns, every change is acknowledged or uncertain. */
    @Override
    public void close() {
        running = false;
        threads.shutdown();
        results.forEach(result -> Unchecked.run(() -> result.get(Wait.DEADLINE.toSeconds(), TimeUnit.SECONDS)));
    }

    private void write(int thread, Random random) throws InterruptedException {
        while (running) {
            try (Connection connection = database.connect()) {
                connection.setAutoCommit(false);
                while (running) {
                    transact(connection, thread, random);
                    Thread.sleep(PAUSE.toMillis());
                }
            } catch (SQLException e) {
                failures.incrementAndGet();
                lastFailure = e.toString();
                Thread.sleep(RETRY_PAUSE.toMillis());
            }
        }
    }

    private void transact(Connection connection, int thread, Random random) throws SQLException {
        List<Change> changes = new ArrayList<>();
        for (int left = 1 + random.nextInt(MAX_STATEMENTS); left > 0; left--) {
            long id = 1L + thread + (long) THREADS * random.nextInt(KEYS_PER_THREAD);
            boolean delete = random.nextInt(5) == 0;
            Jdbc.Mapper<Change> change = row -> new Change(id, row.getLong(1), delete);
            changes.addAll(
                    delete
                            ? Sql.rows(
                                    connection, "DELETE FROM " + table + " WHERE id = ? RETURNING version", change, id)
                            : Sql.rows(
                                    connection,
                                    "INSERT INTO " + table + " (id, version, note) VALUES (?, ?, ?) ON CONFLICT (id)"
                                            + " DO UPDATE SET version = excluded.version, note = excluded.note RETURNING version",
                                    change,
                                    id,
                                    versions.incrementAndGet(),
                                    Long.toHexString(random.nextLong())));
        }
        try {
            connection.commit();
        } catch (SQLException e) {
            uncertain.addAll(changes);
            throw e;
        }
        acknowledged.addAll(changes);
        commits.incrementAndGet();
    }
}
