package dev.continuo.worker.postgres.source.debezium;

import dev.continuo.protocol.DebeziumOptions;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.worker.debezium.Patterns;
import dev.continuo.worker.postgres.Connector;
import dev.continuo.worker.postgres.source.CapturedTable;
import dev.continuo.worker.postgres.source.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;

/** Debezium's properties. Its own retries are off, since a reconnect inside the engine would go round the guard. */
final class DebeziumSettings {
    private DebeziumSettings() {}

    static Properties forSnapshot(SourceConfig source, Connector connector, List<Snapshot.Table> tables) {
        Properties properties = common(
                source, connector, tables.stream().map(Snapshot.Table::captured).toList());
        // Debezium would read generated columns too, which the stream lacks.
        properties.put(
                "column.include.list",
                tables.stream()
                        .map(table -> table.columns().stream()
                                .map(column -> Patterns.of(column.name()))
                                .collect(Collectors.joining(
                                        "|", Patterns.of(table.captured().name()) + "\\.(?:", ")")))
                        .collect(Collectors.joining(",")));

        properties.putAll(Map.of(
                "snapshot.mode",
                "initial_only",
                "offset.storage",
                MemoryOffsetBackingStore.class.getName(),
                // A comparison reads beside the stream, and the two engines' JMX names must differ.
                "custom.metric.tags",
                "run=snapshot",
                "snapshot.locking.mode",
                "custom",
                "snapshot.locking.mode.custom.name",
                SnapshotHooks.NAME,
                "snapshot.query.mode",
                "custom",
                "snapshot.query.mode.custom.name",
                SnapshotHooks.NAME,
                "notification.enabled.channels",
                "sink",
                "notification.sink.topic.name",
                "notifications"));
        return properties;
    }

    static Properties forStream(SourceConfig source, Connector connector, List<CapturedTable> tables) {
        Properties properties = common(source, connector, tables);
        properties.putAll(Map.of(
                "snapshot.mode", "no_data",
                "provide.transaction.metadata", "true",
                "skipped.operations", "none",
                "message.prefix.exclude.list", ".*",
                "lsn.flush.mode", "connector",
                "status.update.interval.ms", "1000"));
        if (source.format() == SourceConfig.Format.JsonWithSchema) {
            properties.putAll(Map.of(
                    "post.processors", "toast",
                    "post.processors.toast.type", "io.debezium.processors.reselect.ReselectColumnsPostProcessor",
                    "post.processors.toast.reselect.null.values", "false"));
        }
        return properties;
    }

    private static Properties common(SourceConfig source, Connector connector, List<CapturedTable> tables) {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "name", source.topicPrefix(),
                "topic.prefix", source.topicPrefix(),
                "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
                "plugin.name", "pgoutput",
                "slot.name", source.postgres().slot(),
                "publication.name", source.postgres().publication(),
                "publication.autocreate.mode", "disabled",
                "table.include.list",
                        tables.stream().map(table -> Patterns.of(table.name())).collect(Collectors.joining(","))));
        properties.putAll(Map.of(
                "database.hostname", connector.host().name(),
                "database.port", Integer.toString(connector.host().port()),
                "database.dbname", connector.database(),
                "database.user", connector.credentials().username(),
                "driver.loginTimeout", "10",
                "driver.socketTimeout", "600",
                "driver.logServerErrorDetail", "false"));
        // The driver reads the password and the keys itself, so Debezium has no secret to log.
        connector.login().forEach((name, value) -> properties.put("driver." + name, value));
        properties.putAll(Map.of("errors.max.retries", "0", "slot.max.retries", "0"));
        properties.putAll(Map.of(
                "event.converting.failure.handling.mode",
                "fail",
                "offset.storage",
                CommittedOffsets.class.getName(),
                "offset.flush.interval.ms",
                "1000",
                "record.processing.threads",
                "1",
                "poll.interval.ms",
                "10",
                "snapshot.fetch.size",
                "2048",
                "max.batch.size",
                Integer.toString(DebeziumOptions.DEFAULT_BATCH_SIZE),
                "max.queue.size",
                Integer.toString(DebeziumOptions.DEFAULT_QUEUE_SIZE),
                "max.queue.size.in.bytes",
                Integer.toString(32 << 20)));
        if (source.format() == SourceConfig.Format.Json) {
            properties.putAll(Map.of(
                    "converters", "text",
                    "text.type", TextConverter.class.getName(),
                    "include.unknown.datatypes", "true",
                    "driver.options",
                            "-c IntervalStyle=iso_8601 -c extra_float_digits=3 -c bytea_output=hex -c lc_monetary=C"));
        }
        // The worker writes tombstones and JSON itself. The rest has passed DebeziumOptions.refusal.
        properties.putAll(source.debezium().properties());
        properties.put(DebeziumOptions.TOMBSTONES, "false");
        properties.remove(DebeziumOptions.NULL_AS_DEFAULT);
        return properties;
    }
}
