package dev.continuo.worker.preview;

import dev.continuo.protocol.SourceConfig;
import dev.continuo.worker.debezium.Patterns;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;

/** Debezium's properties. Its own retries are off, since a reconnect inside the engine would go round the guard. */
final class Settings {
    private Settings() {}

    static Properties of(SourceConfig source, Dialect dialect, Login login) {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "name", source.topicPrefix(),
                "topic.prefix", source.topicPrefix(),
                "database.hostname", login.host().name(),
                "database.port", Integer.toString(login.host().port()),
                "database.user", login.credentials().username(),
                "database.password", login.credentials().password(),
                "table.include.list",
                        source.tables().stream()
                                .map(table -> Patterns.of(table.name()))
                                .collect(Collectors.joining(",")),
                "snapshot.mode", source.snapshot().mode() == SourceConfig.SnapshotMode.Never ? "no_data" : "initial",
                "heartbeat.interval.ms", Integer.toString(source.tuning().statusIntervalSeconds() * 1000)));
        properties.putAll(Map.of(
                "errors.max.retries", "0",
                "event.processing.failure.handling.mode", "fail",
                "event.converting.failure.handling.mode", "fail",
                "skipped.operations", "none",
                "include.schema.changes", "false",
                "tombstones.on.delete", "false",
                "decimal.handling.mode", "precise",
                // As a count of nanoseconds, the year 9999 overflows.
                "time.precision.mode", "isostring",
                "max.queue.size.in.bytes", Integer.toString(16 << 20),
                "record.processing.threads", "1"));
        dialect.driverSettings(login).forEach((name, value) -> properties.put("driver." + name, value));
        properties.putAll(dialect.connectorSettings(login));
        return properties;
    }
}
