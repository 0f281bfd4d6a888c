package dev.continuo.e2e.soak;

import dev.continuo.e2e.kafka.KafkaBroker;
import dev.continuo.e2e.process.Relay;

/** Kafka, and the relay by which workers reach it. One campaign after another can use it. */
final class Broker implements AutoCloseable {
    final Relay relay = new Relay();
    final KafkaBroker kafka = KafkaBroker.startBehind(relay);

    @Override
    public void close() {
        kafka.close();
        relay.close();
    }
}
