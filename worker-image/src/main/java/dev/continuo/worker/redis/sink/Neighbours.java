package dev.continuo.worker.redis.sink;

import dev.continuo.protocol.Json;
import dev.continuo.protocol.KeyTemplate;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.redis.Reply;
import dev.continuo.worker.runtime.ProblemException;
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

    /** Two sinks that register at once both halt at their next look. */
    void register(Target target) {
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
        servers.call(
                "HSET",
                OwnKeys.TEMPLATES,
                field(target.topic().name()),
                Json.write(new Entry(
                        VERSION,
                        target.name(),
                        target.table(),
                        target.persists() || target.table().ttlSeconds() > 0)));
    }

    private String field(String topic) {
        return sink + ":" + topic;
    }
}
