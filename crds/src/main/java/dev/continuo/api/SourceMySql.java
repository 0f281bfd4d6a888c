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

/** A MySQL or MariaDB database to capture. */
public record SourceMySql(
        @JsonPropertyDescription("Each is host or host:port. The worker uses the one that takes writes.")
        @Required
        @Size(min = 1, max = Api.MAX_HOSTS)
        List<@Pattern(Api.HOST) @Size(max = 260) String> hosts,

        @JsonPropertyDescription("The database whose tables are captured. It is their schema in names and topics.")
        @Required
        @Size(min = 1, max = 64)
        String database,

        @JsonPropertyDescription("A Secret of this namespace, for a user that may read the tables and the binary log.")
        @Required
        @Pattern(Api.OBJECT_NAME)
        @Size(max = 253)
        String credentialsSecret,

        @JsonPropertyDescription("The keys to read in credentialsSecret and ownerCredentialsSecret.") @Default("{}")
        CredentialsKeys credentialsKeys,

        @JsonPropertyDescription("TLS to the database.") @Default("{}")
        DatabaseTls tls,

        @JsonPropertyDescription(
                "A Secret for the user that makes the triggers of a CdcUpgrade, where the capture user may not.")
        @Pattern(Api.OBJECT_NAME)
        @Size(max = 253)
        @Nullable
        String ownerCredentialsSecret,

        @JsonPropertyDescription(
                "The worker's server ID, which no other replica may have. The default is made from namespace and name.")
        @Min(1)
        @Max(4_294_967_295L)
        @Nullable
        Long serverId,

        @JsonPropertyDescription(
                "What follows from a date whose year, month or day is zero. Halt stops and names table and column. Null sends null: write it in quotes, since YAML reads a bare Null as no value. Keep sends a zero month or day as it is, which a MySQL sink keeps and a PostgreSQL sink refuses.")
        @Default("Halt")
        ZeroDates zeroDates,

        @JsonPropertyDescription(
                "Also captures tables whose rows a foreign key can change with no event. Only a verification finds those rows.")
        @Default("false")
        Boolean acceptCascades,

        @JsonPropertyDescription("What the schema history topic records.") @Default("{}")
        SchemaHistory schemaHistory)
        implements DatabaseEndpoint {

    public enum ZeroDates {
        Halt,
        Null,
        Keep
    }
}
