package dev.continuo.e2e.destination;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.redis.RedisServer;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.SinkConfig;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** One primary, with hashes for the state and a list for the log. */
class RedisSinkContractIT extends SinkContract {
    @Override
    protected Subject start(Pipeline pipeline) {
        return new Redis(pipeline, RedisServer.start("appendonly yes", "appendfsync no"));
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
                    .map(event -> Json.read(event.toString().getBytes(UTF_8), JsonNode.class))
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
