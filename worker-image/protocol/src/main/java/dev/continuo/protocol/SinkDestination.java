package dev.continuo.protocol;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** Where a sink writes, and how. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(value = PostgresSink.class, name = "Postgres"),
    @JsonSubTypes.Type(value = MySqlSink.class, name = "MySql"),
    @JsonSubTypes.Type(value = RedisSink.class, name = "Redis"),
    @JsonSubTypes.Type(value = AmqpSink.class, name = "Amqp")
})
public sealed interface SinkDestination permits PostgresSink, MySqlSink, RedisSink, AmqpSink {}
