package dev.continuo.worker.redis.sink;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.RedisSink;
import dev.continuo.worker.redis.Info;
import dev.continuo.worker.runtime.Host;
import java.util.Optional;

/** Decides whether a server could drop the sink's keys. Their offsets would stay, so nothing would show the loss. */
final class Eviction {
    private Eviction() {}

    static Optional<Problem> risk(Host host, Info memory, RedisSink config) {
        String policy = memory.get("maxmemory_policy");
        boolean anyTtl = config.tables().values().stream().anyMatch(table -> table.ttlSeconds() > 0);
        boolean evicts = policy.startsWith("allkeys-") || (policy.startsWith("volatile-") && anyTtl);
        if (config.allowEviction() || memory.number("maxmemory") == 0 || !evicts) {
            return Optional.empty();
        }
        return Optional.of(Problem.blocked(
                "EvictionEnabled",
                host + " has maxmemory-policy " + policy + ", so it can drop the sink's keys and leave no trace. Set"
                        + " the policy to noeviction, or redis.allowEviction to true if this is a cache."));
    }
}
