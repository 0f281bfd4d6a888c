package dev.continuo.e2e.bench;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.kafka.TopicReader;
import dev.continuo.e2e.process.ChildProcess;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.redis.RedisServer;
import dev.continuo.e2e.worker.WorkerConfigs;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.KeyTemplate;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.Topics;
import dev.continuo.protocol.WorkerConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.util.RedisOutputStream;

/** {@code ./dev bench redis}. The method is in {@code docs/sink-redis.md}. */
public final class RedisBench {
    private static final int TRANSACTIONS = 10_000;
    private static final long FIRST_KEPT = 11;
    private static final String PREFIX = "order:";

    private final Rig rig;
    private final RedisServer redis;
    private final Load load;
    private final ContinuoRoute route;
    private final Path commands = Scratch.folder("redis-bench").resolve("commands");

    private RedisBench(Rig rig, RedisServer redis, Orders source) {
        this.rig = rig;
        this.redis = redis;
        route = new ContinuoRoute(rig, rig.name("redis"), source, SourceConfig.Reader.Native);
        route.subscribe();
        Bench.progress("Writing the load");
        load = source.writeBacklog(rig.options.scaled(TRANSACTIONS));
        Bench.progress("Filling the topic");
        Stopwatch.time(rig, load, route::startSource, launch -> route.topic().gauge(load));
        Unchecked.run(this::writeCommands);
    }

    /** @param args of the main benchmark's options, {@code --runs}, {@code --scale} and {@code --worker-flag} count */
    public static void main(String[] args) {
        try (Rig rig = new Rig(Options.parse(List.of(args), Scratch.folder("redis-bench")));
                RedisServer redis = RedisServer.start("notify-keyspace-events \"\"", "enable-debug-command yes");
                Orders source = rig.newSource()) {
            new RedisBench(rig, redis, source).takeTurns();
        } catch (Options.Invalid e) {
            System.err.println(e.getMessage());
            System.exit(2);
        } catch (RuntimeException | AssertionError e) {
            e.printStackTrace(System.err);
            System.exit(1);
        }
        System.exit(0);
    }

    private void takeTurns() {
        List<Double> peer = new ArrayList<>();
        List<Double> own = new ArrayList<>();
        for (int run = 0; run < rig.options.runs(); run++) {
            // A digest of all values takes as long as a run.
            String[] check =
                    run == 0 ? new String[] {"DEBUG", "DIGEST"} : new String[] {"EXISTS", PREFIX + load.inserts()};
            peer.add(time("redis-cli --pipe", this::startPipe));
            Object expected = redis.call(check[0], check[1]);
            own.add(time("Continuo", this::startSink));
            if (!redis.call(check[0], check[1]).equals(expected)) {
                throw new AssertionError("The sink left other data in Redis than redis-cli did.");
            }
        }
        System.out.printf(
                Locale.ROOT,
                "%s%n%s, medians of %d runs, in changes a second%n{\"pipe\": %.0f, \"continuo\": %.0f, \"redis\": %.2f}%n",
                rig.describe(),
                load.description(),
                own.size(),
                median(peer),
                median(own),
                median(own) / median(peer));
    }

    private double time(String name, Consumer<Launch> start) {
        redis.call("FLUSHALL");
        double cpuBefore = redisCpuSeconds();
        Map<Figure, Double> figures = Stopwatch.time(rig, load, start, launch -> this::reading);
        double redisCpu = (redisCpuSeconds() - cpuBefore) * 1e6 / load.changes();
        redis.list("KEYS", KeyTemplate.RESERVED + "*").forEach(key -> redis.call("DEL", key));
        if (!redis.call("DBSIZE").equals(load.inserts() - load.deletes())) {
            throw new AssertionError(name + " left " + redis.call("DBSIZE") + " keys.");
        }
        Bench.progress(String.format(
                Locale.ROOT,
                "%s: %,.0f changes a second. CPU seconds for a million: Redis %.1f, worker %.1f, Kafka %.1f",
                name,
                figures.get(Figure.RATE),
                redisCpu,
                figures.getOrDefault(Figure.CPU, 0.0),
                figures.getOrDefault(Figure.KAFKA_CPU, 0.0)));
        return requireNonNull(figures.get(Figure.RATE));
    }

    /** The sink writes keys of its own before any row, so counting starts with a row that no change deletes. */
    private Gauge.Reading reading() {
        boolean complete = exists(load.inserts()) && !exists(Orders.lastDeleted(load));
        return new Gauge.Reading(exists(FIRST_KEPT) ? (Long) redis.call("DBSIZE") : 0, complete);
    }

    private boolean exists(long id) {
        return redis.call("EXISTS", PREFIX + id).equals(1L);
    }

    private void startPipe(Launch launch) {
        launch.addTool(ChildProcess.start(
                List.of(
                        "sh",
                        "-c",
                        "exec \"$0\" -h \"$1\" -p \"$2\" --pipe <\"$3\"",
                        RedisServer.program("redis-cli"),
                        Network.HOST,
                        Integer.toString(redis.port()),
                        commands.toString()),
                Scratch.log("redis-cli")));
    }

    private void startSink(Launch launch) {
        String topic = route.topic().name();
        WorkerConfig source = route.sourceConfig();
        SinkConfig sink = new SinkConfig(
                new RedisSink(
                        RedisServer.endpoint(redis),
                        Map.of(topic, new RedisSink.Table(RedisSink.Type.Hash, PREFIX + "${id}"))),
                Topics.forSchemas(source.id().qualified()),
                List.of(new SinkConfig.Table(topic, Orders.TABLE)));
        WorkerConfig config = WorkerConfigs.toRun(source.kafka())
                .of(new ResourceId("bench", rig.name("sink").replace('_', '-')), sink);
        launch.addJvm(Figure.SINK_RSS, WorkerJvm.start(config, rig.options.workerFlags()));
    }

    /** One HSET or DEL for each change, made without the sink's code. */
    private void writeCommands() throws IOException {
        try (RedisOutputStream out = new RedisOutputStream(Files.newOutputStream(commands))) {
            TopicReader.readCommitted(
                    rig.kafka.connection().clientProperties(), route.topic().name(), record -> {
                        if (record.value() != null) {
                            JsonNode after = Unchecked.get(() -> Json.MAPPER.readTree(record.value()))
                                    .required("after");
                            CommandArguments command =
                                    new CommandArguments(after.isNull() ? Protocol.Command.DEL : Protocol.Command.HSET);
                            command.add(PREFIX + record.key().replaceAll("\\D", ""));
                            after.properties()
                                    .forEach(field -> command.add(field.getKey())
                                            .add(field.getValue().asText()));
                            Protocol.sendCommand(out, command);
                        }
                    });
            out.flush();
        }
    }

    private double redisCpuSeconds() {
        return redis.call("INFO", "cpu")
                .toString()
                .lines()
                .filter(line -> line.matches("used_cpu_(sys|user):.*"))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.indexOf(':') + 1)))
                .sum();
    }

    private static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }
}
