package dev.continuo.operator.source;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.api.SourceSpec;
import dev.continuo.api.SourceTopics;
import dev.continuo.operator.Obstacle;
import dev.continuo.operator.spec.Periods;
import dev.continuo.operator.spec.Sizes;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.operator.worker.SecretMount;
import dev.continuo.operator.worker.Surroundings;
import dev.continuo.protocol.Adoption;
import dev.continuo.protocol.CopyOptions;
import dev.continuo.protocol.DebeziumOptions;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.SourceDatabase;
import dev.continuo.protocol.TableRules;
import dev.continuo.protocol.TopicPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Translates a source's spec into its worker's config, and refuses what the API server cannot check. */
final class SourceConfigs {
    private static final String HASH_KEY = "key";

    private final SourceSpec spec;
    private final SourceNames names;
    private final DatabaseAccess access;
    private final SourceDatabase database;
    private final @Nullable SecretMount hashKey;

    SourceConfigs(SourceSpec spec, SourceNames names, Surroundings around) {
        this.spec = spec;
        this.names = names;
        access = DatabaseAccess.of(names.kind().endpoint(), around.secretHasKey());
        SourceDatabase given = names.kind().database(access);
        database = spec.adopt() != null && given instanceof SourceConfig.Postgres postgres
                ? postgres.adopting(Adoption.of(spec.adopt().offsets(), names.prefix()))
                : given;
        hashKey = spec.hashKeySecret() == null ? null : SecretMount.of("hash-key", spec.hashKeySecret(), HASH_KEY);
    }

    SourceConfig toRun(TableEntries entries) {
        DebeziumOptions debezium = new DebeziumOptions(new TreeMap<>(requireNonNullElse(spec.debezium(), Map.of())));
        // Here and not only in the worker, since a refused property may hold a secret and must not reach the ConfigMap.
        String refusal = database instanceof SourceConfig.Postgres postgres
                ? debezium.refusal(postgres.reader(), format())
                : null;
        if (refusal != null) {
            throw Obstacle.blocked("DebeziumPropertyRefused", refusal);
        }
        SourceConfig config = new SourceConfig(
                database,
                entries.named(),
                names.prefix(),
                format(),
                maxEventBytes(),
                snapshot(),
                SourceConfig.OnGap.valueOf(spec.onGap().name()),
                retention(),
                debezium,
                spec.mode() == SourceSpec.Mode.Copy ? new CopyOptions(entries.queries()) : null,
                entries.selection(),
                requireNonNullElse(TableEntries.operations(spec.operations()), TableRules.Operation.ALL),
                hashKey == null ? null : hashKey.path(HASH_KEY),
                topicPolicy(),
                limits(),
                new SourceConfig.Tuning(spec.batchSize(), (int)
                        Periods.parse(spec.statusInterval()).toSeconds()));
        if (!config.faults().isEmpty()) {
            throw Obstacle.invalidSpec(String.join(" ", config.faults()));
        }
        return config;
    }

    /** It leaves out spec.tables and rules, so that a mistake in them cannot hold up a deletion. */
    SourceConfig toCleanUp() {
        return new SourceConfig(
                database,
                names.kind().ownTables(names.prefix()),
                names.prefix(),
                format(),
                maxEventBytes(),
                snapshot(),
                SourceConfig.OnGap.Halt,
                retention());
    }

    List<SecretMount> secrets(SourceConfig config) {
        return Stream.concat(
                        access.secrets().stream(), Stream.ofNullable(config.hashKeyFile() == null ? null : hashKey))
                .toList();
    }

    private SourceConfig.Format format() {
        return SourceConfig.Format.valueOf(spec.format().name());
    }

    private SourceConfig.Snapshot snapshot() {
        SourceSpec.Snapshot snapshot = spec.snapshot();
        return new SourceConfig.Snapshot(
                snapshot.parallelism(),
                snapshot.rowsPerSecond(),
                SourceConfig.SnapshotMode.valueOf(snapshot.mode().name()));
    }

    private TopicPolicy topicPolicy() {
        SourceTopics topics = spec.topics();
        try {
            return TopicPolicy.of(
                    TopicPolicy.Cleanup.valueOf(topics.cleanup().name()),
                    period(topics.history()),
                    period(topics.eraseWithin()));
        } catch (IllegalArgumentException e) {
            throw Obstacle.invalidSpec(String.valueOf(e.getMessage()));
        }
    }

    private SourceConfig.Limits limits() {
        SourceSpec.Limits limits = spec.limits();
        if (limits == null) {
            return SourceConfig.Limits.NONE;
        }
        Duration duration = period(limits.duration());
        return new SourceConfig.Limits(limits.events(), duration == null ? null : duration.toSeconds());
    }

    private SourceConfig.Retention retention() {
        String dropSlotAt = spec.retention().dropSlotAt();
        return new SourceConfig.Retention(
                Sizes.bytes(spec.retention().warnAt()), dropSlotAt == null ? null : Sizes.bytes(dropSlotAt));
    }

    private int maxEventBytes() {
        return Math.toIntExact(Sizes.bytes(spec.topics().maxEventSize()));
    }

    private static @Nullable Duration period(@Nullable String text) {
        return text == null ? null : Periods.parse(text);
    }
}
