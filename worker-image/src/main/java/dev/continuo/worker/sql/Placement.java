package dev.continuo.worker.sql;

import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.Metadata;
import dev.continuo.worker.sink.SchemaHistory;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Where one shape's columns go in one table. A column is known by its index in the shape.
 *
 * @param lacking the source's present columns that the shape is too old to have
 * @param written the columns that an upsert takes, in order
 * @param key the columns that a delete takes, in the index's order; none in an appended table
 */
@SuppressWarnings("ArrayRecordComponent") // Placements are never compared.
public record Placement(List<Metadata> metadata, List<String> lacking, int[] written, int[] key) {
    /** @param schema as {@link Target#project} gives it */
    public static Placement of(TableSchema schema, Table<?> table, Target target) {
        List<Metadata> metadata = target.metadataIn(table);
        List<String> names = SchemaHistory.names(schema);
        return new Placement(
                metadata,
                SchemaHistory.names(target.source()).stream()
                        .filter(name -> !names.contains(name))
                        .toList(),
                IntStream.range(0, names.size())
                        .filter(i -> table.column(names.get(i)).isPresent())
                        .filter(i ->
                                metadata.stream().noneMatch(one -> one.column().equals(names.get(i))))
                        .toArray(),
                target.mode().append()
                        ? new int[0]
                        : table.keyIndex(schema.key()).orElseThrow().columns().stream()
                                .mapToInt(names::indexOf)
                                .toArray());
    }
}
