package dev.continuo.worker.source;

import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.ProblemException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Sends one table's rows again while the stream goes on. As in a {@link TableComparer}, a key that the stream has changed
 * since the read began is left to the stream.
 */
public final class Resend {
    public static final String FILTER_INVALID = "FilterInvalid";
    private static final Duration TICK = Duration.ofMillis(200);

    /**
     * How far a table has come, so that a later attempt can go on from there.
     *
     * @param layout stands for whatever would move rows from page to page
     */
    public record Cursor(TableName table, String layout, long page, long rowsRead, long sent) {}

    /** A database's half. */
    public interface Rows {
        /** Opens the table, calls {@link #begin}, and then {@link #deliver} with every row. */
        void send(Resend resend) throws Exception;

        /** Called from another thread, where ending the attempt would leave the server at work. */
        default void cancel() throws Exception {}
    }

    interface Client {
        Client NONE = new Client() {};

        default @Nullable Cursor resumeAt() {
            return null;
        }

        /** The checkpoint's entries for a cursor. */
        default Map<String, Object> entries(Cursor cursor) {
            return Map.of();
        }

        /** Hears of the progress, and answers false to cancel. */
        default boolean goesOn(Outcome.Table soFar) {
            return true;
        }
    }

    private final Workplace place;
    private final Tables tables;
    private final SourceConfig.Table table;
    private final Client client;
    private final Overtakes.Watch watch;
    private final AtomicLong read = new AtomicLong();
    private final AtomicLong sent = new AtomicLong();
    private volatile boolean cancelled;

    private Resend(Workplace place, Tables tables, SourceConfig.Table table, Client client, Overtakes.Watch watch) {
        this.place = place;
        this.tables = tables;
        this.table = table;
        this.client = client;
        this.watch = watch;
    }

    /** @param rest of a sentence that begins with the filter */
    public static ProblemException invalidFilter(TableName table, String rest) {
        return new ProblemException(Problem.blocked(FILTER_INVALID, "The filter of " + table + " " + rest));
    }

    /** What it sends is committed when it returns. Null where it was cancelled. */
    static Outcome.@Nullable Table run(
            Workplace place, Tables tables, SourceConfig.Table table, @Nullable String filter, Client client)
            throws Exception {
        try (Overtakes.Watch watch = tables.overtakes().watch(table.topic());
                Attempt own = new Attempt()) {
            Resend resend = new Resend(place, tables, table, client, watch);
            Rows rows = tables.rowsToResend(table.name(), filter, own);
            own.fork("resend", () -> {
                rows.send(resend);
                own.end();
            });
            own.fork("resend-progress", () -> {
                while (client.goesOn(resend.soFar())) {
                    Thread.sleep(TICK.toMillis());
                }
                resend.cancelled = true;
                rows.cancel();
                own.end();
            });
            try {
                own.await();
            } catch (ExecutionException e) {
                if (!resend.cancelled) {
                    throw e;
                }
            }
            place.kafka().publisher().save(Map.of());
            return resend.cancelled ? null : resend.soFar();
        } finally {
            place.progress().snapshot(null);
        }
    }

    public SnapshotMeter begin(long estimate) throws Exception {
        SnapshotMeter meter =
                new SnapshotMeter(estimate, place.source().snapshot().rowsPerSecond());
        place.progress().snapshot(meter);
        // Or a change from before the read could land behind its row.
        tables.awaitStream();
        return meter;
    }

    /** The page at which to go on. It is 0 unless an earlier attempt got somewhere under the same layout. */
    public long resume(String layout, SnapshotMeter meter) {
        Cursor cursor = client.resumeAt();
        if (cursor == null
                || !cursor.table().equals(table.name())
                || !cursor.layout().equals(layout)
                || table.rules().skipsOperations()) {
            return 0;
        }
        read.set(cursor.rowsRead());
        sent.set(cursor.sent());
        meter.read(cursor.rowsRead());
        return cursor.page();
    }

    /** Every row before the page has been delivered. */
    public void reached(String layout, long page) throws InterruptedException {
        place.kafka()
                .publisher()
                .publish(new Batch(), client.entries(new Cursor(table.name(), layout, page, read.get(), sent.get())));
    }

    /** @param seen as {@link Scan#sees} */
    public void deliver(Batch batch, LongPredicate seen) throws InterruptedException {
        int rows = batch.events();
        if (table.rules().appendOnly()) {
            place.kafka().publisher().publishRows(batch);
            sent.addAndGet(rows);
        } else {
            sent.addAndGet(watch.publish(batch, seen, place.kafka().publisher()));
        }
        read.addAndGet(rows);
    }

    private Outcome.Table soFar() {
        return new Outcome.Table(table.name(), read.get(), 0, 0, 0, sent.get(), List.of());
    }
}
