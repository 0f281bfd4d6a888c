package dev.continuo.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;

/** A sink's MySQL or MariaDB destination. */
public record SinkMySql(
        @JsonPropertyDescription("Each is host or host:port. The worker uses the one that takes writes.")
        @Required
        @Size(min = 1, max = Api.MAX_HOSTS)
        List<@Pattern(Api.HOST) @Size(max = 260) String> hosts,

        @JsonPropertyDescription("The database for the sink's offsets, and for each table whose target names no other.")
        @Required
        @Size(min = 1, max = 64)
        String database,

        @JsonPropertyDescription("A Secret of this namespace, for a user that may create and write the tables.")
        @Pattern(Api.OBJECT_NAME)
        @Size(max = 253)
        @Required
        String credentialsSecret,

        @JsonPropertyDescription("The keys to read in credentialsSecret.") @Default("{}")
        CredentialsKeys credentialsKeys,

        @JsonPropertyDescription("TLS to the destination.") @Default("{}")
        DatabaseTls tls)
        implements DatabaseEndpoint {}
