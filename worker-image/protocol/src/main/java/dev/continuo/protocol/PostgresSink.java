package dev.continuo.protocol;

/** A PostgreSQL destination. */
public record PostgresSink(PostgresConnection connection) implements SinkDestination {}
