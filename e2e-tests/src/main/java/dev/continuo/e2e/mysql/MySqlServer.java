package dev.continuo.e2e.mysql;

import static java.util.Objects.requireNonNull;

import dev.continuo.e2e.process.ChildProcess;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.PrivateCa;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Wait;
import dev.continuo.protocol.MySqlSource.Flavor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A real MySQL or MariaDB with a binlog and GTIDs. */
public final class MySqlServer implements AutoCloseable {
    public static final String ADMIN = "admin";
    private static final Map<Flavor, MySqlServer> SHARED = new EnumMap<>(Flavor.class);
    private static final AtomicInteger IDS = new AtomicInteger();
    private static final List<String> SMALL = List.of(
            "--user=" + System.getProperty("user.name"),
            "--innodb-buffer-pool-size=64M",
            "--innodb-use-native-aio=OFF");

    private final Flavor flavor;
    private final Path folder = Scratch.folder("mysql");
    private final int port = Network.freePort();
    private final List<String> options;
    private Path tool;
    private @Nullable PrivateCa ca;
    private ChildProcess process;

    private MySqlServer(Flavor flavor, Path tool, List<String> more) {
        this.flavor = flavor;
        this.tool = tool;
        Command.run("cp", "-a", template(flavor, tool).toString(), data().toString());
        Path setUp = Scratch.write(folder.resolve("init.sql"), """
                SET sql_log_bin = 0;
                CREATE USER IF NOT EXISTS admin IDENTIFIED BY 'admin';
                GRANT ALL ON *.* TO admin WITH GRANT OPTION;
                """);
        options = new ArrayList<>(List.of(
                "--bind-address=" + Network.HOST,
                "--port=" + port,
                "--socket=s",
                "--init-file=" + setUp,
                "--skip-name-resolve",
                "--server-id=" + IDS.incrementAndGet(),
                "--log-bin=binlog",
                "--relay-log=relay",
                "--performance-schema=OFF",
                "--innodb-flush-log-at-trx-commit=2",
                "--max-allowed-packet=64M",
                "--character-set-server=utf8mb4",
                "--default-time-zone=+05:30"));
        options.addAll(
                flavor == Flavor.MySql
                        ? List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON", "--mysqlx=OFF")
                        : List.of("--binlog-format=ROW", "--log-slave-updates"));
        options.addAll(more);
        process = launch();
    }

    /** @param options of the server, each {@code --name=value} */
    public static MySqlServer start(Flavor flavor, String... options) {
        return new MySqlServer(flavor, Tools.folder(flavor.name().toLowerCase(Locale.ROOT)), List.of(options));
    }

    /** MySQL in another version than the usual one. */
    public static MySqlServer startVersion(String version) {
        return new MySqlServer(Flavor.MySql, Tools.folder("mysql-" + version), List.of());
    }

    /** The one that all tests in this JVM share. It has TLS. A test puts back any setting that it changes. */
    public static synchronized MySqlServer shared(Flavor flavor) {
        return SHARED.computeIfAbsent(flavor, unused -> {
            PrivateCa ca = PrivateCa.create(Scratch.folder("ca"));
            Path own = ca.serverKeyAndCertificate();
            MySqlServer server = start(flavor, "--ssl-ca=" + ca.certificate(), "--ssl-cert=" + own, "--ssl-key=" + own);
            server.ca = ca;
            return server;
        });
    }

    private static List<String> program(Flavor flavor, Path tool, String name, Path data) {
        List<String> command = new ArrayList<>(List.of(
                "env",
                "LD_LIBRARY_PATH=" + tool.resolve("lib"),
                tool.resolve(name).toString(),
                "--no-defaults",
                "--basedir=" + (flavor == Flavor.MySql ? tool : tool.resolve("usr")),
                "--datadir=" + data,
                flavor == Flavor.MySql ? "--innodb-redo-log-capacity=32M" : "--innodb-log-file-size=32M"));
        command.addAll(SMALL);
        return command;
    }

    /** Making the system tables takes longer than most tests, so it is done once and kept beside the server. */
    private static synchronized Path template(Flavor flavor, Path tool) {
        Path template = tool.resolve("template");
        if (!Files.exists(template)) {
            Path fresh = template.resolveSibling(
                    "template-" + ProcessHandle.current().pid());
            List<String> command =
                    program(flavor, tool, flavor == Flavor.MySql ? "bin/mysqld" : "usr/bin/mariadb-install-db", fresh);
            command.add(flavor == Flavor.MySql ? "--initialize-insecure" : "--skip-test-db");
            Command.run(command);
            // Without that file, each copy gets its own UUID. Another JVM may have been quicker.
            Command.run(
                    "sh",
                    "-c",
                    "rm -f \"$1/auto.cnf\"; mv -T \"$1\" \"$2\" || rm -rf \"$1\"",
                    "sh",
                    fresh.toString(),
                    template.toString());
        }
        return template;
    }

    private ChildProcess launch() {
        List<String> command =
                program(flavor, tool, flavor == Flavor.MySql ? "bin/mysqld" : "usr/sbin/mariadbd", data());
        command.addAll(options);
        ChildProcess started =
                ChildProcess.start(command, Scratch.log(flavor.name().toLowerCase(Locale.ROOT)));
        started.await(flavor + " to start", Wait.DEADLINE, this::answers, () -> "");
        return started;
    }

    private boolean answers() {
        try (Connection connection = admin().connect()) {
            return connection.isValid(5);
        } catch (SQLException notYet) {
            return false;
        }
    }

    /** A read-only replica of this server, which must not have purged anything. It has the usual version. */
    public MySqlServer startReplica() {
        MySqlServer replica = start(flavor, "--read-only");
        replica.admin()
                .execute(
                        (flavor == Flavor.MySql
                                        ? "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %d, SOURCE_USER = 'admin',"
                                                + " SOURCE_PASSWORD = 'admin', SOURCE_AUTO_POSITION = 1, SOURCE_SSL = 1"
                                        : "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d, MASTER_USER = 'admin',"
                                                + " MASTER_PASSWORD = 'admin', MASTER_USE_GTID = slave_pos")
                                .formatted(Network.HOST, port),
                        "START REPLICA");
        return replica;
    }

    public void awaitReplayOf(MySqlServer primary) {
        Wait.until("the replica to catch up", () -> gtids().equals(primary.gtids()));
    }

    public void promote() {
        admin().execute("STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL read_only = OFF");
    }

    /** Shuts MySQL down, and starts a later version on its data. */
    public void upgradeTo(String version) {
        process.end("TERM");
        tool = Tools.folder("mysql-" + version);
        process = launch();
    }

    /** Copies a database's tables and triggers into one of its name, by mysqldump. On MySQL, the GTIDs go along. */
    public void dumpInto(MySqlServer target, String database) {
        String dump = Command.run(client(
                "mysqldump",
                "--single-transaction",
                "--column-statistics=0",
                "--set-gtid-purged=" + (flavor == Flavor.MySql ? "ON" : "OFF"),
                database));
        Command.run(target.client("mysql", database), dump);
    }

    /** For a session in a character set that the JDBC driver refuses. */
    public void executeIn(String charset, String database, String script) {
        Command.run(client("mysql", "--default-character-set=" + charset, database), script);
    }

    private List<String> client(String program, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Tools.folder("mysql-client").resolve("bin/" + program).toString(),
                "--no-defaults",
                "--protocol=TCP",
                "--host=" + Network.HOST,
                "--port=" + port,
                "--user=" + ADMIN,
                "--password=" + ADMIN));
        command.addAll(List.of(arguments));
        return command;
    }

    public String gtids() {
        return admin().string("SELECT @@global." + (flavor == Flavor.MySql ? "gtid_executed" : "gtid_binlog_pos"));
    }

    /** Leaves one new, empty binlog. */
    public void purge() {
        // A dead reader's connection holds its file until it is next written to, and MariaDB holds one until InnoDB has
        // flushed.
        Wait.until("the binlogs to be purged", () -> {
            admin().execute("FLUSH BINARY LOGS");
            List<String> files = admin().strings("SHOW BINARY LOGS");
            Thread.sleep(200);
            admin().execute("PURGE BINARY LOGS TO '" + files.get(files.size() - 1) + "'");
            return admin().strings("SHOW BINARY LOGS").size() == 1;
        });
    }

    /** A database, and a user of the same name who may read it and the binlog. */
    public MySqlSchema createDatabase(String name) {
        admin().execute(
                        "CREATE DATABASE " + name,
                        "CREATE USER " + name + " IDENTIFIED BY '" + MySqlSchema.PASSWORD + "'",
                        "GRANT SELECT ON " + name + ".* TO " + name,
                        "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + name);
        return new MySqlSchema(this, name);
    }

    public MySqlSchema admin() {
        return new MySqlSchema(this, "");
    }

    public Flavor flavor() {
        return flavor;
    }

    public String address() {
        return Network.HOST + ":" + port;
    }

    /** Of a shared server. */
    public PrivateCa ca() {
        return requireNonNull(ca);
    }

    public Path data() {
        return folder.resolve("data");
    }

    public ChildProcess process() {
        return process;
    }

    public void crash() {
        process.end("KILL");
    }

    /** Starts a stopped server on its port and data. */
    public void startAgain() {
        process = launch();
    }

    @Override
    public void close() {
        crash();
        Scratch.delete(folder);
    }
}
