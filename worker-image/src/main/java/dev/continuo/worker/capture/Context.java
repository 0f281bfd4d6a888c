package dev.continuo.worker.capture;

import dev.continuo.protocol.Requests;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.Topics;
import dev.continuo.worker.event.EventWriter;
import dev.continuo.worker.event.HashKey;
import dev.continuo.worker.event.JsonBuffer;
import dev.continuo.worker.image.Scratch;
import dev.continuo.worker.runtime.Health;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.source.Batch;
import dev.continuo.worker.source.KafkaSession;
import dev.continuo.worker.source.Outcomes;
import dev.continuo.worker.source.ProcessMemory;
import dev.continuo.worker.source.Selector;
import dev.continuo.worker.source.SourceProgress;
import dev.continuo.worker.source.Workplace;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the parts of one attempt share.
 *
 * @param source with exactly the tables of this attempt
 * @param hashKey as it was when the attempt began
 */
record Context(
        ResourceId id,
        SourceConfig source,
        Database database,
        Selector selector,
        @Nullable HashKey hashKey,
        KafkaSession kafka,
        Checkpoint checkpoint,
        Outcomes outcomes,
        Health health,
        SourceProgress progress,
        ProcessMemory memory,
        Scratch scratch)
        implements Workplace {
    @Override
    public Requests pending() {
        Handover running = checkpoint.handover();
        return outcomes.pending(
                running == null ? null : running.name(), table -> captures(table) || selector.selects(table));
    }

    List<TableName> names() {
        return tablesOr(List.of());
    }

    SourceConfig.Table entry(TableName table) {
        return source.entryFor(table).orElseThrow();
    }

    /** Of those that exist. */
    Map<TableName, Sighting> observe(List<SourceConfig.Table> tables) throws Exception {
        return database.describe(tables).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, found -> Sighting.of(entry(found.getKey()), found.getValue(), hashKey)));
    }

    /** Its schema goes into the batch, ahead of any event that points to it. */
    Shape shape(SourceConfig.Table table, Form form, Batch batch) {
        HiddenColumns.replaced(table, checkpoint.lineage().get(table.name()).ruled(), form)
                .ifPresent(ProblemException::raise);
        Database.Server server = database.server();
        Shape shape = new Shape(
                table,
                form,
                new EventWriter.Origin(server.connector(), source.topicPrefix(), server.database()),
                hashKey);
        batch.addSchema(Topics.forSchemas(source.topicPrefix()), shape.writer().schema());
        return shape;
    }

    JsonBuffer newBuffer() {
        return new JsonBuffer(source.maxEventBytes());
    }
}
