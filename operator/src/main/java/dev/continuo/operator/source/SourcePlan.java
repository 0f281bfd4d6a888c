package dev.continuo.operator.source;

import static java.util.Objects.requireNonNullElse;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import dev.continuo.api.CdcSource;
import dev.continuo.api.SourceSpec;
import dev.continuo.api.SourceStatus;
import dev.continuo.operator.Obstacle;
import dev.continuo.operator.kafka.Grant;
import dev.continuo.operator.kafka.TopicSpec;
import dev.continuo.operator.tenancy.SourceReference;
import dev.continuo.operator.worker.Surroundings;
import dev.continuo.operator.worker.WorkerPlan;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TopicPolicy;
import dev.continuo.protocol.Topics;
import dev.continuo.protocol.WorkerConfig.Intent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;

/** Turns a source's spec into its worker's plan: the config, and the topics and grants that go with it. */
final class SourcePlan {
    /** What topics.eraseWithin sets, and what must go when it does. */
    private static final Set<String> ERASE_SETTINGS =
            Set.of(TopicConfig.SEGMENT_MS_CONFIG, TopicConfig.MAX_COMPACTION_LAG_MS_CONFIG);

    private final SourceSpec spec;
    private final SourceNames names;
    private final SourceConfigs configs;
    private final Set<String> topicsInUse;
    private final Set<String> settingsInUse;

    private SourcePlan(CdcSource source, Surroundings around) {
        spec = source.getSpec();
        names = SourceNames.of(source);
        String refusal = names.refusal(around.tenant());
        if (refusal != null) {
            throw Obstacle.invalidSpec(refusal);
        }
        configs = new SourceConfigs(spec, names, around);
        topicsInUse = new HashSet<>(SourceReference.readableTopics(source));
        if (!topicsInUse.isEmpty()) {
            topicsInUse.add(names.id().checkpointTopic());
            topicsInUse.add(Topics.forHistory(names.prefix()));
        }
        settingsInUse = Set.copyOf(Optional.ofNullable(source.getStatus())
                .map(SourceStatus::topicConfig)
                .orElse(List.of()));
    }

    /** @param selected the tables that the worker last found in the database */
    static WorkerPlan toRun(CdcSource source, Collection<TableName> selected, Surroundings around) {
        SourcePlan plan = new SourcePlan(source, around);
        TableEntries entries = new TableEntries(plan.spec, plan.names, around.tenant());
        SourceConfig config = plan.configs.toRun(entries);
        List<TopicSpec> topics = captured(config, selected).stream()
                .map(table -> plan.tableTopic(config, table, entries.partitions(table.name())))
                .toList();
        return plan.worker(WorkerPlan.runOrSuspend(source), config, topics);
    }

    static WorkerPlan toCleanUp(CdcSource source, Surroundings around) {
        SourcePlan plan = new SourcePlan(source, around);
        return plan.worker(Intent.CleanUp, plan.configs.toCleanUp(), List.of());
    }

    /** The named tables, and those of {@code selected} that the config still selects. */
    static List<SourceConfig.Table> captured(SourceConfig config, Collection<TableName> selected) {
        return Stream.concat(config.tables().stream().map(SourceConfig.Table::name), selected.stream())
                .distinct()
                .flatMap(name -> config.entryFor(name).stream())
                .limit(SourceConfig.MOST_TABLES)
                .sorted(Comparator.comparing(table -> table.name().toString()))
                .toList();
    }

    private WorkerPlan worker(Intent intent, SourceConfig config, List<TopicSpec> tableTopics) {
        List<TopicSpec> topics = new ArrayList<>(tableTopics);
        for (String state : List.of(names.schemaTopic(), names.id().checkpointTopic())) {
            topics.add(stateTopic(state, Topics.stateSettings()));
        }
        String history = historyTopic(config);
        if (history != null) {
            topics.add(stateTopic(history, Topics.historySettings()));
        }
        return new WorkerPlan(intent, 1, config, null, configs.secrets(config), topics, grants(config, topics));
    }

    /** Null where there is none. A copy reads no log. */
    static @Nullable String historyTopic(SourceConfig config) {
        return config.database().schemaHistory() == null || config.copy() != null
                ? null
                : Topics.forHistory(config.topicPrefix());
    }

    private TopicSpec stateTopic(String name, Map<String, String> own) {
        Map<String, String> settings = new TreeMap<>(givenSettings());
        settings.keySet().retainAll(Set.of(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG));
        settings.putAll(own);
        return topic(name, 1, settings);
    }

    private List<Grant> grants(SourceConfig config, List<TopicSpec> topics) {
        // Only its own settings say whether an adopted topic is an image.
        List<AclOperation> operations =
                config.adopts() ? List.of(READ, WRITE, DESCRIBE, DESCRIBE_CONFIGS) : List.of(READ, WRITE, DESCRIBE);
        List<Grant> grants = new ArrayList<>();
        // By prefix, so that a new table needs no new grant where a person gives them.
        boolean byPrefix = !config.selection().patterns().isEmpty();
        String start = names.prefix() + ".";
        if (byPrefix) {
            grants.add(new Grant(
                    ResourceType.TOPIC,
                    start,
                    PatternType.PREFIXED,
                    operations,
                    AclPermissionType.ALLOW,
                    Grant.ANY_HOST));
        }
        topics.stream()
                .map(TopicSpec::name)
                .filter(topic -> !byPrefix || !topic.startsWith(start))
                .forEach(topic -> grants.add(new Grant(ResourceType.TOPIC, topic, operations)));
        grants.add(new Grant(ResourceType.TRANSACTIONAL_ID, names.id().transactionalId(), List.of(WRITE, DESCRIBE)));
        return grants;
    }

    private TopicSpec tableTopic(SourceConfig config, SourceConfig.Table table, int partitions) {
        Map<String, String> settings = new TreeMap<>(givenSettings());
        settings.putAll(Topics.tableSettings(config.topics(), table.rules().appendOnly(), config.maxEventBytes()));
        TopicSpec topic = topic(table.topic(), partitions, settings);
        if (config.adopts()) {
            return topic.onlyIfMissing();
        }
        // A table that becomes append-only through another entry must not have its image expired.
        return table.rules().appendOnly() && config.topics().cleanup() == TopicPolicy.Cleanup.Compact
                ? topic.keepingItsPolicy()
                : topic;
    }

    private TopicSpec topic(String name, int partitions, Map<String, String> settings) {
        boolean ours = topicsInUse.contains(name);
        Set<String> unset = new TreeSet<>(settingsInUse);
        if (ours) {
            unset.addAll(ERASE_SETTINGS);
        }
        unset.removeAll(settings.keySet());
        return new TopicSpec(name, partitions, spec.topics().replicationFactor(), settings, unset, ours);
    }

    private Map<String, String> givenSettings() {
        return requireNonNullElse(spec.topics().config(), Map.of());
    }
}
