package dev.continuo.worker;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.AmqpSink;
import dev.continuo.protocol.MongoSource;
import dev.continuo.protocol.MySqlSink;
import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.PostgresSink;
import dev.continuo.protocol.PreviewSource;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.RedisSource;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.worker.amqp.AmqpDriver;
import dev.continuo.worker.capture.CaptureJob;
import dev.continuo.worker.copy.CopyJob;
import dev.continuo.worker.mongodb.MongoDriver;
import dev.continuo.worker.mysql.MySqlDatabase;
import dev.continuo.worker.mysql.MySqlOriginal;
import dev.continuo.worker.mysql.sink.MySqlDriver;
import dev.continuo.worker.postgres.copy.PostgresOriginal;
import dev.continuo.worker.postgres.sink.PostgresDriver;
import dev.continuo.worker.postgres.source.PostgresSource;
import dev.continuo.worker.preview.Dialect;
import dev.continuo.worker.preview.PreviewJob;
import dev.continuo.worker.redis.RedisDatabase;
import dev.continuo.worker.redis.sink.RedisDriver;
import dev.continuo.worker.runtime.ConfigFile;
import dev.continuo.worker.runtime.Health;
import dev.continuo.worker.runtime.HeapSweeper;
import dev.continuo.worker.runtime.Job;
import dev.continuo.worker.runtime.Logs;
import dev.continuo.worker.runtime.StatusServer;
import dev.continuo.worker.runtime.Supervisor;
import dev.continuo.worker.sink.Destination;
import dev.continuo.worker.sink.SinkJob;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.TimeZone;
import java.util.function.Consumer;

/** Runs one source or sink from the config file that its one argument names. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        if (args.length != 1) {
            System.err.println("Usage: continuo-worker CONFIG.json");
            System.exit(2);
        }
        run(Path.of(args[0]), stop -> Runtime.getRuntime().addShutdownHook(new Thread(stop, "shutdown")));
    }

    /** @param stopper is given the way to make it return */
    public static void run(Path configFile, Consumer<Runnable> stopper) throws IOException, InterruptedException {
        // pgjdbc gives each session the JVM's zone, on Debezium's connections too.
        TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
        ConfigFile file = new ConfigFile(configFile);
        WorkerConfig config = file.config();
        Logs.nameResource(config);

        PrometheusMeterRegistry metrics = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        new JvmMemoryMetrics().bindTo(metrics);
        new UptimeMetrics().bindTo(metrics);
        Health health = new Health();
        Job job = job(file, health, metrics);
        Supervisor supervisor = new Supervisor(job, health);
        stopper.accept(supervisor::stop);
        try (StatusServer ignored = new StatusServer(config, job, health, metrics);
                HeapSweeper alsoIgnored = new HeapSweeper()) {
            supervisor.run();
        }
    }

    private static Destination.Driver driver(WorkerConfig config, SinkConfig sink) {
        if (sink.destination() instanceof MySqlSink) {
            return new MySqlDriver(config.id(), sink);
        }
        if (sink.destination() instanceof PostgresSink) {
            return new PostgresDriver(config.id(), sink);
        }
        if (sink.destination() instanceof RedisSink) {
            return new RedisDriver(config.id(), sink);
        }
        if (sink.destination() instanceof AmqpSink amqp) {
            return new AmqpDriver(config.id(), config.kafka(), sink, amqp);
        }

        throw new IllegalArgumentException("This worker has no driver for the config's destination.");
    }

    private static Job job(ConfigFile file, Health health, MeterRegistry metrics) throws IOException {
        WorkerConfig config = file.config();
        SinkConfig sink = config.sink();
        if (sink != null) {
            return new SinkJob(file, sink, driver(config, sink), health, metrics);
        }

        SourceConfig source = requireNonNull(config.source());
        if (source.database() instanceof MongoSource mongo) {
            return new CaptureJob(file, new MongoDriver(mongo), health, metrics);
        }
        if (source.database() instanceof PreviewSource preview) {
            return new PreviewJob(file, Dialect.of(preview.product()), health, metrics);
        }
        if (source.database() instanceof RedisSource) {
            return new CaptureJob(file, new RedisDatabase.Driver(config.id(), source), health, metrics);
        }
        if (source.database() instanceof MySqlSource mysql) {
            return source.copy() == null
                    ? new CaptureJob(file, new MySqlDatabase.Driver(config.id(), source, mysql), health, metrics)
                    : new CopyJob(file, new MySqlOriginal.Driver(source, mysql), health, metrics);
        }
        return source.copy() == null
                ? new PostgresSource(file, health, metrics)
                : new CopyJob(file, new PostgresOriginal.Driver(config.id(), source), health, metrics);
    }
}
