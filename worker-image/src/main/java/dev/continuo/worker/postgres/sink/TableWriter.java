package dev.continuo.worker.postgres.sink;

import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sql.ChangeWriter;
import dev.continuo.worker.sql.Target;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Writes many changes by COPY, and few by pipelined statements. */
final class TableWriter extends ChangeWriter {
    /** Below this, pipelined statements are quicker than a COPY and the emptying of its table. */
    private static final int FEWEST_TO_COPY = 200;

    /** A parameter is held in memory several times over, and COPY streams. */
    private static final int LARGEST_TO_BIND = 256 << 10;

    /** What all writers on a connection share. */
    record Channel(Connection connection, Stages stages, Copier copier, Parameters parameters) {}

    private final Channel channel;
    private final List<TableSchema.Column> columns;
    private final Statements sql;
    private final String stageColumns;
    private final String upsertOne;
    private final String deleteOne;

    TableWriter(Channel channel, TableSchema schema, TargetTable table, Target target) {
        super(schema, table, target, FEWEST_TO_COPY);
        this.channel = channel;
        columns = schema.columns();
        sql = new Statements(target.project(schema), table, target);
        stageColumns = sql.stageColumns();
        upsertOne = sql.upsertOne();
        deleteOne = sql.deleteOne();
    }

    @Override
    protected void append(List<Change> events) throws SQLException {
        if (events.size() >= FEWEST_TO_COPY || events.stream().anyMatch(change -> change.bytes() > LARGEST_TO_BIND)) {
            Sql.execute(channel.connection(), sql.upsertStaged(stage(events), column -> true));
            return;
        }
        try (PreparedStatement inserts = channel.connection().prepareStatement(upsertOne)) {
            for (Change change : events) {
                read(change);
                channel.parameters().addBatch(inserts, metadata(change), row, sql.written(), columns);
            }
            inserts.executeBatch();
        }
    }

    @Override
    protected Set<ByteBuffer> writeAsSet(Batch.Table table) throws SQLException {
        Set<ByteBuffer> incomplete = new HashSet<>();
        boolean deletes = false;
        List<Change> last = table.lastOfEachKey();
        String stage = channel.stages().empty(stageColumns);
        channel.copier().begin(stage);
        for (Change change : last) {
            row.read(change);
            if (row.deleted() || row.complete()) {
                deletes |= row.deleted();
                channel.copier().add(row.deleted(), metadata(change), row, sql.written(), columns);
            } else {
                incomplete.add(change.key());
            }
        }
        channel.copier().end();
        Sql.execute(
                channel.connection(),
                (deletes ? sql.deleteStaged(stage) + "; " : "") + sql.upsertStaged(stage, column -> true));
        return incomplete;
    }

    /** Each run of upserts, and each run of deletes, is one round trip. */
    @Override
    protected void writeInOrder(List<Change> changes) throws SQLException {
        try (PreparedStatement upserts = channel.connection().prepareStatement(upsertOne);
                PreparedStatement deletes = channel.connection().prepareStatement(deleteOne)) {

            boolean deleting = false;
            for (Change change : changes) {
                read(change);
                boolean delete = goesByKey(change);
                if (delete != deleting) {
                    (delete ? upserts : deletes).executeBatch();
                }
                deleting = delete;

                if (delete) {
                    channel.parameters()
                            .addBatch(deletes, mode.soft() ? metadata(change) : List.of(), row, sql.key(), columns);
                } else if (row.complete() && change.bytes() <= LARGEST_TO_BIND) {
                    channel.parameters().addBatch(upserts, metadata(change), row, sql.written(), columns);
                } else {
                    upserts.executeBatch();
                    Sql.execute(channel.connection(), sql.upsertStaged(stage(List.of(change)), row::has));
                }
            }
            upserts.executeBatch();
            deletes.executeBatch();
        }
    }

    /** Has the server read the change's values, and writes nothing. A failure in COPY names its column. */
    void probe(Change change) throws SQLException {
        stage(List.of(change));
    }

    /** Stages each change as a row to write, and leaves the last one in {@code row}. */
    private String stage(List<Change> changes) throws SQLException {
        String stage = channel.stages().empty(stageColumns);
        channel.copier().begin(stage);
        for (Change change : changes) {
            read(change);
            channel.copier().add(false, metadata(change), row, sql.written(), columns);
        }
        channel.copier().end();
        return stage;
    }
}
