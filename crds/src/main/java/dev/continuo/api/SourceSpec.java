package dev.continuo.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The API server fills in each default, so a field that has one is never null. */
@ValidationRule(
        value = SourceSpec.KINDS + ".exists_one(given, given)",
        message = "give exactly one of postgres, mysql, mariadb, mongodb, redis, sqlserver, oracle and db2")
@ValidationRule(
        value = SourceSpec.KINDS + " == " + SourceSpec.OLD_KINDS,
        message = "the kind of database cannot be changed")
@ValidationRule(value = "self.format == oldSelf.format", message = "format cannot be changed", fieldPath = ".format")
@ValidationRule(
        value = "self.format != 'JsonWithSchema' || has(self.postgres) && self.postgres.reader == 'Debezium'",
        message = "format JsonWithSchema needs postgres.reader Debezium",
        fieldPath = ".format")
@ValidationRule(value = "self.mode == oldSelf.mode", message = "mode cannot be changed", fieldPath = ".mode")
@ValidationRule(
        value = "self.mode == 'Copy' || !has(self.tables) || self.tables.all(table, !has(table.query))",
        message = "a table's query needs mode Copy",
        fieldPath = ".tables")
@ValidationRule(
        value = "self.mode != 'Copy' || !has(self.limits) && (!has(self.postgres) || self.postgres.reader == 'Native')",
        message = "mode Copy takes neither limits nor postgres.reader Debezium",
        fieldPath = ".mode")
@ValidationRule(
        value = "self.mode != 'Copy' || has(self.postgres) || has(self.mysql) || has(self.mariadb)",
        message = "mode Copy needs postgres, mysql or mariadb",
        fieldPath = ".mode")
@ValidationRule(
        value = "has(self.postgres) || !has(self.debezium)",
        message = "debezium is only for postgres",
        fieldPath = ".debezium")
@ValidationRule(
        value = "has(self.postgres) || !has(self.retention.dropSlotAt)",
        message = "dropSlotAt is only for postgres: no other database keeps its log for the source",
        fieldPath = ".retention.dropSlotAt")
@ValidationRule(
        value = "has(self.postgres) || has(self.mysql) || has(self.mariadb) || !has(self.tables)"
                + " || self.tables.all(table, !has(table.includeColumns) && !has(table.excludeColumns)"
                + " && !has(table.maskColumns) && !has(table.key))",
        message = "includeColumns, excludeColumns, maskColumns and key need postgres, mysql or mariadb",
        fieldPath = ".tables")
@ValidationRule(
        value = "!has(self.redis) || !has(self.tables) && !has(self.excludeTables)",
        message = "redis takes streams and keys in place of tables and excludeTables",
        fieldPath = ".redis")
@ValidationRule(
        value = "!has(self.sqlserver) && !has(self.oracle) && !has(self.db2)"
                + " || self.onGap == 'Halt' && self.snapshot.mode != 'Always' && !has(self.snapshot.rowsPerSecond)",
        message = "a preview takes none of onGap Repair, snapshot.mode Always and snapshot.rowsPerSecond")
@ValidationRule(
        value = "!has(self.adopt) || has(self.postgres)",
        message = "adopt is only for postgres: a connector of another database cannot be taken over",
        fieldPath = ".adopt")
@ValidationRule(
        value = "!has(self.adopt) || !has(self.postgres) || self.format == 'JsonWithSchema' && has(self.postgres.slot)"
                + " && has(self.postgres.publication.name) && has(self.topics.prefix)",
        message =
                "adopt needs format JsonWithSchema, and the connector's names in postgres.slot, postgres.publication.name and topics.prefix",
        fieldPath = ".adopt")
@ValidationRule(
        value = "has(self.adopt) == has(oldSelf.adopt)",
        message =
                "adopt cannot be set or unset, since it decides whose the topics are. To drop the offsets, leave adopt: {}",
        fieldPath = ".adopt")
public record SourceSpec(
        @JsonPropertyDescription(
                "A PostgreSQL database to capture. Give exactly one kind of database. The kind cannot be changed.")
        @Nullable
        SourcePostgres postgres,

        @JsonPropertyDescription("A MySQL database to capture.") @Nullable
        SourceMySql mysql,

        @JsonPropertyDescription("A MariaDB database to capture.") @Nullable
        SourceMySql mariadb,

        @JsonPropertyDescription("A MongoDB database to capture. Its collections are the tables.") @Nullable
        SourceMongo mongodb,

        @JsonPropertyDescription("Streams and keys of Redis to capture, in place of tables.") @Nullable
        SourceRedis redis,

        @JsonPropertyDescription("A SQL Server database to capture. A preview: it has not been run against a server.")
        @Nullable
        SourcePreview sqlserver,

        @JsonPropertyDescription("An Oracle database to capture. A preview: it has not been run against a server.")
        @Nullable
        SourcePreview oracle,

        @JsonPropertyDescription("A Db2 database to capture. A preview: it has not been run against a server.")
        @Nullable
        SourcePreview db2,

        @JsonPropertyDescription(
                "The tables to capture, by name or pattern. The default is every table that can be captured safely, new ones included.")
        @Size(min = 1, max = Api.MAX_TABLES)
        @Nullable
        List<SourceTable> tables,

        @JsonPropertyDescription("Names or patterns of tables that no pattern selects.")
        @Size(max = Api.MAX_TABLES)
        @Nullable
        List<@Pattern(Api.TABLE_PATTERN) @Size(max = 260) String> excludeTables,

        @JsonPropertyDescription("The changes to send of a table that names none. The default is all four.")
        @Size(min = 1, max = 4)
        @Nullable
        List<SourceTable.Operation> operations,

        @JsonPropertyDescription("A Secret of this namespace for hashed columns, with at least 16 bytes under `key`.")
        @Pattern(Api.OBJECT_NAME)
        @Size(max = 253)
        @Nullable
        String hashKeySecret,

        @JsonPropertyDescription(
                "Copy reads the tables once, with no replication rights, and is then Complete. Cannot be changed.")
        @Default("Stream")
        Mode mode,

        @JsonPropertyDescription(
                "Takes over a stopped Debezium connector's slot, publication and topics, with no snapshot. Only for postgres. Cannot be set or unset.")
        @Nullable
        SourceAdoption adopt,

        @JsonPropertyDescription("The first load of a table.") @Default("{}")
        Snapshot snapshot,

        @JsonPropertyDescription("The topics that the operator makes.") @Default("{}")
        SourceTopics topics,

        @JsonPropertyDescription(
                "Json is for CdcSink and your own consumers. JsonWithSchema is for Kafka Connect's sinks, and needs the Debezium reader. Cannot be changed.")
        @Default("Json")
        Format format,

        @JsonPropertyDescription(
                "What follows when changes may be missing. Halt waits for a CdcSnapshot. Repair sends what differs unasked, except on a different database or where it would delete over half of a table.")
        @Default("Halt")
        OnGap onGap,

        @JsonPropertyDescription("Limits on the log that PostgreSQL keeps for the slot.") @Default("{}")
        SourceRetention retention,

        @JsonPropertyDescription("Where to stop. Raise or remove a limit to go on.") @Nullable
        Limits limits,

        @JsonPropertyDescription(
                "The most events in one Kafka transaction. The default is as many as come in half a second.")
        @Min(1)
        @Max(10_000_000)
        @Nullable
        Integer batchSize,

        @JsonPropertyDescription(
                "The time between heartbeats, and between the guard's looks at catalog and topics. From 1s to 60s.")
        @Default("5s")
        @Pattern("^([1-9]|[1-5][0-9]|60)s$")
        String statusInterval,

        @JsonPropertyDescription(
                "Further properties of Debezium's PostgreSQL connector, as strings. Only those in docs/debezium.md are allowed.")
        @Size(max = 32)
        @Nullable
        Map<String, String> debezium,

        @JsonPropertyDescription(
                "Namespaces whose sinks and users may read this source's topics. Removing one revokes its access.")
        @Size(max = 100)
        @Nullable
        List<@Pattern(Api.DNS_LABEL) @Size(max = 63) String> shareWith,

        @JsonPropertyDescription(
                "Stops the capture. PostgreSQL retains its log meanwhile. With another database, resume before its log expires.")
        @Default("false")
        Boolean suspend,

        @JsonPropertyDescription("What deleting this resource removes.") @Default("{}")
        DeletionPolicy deletionPolicy,

        @JsonPropertyDescription("The worker's pod.") @Default("{}")
        WorkerSpec worker)
        implements PipelineSpec {
    static final String KINDS = "[has(self.postgres), has(self.mysql), has(self.mariadb), has(self.mongodb),"
            + " has(self.redis), has(self.sqlserver), has(self.oracle), has(self.db2)]";
    static final String OLD_KINDS =
            "[has(oldSelf.postgres), has(oldSelf.mysql), has(oldSelf.mariadb), has(oldSelf.mongodb),"
                    + " has(oldSelf.redis), has(oldSelf.sqlserver), has(oldSelf.oracle), has(oldSelf.db2)]";

    public record Limits(
            @JsonPropertyDescription("Events to send, a snapshot's too.") @Min(1) @Max(1_000_000_000_000L) @Nullable
            Long events,

            @JsonPropertyDescription("Time to load and stream, in s, m, h or d.") @Pattern(Api.SHORT_PERIOD) @Nullable
            String duration) {}

    public record Snapshot(
            @JsonPropertyDescription(
                    "Initial loads each table once. Never sends only changes. Always also sends every row again whenever the worker starts.")
            @Default("Initial")
            SnapshotMode mode,

            @JsonPropertyDescription("Connections that copy at once.") @Default("2") @Min(1) @Max(32)
            Integer parallelism,

            @JsonPropertyDescription("A limit on the rows read each second. The default is none.")
            @Min(1)
            @Max(1_000_000_000)
            @Nullable
            Long rowsPerSecond) {}

    public record DeletionPolicy(
            @JsonPropertyDescription(
                    "Delete drops the slot and the publication that the worker made, or its consumer groups in Redis. A retained slot keeps the database's log until you drop it.")
            @Default("Delete")
            SlotPolicy slot,

            @JsonPropertyDescription(
                    "Delete removes the topics that this source made, with every change, the checkpoint and the schema history. With adopt, the tables' topics always stay.")
            @Default("Retain")
            TopicsPolicy topics) {}

    public enum Mode {
        Stream,
        Copy
    }

    public enum SnapshotMode {
        Initial,
        Never,
        Always
    }

    public enum Format {
        Json,
        JsonWithSchema
    }

    public enum OnGap {
        Halt,
        Repair
    }

    public enum SlotPolicy {
        Delete,
        Retain
    }

    public enum TopicsPolicy {
        Retain,
        Delete
    }
}
