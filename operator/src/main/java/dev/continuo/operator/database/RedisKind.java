package dev.continuo.operator.database;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.api.SourceRedis;
import dev.continuo.operator.spec.TableNames;
import dev.continuo.operator.status.Figures;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.protocol.RedisSource;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SourceConfig;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Redis, whose streams and sets of keys are the tables. */
record RedisKind(SourceRedis endpoint, ResourceId id) implements SourceKind {
    @Override
    public String title() {
        return "Redis";
    }

    @Override
    public RedisSource database(DatabaseAccess access) {
        // Sorted, so that reordering them restarts nothing.
        return new RedisSource(
                access.endpoint(),
                endpoint.database(),
                streams(),
                requireNonNullElse(endpoint.keys(), List.<SourceRedis.Keys>of()).stream()
                        .map(keys -> new RedisSource.Keys(keys.name(), keys.pattern()))
                        .sorted(Comparator.comparing(RedisSource.Keys::name))
                        .toList());
    }

    @Override
    public TableNames tableNames() {
        return TableNames.QUALIFIED;
    }

    @Override
    public List<SourceConfig.Table> ownTables(String topicPrefix) {
        return database(DatabaseAccess.of(endpoint, (secret, key) -> true)).tables(topicPrefix);
    }

    @Override
    public @Nullable Leftovers leftovers() {
        if (streams().isEmpty()) {
            return null;
        }
        return new Leftovers(
                "Group",
                "the consumer group " + id.qualified() + " of " + Figures.firstFew(streams())
                        + Leftovers.where(endpoint.database(), endpoint),
                "Trimming that waits for every group stops at it. Remove it from each stream with XGROUP DESTROY.",
                List.of(),
                true);
    }

    private List<String> streams() {
        return requireNonNullElse(endpoint.streams(), List.<String>of()).stream()
                .sorted()
                .toList();
    }
}
