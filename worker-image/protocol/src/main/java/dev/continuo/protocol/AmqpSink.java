package dev.continuo.protocol;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A broker that speaks AMQP 1.0. The worker also needs Read, Write and Describe on {@link ResourceId#positionsTopic},
 * which has one partition and {@link Topics#stateSettings}.
 *
 * @param address the {@link AddressTemplate} of each table that has none in {@code addresses}
 * @param addresses templates by topic
 * @param maxMessageBytes a record whose key and value are larger is bad, and is never sent
 * @param acceptGap any text. Each new value ends the gaps that the sink has at that time.
 */
public record AmqpSink(
        Endpoint endpoint,
        String address,
        Map<String, String> addresses,
        AddressType addressType,
        @Nullable Integer maxMessageBytes,
        @Nullable String acceptGap)
        implements SinkDestination {

    public enum AddressType {
        Queue,
        Topic
    }

    public AddressTemplate template(String topic) {
        return new AddressTemplate(addresses.getOrDefault(topic, address));
    }
}
