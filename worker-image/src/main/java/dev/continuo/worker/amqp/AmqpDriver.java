package dev.continuo.worker.amqp;

import dev.continuo.protocol.AmqpSink;
import dev.continuo.protocol.KafkaConnection;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.sink.Destination;
import dev.continuo.worker.sink.Remedies;
import dev.continuo.worker.sink.SchemaHistory;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Connects a sink to an AMQP 1.0 broker, and to the topic that holds its positions. */
public record AmqpDriver(ResourceId id, KafkaConnection kafka, SinkConfig config, AmqpSink amqp)
        implements Destination.Driver {
    private static final int MOST_RECORDS = 2_000;
    private static final String ACCEPT = "give the annotation continuo.dev/accept-gap a new value.";

    @Override
    public Destination open(Function<String, SchemaHistory> latest) throws Exception {
        Broker broker = Broker.connect(id, amqp);
        try {
            return new AmqpDestination(broker, new StateTopic(kafka, id.positionsTopic()), config, amqp);
        } catch (RuntimeException e) {
            broker.close();
            throw e;
        }
    }

    /** The broker accepts a message before its position is stored. */
    @Override
    public boolean runsAhead() {
        return true;
    }

    /** A crash repeats up to a batch. And one key's changes take a round trip each, while the group waits for a poll. */
    @Override
    public int mostRecords() {
        return MOST_RECORDS;
    }

    @Override
    public Remedies remedies(SinkConfig.Writing writing) {
        return new Remedies(
                "To go on without them, " + ACCEPT,
                "To send all that the partition holds now, " + ACCEPT,
                "To send the new topic from its start, " + ACCEPT,
                "The broker may lack changes and deletes. To go on without them, " + ACCEPT);
    }

    /** The client's failures are explained where they occur, so that the broker's words reach no log. */
    @Override
    public @Nullable Problem explain(Throwable failure) {
        return null;
    }
}
