package dev.continuo.operator.destination;

import dev.continuo.api.SinkMySql;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.protocol.MySqlSink;
import dev.continuo.protocol.SinkDestination;
import java.util.List;

record ToMySql(SinkMySql endpoint) implements DestinationKind {
    @Override
    public String title() {
        return "MySQL";
    }

    @Override
    public SinkDestination destination(DatabaseAccess access, List<Applied> tables) {
        return new MySqlSink(access.endpoint(), endpoint.database());
    }
}
