package dev.continuo.e2e.bench;

import dev.continuo.e2e.kafka.KafkaBroker;
import dev.continuo.e2e.mysql.MySqlServer;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.worker.ImageJvm;
import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.SourceConfig;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The servers, which are the same for every contender. */
final class Rig implements AutoCloseable {
    private static final String[] POSTGRES = {
        "fsync=on",
        "synchronous_commit=on",
        "shared_buffers=1GB",
        // Checkpoints come between runs, not within them.
        "max_wal_size=32GB",
        "checkpoint_timeout=1h",
        "track_commit_timestamp=on",
        "max_replication_slots=500"
    };
    // Durable commits and the binlog are MySQL's defaults, and the sizes match PostgreSQL's.
    private static final String[] MYSQL = {
        "--innodb-flush-log-at-trx-commit=1",
        "--sync-binlog=1",
        "--innodb-buffer-pool-size=1G",
        "--innodb-redo-log-capacity=1G",
        "--default-time-zone=+00:00"
    };
    // The collector's settings are those of Kafka's own start script.
    private static final List<String> BROKER_JVM =
            List.of("-Xms1g", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20", "-XX:InitiatingHeapOccupancyPercent=35");

    final Options options;
    final KafkaBroker kafka = KafkaBroker.start(
            BROKER_JVM,
            "socket.send.buffer.bytes=1048576",
            "socket.receive.buffer.bytes=1048576",
            "log.segment.delete.delay.ms=0");
    final PostgresServer sourceServer = PostgresServer.start(PostgresServer.DEFAULT_VERSION, POSTGRES);
    final PostgresServer destinationServer = PostgresServer.start(PostgresServer.DEFAULT_VERSION, POSTGRES);
    private @Nullable MySqlServer mySqlServer;
    private int names;

    Rig(Options options) {
        this.options = options;
    }

    /** Unique in this command, and fit for a database, a slot or a topic. */
    String name(Object... parts) {
        names++;
        return Stream.of(parts)
                        .map(part -> part + "_")
                        .collect(Collectors.joining())
                        .toLowerCase(Locale.ROOT)
                + names;
    }

    Route route(Stage stage, Contender contender, Orders source) {
        String name = name(stage, contender);
        return switch (contender) {
            case NATIVE -> new ContinuoRoute(this, name, source, SourceConfig.Reader.Native);
            case DEBEZIUM -> new ContinuoRoute(this, name, source, SourceConfig.Reader.Debezium);
            case PEER -> new PeerRoute(this, name, source, stage);
            case LIMIT -> throw new IllegalArgumentException("The limits do not use Kafka.");
        };
    }

    Orders newSource() {
        return new Orders(sourceServer, name("source"));
    }

    Orders newDestination() {
        return new Orders(destinationServer, name("destination"));
    }

    /** The server starts with the first. Its stage is the last, so it is in the way of no other. */
    Warehouse newMySqlDestination() {
        if (mySqlServer == null) {
            mySqlServer = MySqlServer.start(MySqlSource.Flavor.MySql, MYSQL);
        }
        return MySqlOrders.create(mySqlServer, name("destination"));
    }

    Figure databaseFigure() {
        return mySqlServer == null ? Figure.POSTGRES_CPU : Figure.MYSQL_CPU;
    }

    double databaseCpuSeconds() {
        return mySqlServer == null
                ? Usage.cpuSeconds(sourceServer.process()) + Usage.cpuSeconds(destinationServer.process())
                : Usage.cpuSeconds(mySqlServer.process());
    }

    /** Writes out what earlier work left dirty, so that the next run does not pay for it. */
    void settle() {
        sourceServer.admin().execute("CHECKPOINT");
        destinationServer.admin().execute("CHECKPOINT");
        Command.run("sync", "--file-system", sourceServer.dataFolder().toString());
    }

    String describe() {
        return LocalDate.now(ZoneOffset.UTC) + ": " + Usage.machine() + "; PostgreSQL "
                + sourceServer.admin().string("SHOW server_version") + "; JDK " + Runtime.version()
                + "; workers with `" + String.join(" ", ImageJvm.flags(options.workerFlags())) + "`.";
    }

    @Override
    public void close() {
        kafka.close();
        sourceServer.close();
        destinationServer.close();
        if (mySqlServer != null) {
            mySqlServer.close();
        }
    }
}
