package dev.continuo.e2e.soak;

import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SourceConfig;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Kafka, and whatever runs the workers. */
interface Platform extends AutoCloseable {
    // Slow enough for faults to land within snapshots and repairs.
    long ROWS_PER_SECOND = 400;

    record Plan(Origin origin, PostgresConnection destination, SourceConfig.OnGap onGap) {}

    ResourceId sourceId();

    /** For a client that no fault cuts off. */
    Map<String, Object> kafka();

    /** Returns once the topics exist. */
    void deploy(Plan plan);

    /** The source, and then the sink's replicas. */
    List<Pod> pods();

    /** All that is now asked of the source. */
    void request(Requests latest);

    /** The plan's credentials have changed in their files. */
    void passwordsChanged();

    /** Whether a user sees what the workers last said: a pipeline that streams, and each of its gaps. */
    boolean showsFlow();

    /** What a user sees, for a pipeline that is stuck. */
    String describe();

    /** Runs a fault of Kafka, its link or the operator to its end. Answers what showed that it took effect. */
    String suffer(Fault fault, Duration hold) throws InterruptedException;

    @Override
    void close();
}
