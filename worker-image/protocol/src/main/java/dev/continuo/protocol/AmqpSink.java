package dev.continuo.protocol;

/** A broker that speaks AMQP 1.0. */
public record AmqpSink(Endpoint endpoint) implements SinkDestination {}
