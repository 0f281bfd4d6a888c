package dev.continuo.operator.destination;

import dev.continuo.api.SinkRedis;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.SinkDestination;
import java.util.List;

record ToRedis(SinkRedis endpoint) implements DestinationKind {
    @Override
    public String title() {
        return "Redis";
    }

    @Override
    public SinkDestination destination(DatabaseAccess access, List<Applied> tables) {
        return new RedisSink(access.endpoint(), endpoint.database());
    }
}
