package dev.continuo.e2e.soak;

import static java.util.Objects.requireNonNull;

import dev.continuo.e2e.mysql.MySqlSchema;
import dev.continuo.e2e.mysql.MySqlServer;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Relay;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.PostgresConnection;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** MySQL, and what can befall it. */
final class MySqlOrigin implements Origin {
    private final Relay relay;
    private final MySqlSource source;
    private final Credentials credentials;
    private volatile MySqlServer primary = MySqlServer.start(MySqlSource.Flavor.MySql);

    MySqlOrigin(Relay relay) {
        this.relay = relay;
        relay.leadTo(primary.address());
        source = primary.createDatabase(Table.SCHEMA)
                .source(List.of(relay.address()), MySqlSchema.PASSWORD, PostgresConnection.Tls.DEFAULT);
        credentials = requireNonNull(source.endpoint().credentials());
    }

    @Override
    public void configure(Pipeline pipeline) {
        pipeline.database(source);
    }

    @Override
    public Map<String, Object> spec(String secret) {
        return Map.of(
                "mysql",
                Map.of("hosts", List.of(relay.address()), "database", Table.SCHEMA, "credentialsSecret", secret));
    }

    @Override
    public Credentials credentials() {
        return credentials;
    }

    @Override
    public Connection connect() throws SQLException {
        return primary.admin().connect();
    }

    @Override
    public String positionQuery() {
        return "SELECT @@global.gtid_executed";
    }

    @Override
    public String largeText() {
        return "longtext";
    }

    @Override
    public String suffer(Fault fault, Duration hold, OnCall onCall) throws Exception {
        return switch (fault) {
            case CrashDatabase -> crash(hold);
            case RotatePassword -> Passwords.rotate(credentials, hold, this::setPassword);
            case PurgeLog -> purge(hold);
            case PromoteSynced -> promoteSynced();
            case PromoteLagging -> promoteLagging(hold);
            case RestoreDisk -> restore(hold);
            default -> throw new IllegalArgumentException(fault + " is no fault of MySQL");
        };
    }

    @Override
    public void close() {
        primary.close();
    }

    private String crash(Duration hold) throws InterruptedException {
        primary.crash();
        Thread.sleep(hold.toMillis());
        primary.startAgain();
        return "it came back at " + primary.gtids();
    }

    private long setPassword(String password) {
        primary.admin().execute("ALTER USER " + Table.SCHEMA + " IDENTIFIED BY '" + password + "'");
        int ended = relay.cut();
        relay.mend();
        return ended;
    }

    private String purge(Duration hold) throws InterruptedException {
        relay.cut();
        try {
            Thread.sleep(hold.toMillis());
            primary.purge();
            return "purged " + primary.admin().string("SELECT @@global.gtid_purged");
        } finally {
            relay.mend();
        }
    }

    private String promoteSynced() throws IOException {
        MySqlServer replica = startReplica();
        primary.admin().execute("SET GLOBAL super_read_only = ON");
        replica.awaitReplayOf(primary);
        return promote(replica);
    }

    private String promoteLagging(Duration hold) throws IOException, InterruptedException {
        MySqlServer replica = startReplica();
        replica.admin().execute("STOP REPLICA");
        Thread.sleep(hold.toMillis());
        return promote(replica);
    }

    /** From a copy of the disk, since the binlog may have been purged. */
    private MySqlServer startReplica() throws IOException {
        MySqlServer replica = MySqlServer.start(MySqlSource.Flavor.MySql);
        Path copy = copyDisk();
        Files.delete(copy.resolve("auto.cnf"));
        replaceDisk(replica, copy);
        URI address = URI.create("//" + primary.address());
        replica.admin().execute("""
                CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = 'admin',
                    SOURCE_PASSWORD = 'admin', SOURCE_AUTO_POSITION = 1, SOURCE_SSL = 1
                """.formatted(address.getHost(), address.getPort()), "START REPLICA");
        return replica;
    }

    private String promote(MySqlServer replica) {
        primary.close();
        replica.promote();
        primary = replica;
        relay.leadTo(replica.address());
        return "the new server is at " + replica.gtids();
    }

    private String restore(Duration hold) throws InterruptedException {
        Path backup = copyDisk();
        Thread.sleep(hold.toMillis());
        String lost = primary.gtids();
        replaceDisk(primary, backup);
        return "it went from " + lost + " to " + primary.gtids();
    }

    private Path copyDisk() {
        Path copy = Scratch.folder("backup").resolve("data");
        primary.crash();
        Command.run("cp", "-a", primary.data().toString(), copy.toString());
        primary.startAgain();
        return copy;
    }

    private static void replaceDisk(MySqlServer server, Path data) {
        server.crash();
        Scratch.delete(server.data());
        Command.run("mv", data.toString(), server.data().toString());
        server.startAgain();
    }
}
