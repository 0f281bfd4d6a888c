package dev.continuo.e2e.soak;

import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.process.Relay;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.SourceConfig;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The servers and workers of one campaign. A relay stands between the workers and each database. */
final class Rig implements AutoCloseable {
    static final int REPLICAS = 2;

    final Relay toSource = new Relay();
    final Relay toDestination = new Relay();
    final PostgresServer destinationServer = PostgresServer.start(PostgresServer.DEFAULT_VERSION);
    final Database destination;
    final Credentials sinkCredentials;
    final SourceConfig.OnGap onGap;
    final Origin origin;
    final Writers writers;
    final Topics topics;
    final Platform platform;
    final Pod source;
    final List<Pod> sinks;

    /** @param platforms is given a server on which it may make databases */
    Rig(Options options, Function<PostgresServer, Platform> platforms) {
        platform = platforms.apply(destinationServer);
        origin = options.source() == Source.MySql
                ? new MySqlOrigin(toSource)
                : new PostgresOrigin(
                        SourceConfig.Reader.valueOf(options.source().name()),
                        platform.sourceId().defaultSlot(),
                        toSource);
        writers = new Writers(origin);
        Database owner = destinationServer.createDatabase("warehouse");
        destination = owner.asSuperuser();
        sinkCredentials = Scratch.credentials(owner.user(), owner.password());
        toDestination.leadTo(destinationServer.address());
        onGap = options.seed() % 2 == 0 ? SourceConfig.OnGap.Repair : SourceConfig.OnGap.Halt;
        platform.deploy(new Platform.Plan(
                origin,
                new PostgresConnection(List.of(toDestination.address()), destination.name(), sinkCredentials),
                onGap));
        topics = new Topics(platform);
        source = pods().get(0);
        sinks = pods().subList(1, 1 + REPLICAS);
    }

    List<Pod> pods() {
        return platform.pods();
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
        platform.close();
        topics.close();
        toSource.close();
        toDestination.close();
        origin.close();
        destinationServer.close();
    }
}
