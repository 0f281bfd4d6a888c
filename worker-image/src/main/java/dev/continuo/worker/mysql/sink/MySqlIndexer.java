package dev.continuo.worker.mysql.sink;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.Digest;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.mysql.Names;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Indexer;
import dev.continuo.worker.sql.Offsets;
import dev.continuo.worker.sql.SqlDestination;
import dev.continuo.worker.sql.Target;
import dev.continuo.worker.sql.Watchdog;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the secondary indexes of a finished copy. An index is known by its columns, so none is made twice. */
final class MySqlIndexer implements Indexer {
    private static final Logger LOG = LoggerFactory.getLogger(MySqlIndexer.class);
    private static final Duration DEADLINE = Duration.ofHours(12);

    private final Link link;
    private final SinkConfig config;
    private final Watchdog watchdog;

    MySqlIndexer(Link link, SinkConfig config) throws SQLException {
        this.link = link;
        this.config = config;
        link.deadline(DEADLINE.plus(SqlDestination.CHECK_DEADLINE));
        watchdog = new Watchdog(link.connection());
    }

    @Override
    public void provide(TableSchema shape) throws SQLException {
        TableName name = requireNonNull(config.targets().get(shape.topic()));
        String lock = "indexes " + name;
        link.lock(lock, DEADLINE);
        Optional<MySqlTable> table = new Catalog(link).table(name);
        Offsets.requireHeld(table.isPresent());
        for (TableSchema.Index index : requireNonNullElse(shape.indexes(), List.<TableSchema.Index>of())) {
            provide(table.orElseThrow(), index);
        }
        link.unlock(lock);
    }

    private void provide(MySqlTable table, TableSchema.Index index) throws SQLException {
        List<String> parts = new ArrayList<>();
        boolean exact = true;
        for (String name : index.columns()) {
            Optional<MySqlColumn> column = table.column(name);
            ColumnType type = column.map(MySqlColumn::columnType).orElse(TypeMapping.WIDEST_DECIMAL);
            long prefix = TypeMapping.forKey(type, index.columns().size()).size();
            parts.add(Names.quote(name) + (prefix < type.size() ? "(" + prefix + ")" : ""));
            exact &= prefix >= type.size()
                    && column.filter(MySqlColumn::comparesExactly).isPresent();
        }
        // Values that differ can have equal prefixes, or be equal in a collation.
        boolean unique = index.unique() && exact && Target.keepsValuesUnique(config.writing());
        if (new Catalog(link)
                .indexes(table.name()).stream()
                        .anyMatch(own -> own.columns().equals(index.columns()) && (own.unique() || !unique))) {
            return;
        }
        String sql =
                "CREATE " + (unique ? "UNIQUE " : "") + "INDEX continuo_" + Digest.of(index.columns() + " " + unique)
                        + " ON " + Names.quote(table.name()) + " (" + String.join(", ", parts) + ")";
        LOG.info("{}", sql);
        try {
            link.execute(sql);
        } catch (SQLException e) {
            if (!Refusals.refusesDdl(e)) {
                throw e;
            }
            throw new ProblemException(Problem.blocked(
                    "IndexRefused",
                    "All rows are applied, but the destination refused an index on " + table.name() + " (error "
                            + e.getErrorCode() + "). Run the SQL to see why, or do without the indexes.",
                    sql));
        }
    }

    @Override
    public void close() {
        watchdog.close();
    }
}
