package dev.continuo.e2e.destination;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.redis.RedisServer;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.SinkConfig;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** One primary, with hashes for the state and a list for the log. */
class RedisSinkContractIT extends SinkContract {
    private Redis redis;

    @Override
    protected Subject start(Pipeline pipeline) {
        redis = new Redis(pipeline, RedisServer.start("appendonly yes", "appendfsync no"));
        return redis;
    }

    /** Without an order, it follows the contract's steps. */
    @Test
    void oldRowsFollowARenameAndANewDefaultAndANullRemovesItsField() {
        Database source = redis.pipeline().source();
        source.execute("INSERT INTO items VALUES (6001, 1, 'old')");
        awaitHash(6001, Map.of("id", "6001", "version", "1", "note", "old"));
        source.execute(
                "ALTER TABLE items RENAME note TO remark",
                "ALTER TABLE items ADD n int DEFAULT 7",
                "INSERT INTO items VALUES (6002, 1, 'new', 8)");
        awaitHash(6001, Map.of("id", "6001", "version", "1", "remark", "old", "n", "7"));
        awaitHash(6002, Map.of("id", "6002", "version", "1", "remark", "new", "n", "8"));

        source.execute("UPDATE items SET n = NULL WHERE id = 6001", "DELETE FROM items WHERE id = 6002");
        awaitHash(6001, Map.of("id", "6001", "version", "1", "remark", "old"));
        awaitHash(6002, Map.of());
        assertThat(redis.log()).hasSameSizeAs(redis.pipeline().records("log"));
    }

    private void awaitHash(long id, Map<String, String> expected) {
        Supplier<Map<Object, Object>> hash = () -> {
            List<?> pairs = redis.server().list("HGETALL", "item:" + id);
            return IntStream.range(0, pairs.size() / 2)
                    .boxed()
                    .collect(Collectors.toMap(i -> pairs.get(2 * i), i -> pairs.get(2 * i + 1)));
        };
        Wait.until(
                "item " + id + " to be " + expected,
                Wait.DEADLINE,
                () -> hash.get().equals(expected),
                () -> hash.get().toString());
    }

    private record Redis(Pipeline pipeline, RedisServer server) implements Subject {
        private static final String VERSIONS = """
                local all = {}
                for _, key in ipairs(redis.call('KEYS', 'item:*')) do
                  if redis.call('TYPE', key).ok == 'hash' then all[#all + 1] = redis.call('HMGET', key, 'id', 'version') end
                end
                return all
                """;

        @Override
        public int port() {
            return server.port();
        }

        @Override
        public SinkConfig config(String address) {
            RedisSink redis = new RedisSink(
                    new Endpoint(
                            List.of(address), null, RedisServer.endpoint(server).tls()),
                    Map.of(
                            pipeline.topic("items"), new RedisSink.Table(RedisSink.Type.Hash, "item:${id}"),
                            pipeline.topic("log"), new RedisSink.Table(RedisSink.Type.List, "log")));
            return new SinkConfig(
                    redis, pipeline.schemaTopic(), pipeline.sinkConfig().tables());
        }

        @Override
        public Map<Long, Long> items() {
            return server.list("EVAL", VERSIONS, 0).stream()
                    .map(pair -> (List<?>) pair)
                    .collect(Collectors.toMap(
                            pair -> Long.valueOf(pair.get(0).toString()),
                            pair -> Long.valueOf(pair.get(1).toString())));
        }

        @Override
        public List<Long> log() {
            return server.list("LRANGE", "log", 0, -1).stream()
                    .map(event -> Json.read(event.toString(), JsonNode.class))
                    .map(event -> event.at("/after/n").asLong())
                    .toList();
        }

        @Override
        public boolean canRepeat() {
            return false;
        }

        @Override
        public void crash() {
            server.kill();
        }

        @Override
        public void restart() {
            server.restart();
        }

        @Override
        public void refuseBadRow() {
            server.call("SET", "item:" + BAD_ID, "somebody else's");
        }

        @Override
        public void acceptBadRow() {
            server.call("DEL", "item:" + BAD_ID);
        }

        @Override
        public void close() {
            server.close();
        }
    }
}
