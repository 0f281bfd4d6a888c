package dev.continuo.e2e.bench;

import dev.continuo.e2e.mysql.MySqlSchema;
import dev.continuo.e2e.mysql.MySqlServer;
import dev.continuo.e2e.mysql.SinkDatabase;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.SinkDestination;
import dev.continuo.protocol.TableName;
import java.util.List;
import java.util.Map;

/** The workload's table in MySQL, with the types that Continuo's sink would choose. */
record MySqlOrders(SinkDatabase database) implements Warehouse {
    static MySqlOrders create(MySqlServer server, String name) {
        SinkDatabase database = SinkDatabase.create(server, name);
        database.execute("""
                CREATE TABLE orders (id bigint PRIMARY KEY, customer_id int, status longtext, amount decimal(12,2),
                  note longtext, created_at datetime(6), attrs longtext) COLLATE utf8mb4_0900_bin""");
        return new MySqlOrders(database);
    }

    @Override
    public SinkDestination destination() {
        return database.destination(List.of(address()), new PostgresConnection.Tls("disable", null, null));
    }

    @Override
    public TableName table() {
        return new TableName(database.name(), Orders.TABLE.table());
    }

    @Override
    public Map<String, String> peerSettings() {
        return Map.of(
                "connection.url",
                "jdbc:mysql://" + address() + "/" + database.name()
                        + "?rewriteBatchedStatements=true&cachePrepStmts=true&useLocalSessionState=true"
                        + "&sslMode=DISABLED&allowPublicKeyRetrieval=true",
                "connection.username",
                database.name(),
                "connection.password",
                MySqlSchema.PASSWORD);
    }

    @Override
    public Gauge gauge(Load backlog) {
        return Gauge.ofQuery(Unchecked.get(database.schema()::connect), Gauge.backlogQuery(backlog), backlog.inserts());
    }

    @Override
    public void requireSameAs(Orders source) {
        List<String> own = database.lines(
                "SELECT count(*), sum(CAST(conv(left(md5(concat_ws('|', id, customer_id, status, amount, note, created_at, attrs)), 15), 16, 10) AS UNSIGNED)) FROM orders");
        List<String> wanted = source.database().strings("""
                SELECT count(*) || '|' || sum(('x' || left(md5(concat_ws('|', id, customer_id, status, amount, note,
                  to_char(created_at AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US'), attrs)), 15))::bit(60)::bigint) FROM orders""");
        if (!own.equals(wanted)) {
            throw new AssertionError(database.name() + " has the count and hash " + own + ", and its source " + wanted
                    + ". It begins with " + database.lines("SELECT * FROM orders ORDER BY id LIMIT 1"));
        }
    }

    private String address() {
        return database.schema().server().address();
    }

    @Override
    public void close() {
        database.execute("DROP DATABASE " + database.name());
    }
}
