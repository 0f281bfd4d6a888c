package dev.continuo.worker.sink;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.concurrent.TimeUnit;

/** Counts and times one replica's batches. Its gauges are made from its status. */
final class SinkMetrics {
    private final Counter events;
    private final Timer batches;

    SinkMetrics(MeterRegistry registry) {
        events = Counter.builder("continuo.sink.events")
                .description("Events applied, without tombstones")
                .register(registry);
        batches = Timer.builder("continuo.sink.batch")
                .description("Transactions committed in the destination")
                .register(registry);
    }

    void committed(long eventCount, long nanos) {
        events.increment((double) eventCount);
        batches.record(nanos, TimeUnit.NANOSECONDS);
    }
}
