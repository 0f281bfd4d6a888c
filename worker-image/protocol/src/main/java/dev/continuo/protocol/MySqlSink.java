package dev.continuo.protocol;

/**
 * A MySQL or MariaDB destination. A target's schema is its database.
 *
 * @param database holds the sink's own tables
 */
public record MySqlSink(Endpoint endpoint, String database) implements SinkDestination {}
