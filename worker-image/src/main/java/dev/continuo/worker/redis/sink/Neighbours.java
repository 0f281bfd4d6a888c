package dev.continuo.worker.redis.sink;

import dev.continuo.protocol.Json;
import dev.continuo.protocol.KeyTemplate;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.redis.Reply;
import dev.continuo.worker.runtime.ProblemException;
import java.util.Arrays;
import java.util.List;

/** The templates of all sinks that have written to this Redis, so that no sink overwrites the keys of another. */
record Neighbours(Servers servers, ResourceId sink) {
    private static final int VERSION = 1;

    /** @param hadTtl whether any of the table's keys may have one */
    record Entry(int version, TableName name, RedisSink.Table table, boolean hadTtl) {}

    boolean hadTtl(String topic) {
        Reply own = servers.call("HGET", OwnKeys.TEMPLATES, field(topic));
        return !own.isNil() && Json.read(own.bytes(), Entry.class).hadTtl();
    }

    /** It looks again after it has written, so of two sinks that register at once, at least one steps back. */
    void register(Target target) {
        requireApart(target);
        String field = field(target.topic().name());
        boolean hadTtl = target.persists() || target.table().ttlSeconds() > 0;
        byte[] entry = Json.write(new Entry(VERSION, target.name(), target.table(), hadTtl));
        Reply before = servers.call("HGET", OwnKeys.TEMPLATES, field);
        if (!before.isNil() && Arrays.equals(before.bytes(), entry)) {
            return;
        }
        servers.call("HSET", OwnKeys.TEMPLATES, field, entry);
        try {
            requireApart(target);
        } catch (ProblemException collision) {
            if (before.isNil()) {
                servers.call("HDEL", OwnKeys.TEMPLATES, field);
            } else {
                servers.call("HSET", OwnKeys.TEMPLATES, field, before.bytes());
            }
            throw collision;
        }
    }

    private void requireApart(Target target) {
        KeyTemplate keys = target.keys();
        List<Reply> all = servers.call("HGETALL", OwnKeys.TEMPLATES).items();
        for (int i = 0; i < all.size(); i += 2) {
            String owner = all.get(i).text();
            if (owner.startsWith(field(""))) {
                continue;
            }
            Entry other = Json.read(all.get(i + 1).bytes(), Entry.class);
            if (other.version() != VERSION
                    || RedisSink.collide(
                            target.type(),
                            keys,
                            other.table().type(),
                            other.table().keys(other.name()))) {
                throw new ProblemException(Problem.blocked(
                        "KeyCollision",
                        "Table " + target.name() + " could overwrite the Redis keys of another sink. Give it another"
                                + " template. If that sink no longer writes them, run HDEL " + OwnKeys.TEMPLATES + " "
                                + owner + " in Redis."));
            }
        }
    }

    private String field(String topic) {
        return sink + ":" + topic;
    }
}
