package dev.continuo.worker.postgres.source;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.postgres.PostgresProblems;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.source.Coverage;
import dev.continuo.worker.source.Resend;
import dev.continuo.worker.source.Tables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The tables of a PostgreSQL source, as the work beside its stream needs them. */
final class SlotTables extends SnapshotScans implements Tables {
    private final Outlet outlet;
    private final Reader reader;
    private final Continuity continuity;

    SlotTables(Outlet outlet, Reader reader, Continuity continuity) {
        super(outlet, reader, outlet.tables());
        this.outlet = outlet;
        this.reader = reader;
        this.continuity = continuity;
    }

    @Override
    public List<SourceConfig.Table> active() {
        return outlet.tables().stream().map(CapturedTable::entry).toList();
    }

    @Override
    public List<TableName> waiting() {
        return outlet.context().selector().waiting();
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
        return outlet.context().coverage(table.name(), table.rules());
    }

    @Override
    public Revision revision(TableName table) throws Exception {
        Checkpoint checkpoint = outlet.checkpoint();
        long disturbances = checkpoint.disturbances(table);
        Layout layout = continuity.layoutNow(captured(table));
        SourceConfig.Table entry = captured(table).entry();
        Long expired = outlet.context().source().adopts()
                ? outlet.context().kafka().expired(List.of(entry.topic())).get(entry.topic())
                : null;
        return new Revision() {
            @Override
            public boolean isRewriting() {
                return layout.hasOtherColumnRulesThan(
                        requireNonNull(checkpoint.lineage()).layout(table));
            }

            @Override
            public boolean whole(boolean partial) throws InterruptedException {
                return checkpoint.whole(
                        table,
                        layout,
                        partial,
                        disturbances,
                        expired == null || partial
                                ? Map.of()
                                : Map.of(Adopted.KEY, checkpoint.adopted().whole(entry, expired)));
            }
        };
    }

    @Override
    public void awaitStream() throws Exception {
        Marker.awaitStream(outlet.context());
    }

    @Override
    public Optional<String> checkFilter(TableName table, String filter) throws SQLException {
        boolean hidesNothing =
                outlet.tables().stream().noneMatch(one -> one.rules().hidesValues());
        try (Attempt own = new Attempt()) {
            Connection connection =
                    new Connections(outlet.context().connections().connector(), own).open();
            return new Filter(filter).check(connection, captured(table), hidesNothing);
        }
    }

    @Override
    public Resend.Rows rowsToResend(TableName table, @Nullable String filter, Attempt attempt) {
        return new Resender(
                outlet, reader, continuity, captured(table), filter == null ? null : new Filter(filter), attempt);
    }

    @Override
    public void resent(TableName table) throws InterruptedException {
        outlet.checkpoint().resent(table);
    }

    @Override
    public @Nullable Problem explain(Throwable failure) {
        return PostgresProblems.ofSource(failure);
    }
}
