package dev.continuo.e2e.soak;

import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.Relay;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.WorkerConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The servers and workers of one campaign. A relay stands between the workers and each server. */
final class Rig implements AutoCloseable {
    static final int REPLICAS = 2;

    // Slow enough for faults to land within snapshots and repairs.
    private static final long ROWS_PER_SECOND = 400;

    final Broker broker;
    final Relay toSource = new Relay();
    final Relay toDestination = new Relay();
    final PostgresServer destinationServer = PostgresServer.start(PostgresServer.DEFAULT_VERSION);
    final Database destination;
    final Credentials sinkCredentials;
    final SourceConfig.OnGap onGap;
    final Origin origin;
    final Writers writers;
    final Topics topics;
    final Pod source;
    final List<Pod> sinks;

    /** @param overlay classes that stand in for the product's in the source's worker */
    Rig(Options options, Broker broker, List<Path> overlay) {
        this.broker = broker;
        Pipeline pipeline;
        if (options.source() == Source.MySql) {
            pipeline = new Pipeline(destinationServer, destinationServer, broker.kafka);
            origin = new MySqlOrigin(pipeline, toSource);
        } else {
            PostgresServer server = PostgresServer.start(PostgresOrigin.FIRST_VERSION);
            pipeline = new Pipeline(server, destinationServer, broker.kafka)
                    .reader(SourceConfig.Reader.valueOf(options.source().name()));
            origin = new PostgresOrigin(server, pipeline, toSource);
        }
        writers = new Writers(origin);
        destination = pipeline.destination().asSuperuser();
        sinkCredentials = Scratch.credentials(
                pipeline.destination().user(), pipeline.destination().password());
        toDestination.leadTo(destinationServer.address());
        onGap = options.seed() % 2 == 0 ? SourceConfig.OnGap.Repair : SourceConfig.OnGap.Halt;
        pipeline.destinationConnection(
                        new PostgresConnection(List.of(toDestination.address()), destination.name(), sinkCredentials))
                .partitions(Topics.PARTITIONS)
                .onGap(onGap)
                .snapshot(new SourceConfig.Snapshot(SourceConfig.Snapshot.DEFAULT_PARALLELISM, ROWS_PER_SECOND))
                .capture(Stream.of(Table.values()).map(Table::qualified).toArray(String[]::new));
        topics = new Topics(pipeline);
        source = new Pod("source", () -> config(broker, pipeline.sourceId(), pipeline.sourceConfig(), null), overlay);
        sinks = IntStream.range(0, REPLICAS)
                .mapToObj(n -> new Pod(
                        "sink " + n, () -> config(broker, pipeline.sinkId(), null, pipeline.sinkConfig()), List.of()))
                .toList();
    }

    private static WorkerConfig config(
            Broker broker, ResourceId id, @Nullable SourceConfig source, @Nullable SinkConfig sink) {
        return new WorkerConfig(
                WorkerConfig.VERSION,
                id,
                WorkerConfig.Intent.Run,
                Network.HOST,
                Network.freePort(),
                broker.kafka.connection(),
                source,
                sink);
    }

    List<Pod> pods() {
        return Stream.concat(Stream.of(source), sinks.stream()).toList();
    }

    Applied applied() {
        Map<Integer, Long> offsets = destination
                .rows(
                        "SELECT partition, next_offset FROM _continuo.sink_offsets WHERE topic = ?",
                        row -> Map.entry(row.getInt(1), row.getLong(2)),
                        topics.of(Table.items))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        return new Applied(System.currentTimeMillis(), offsets);
    }

    @Override
    public void close() {
        writers.close();
        pods().forEach(Pod::close);
        topics.close();
        toSource.close();
        toDestination.close();
        origin.close();
        destinationServer.close();
    }
}
