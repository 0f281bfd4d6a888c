package dev.continuo.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A sink's Redis destination. */
public record SinkRedis(
        @JsonPropertyDescription(
                "Each is host or host:port: a primary and its replicas, or some nodes of a Redis Cluster.")
        @Required
        @Size(min = 1, max = Api.MAX_HOSTS)
        List<@Pattern(Api.HOST) @Size(max = 260) String> hosts,

        @JsonPropertyDescription("The database's number.") @Default("0") @Min(0) @Max(Integer.MAX_VALUE)
        Integer database,

        @JsonPropertyDescription(
                "A Secret of this namespace, for an ACL user. With requirepass, the user's name is `default`. Leave it out where the server asks for no login.")
        @Pattern(Api.OBJECT_NAME)
        @Size(max = 253)
        @Nullable
        String credentialsSecret,

        @JsonPropertyDescription("The keys to read in credentialsSecret.") @Default("{}")
        CredentialsKeys credentialsKeys,

        @JsonPropertyDescription("TLS to the destination.") @Default("{}")
        DirectTls tls,

        @JsonPropertyDescription(
                "String, Hash and SortedSet hold each row as it is now. List and Stream get an entry for each change.")
        @Default("Hash")
        Type type,

        @JsonPropertyDescription(
                "A template of `${schema}`, `${table}`, `${key}` and columns such as `${id}`. The default is `${schema}.${table}`, and for String and Hash `${schema}.${table}:${key}`.")
        @Size(min = 1, max = MAX_TEMPLATE)
        @Nullable
        String key,

        @JsonPropertyDescription("For SortedSet, the column that gives the score: a number, a date or a timestamp.")
        @Size(min = 1, max = MAX_TEMPLATE)
        @Nullable
        String score,

        @JsonPropertyDescription("For SortedSet, the member's template. The default is `${key}`.")
        @Size(min = 1, max = MAX_TEMPLATE)
        @Nullable
        String member,

        @JsonPropertyDescription("For List, the end that gets new entries. The default is Right.") @Nullable
        Push push,

        @JsonPropertyDescription("How long a key lives after its last write, in s, m, h or d. The default is for ever.")
        @Pattern(Api.SHORT_PERIOD)
        @Nullable
        String ttl,

        @JsonPropertyDescription(
                "Tables that are written in another way. One of another type takes only ttl from the fields above.")
        @Size(min = 1, max = Api.MAX_TABLES)
        @Nullable
        List<Table> overrides,

        @JsonPropertyDescription("The most records in one atomic write, during which Redis serves nobody else.")
        @Default("2000")
        @Min(1)
        @Max(25_000)
        Integer batchSize,

        @JsonPropertyDescription(
                "true writes with MULTI and EXEC, and false with a Lua script. The default is true, except in a Redis Cluster, which takes only the script.")
        @Nullable
        Boolean multiExec,

        @JsonPropertyDescription("Writes to a Redis whose maxmemory-policy can evict the sink's keys.")
        @Default("false")
        Boolean allowEviction)
        implements DatabaseEndpoint {

    private static final int MAX_TEMPLATE = 256;

    public record Table(
            @JsonPropertyDescription("A table that the sink applies, by its name in the source.")
            @Required
            @Pattern(Api.TABLE)
            @Size(max = 260)
            String table,

            @JsonPropertyDescription("As redis.type.") @Nullable
            Type type,

            @JsonPropertyDescription("As redis.key.") @Size(min = 1, max = MAX_TEMPLATE) @Nullable
            String key,

            @JsonPropertyDescription("As redis.score.") @Size(min = 1, max = MAX_TEMPLATE) @Nullable
            String score,

            @JsonPropertyDescription("As redis.member.") @Size(min = 1, max = MAX_TEMPLATE) @Nullable
            String member,

            @JsonPropertyDescription("As redis.push.") @Nullable
            Push push,

            @JsonPropertyDescription("As redis.ttl.") @Pattern(Api.SHORT_PERIOD) @Nullable
            String ttl) {}

    public enum Type {
        String,
        Hash,
        List,
        SortedSet,
        Stream
    }

    public enum Push {
        Left,
        Right
    }
}
