package dev.continuo.worker.postgres.sink;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Indexer;
import dev.continuo.worker.sql.Target;
import dev.continuo.worker.sql.Watchdog;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the secondary indexes of a finished copy. An index is known by its columns, so none is made twice. */
final class PostgresIndexer implements Indexer {
    static final Duration DEADLINE = Duration.ofHours(12);

    private static final Logger LOG = LoggerFactory.getLogger(PostgresIndexer.class);
    private static final String EXISTS = """
            SELECT FROM pg_index i
            WHERE indrelid = to_regclass(?) AND indisvalid AND indpred IS NULL AND indexprs IS NULL AND (indisunique OR NOT ?)
              AND ?::text[] = ARRAY(
                SELECT attname::text FROM generate_series(0, indnkeyatts - 1) n
                JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[n] ORDER BY n)""";

    private final Connection connection;
    private final SinkConfig.Writing writing;
    private final Map<String, TableName> targets;
    private final Watchdog watchdog;

    PostgresIndexer(Connection connection, SinkConfig config) throws SQLException {
        this.connection = connection;
        writing = config.writing();
        targets = config.targets();
        connection.setAutoCommit(false);
        watchdog = new Watchdog(connection);
    }

    @Override
    public void provide(TableSchema shape) throws SQLException {
        TableName table = requireNonNull(targets.get(shape.topic()));
        for (TableSchema.Index index : requireNonNullElse(shape.indexes(), List.<TableSchema.Index>of())) {
            boolean unique = index.unique() && Target.keepsValuesUnique(writing);
            Sql.execute(
                    connection,
                    "SELECT pg_advisory_xact_lock(hashtextextended(" + Sql.literal("continuo indexes " + table)
                            + ", 0))");
            if (Sql.rows(
                            connection,
                            EXISTS,
                            row -> true,
                            Sql.table(table),
                            unique,
                            index.columns().toArray(String[]::new))
                    .isEmpty()) {
                create(
                        table,
                        "CREATE " + (unique ? "UNIQUE " : "") + "INDEX ON " + Sql.table(table) + " ("
                                + Sql.identifiers(index.columns()) + ")");
            }
            connection.commit();
        }
    }

    private void create(TableName table, String sql) throws SQLException {
        LOG.info("{}", sql);
        try {
            Sql.execute(connection, "SET LOCAL lock_timeout = '15s'; " + sql);
        } catch (SQLException e) {
            if (!Ddl.isRefusal(e)) {
                throw e;
            }
            throw new ProblemException(Problem.blocked(
                    "IndexRefused",
                    "All rows are applied, but the destination refused an index on " + table + " (SQLSTATE "
                            + e.getSQLState() + "). Run the SQL to see why, or do without the indexes.",
                    sql));
        }
    }

    @Override
    public void close() {
        watchdog.close();
    }
}
