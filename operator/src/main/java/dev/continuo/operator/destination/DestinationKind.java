package dev.continuo.operator.destination;

import dev.continuo.api.CdcSink;
import dev.continuo.api.DatabaseEndpoint;
import dev.continuo.api.SinkSpec;
import dev.continuo.operator.Obstacle;
import dev.continuo.operator.kafka.Grant;
import dev.continuo.operator.kafka.TopicSpec;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.SinkDestination;
import dev.continuo.protocol.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that the operator knows of one kind of destination. */
public interface DestinationKind {

    /** One table that the sink applies, with its entry in the spec. */
    record Applied(TableName table, SinkSpec.Table entry, SinkConfig.Table config) {}

    static DestinationKind of(CdcSink sink) {
        SinkSpec spec = sink.getSpec();
        if (spec.postgres() != null) {
            return new ToPostgres(spec.postgres());
        }
        if (spec.mysql() != null) {
            return new ToMySql(spec.mysql());
        }
        if (spec.redis() != null) {
            return new ToRedis(spec.redis(), spec);
        }
        if (spec.amqp() != null) {
            return new ToAmqp(spec.amqp(), sink);
        }
        throw Obstacle.invalidSpec("The sink names no destination that this operator knows.");
    }

    String title();

    DatabaseEndpoint endpoint();

    /**
     * The name under which the worker writes the source's table. No two tables may share one.
     *
     * @param target as the spec gives it
     */
    default TableName target(TableName table, @Nullable String target) {
        return table;
    }

    /** Refuses what this kind cannot do with the tables. */
    SinkDestination destination(DatabaseAccess access, List<Applied> tables);

    /** Topics that the workers keep their own state in. */
    default List<TopicSpec> topics() {
        return List.of();
    }

    default List<Grant> grants() {
        return List.of();
    }
}
