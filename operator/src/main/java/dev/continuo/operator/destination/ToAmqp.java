package dev.continuo.operator.destination;

import dev.continuo.api.CdcSink;
import dev.continuo.api.SinkAmqp;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.protocol.AmqpSink;
import dev.continuo.protocol.SinkDestination;
import java.util.List;

record ToAmqp(SinkAmqp endpoint, CdcSink sink) implements DestinationKind {
    @Override
    public String title() {
        return "AMQP";
    }

    @Override
    public SinkDestination destination(DatabaseAccess access, List<Applied> tables) {
        return new AmqpSink(access.endpoint());
    }
}
