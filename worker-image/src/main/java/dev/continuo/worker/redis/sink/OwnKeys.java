package dev.continuo.worker.redis.sink;

import dev.continuo.protocol.KeyTemplate;
import dev.continuo.protocol.ResourceId;
import org.apache.kafka.common.TopicPartition;
import redis.clients.jedis.util.JedisClusterCRC16;

/** The names of the keys that a sink keeps for itself. */
record OwnKeys(ResourceId sink) {
    /** The templates of all sinks. */
    static final String TEMPLATES = KeyTemplate.RESERVED + "templates";

    /** Stands for the anchor of a server that is no cluster. */
    static final int NO_SLOT = -1;

    /** Shows that marks may lie in the slot. */
    String anchor(int slot) {
        return in(slot, "anchor");
    }

    String mark(TopicPartition partition, int anchor) {
        return in(anchor, "offset:" + partition.topic() + ":" + partition.partition());
    }

    /** While it exists, a mend writes the topic's keys and the sink does not. */
    String mendLock(String topic, int anchor) {
        return in(anchor, "mending:" + topic);
    }

    /** All parts of a partition's ledger share a slot. */
    String ledger(String part, TopicPartition partition) {
        return named(part + ":{" + partition.topic() + ":" + partition.partition() + "}");
    }

    String outcomes() {
        return named("verifications");
    }

    String verifier() {
        return named("verifier");
    }

    private String in(int slot, String name) {
        return named(slot == NO_SLOT ? name : name + ":{" + Tags.BY_SLOT[slot] + "}");
    }

    private String named(String name) {
        return KeyTemplate.RESERVED + sink.qualified() + ":" + name;
    }

    /** For each slot, the least number that is its hash tag. */
    private static final class Tags {
        static final int[] BY_SLOT = new int[Layout.SLOTS];

        static {
            for (int tag = 1, left = BY_SLOT.length; left > 0; tag++) {
                int slot = JedisClusterCRC16.getSlot(Integer.toString(tag));
                if (BY_SLOT[slot] == 0) {
                    BY_SLOT[slot] = tag;
                    left--;
                }
            }
        }

        private Tags() {}
    }
}
