package dev.continuo.worker.postgres.source;

import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.source.CheckpointLog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The checkpoint's entry for what is known of topics that a connector wrote first.
 *
 * @param uncompared tables whose topics have not been made whole since
 * @param expired by topic, how many records were gone from its start when it last was
 */
record Adopted(int version, List<TableName> uncompared, Map<String, Long> expired) {
    static final String KEY = "adopted";
    static final Adopted NONE = of(List.of());

    static Adopted of(List<TableName> tables) {
        return new Adopted(CheckpointLog.VERSION, tables, Map.of());
    }

    Adopted whole(SourceConfig.Table table, long expiredBefore) {
        Map<String, Long> now = new HashMap<>(expired);
        now.put(table.topic(), expiredBefore);
        return new Adopted(
                version,
                uncompared.stream().filter(name -> !name.equals(table.name())).toList(),
                now);
    }

    /** Whether the topic has lost records that it was known to need. */
    boolean hasShrunk(SourceConfig.Table table, long expiredNow) {
        return !uncompared.contains(table.name()) && expiredNow != expired.getOrDefault(table.topic(), 0L);
    }
}
