package dev.continuo.worker.postgres.source;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Requests;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TableRules;
import dev.continuo.worker.image.Scratch;
import dev.continuo.worker.runtime.Health;
import dev.continuo.worker.source.Coverage;
import dev.continuo.worker.source.KafkaSession;
import dev.continuo.worker.source.Outcomes;
import dev.continuo.worker.source.Selector;
import dev.continuo.worker.source.SourceProgress;
import dev.continuo.worker.source.Workplace;
import java.sql.Connection;

/**
 * What the parts of one attempt share.
 *
 * @param source with exactly the tables of this attempt
 * @param control for short questions, from any thread
 */
record Context(
        ResourceId id,
        SourceConfig source,
        Rulebook rules,
        Selector selector,
        Connections connections,
        Connection control,
        KafkaSession kafka,
        Checkpoint checkpoint,
        Outcomes outcomes,
        Health health,
        SourceProgress progress,
        Memory memory,
        Scratch scratch)
        implements Workplace {
    @Override
    public Requests pending() {
        Handover running = checkpoint.handover();
        return outcomes.pending(
                running == null ? null : running.name(), table -> captures(table) || selector.selects(table));
    }

    Coverage coverage(TableName table, TableRules tableRules) {
        return new Coverage(
                table,
                tableRules,
                source.adopts()
                        ? kafka.cleanup(source.entryFor(table).orElseThrow().topic())
                        : source.topics().cleanup(),
                requireNonNull(checkpoint.lineage()).isPartial(table),
                checkpoint.adopted().uncompared().contains(table));
    }
}
