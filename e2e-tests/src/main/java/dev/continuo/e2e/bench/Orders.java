package dev.continuo.e2e.bench;

import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.postgres.TableComparison;
import dev.continuo.protocol.PostgresSink;
import dev.continuo.protocol.SinkDestination;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.postgres.Sql;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A new database with the workload's table. Inserts take the ids 1, 2, 3 and so on. */
@SuppressWarnings("InlineFormatString") // The workload reads best in one place.
final class Orders implements Warehouse {
    static final TableName TABLE = new TableName("public", "orders");
    static final String PUBLICATION = "orders";

    private static final String CREATE = """
            CREATE TABLE orders (id bigint PRIMARY KEY, customer_id int, status text, amount numeric(12,2), note text,
              created_at timestamptz, attrs jsonb)""";
    private static final String INSERT = """
            INSERT INTO orders
            SELECT n, n * 7919 %% 100000, (ARRAY['new', 'paid', 'packed'])[1 + n %% 3], n * 104729 %% 1000000 / 100.0,
              'Leave the parcel at the front desk, reference ' || md5(n::text),
              timestamptz '2026-01-01 00:00Z' + n * interval '1.000137 s',
              jsonb_build_object('channel', 'web', 'items', 1 + n %% 9, 'coupon', 'C' || n * 31 %% 9973, 'gift', n %% 5 = 0)
            FROM generate_series((%s)::bigint, %s) n""";
    // Transaction t inserts block t of 70 rows. It updates rows 11 to 35 of blocks spread over all so far, and deletes
    // five of rows 1 to 10 of block t / 2. So every statement finds exactly its number of rows.
    private static final String BACKLOG = """
            DO $$ BEGIN FOR t IN 0..%d LOOP
              %s;
              UPDATE orders SET status = 'shipped', amount = amount + 1 WHERE id = ANY (ARRAY(
                SELECT abs(hashint4(t * 25 + i)::bigint) %% (t + 1) * 70 + 11 + i FROM generate_series(0, 24) i));
              DELETE FROM orders WHERE id BETWEEN t / 2 * 70 + t %% 2 * 5 + 1 AND t / 2 * 70 + t %% 2 * 5 + 5;
              COMMIT;
            END LOOP; END $$""";

    private final PostgresServer server;
    private final Database database;
    private @Nullable String digest;

    Orders(PostgresServer server, String name) {
        this.server = server;
        database = server.createDatabase(name, "REPLICATION");
        database.execute(CREATE, "CREATE PUBLICATION " + PUBLICATION + " FOR TABLE orders");
    }

    static String insert(Object firstId, Object lastId) {
        return String.format(Locale.ROOT, INSERT, firstId, lastId);
    }

    /** The id that the backlog's last change deletes. */
    static long lastDeleted(Load backlog) {
        long last = backlog.deletes() / 5 - 1;
        return last / 2 * 70 + last % 2 * 5 + 5;
    }

    Database database() {
        return database;
    }

    void createSlot(String name) {
        database.string("SELECT pg_create_logical_replication_slot(?, 'pgoutput')", name);
    }

    /** One transaction. */
    void writeRows(long rows) {
        database.execute(insert(1, rows), "VACUUM ANALYZE orders");
    }

    Load writeBacklog(int transactions) {
        database.execute(
                "SET synchronous_commit = off",
                // The plans are made while the table is still empty.
                "SET enable_seqscan = off",
                String.format(Locale.ROOT, BACKLOG, transactions - 1, insert("t * 70 + 1", "t * 70 + 70")),
                "VACUUM ANALYZE orders");
        return new Load(
                String.format(Locale.ROOT, "%,d changes in %,d transactions", transactions * 100L, transactions),
                transactions * 70L,
                transactions * 25L,
                transactions * 5L);
    }

    @Override
    public SinkDestination destination() {
        return new PostgresSink(database.connection());
    }

    @Override
    public TableName table() {
        return TABLE;
    }

    @Override
    public Map<String, String> peerSettings() {
        return Map.of(
                "connection.url",
                "jdbc:postgresql://" + database.address() + "/" + database.name(),
                "connection.username",
                database.user(),
                "connection.password",
                database.password(),
                "dialect.postgres.unnest.insert.enabled",
                "true");
    }

    @Override
    public Gauge gauge(Load backlog) {
        return Gauge.ofBacklog(this, backlog);
    }

    @Override
    public void requireSameAs(Orders source) {
        if (!digest().equals(source.digest())) {
            throw new AssertionError(database.name() + " differs from its source. "
                    + new TableComparison(source.database, database, TABLE)
                            .difference()
                            .orElse(""));
        }
    }

    /** Several times faster than comparing text, which counts at ten million rows. */
    private String digest() {
        if (digest == null) {
            digest = database.string("SELECT (count(*), sum(hash_record_extended(orders, 0)))::text FROM orders");
        }
        return digest;
    }

    @Override
    public void close() {
        server.admin()
                .await(
                        "SELECT count(pg_terminate_backend(active_pid)) = 0 FROM pg_replication_slots WHERE active AND database = ?",
                        database.name());
        server.admin().execute("DROP DATABASE " + Sql.identifier(database.name()) + " WITH (FORCE)");
    }
}
