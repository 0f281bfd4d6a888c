package dev.continuo.worker.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.capture.Changes;
import dev.continuo.worker.event.EventWriter.Op;
import dev.continuo.worker.event.Row;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hands over a transaction's changes to rows, under the definitions that hold for it. */
final class RowEvents {
    private static final int TABLE_ID_BYTES = 6;
    private static final int FIRST_WITH_EXTRAS = 30;

    private final MySqlSource source;
    private final Map<TableName, SourceConfig.Table> tables;
    private final Charsets charsets;
    private final Follower follower;
    private final Losses losses;
    private final Changes changes;
    private final Map<TableName, LogRows> decoders = new HashMap<>();

    RowEvents(
            MySqlSource source,
            Map<TableName, SourceConfig.Table> tables,
            Charsets charsets,
            Follower follower,
            Losses losses,
            Changes changes) {
        this.source = source;
        this.tables = tables;
        this.charsets = charsets;
        this.follower = follower;
        this.losses = losses;
        this.changes = changes;
    }

    void map(@Nullable Transaction open, ByteBuffer in) {
        long id = LogRows.little(in, TABLE_ID_BYTES);
        in.getShort();
        TableName table = new TableName(name(in), name(in));
        if (open != null && open.xa && table.schema().equals(source.database())) {
            open.touched.add(table);
        }
        if (tables.containsKey(table)) {
            requireNonNull(open).maps.put(id, new Transaction.Mapped(table, TableMap.read(in)));
        } else if (open != null) {
            open.maps.remove(id);
        }
    }

    private static String name(ByteBuffer in) {
        byte[] name = new byte[in.get() & 0xff];
        in.get(name).get();
        return new String(name, UTF_8);
    }

    void send(Transaction transaction, Op op, Binlog.Event event) throws SQLException, InterruptedException {
        ByteBuffer in = event.body();
        Transaction.Mapped mapped = transaction.maps.get(LogRows.little(in, TABLE_ID_BYTES));
        if (mapped == null) {
            return;
        }
        transaction.touched.add(mapped.table());
        LogRows rows = transaction.xa ? null : decoder(transaction, mapped);
        if (rows == null) {
            return;
        }
        in.getShort();
        if (event.type() >= FIRST_WITH_EXTRAS) {
            in.position(in.position() + Short.toUnsignedInt(in.getShort()));
        }
        TableMap.packed(in);
        if (!rows.isWhole(in) || (op == Op.UPDATE && !rows.isWhole(in))) {
            losses.unreadable(
                    transaction,
                    List.of(mapped.table()),
                    "was logged without all its columns, under a session's own binlog_row_image");
            return;
        }
        while (in.hasRemaining()) {
            Row before = op == Op.CREATE ? null : rows.read(in, true);
            Row after = op == Op.DELETE ? null : rows.read(in, false);
            changes.change(op, mapped.table(), rows.form(), before, after, transaction.stamp);
        }
    }

    /** For rows in a form that cannot be read. */
    void miss(Transaction transaction, ByteBuffer in, String how) throws InterruptedException {
        Transaction.Mapped mapped = transaction.maps.get(LogRows.little(in, TABLE_ID_BYTES));
        if (mapped != null) {
            losses.unreadable(transaction, List.of(mapped.table()), how);
        }
    }

    void truncate(Transaction transaction, TableName table) throws Exception {
        Definition definition = definition(transaction, table);
        if (definition != null) {
            changes.truncated(table, definition.form(), transaction.stamp);
        }
    }

    private @Nullable LogRows decoder(Transaction transaction, Transaction.Mapped mapped)
            throws SQLException, InterruptedException {
        TableName table = mapped.table();
        Definition definition = definition(transaction, table);
        if (definition == null) {
            return null;
        }
        LogRows known = decoders.get(table);
        if (known != null && known.isFor(definition, mapped.map())) {
            return known;
        }
        if (!mapped.map().fits(definition, source.flavor())) {
            distrust(transaction, table);
            return null;
        }
        LogRows rows = new LogRows(
                new Decoding(requireNonNull(tables.get(table)), definition, source.zeroDates(), charsets),
                mapped.map());
        decoders.put(table, rows);
        return rows;
    }

    /** Null where the table's changes are not read. */
    private @Nullable Definition definition(Transaction transaction, TableName table)
            throws SQLException, InterruptedException {
        Definition definition = tables.containsKey(table) ? follower.use(table) : null;
        if (Definition.UNKNOWN.equals(definition)) {
            distrust(transaction, table);
            return null;
        }
        return definition;
    }

    private void distrust(Transaction transaction, TableName table) throws SQLException, InterruptedException {
        losses.unreadable(
                transaction,
                List.of(table),
                "follows DDL that was not logged, could not be parsed, or is not in the schema history");
        follower.distrust(table);
    }
}
