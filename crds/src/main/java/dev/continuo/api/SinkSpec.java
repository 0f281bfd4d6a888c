package dev.continuo.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.model.annotation.SpecReplicas;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The API server fills in each default, so a field that has one is never null. */
@ValidationRule(value = "self.source == oldSelf.source", message = "source cannot be changed", fieldPath = ".source")
@ValidationRule(
        value = SinkSpec.KINDS + ".exists_one(given, given)",
        message = "give exactly one of postgres, mysql, redis and amqp")
@ValidationRule(
        value = SinkSpec.KINDS + " == " + SinkSpec.OLD_KINDS,
        message = "the kind of destination cannot be changed")
public record SinkSpec(
        @JsonPropertyDescription(
                "A CdcSource of this namespace, or namespace/name of one that is shared with it. Cannot be changed.")
        @Required
        @Pattern(Api.SOURCE_REFERENCE)
        @Size(max = Api.MAX_REFERENCE_LENGTH)
        String source,

        @JsonPropertyDescription("A PostgreSQL destination. Give exactly one destination. Its kind cannot be changed.")
        @Nullable
        Postgres postgres,

        @JsonPropertyDescription("A MySQL or MariaDB destination.") @Nullable
        SinkMySql mysql,

        @JsonPropertyDescription("A Redis destination.") @Nullable
        SinkRedis redis,

        @JsonPropertyDescription("An event broker that speaks AMQP 1.0.") @Nullable
        SinkAmqp amqp,

        @JsonPropertyDescription("The tables to apply. The default is all of the source's.")
        @Size(min = 1, max = Api.MAX_TABLES)
        @Nullable
        List<Table> tables,

        @JsonPropertyDescription(
                "Upsert keeps one row for each key. Append adds a row for each change, with the metadata columns.")
        @Default("Upsert")
        WriteMode writeMode,

        @JsonPropertyDescription(
                "Hard removes the row. Soft keeps its values and sets _continuo_deleted. Ignore leaves it as it is.")
        @Default("Hard")
        Deletes deletes,

        @JsonPropertyDescription(
                "Makes and alters the target tables. Without it, a table that does not fit halts and gives the SQL.")
        @Default("true")
        Boolean createTables,

        @JsonPropertyDescription("After a one-off copy is loaded, makes the source's secondary indexes.")
        @Default("false")
        Boolean createIndexes,

        @JsonPropertyDescription(
                "Adds columns for source time, processing time, operation, deleted, partition and offset.")
        @Default("false")
        Boolean metadataColumns,

        @JsonPropertyDescription(
                "Halt stops the record's partition. DeadLetter sends the record to a topic with its cause, and goes on.")
        @Default("Halt")
        OnBadRecord onBadRecord,

        @JsonPropertyDescription("Workers that share the topics' partitions.")
        @SpecReplicas
        @Default("1")
        @Min(0)
        @Max(64)
        Integer replicas,

        @JsonPropertyDescription("Stops the writes. Resume within the source's topics.history.") @Default("false")
        Boolean suspend,

        @JsonPropertyDescription("The workers' pods.") @Default("{}")
        WorkerSpec worker)
        implements PipelineSpec {
    static final String KINDS = "[has(self.postgres), has(self.mysql), has(self.redis), has(self.amqp)]";
    static final String OLD_KINDS =
            "[has(oldSelf.postgres), has(oldSelf.mysql), has(oldSelf.redis), has(oldSelf.amqp)]";

    public record Postgres(
            @JsonPropertyDescription("Each is host or host:port. The worker uses the one that is the primary.")
            @Required
            @Size(min = 1, max = Api.MAX_HOSTS)
            List<@Pattern(Api.HOST) @Size(max = 260) String> hosts,

            @JsonPropertyDescription("The database's name.") @Required @Size(min = 1, max = 63)
            String database,

            @JsonPropertyDescription("A Secret of this namespace, for a role that may create and write the tables.")
            @Required
            @Pattern(Api.OBJECT_NAME)
            @Size(max = 253)
            String credentialsSecret,

            @JsonPropertyDescription("The keys to read in credentialsSecret.") @Default("{}")
            CredentialsKeys credentialsKeys,

            @JsonPropertyDescription("TLS to the database.") @Default("{}")
            DatabaseTls tls,

            @JsonPropertyDescription(
                    "The schema to write to, without quotes. The default is each table's schema in the source.")
            @Size(min = 1, max = 63)
            @Nullable
            String schema)
            implements DatabaseEndpoint {}

    public record Table(
            @JsonPropertyDescription("A table of the source.") @Required @Pattern(Api.TABLE) @Size(max = 260)
            String name,

            @JsonPropertyDescription(
                    "The table in the destination, as table or schema.table. The default is the same name.")
            @Pattern(Api.TABLE)
            @Size(max = 260)
            @Nullable
            String target,

            @JsonPropertyDescription("A type in the destination for some columns, by their names.")
            @Size(max = Api.MAX_COLUMNS)
            @Nullable
            Map<String, String> columnTypes) {}

    public enum WriteMode {
        Upsert,
        Append
    }

    public enum Deletes {
        Hard,
        Soft,
        Ignore
    }

    public enum OnBadRecord {
        Halt,
        DeadLetter
    }
}
