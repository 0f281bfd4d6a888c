package dev.continuo.protocol;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A Redis destination: one primary with its replicas, or some nodes of a Redis Cluster.
 *
 * @param tables by topic, one for each of the sink's
 * @param batchSize the most records in one atomic write
 * @param multiExec false writes with a script. Absent is true, except in a cluster.
 * @param allowEviction the user accepts that Redis may drop the sink's keys
 */
public record RedisSink(
        Endpoint endpoint,
        int database,
        Map<String, Table> tables,
        int batchSize,
        @Nullable Boolean multiExec,
        boolean allowEviction)
        implements SinkDestination {

    public static final int DEFAULT_BATCH_SIZE = 2000;

    public RedisSink(Endpoint endpoint, Map<String, Table> tables) {
        this(endpoint, 0, tables, DEFAULT_BATCH_SIZE, null, false);
    }

    public enum Type {
        String,
        Hash,
        List,
        SortedSet,
        Stream;

        /** Whether a key gets an entry for each change, and so holds no image of a row. */
        public boolean appends() {
            return this == List || this == Stream;
        }

        /** Whether each row has a key to itself. */
        public boolean keyPerRow() {
            return this == String || this == Hash;
        }
    }

    /**
     * @param key a {@link KeyTemplate}; absent for the type's default
     * @param score a sorted set's column
     * @param member a sorted set's template; absent for the row's key
     * @param pushLeft a list gets LPUSH in place of RPUSH
     * @param ttlSeconds 0 for none
     */
    public record Table(
            Type type,
            @Nullable String key,
            @Nullable String score,
            @Nullable String member,
            boolean pushLeft,
            long ttlSeconds) {

        public Table(Type type, @Nullable String key) {
            this(type, key, null, null, false, 0);
        }

        /** @throws IllegalArgumentException with a message for the user */
        public KeyTemplate keys(TableName name) {
            String usual = type.keyPerRow() ? "${schema}.${table}:${key}" : "${schema}.${table}";
            return KeyTemplate.parse(key == null ? usual : key, name);
        }

        /** @throws IllegalArgumentException likewise */
        public KeyTemplate members(TableName name) {
            return KeyTemplate.parse(member == null ? "${key}" : member, name);
        }
    }

    /** Tables may share a list or a stream, since no entry takes the place of another. */
    public static boolean collide(Type type, KeyTemplate keys, Type otherType, KeyTemplate otherKeys) {
        return !(type == otherType && type.appends()) && keys.overlaps(otherKeys);
    }
}
