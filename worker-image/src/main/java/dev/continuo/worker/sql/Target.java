package dev.continuo.worker.sql;

import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.event.TableSchema.Column;
import dev.continuo.worker.sink.Metadata;
import dev.continuo.worker.sink.Mode;
import dev.continuo.worker.sink.SchemaHistory;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a table should be, once the source has described it.
 *
 * @param chosen the user's types in the server's own words, by each column's present name
 */
public record Target(TableName name, SchemaHistory history, Mode mode, Map<String, String> chosen) {

    /** As the source sends it. */
    public TableSchema source() {
        return history.current().orElseThrow();
    }

    public TableSchema current() {
        return project(source());
    }

    /** The shape with its columns in their places, under the names and with the types that the table should have. */
    public TableSchema project(TableSchema shape) {
        TableSchema now = history.asNow(shape);
        List<Column> columns = now.columns().stream()
                .map(column ->
                        new Column(column.name(), chosen.getOrDefault(column.name(), column.type()), column.encoding()))
                .toList();
        return new TableSchema(now.version(), now.table(), now.topic(), columns, now.key(), now.types());
    }

    /** Whether the source still has the column. */
    public boolean sends(String column) {
        return SchemaHistory.names(source()).contains(column);
    }

    /** A metadata column is filled wherever the table has it, so that none goes stale when the spec changes. */
    public List<Metadata> metadataIn(Table<?> table) {
        return Stream.of(Metadata.values())
                .filter(one -> table.column(one.column()).isPresent() && !sends(one.column()))
                .toList();
    }

    /** The columns of an earlier shape that an appended table lacks, since the source has dropped them. */
    public List<Column> historicalColumns(Table<?> table, TableSchema projected) {
        return projected.columns().stream()
                .filter(column -> mode.append()
                        && !column.name().equals(SchemaHistory.NAMELESS)
                        && table.column(column.name()).isEmpty())
                .toList();
    }

    /** Where a row can be there twice, or outlive its delete, its values are not unique as they are in the source. */
    public static boolean keepsValuesUnique(SinkConfig.Writing writing) {
        return writing.mode() == SinkConfig.WriteMode.Upsert && writing.deletes() == SinkConfig.Deletes.Hard;
    }

    Target withOperation() {
        return new Target(name, history, mode.withOperation(), chosen);
    }
}
