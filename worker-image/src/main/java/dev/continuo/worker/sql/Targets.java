package dev.continuo.worker.sql;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Mode;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sink.Topic;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Turns the sink's config into a {@link Target} for each topic. The caller ends the transaction, also after a failure. */
final class Targets {
    private final SinkConfig.Writing writing;
    private final Map<String, SinkConfig.Table> tables;
    private final Dialect<?, ?> dialect;

    Targets(SinkConfig config, Dialect<?, ?> dialect) {
        this.writing = config.writing();
        this.tables = config.byTopic();
        this.dialect = dialect;
    }

    TableName name(Topic topic) {
        return requireNonNull(tables.get(topic.name())).target();
    }

    Target of(Topic topic, SchemaHistory history) throws SQLException {
        SinkConfig.Table table = requireNonNull(tables.get(topic.name()));
        dialect.requireFreeName(table.target());
        TableSchema shape = history.current().orElseThrow();
        Map<String, String> chosen = new HashMap<>();
        for (Map.Entry<String, String> entry : new TreeMap<>(table.columnTypes()).entrySet()) {
            Optional<TableSchema.Column> column = shape.columns().stream()
                    .filter(one -> SchemaHistory.trail(one).contains(entry.getKey()))
                    .max(Comparator.comparing(one -> one.name().equals(entry.getKey())));
            String name = column.map(TableSchema.Column::name).orElse(entry.getKey());
            try {
                String type = dialect.chosenType(
                        entry.getValue(), shape.key().contains(name) ? column.orElseThrow() : null, shape);
                if (name.equals(entry.getKey()) || !table.columnTypes().containsKey(name)) {
                    chosen.put(name, type);
                }
            } catch (Dialect.InvalidTypeException e) {
                throw new ProblemException(Problem.blocked(
                        "InvalidColumnType",
                        "The type that columnTypes gives column " + entry.getKey() + " of " + table.target() + " "
                                + e.getMessage()));
            }
        }
        return new Target(table.target(), history, Mode.of(writing, shape), chosen);
    }
}
