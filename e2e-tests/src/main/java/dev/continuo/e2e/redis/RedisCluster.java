package dev.continuo.e2e.redis;

import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.util.JedisClusterCRC16;

/** A real Redis Cluster of three primaries, with a third of the slots each. */
public final class RedisCluster implements AutoCloseable {
    public static final int SLOTS = 16_384;
    private static final int NODES = 3;

    private final List<RedisServer> nodes = new ArrayList<>();
    private final List<Integer> busPorts = new ArrayList<>();

    public RedisCluster() {
        for (int i = 0; i < NODES; i++) {
            startNode().call("CLUSTER", "ADDSLOTSRANGE", i * SLOTS / NODES, (i + 1) * SLOTS / NODES - 1);
        }
        meet();
    }

    /** It has no slot. */
    public RedisServer addNode() {
        RedisServer node = startNode();
        meet();
        return node;
    }

    private RedisServer startNode() {
        int busPort = Network.freePort();
        RedisServer node = RedisServer.start(
                "cluster-enabled yes",
                "cluster-port " + busPort,
                "cluster-announce-ip " + Network.HOST,
                "cluster-allow-replica-migration no");
        node.call("CLUSTER", "SET-CONFIG-EPOCH", nodes.size() + 1);
        nodes.add(node);
        busPorts.add(busPort);
        return node;
    }

    private void meet() {
        for (int i = 0; i < nodes.size(); i++) {
            for (RedisServer other : nodes.subList(0, i)) {
                other.call("CLUSTER", "MEET", Network.HOST, nodes.get(i).port(), busPorts.get(i));
            }
        }
        awaitWhole();
    }

    public void awaitWhole() {
        for (RedisServer node : nodes) {
            Wait.until("the cluster to be whole", () -> {
                String known = node.call("CLUSTER", "NODES").toString();
                return node.call("CLUSTER", "INFO").toString().contains("cluster_state:ok")
                        && nodes.stream().allMatch(other -> known.contains(id(other)));
            });
        }
    }

    public List<RedisServer> nodes() {
        return List.copyOf(nodes);
    }

    /** Runs the command where its key is, unless that key's slot is on its way. */
    public Object call(String command, String key, Object... parts) {
        return owner(slot(key))
                .call(command, Stream.concat(Stream.of(key), Stream.of(parts)).toArray());
    }

    public static int slot(String key) {
        return JedisClusterCRC16.getSlot(key);
    }

    public RedisServer owner(int slot) {
        for (Object one : nodes.get(0).list("CLUSTER", "SLOTS")) {
            List<?> range = (List<?>) one;
            if ((Long) range.get(0) <= slot && slot <= (Long) range.get(1)) {
                long port = (Long) ((List<?>) range.get(2)).get(1);
                return nodes.stream()
                        .filter(node -> node.port() == port)
                        .findFirst()
                        .orElseThrow();
            }
        }
        throw new IllegalStateException("No node has slot " + slot);
    }

    /** Moves the slot's keys as redis-cli does, and leaves the move open. */
    public void beginMove(int slot, RedisServer to) {
        RedisServer from = owner(slot);
        to.call("CLUSTER", "SETSLOT", slot, "IMPORTING", id(from));
        from.call("CLUSTER", "SETSLOT", slot, "MIGRATING", id(to));
        for (Object key : from.list("CLUSTER", "GETKEYSINSLOT", slot, Integer.MAX_VALUE)) {
            from.call("MIGRATE", Network.HOST, to.port(), key, 0, Wait.DEADLINE.toMillis());
        }
    }

    public void endMove(int slot, RedisServer to) {
        Stream.concat(Stream.of(to), nodes.stream())
                .forEach(node -> node.call("CLUSTER", "SETSLOT", slot, "NODE", id(to)));
    }

    private static String id(RedisServer node) {
        return node.call("CLUSTER", "MYID").toString();
    }

    @Override
    public void close() {
        nodes.forEach(RedisServer::close);
    }
}
