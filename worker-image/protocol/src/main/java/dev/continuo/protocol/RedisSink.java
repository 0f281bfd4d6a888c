package dev.continuo.protocol;

/** A Redis destination. */
public record RedisSink(Endpoint endpoint, int database) implements SinkDestination {}
