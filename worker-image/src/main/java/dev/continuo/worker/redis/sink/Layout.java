package dev.continuo.worker.redis.sink;

import dev.continuo.protocol.Digest;
import dev.continuo.worker.runtime.Host;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * Which primary holds which keys. Each shard has an anchor: one of its slots, which holds the marks for all of them. A
 * server that is no cluster is one shard.
 */
final class Layout {
    static final int SLOTS = 16_384;

    private final List<Integer> anchors;
    private final List<Host> hosts;
    private final int[] shardOfSlot;
    private final String digest;

    private Layout(List<Integer> anchors, List<Host> hosts, int[] shardOfSlot) {
        this.anchors = anchors;
        this.hosts = hosts;
        this.shardOfSlot = shardOfSlot;
        digest = Digest.of(anchors + Arrays.toString(shardOfSlot));
    }

    static Layout of(Host only) {
        return new Layout(List.of(OwnKeys.NO_SLOT), List.of(only), new int[0]);
    }

    /**
     * A shard keeps an anchor that it has. Otherwise it takes its highest slot, which redis-cli moves last.
     *
     * @param owners of each slot
     */
    static Layout of(List<Host> owners, Collection<Integer> earlierAnchors) {
        Map<Host, Integer> anchorOf = new HashMap<>();
        for (int slot = 0; slot < SLOTS; slot++) {
            anchorOf.put(owners.get(slot), slot);
        }
        earlierAnchors.stream().sorted().forEach(slot -> anchorOf.put(owners.get(slot), slot));
        List<Integer> anchors = anchorOf.values().stream().sorted().toList();
        List<Host> hosts = anchors.stream().map(owners::get).toList();
        return new Layout(
                anchors, hosts, owners.stream().mapToInt(hosts::indexOf).toArray());
    }

    /** In the order of the shards. */
    List<Integer> anchors() {
        return anchors;
    }

    List<Host> hosts() {
        return hosts;
    }

    int shards() {
        return hosts.size();
    }

    int shardOf(byte[] key) {
        return hosts.size() == 1 ? 0 : shardOfSlot[JedisClusterCRC16.getSlot(key)];
    }

    /** Changes when a slot moves, and not at a failover. */
    String digest() {
        return digest;
    }
}
