package dev.continuo.worker.redis.sink;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.Digest;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.KeyTemplate;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sink.Topic;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Where one topic goes, as its shapes stand.
 *
 * @param persists the table has lost its TTL, which its keys would keep through further writes
 */
record Target(
        Topic topic,
        TableName name,
        RedisSink.Table table,
        SchemaHistory history,
        boolean ignoresDeletes,
        boolean persists) {

    static Target of(SinkConfig config, Topic topic, SchemaHistory history, Neighbours neighbours) {
        RedisSink.Table table =
                requireNonNull(((RedisSink) config.destination()).tables().get(topic.name()));
        return new Target(
                topic,
                requireNonNull(config.targets().get(topic.name())),
                table,
                history,
                config.writing().deletes() == SinkConfig.Deletes.Ignore,
                table.ttlSeconds() == 0 && neighbours.hadTtl(topic.name()));
    }

    RedisSink.Type type() {
        return table.type();
    }

    KeyTemplate keys() {
        return table.keys(name);
    }

    /** Every name under which a field may have been written. */
    SortedSet<String> fields() {
        return history.shapes().stream()
                .flatMap(shape -> shape.columns().stream())
                .flatMap(column -> SchemaHistory.trail(column).stream())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /**
     * When this changes, the topic is applied again from its start. A rename counts, since the source sends no row again
     * for it and Redis has no statement that renames a field. So does the end of a TTL, which brings back the keys that it took.
     */
    String form() {
        List<String> renames = history.shapes().stream()
                .filter(shape -> type().keyPerRow())
                .flatMap(shape -> shape.columns().stream())
                .filter(column -> SchemaHistory.trail(column).size() > 1)
                .map(column -> Json.text(SchemaHistory.trail(column)))
                .distinct()
                .sorted()
                .toList();
        return Digest.of(Json.write(List.of(
                type(),
                keys().parts(),
                table.members(name).parts(),
                requireNonNullElse(table.score(), ""),
                renames,
                persists && !type().appends())));
    }
}
