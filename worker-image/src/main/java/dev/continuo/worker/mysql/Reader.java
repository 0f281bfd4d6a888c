package dev.continuo.worker.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Json;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.capture.Changes;
import dev.continuo.worker.event.EventWriter.Op;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns the binlog's events into transactions and changes. Whatever changes rows and cannot be read becomes a gap. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
final class Reader implements Binlog.Handler {
    private static final int QUERY = 2;
    private static final int XID = 16;
    private static final int TABLE_MAP = 19;
    private static final int ANONYMOUS_GTID = 34;
    private static final int XA_PREPARE = 38;
    private static final int PARTIAL_JSON_UPDATE = 39;
    private static final int COMPRESSED_TRANSACTION = 40;
    /** Heartbeats, lists of GTIDs, remarks, and what only goes with a statement. */
    private static final Set<Integer> INERT =
            Set.of(3, 5, 9, 11, 13, 14, 17, 27, 28, 29, 35, 36, 37, 41, 160, 161, 163, 164);

    private static final String PREPARED = "xa:";
    private static final long FLUSH_NANOS = Duration.ofMillis(200).toNanos();

    private final Scope scope;
    private final Settings settings;
    private final Set<TableName> tables;
    private final Changes changes;
    private final Losses losses;
    private final Follower follower;
    private final RowEvents rows;
    private final Runnable onDdl;
    private volatile Place place;
    private String file = "";
    private long created;
    private boolean started;
    private long flushedAt;
    private @Nullable Transaction open;

    Reader(
            Scope scope,
            Session session,
            Definitions definitions,
            Place from,
            List<SourceConfig.Table> tables,
            Changes changes,
            Runnable onDdl)
            throws SQLException {
        Map<TableName, SourceConfig.Table> entries =
                tables.stream().collect(Collectors.toMap(SourceConfig.Table::name, table -> table));
        this.scope = scope;
        this.settings = Settings.of(session);
        this.tables = entries.keySet();
        this.changes = changes;
        this.onDdl = onDdl;
        place = from;
        losses = new Losses(this.tables, changes);
        follower = new Follower(scope, new Catalog(session), definitions, entries, losses, from);
        rows = new RowEvents(scope.source(), entries, new Charsets(session), follower, losses, changes);
        follower.look(this.tables);
    }

    /** The end of the last whole transaction. */
    Place place() {
        return place;
    }

    /** As {@link Follower#suspect}. */
    void suspect(TableName table) {
        follower.suspect(table);
    }

    @Override
    public void handle(Binlog.Event event) throws Exception {
        ByteBuffer in = event.body();
        switch (event.type()) {
            case Binlog.ROTATE -> file = new String(in.array(), Long.BYTES, in.limit() - Long.BYTES, UTF_8);
            case Binlog.FORMAT_DESCRIPTION -> {
                created = event.millis();
                start();
            }
            case Transaction.GTID, Transaction.TAGGED_GTID, Transaction.MARIADB_GTID -> begin(event);
            case ANONYMOUS_GTID -> throw new Binlog.Refused("a transaction has no GTID");
            case QUERY -> query(event);
            case TABLE_MAP -> rows.map(open, in);
            case 23, 30 -> rows.send(requireNonNull(open), Op.CREATE, event);
            case 24, 31 -> rows.send(requireNonNull(open), Op.UPDATE, event);
            case 25, 32 -> rows.send(requireNonNull(open), Op.DELETE, event);
            case PARTIAL_JSON_UPDATE -> rows.miss(requireNonNull(open), in, "was logged as a part of a JSON value");
            case 166, 167, 168, 169, 170, 171 -> rows.miss(requireNonNull(open), in, "was logged compressed");
            case XID -> end(event);
            case XA_PREPARE -> prepare(event, in.get() != 0);
            default -> other(event);
        }
        if (started && open == null && follower.lookAtSuspects()) {
            reach(place);
        }
        if (System.nanoTime() - flushedAt > FLUSH_NANOS) {
            flush();
        }
    }

    @Override
    public void idle() throws InterruptedException {
        if (open == null) {
            flush();
        }
    }

    private void flush() throws InterruptedException {
        flushedAt = System.nanoTime();
        changes.flush();
    }

    private void start() throws Exception {
        if (!started) {
            started = true;
            reach(place);
            changes.started();
        }
    }

    private void other(Binlog.Event event) throws SQLException, InterruptedException {
        if (INERT.contains(event.type()) || event.ignorable()) {
            return;
        }
        String how = event.type() == COMPRESSED_TRANSACTION
                ? "may be in a compressed transaction"
                : "may be behind an incident, or another event that cannot be read (type " + event.type() + ")";
        if (open == null) {
            losses.unreadable("after " + place.position().text(), List.copyOf(tables), how);
        } else {
            losses.anywhere(open, how);
        }
        follower.look(tables);
        if (open != null && !open.explicit) {
            end(event);
        }
    }

    private void begin(Binlog.Event event) throws IOException, Binlog.Refused {
        if (open != null) {
            throw new Binlog.Refused("the transaction " + open.gtid + " has no end");
        }
        open = Transaction.begunBy(event, file);
        changes.begin(open.gtid);
    }

    private void end(Binlog.Event event) throws InterruptedException {
        Transaction ended = requireNonNull(open);
        open = null;
        reach(new Place(
                place.gtids().with(ended.gtid),
                settings.serverId(),
                new Log.Offset(file, Math.max(event.end(), ended.start.bytes())),
                created,
                event.millis(),
                place.carried()));
    }

    private void reach(Place next) throws InterruptedException {
        place = follower.reach(next);
        changes.reached(place.position());
    }

    private void query(Binlog.Event event) throws Exception {
        ByteBuffer in = event.body();
        int databaseAt = 13 + Short.toUnsignedInt(in.getShort(11));
        int sqlAt = databaseAt + (in.get(8) & 0xff) + 1;
        String database = new String(in.array(), databaseAt, sqlAt - databaseAt - 1, UTF_8);
        String sql = new String(in.array(), sqlAt, in.limit() - sqlAt, UTF_8);
        Query query = QueryReader.read(
                sql, database, !settings.get("lower_case_table_names").equals("0"));
        Transaction transaction = open;
        if (transaction == null) {
            throw new Binlog.Refused("a statement has no GTID");
        }
        if (query instanceof Query.Control control) {
            control(control, transaction);
        } else if (query instanceof Query.Xa xa) {
            xa(xa, transaction);
        } else if (query instanceof Query.Truncate truncate) {
            rows.truncate(transaction, truncate.table());
        } else {
            checkRenames(query, sql);
            onDdl.run();
            follower.follow(query, sql, database);
        }
        // The log has a statement in its client's character set, so a name in it may not have been recognised.
        if (!(query instanceof Query.Control) && sql.indexOf('\uFFFD') >= 0) {
            changes.doubtAll();
            follower.look(tables);
        }
        if (!transaction.explicit) {
            end(event);
        }
    }

    private void checkRenames(Query query, String sql) {
        // A table that has joined since got its rules under the names that it had by then.
        ColumnRenames renames =
                ColumnRenames.at(place).of(table -> !changes.captures(table)).after(query, sql);
        renames.all().forEach(rename -> changes.renamed(rename.table(), rename.from(), rename.to()));
        place = renames.of(table -> table.schema().equals(scope.source().database()) && !changes.captures(table))
                .carriedBy(place);
    }

    private void control(Query.Control control, Transaction transaction) throws InterruptedException {
        switch (control) {
            case Begin -> transaction.explicit = true;
            case Commit -> transaction.explicit = false;
            // The server logs rows that it then takes back only where a table without transactions was written too.
            case Rollback, RollbackToSavepoint -> {
                losses.unreadable(transaction, transaction.touched, "was logged and then rolled back");
                transaction.explicit &= control != Query.Control.Rollback;
            }
            // A view, a trigger or a function can take it to any table.
            case Write -> losses.anywhere(transaction, "may be behind a write that a session logged as a statement");
            case Harmless -> {}
        }
    }

    private void xa(Query.Xa xa, Transaction transaction) throws InterruptedException {
        if (xa.verb().equals("START") || xa.verb().equals("END")) {
            transaction.explicit = true;
            transaction.xa = true;
            transaction.xaId = xa.id();
            return;
        }
        String prepared = place.carried().get(PREPARED + xa.id());
        if (xa.verb().equals("COMMIT")) {
            missXa(transaction, prepared == null ? tables : List.of(Json.read(prepared, TableName[].class)));
        }
        place = place.carrying(PREPARED + xa.id(), null);
        transaction.explicit = false;
    }

    private void prepare(Binlog.Event event, boolean commits) throws InterruptedException {
        Transaction transaction = requireNonNull(open);
        if (commits) {
            missXa(transaction, transaction.touched);
        } else if (!transaction.opaque) {
            // With no such note, its commit is a gap in every table.
            place = place.carrying(PREPARED + transaction.xaId, Json.text(transaction.touched));
        }
        end(event);
    }

    private void missXa(Transaction transaction, Collection<TableName> some) throws InterruptedException {
        losses.unreadable(transaction, some, "was made by an XA transaction");
    }
}
