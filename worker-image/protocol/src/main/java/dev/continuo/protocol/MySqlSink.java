package dev.continuo.protocol;

/** A MySQL or MariaDB destination. */
public record MySqlSink(Endpoint endpoint, String database) implements SinkDestination {}
