package dev.continuo.worker.postgres.copy;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.Problem;
import dev.continuo.worker.copy.Original;
import dev.continuo.worker.event.EventWriter;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.postgres.source.CapturedTable;
import dev.continuo.worker.postgres.source.Column;
import dev.continuo.worker.postgres.source.Connections;
import dev.continuo.worker.postgres.source.Types;
import dev.continuo.worker.runtime.ProblemException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The database at one moment: a read-only transaction that other connections can join. It ends with the attempt. */
final class Moment {
    // A query may sort or join for long before its first row.
    private static final Duration SILENCE_DEADLINE = Duration.ofHours(6);

    // Scans start at the same page and have no helpers, so that a query with a LIMIT gives the same rows twice.
    private static final String SETTINGS = "SELECT set_config(name, '0', false) FROM pg_settings WHERE name IN"
            + " ('statement_timeout', 'idle_in_transaction_session_timeout', 'transaction_timeout', 'max_parallel_workers_per_gather');"
            + " SET row_security = off; SET lock_timeout = '10s'; SET synchronize_seqscans = off; SET default_transaction_read_only = on";

    private static final String BEGIN = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

    // The catalog is read as of the snapshot, and the function answers as of now.
    private static final String REWRITTEN = """
            SELECT EXISTS (SELECT FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation
              WHERE l.pid = pg_backend_pid() AND l.relation >= 16384
                AND (c.oid IS NULL OR c.relfilenode <> coalesce(pg_relation_filenode(c.oid), 0)))
            """;

    private final Connections connections;
    private final Connection holder;
    private final String name;
    private final EventWriter.Stamp stamp;
    private final List<Origin> origins = new ArrayList<>();

    Moment(Connections connections, Choice choice) throws SQLException {
        this.connections = connections;
        holder = begin();
        // The first query takes the snapshot, so these locks come before it.
        List<String> tables = choice.items().stream()
                .filter(item -> item.relation() != null && item.relation().isTable())
                .map(item -> item.table().sql())
                .toList();
        if (!tables.isEmpty()) {
            Sql.execute(holder, "LOCK TABLE " + String.join(", ", tables) + " IN ACCESS SHARE MODE");
        }
        name = Sql.row(holder, "SELECT pg_export_snapshot()", row -> row.getString(1));
        stamp = Sql.row(
                holder,
                "SELECT (pg_current_wal_lsn() - '0/0')::bigint, (extract(epoch FROM clock_timestamp()) * 1000)::bigint",
                row -> new EventWriter.Stamp(EventWriter.Stamp.SNAPSHOT, row.getLong(1), row.getLong(2)));
        for (Choice.Item item : choice.items()) {
            try {
                origins.add(describe(item));
            } catch (SQLException e) {
                throw Queries.blame(item.entry().name(), e);
            }
        }
        // A query's tables could be locked only after the snapshot. One that was rewritten between the two reads as
        // empty.
        if (Sql.row(holder, REWRITTEN, row -> row.getBoolean(1))) {
            throw changed("A table");
        }
    }

    List<Origin> origins() {
        return origins;
    }

    EventWriter.Stamp stamp() {
        return stamp;
    }

    Types types() {
        return new Types(holder);
    }

    /** A further connection at this moment, on which users' names resolve. */
    Connection join() throws SQLException {
        Connection connection = begin();
        Sql.execute(connection, "SET TRANSACTION SNAPSHOT " + Sql.literal(name));
        Sql.execute(connection, Queries.USERS_PATH);
        return connection;
    }

    /** Fails if the transaction has ended, and with it the locks. */
    void requireHeld() throws SQLException {
        Sql.execute(holder, "SELECT");
    }

    private Connection begin() throws SQLException {
        Connection connection = connections.open(SILENCE_DEADLINE);
        Sql.execute(connection, SETTINGS);
        Sql.execute(connection, BEGIN);
        return connection;
    }

    private Origin describe(Choice.Item item) throws SQLException {
        CapturedTable table = item.table();
        Relation relation = item.relation();
        if (relation != null && !Relation.observe(holder, table.name()).equals(Optional.of(relation))) {
            throw changed(table.name().toString());
        }
        Sql.execute(holder, Queries.USERS_PATH);
        String from = relation == null ? Queries.enclose(holder, requireNonNull(item.query())) : table.sql();
        List<Column> columns =
                relation == null ? Queries.columns(holder, from) : Column.observe(holder, relation.oid());
        String plan = Queries.value(holder, "EXPLAIN (FORMAT JSON) SELECT FROM " + from);
        Origin origin = new Origin(
                table,
                from,
                columns,
                relation == null ? List.of() : relation.indexes(holder, table.key()),
                relation == null ? 0 : relation.pages(holder),
                Json.read(plan, JsonNode.class).at("/0/Plan/Plan Rows").asLong());
        origin.fault(item.named()).ifPresent(ProblemException::raise);
        if (!table.key().isEmpty() && (relation == null || !table.key().equals(relation.primaryKey()))) {
            requireUnique(origin);
        }
        Sql.execute(holder, Queries.OWN_PATH);
        return origin;
    }

    /** Compaction would keep only one of two rows that share a key. */
    private void requireUnique(Origin origin) throws SQLException {
        String key = Sql.identifiers(origin.table().key());
        if (Queries.value(
                        holder,
                        "SELECT EXISTS (SELECT FROM " + origin.from() + " GROUP BY " + key
                                + " HAVING count(*) > 1 OR num_nulls(" + key + ") > 0)")
                .equals("t")) {
            throw Original.keyNotUnique(origin.table().name(), origin.table().key());
        }
    }

    private static ProblemException changed(String what) {
        return new ProblemException(Problem.transientFault(
                "SnapshotRestarted", what + " was changed by DDL as the snapshot began. Taking another."));
    }
}
