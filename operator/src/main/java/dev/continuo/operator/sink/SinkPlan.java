package dev.continuo.operator.sink;

import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import dev.continuo.api.CdcSink;
import dev.continuo.api.OnCall;
import dev.continuo.api.SinkSpec;
import dev.continuo.api.SourceSpec;
import dev.continuo.operator.Obstacle;
import dev.continuo.operator.destination.DestinationKind;
import dev.continuo.operator.kafka.Grant;
import dev.continuo.operator.kafka.TopicSpec;
import dev.continuo.operator.spec.Sizes;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.operator.worker.Surroundings;
import dev.continuo.operator.worker.WorkerId;
import dev.continuo.operator.worker.WorkerPlan;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.Topics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/** Turns a sink's spec into its workers' plan, and refuses what the API server cannot check. */
final class SinkPlan {
    private SinkPlan() {}

    static WorkerPlan of(CdcSink sink, Feed feed, Surroundings around) {
        DestinationKind kind = DestinationKind.of(sink);
        DatabaseAccess database = DatabaseAccess.of(kind.endpoint(), around.secretHasKey());
        List<DestinationKind.Applied> applied = tables(sink.getSpec(), kind, feed);
        List<SinkConfig.Table> tables =
                applied.stream().map(DestinationKind.Applied::config).toList();
        SinkSpec spec = sink.getSpec();
        String letters = deadLetterTopic(sink);
        SinkConfig config = new SinkConfig(
                kind.destination(database, applied),
                feed.schemaTopic(),
                tables,
                new SinkConfig.Writing(
                        SinkConfig.WriteMode.valueOf(spec.writeMode().name()),
                        SinkConfig.Deletes.valueOf(spec.deletes().name()),
                        spec.createTables(),
                        spec.metadataColumns()),
                letters == null ? null : new SinkConfig.DeadLetters(letters, OnCall.REPLAY.valueOn(sink)),
                feed.whole() ? new SinkConfig.Finish(spec.createIndexes()) : null);

        List<Grant> grants = new ArrayList<>(kind.grants());
        SourceSpec source = feed.source() == null ? null : feed.source().getSpec();
        List<TopicSpec> topics = new ArrayList<>();
        kind.topics()
                .forEach(topic -> topics.add(
                        source == null
                                ? topic
                                : topic.withReplicationFactor(source.topics().replicationFactor())));
        Stream.concat(tables.stream().map(SinkConfig.Table::topic), Stream.of(feed.schemaTopic()))
                .forEach(topic -> grants.add(Grant.topic(topic, READ, DESCRIBE, DESCRIBE_CONFIGS)));
        grants.add(new Grant(ResourceType.GROUP, WorkerId.of(sink).resource().sinkGroup(), List.of(READ)));
        if (letters != null) {
            grants.add(Grant.topic(letters, READ, WRITE, DESCRIBE));
            topics.add(letterTopic(letters, source));
        }
        return new WorkerPlan(
                WorkerPlan.runOrSuspend(sink),
                sink.getSpec().replicas(),
                null,
                config,
                database.secrets(),
                topics,
                grants);
    }

    static @Nullable String deadLetterTopic(CdcSink sink) {
        return sink.getSpec().onBadRecord() == SinkSpec.OnBadRecord.DeadLetter
                ? WorkerId.of(sink).resource().qualified() + ".continuo-dead-letters"
                : null;
    }

    /** A letter is a whole event, so its topic follows the source's in size and copies. */
    private static TopicSpec letterTopic(String name, @Nullable SourceSpec source) {
        int maxEventBytes = source == null
                ? Topics.DEFAULT_MAX_EVENT_BYTES
                : Math.toIntExact(Sizes.bytes(source.topics().maxEventSize()));
        return new TopicSpec(
                name,
                1,
                source == null ? null : source.topics().replicationFactor(),
                SinkConfig.DeadLetters.topicSettings(maxEventBytes),
                Set.of(),
                true);
    }

    private static List<DestinationKind.Applied> tables(SinkSpec spec, DestinationKind kind, Feed feed) {
        Map<TableName, String> topics = new HashMap<>();
        feed.topics().forEach(entry -> topics.put(TableName.parse(entry.table()), entry.topic()));
        List<SinkSpec.Table> entries = spec.tables() != null
                ? spec.tables()
                : feed.topics().stream()
                        .map(entry -> new SinkSpec.Table(entry.table(), null, null))
                        .toList();

        List<String> names = entries.stream().map(SinkSpec.Table::name).toList();
        Map<String, DestinationKind.Applied> byTopic = new TreeMap<>();
        Map<TableName, TableName> byTarget = new HashMap<>();
        for (SinkSpec.Table entry : entries) {
            TableName table = feed.table(entry.name(), names);
            String topic = topics.get(table);
            if (topic == null) {
                throw Obstacle.blocked(
                        "TableNotCaptured",
                        "The CdcSource " + spec.source() + " does not capture " + table
                                + ". Add the table there, or remove it here.");
            }
            TableName target = kind.target(table, entry.target());
            SinkConfig.Table config = new SinkConfig.Table(
                    topic, target, new TreeMap<>(Objects.requireNonNullElse(entry.columnTypes(), Map.of())));
            if (byTopic.put(topic, new DestinationKind.Applied(table, entry, config)) != null) {
                throw Obstacle.invalidSpec("The table " + table + " is listed twice.");
            }
            TableName other = byTarget.put(target, table);
            if (other != null) {
                throw Obstacle.invalidSpec("The tables " + other + " and " + table + " would both be written to "
                        + target + ". Give one of them another target in spec.tables.");
            }
        }
        return List.copyOf(byTopic.values());
    }
}
