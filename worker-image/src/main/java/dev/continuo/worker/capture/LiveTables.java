package dev.continuo.worker.capture;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.Restart;
import dev.continuo.worker.source.Batch;
import dev.continuo.worker.source.Coverage;
import dev.continuo.worker.source.Delivery;
import dev.continuo.worker.source.Overtakes;
import dev.continuo.worker.source.Resend;
import dev.continuo.worker.source.Scan;
import dev.continuo.worker.source.SnapshotMeter;
import dev.continuo.worker.source.Tables;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The tables as the work beside the stream needs them. A read takes no lock and need not be of one moment: every key that the
 * stream touches meanwhile is left to the stream, whose events hold whole rows.
 */
final class LiveTables implements Tables {
    private static final Duration TICK = Duration.ofMillis(20);

    private final Context context;
    private final Continuity continuity;
    private final Database.Driver driver;
    private final Overtakes overtakes;
    private final LogStarts logStarts;
    private final Changes changes;

    LiveTables(
            Context context,
            Continuity continuity,
            Database.Driver driver,
            Overtakes overtakes,
            LogStarts logStarts,
            Changes changes) {
        this.context = context;
        this.continuity = continuity;
        this.driver = driver;
        this.overtakes = overtakes;
        this.logStarts = logStarts;
        this.changes = changes;
    }

    @Override
    public List<SourceConfig.Table> active() {
        return continuity.active();
    }

    @Override
    public List<TableName> waiting() {
        return context.selector().waiting();
    }

    @Override
    public boolean needsLoading(TableName table) {
        return continuity.needsLoading(table);
    }

    @Override
    public boolean needsComparing(TableName table) {
        return continuity.needsComparing(table);
    }

    @Override
    public Coverage coverage(SourceConfig.Table table) {
        return continuity.coverage(table);
    }

    @Override
    public Revision revision(TableName table) throws Exception {
        Sighting before = continuity.look(table);
        // Or an event from before the last DDL could stand for a row that the comparison then leaves alone.
        awaitStream();
        long disturbances = context.checkpoint().disturbances(table);
        return new Revision() {
            @Override
            public boolean isRewriting() {
                return continuity.isRewriting(before);
            }

            @Override
            public boolean whole(boolean partial) throws InterruptedException {
                return context.checkpoint().whole(before, partial, disturbances);
            }
        };
    }

    @Override
    public Scan scan(TableName table, Attempt attempt) throws Exception {
        return open(table, null, attempt);
    }

    private Scan open(TableName table, @Nullable String filter, Attempt attempt) throws Exception {
        SourceConfig.Table entry = context.entry(table);
        Database.Rows rows = logStarts.open(
                table,
                own -> context.database().read(entry, filter, changes.handedOver(), own),
                this::awaitStream,
                attempt);
        if (!rows.form()
                .keyUnder(entry.rules())
                .equals(context.checkpoint().lineage().get(table).key())) {
            throw new Restart(table + " has another key");
        }
        return new Scan() {
            @Override
            public long estimate() {
                return rows.estimate();
            }

            @Override
            public boolean sees(long transactionId) {
                return false;
            }

            @Override
            public void read(SnapshotMeter meter, Delivery delivery) throws Exception {
                announce(entry, rows.form())
                        .read(rows, context.kafka().publisher(), context.newBuffer(), meter, delivery);
            }

            @Override
            public BiConsumer<byte[], Batch> deletes() throws InterruptedException {
                return announce(entry, rows.form()).deletes(rows.stamp(), context.newBuffer());
            }

            @Override
            public void close() {}
        };
    }

    /** The monitor names a stream that gets nowhere, and a failure ends the wait. */
    @Override
    public void awaitStream() throws Exception {
        Predicate<Position> mark = context.database().mark();
        while (!mark.test(changes.committed())) {
            Thread.sleep(TICK.toMillis());
        }
    }

    @Override
    public void announce(TableName table) throws Exception {
        announce(context.entry(table), continuity.look(table).found().form());
    }

    private Shape announce(SourceConfig.Table table, Form form) throws InterruptedException {
        Batch schema = new Batch();
        Shape shape = context.shape(table, form, schema);
        context.kafka().publisher().publish(schema, Map.of());
        return shape;
    }

    @Override
    public Overtakes overtakes() {
        return overtakes;
    }

    @Override
    public Optional<String> checkFilter(TableName table, String filter) throws Exception {
        return context.database().checkFilter(context.entry(table), filter);
    }

    @Override
    public Resend.Rows rowsToResend(TableName table, @Nullable String filter, Attempt attempt) {
        return resend -> {
            try (Scan scan = open(table, filter, attempt)) {
                scan.read(resend.begin(scan.estimate()), (batch, unused) -> resend.deliver(batch, scan::sees));
            }
        };
    }

    @Override
    public void resent(TableName table) throws InterruptedException {
        context.checkpoint()
                .change(table, known -> known.load() == Lineage.Load.Skipped ? known.loaded(Lineage.Load.Done) : known);
    }

    @Override
    public @Nullable Problem explain(Throwable failure) {
        return driver.explain(failure);
    }
}
