package dev.continuo.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A sink's AMQP destination. */
public record SinkAmqp(
        @JsonPropertyDescription(
                "One broker and its standbys, each host or host:port. The port is 5672, or 5671 with TLS. The worker uses the first that lets it in.")
        @Required
        @Size(min = 1, max = Api.MAX_HOSTS)
        List<@Pattern(Api.HOST) @Size(max = 260) String> hosts,

        @JsonPropertyDescription(
                "A Secret of this namespace, for a SASL login. Without it the worker is anonymous, or known by its certificate.")
        @Pattern(Api.OBJECT_NAME)
        @Size(max = 253)
        @Nullable
        String credentialsSecret,

        @JsonPropertyDescription("The keys to read in credentialsSecret.") @Default("{}")
        CredentialsKeys credentialsKeys,

        @JsonPropertyDescription("TLS to the broker.") @Default("{}")
        DirectTls tls,

        @JsonPropertyDescription(
                "Where each change goes. {schema}, {table} and {operation} are filled in. The default is {schema}.{table}.")
        @Size(min = 1, max = 255)
        @Nullable
        String address,

        @JsonPropertyDescription("Another address for some tables, by their names.")
        @Size(max = Api.MAX_TABLES)
        @Nullable
        Map<String, String> addresses,

        @JsonPropertyDescription(
                "What the worker asks the addresses to be. A topic keeps a message only for the subscriptions that it has then.")
        @Default("Queue")
        AddressType addressType,

        @JsonPropertyDescription(
                "A record whose key and value are larger, in Ki or Mi up to 512Mi, is a bad record and is never sent. The default leaves it to the broker.")
        @Pattern("^[1-9][0-9]{0,5}(Ki|Mi)$")
        @Size(max = 8)
        @Nullable
        String maxMessageSize)
        implements DatabaseEndpoint {

    public enum AddressType {
        Queue,
        Topic
    }
}
