package dev.continuo.e2e.postgres;

import com.sun.security.auth.module.UnixSystem;
import dev.continuo.e2e.process.ChildProcess;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.PrivateCa;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.worker.postgres.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A real PostgreSQL server, set up for logical replication. Its superuser is {@code postgres}. */
public final class PostgresServer implements AutoCloseable {
    public static final int DEFAULT_VERSION = 18;
    public static final String SUPERUSER = "postgres";
    public static final String PASSWORD = "postgres";

    // PostgreSQL refuses to run as root.
    private static final boolean ROOT = new UnixSystem().getUid() == 0;
    private static final String NOBODY = "65534";
    private static final List<String> USER =
            ROOT ? List.of("--reuid", NOBODY, "--regid", NOBODY, "--clear-groups") : List.of();
    private static final List<String> DEFAULT_SETTINGS = List.of(
            "unix_socket_directories=",
            "wal_level=logical",
            "fsync=off",
            "max_connections=300",
            "max_replication_slots=200",
            "max_wal_senders=100",
            "max_prepared_transactions=10",
            "dynamic_shared_memory_type=mmap",
            "timezone=UTC",
            "jit=off");
    private static @Nullable PostgresServer shared;

    private final int version;
    private final Path folder = Scratch.folder("postgres");
    private final Path data = folder.resolve("data");
    private final Path log = Scratch.log("postgres");
    private final List<String> environment = new ArrayList<>();
    private int port = Network.freePort();
    private @Nullable ChildProcess process;

    private PostgresServer(int version) {
        this.version = version;
        if (ROOT) {
            Command.run("chown", NOBODY + ":" + NOBODY, folder.toString());
        }
    }

    /** The server that all tests in this JVM share. A test that stops or reconfigures a server starts its own. */
    public static synchronized PostgresServer shared() {
        if (shared == null) {
            shared = start(DEFAULT_VERSION);
        }
        return shared;
    }

    /** @param settings each {@code name=value} */
    public static PostgresServer start(int version, String... settings) {
        return create(version, List.of()).configure(settings).start();
    }

    private static PostgresServer create(int version, List<String> options) {
        PostgresServer server = new PostgresServer(version);
        Path password = Scratch.write(server.folder.resolve("password"), PASSWORD);
        List<String> arguments = new ArrayList<>(List.of(
                "-D",
                server.data.toString(),
                "-U",
                SUPERUSER,
                "--pwfile=" + password,
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--no-sync"));
        arguments.addAll(options);
        if (version >= 16) {
            // The default makes each login cost as much as a small test.
            arguments.addAll(List.of("--set", "scram_iterations=16"));
        }
        server.run("initdb", arguments.toArray(String[]::new));
        server.append("pg_hba.conf", "host all all all scram-sha-256\nhost replication all all scram-sha-256\n");
        return server.configure(DEFAULT_SETTINGS.toArray(String[]::new));
    }

    /** Adds settings, each {@code name=value}, for the next start. */
    public PostgresServer configure(String... settings) {
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            append("postgresql.conf", parts[0] + " = " + Sql.literal(parts[1]) + "\n");
        }
        return this;
    }

    /** A running server that offers TLS with a key from this CA, and accepts the client certificates that it signed. */
    public static PostgresServer startWithTls(PrivateCa ca) {
        PostgresServer server = create(DEFAULT_VERSION, List.of());
        Map.of(
                        "server.crt",
                        ca.serverKeyAndCertificate(),
                        "server.key",
                        ca.serverKeyAndCertificate(),
                        "ca.crt",
                        ca.certificate())
                .forEach((name, file) -> {
                    Command.run(
                            "install",
                            "-m",
                            "600",
                            file.toString(),
                            server.data.resolve(name).toString());
                    Command.run(
                            "chown",
                            "--reference",
                            server.data.toString(),
                            server.data.resolve(name).toString());
                });
        return server.configure("ssl=on", "ssl_ca_file=ca.crt").start();
    }

    /** A running server that has {@code decoderbufs}, of the version for which the distribution builds it. */
    public static PostgresServer startWithDecoderbufs() {
        DecoderbufsPackage plugin = DecoderbufsPackage.install();
        PostgresServer server = create(plugin.version(), List.of());
        server.environment.add("LD_LIBRARY_PATH=" + plugin.libraries());
        return server.configure("dynamic_library_path=$libdir:" + plugin.libraries())
                .start();
    }

    /** Puts lines at the top of {@code pg_hba.conf}, and waits until they hold. */
    public void authenticate(String... lines) {
        Path file = data.resolve("pg_hba.conf");
        Scratch.write(file, String.join("\n", lines) + "\n" + Unchecked.get(() -> Files.readString(file)));
        String loaded = admin().string("SELECT pg_conf_load_time(), pg_reload_conf()");
        admin().await("SELECT pg_conf_load_time() > ?::timestamptz", loaded);
    }

    /** Makes the next start use another port, such as that of a stopped server which this one replaces. */
    public PostgresServer onPort(int other) {
        port = other;
        return this;
    }

    /** Starts a stopped server on its port and data, and waits until it takes connections. */
    public PostgresServer start() {
        if (isRunning()) {
            throw new IllegalStateException("PostgreSQL already runs at " + address());
        }
        List<String> command = new ArrayList<>(List.of("env"));
        command.addAll(environment);
        command.addAll(
                List.of(program("postgres"), "-D", data.toString(), "-h", Network.HOST, "-p", Integer.toString(port)));
        process = ChildProcess.start(USER, "QUIT", command, log);
        AtomicReference<String> refusal = new AtomicReference<>("");
        process.await(
                "PostgreSQL to start",
                Wait.DEADLINE,
                () -> {
                    try (Connection ignored = admin().connect()) {
                        return true;
                    } catch (SQLException e) {
                        refusal.set(e.toString());
                        return false;
                    }
                },
                refusal::toString);
        return this;
    }

    /** A fast shutdown, which waits for replication clients to confirm what they were sent. */
    public void stop() {
        process().end("INT");
    }

    /** SIGKILL for every process of the server. */
    public void crash() {
        process().killTree();
    }

    public void restart() {
        stop();
        start();
    }

    /** A stopped server with a base backup of this one. Started, it is a primary on the same timeline. */
    public PostgresServer baseBackup(String... options) {
        PostgresServer copy = new PostgresServer(version);
        List<String> arguments = new ArrayList<>(
                List.of("-d", admin().uri(), "-D", copy.data.toString(), "--checkpoint=fast", "--no-sync"));
        arguments.addAll(List.of(options));
        run("pg_basebackup", arguments.toArray(String[]::new));
        return copy;
    }

    /** A running standby that streams from this server. */
    public PostgresServer startStandby(String... settings) {
        return baseBackup("--write-recovery-conf").configure(settings).start();
    }

    public void promote() {
        run("pg_ctl", "promote", "--wait", "-D", data.toString());
    }

    /** A stopped server with a copy of this stopped server's disk, slots included. */
    public PostgresServer coldCopy() {
        if (isRunning()) {
            throw new IllegalStateException("Stop the server before copying its disk.");
        }
        PostgresServer copy = new PostgresServer(version);
        Command.run("cp", "-a", data.toString(), copy.data.toString());
        return copy;
    }

    /** A stopped server that recovers from this one's log up to a restore point, on a new timeline. Call it on a backup. */
    public PostgresServer recoverTo(String restorePoint, PostgresServer original) {
        Scratch.write(data.resolve("recovery.signal"), "");
        return configure(
                "restore_command=cp " + original.data.resolve("pg_wal") + "/%f %p",
                "recovery_target_name=" + restorePoint,
                "recovery_target_action=promote");
    }

    /** A stopped standby of the other server, made of this stopped one. */
    public PostgresServer follow(PostgresServer primary) {
        Scratch.write(data.resolve("standby.signal"), "");
        return configure("primary_conninfo=" + primary.admin().uri());
    }

    /** Shuts this server down, and runs {@code pg_upgrade}. The result is stopped, and has this one's port. */
    public PostgresServer upgradeTo(int newVersion) {
        // Checksums are on by default from 18, and both sides must agree.
        PostgresServer next = create(newVersion, version < 18 ? List.of("--no-data-checksums") : List.of());
        stop();

        List<String> command = new ArrayList<>(List.of("setpriv"));
        command.addAll(USER);
        command.addAll(List.of(
                // In the sandbox these name another server, and pg_upgrade refuses a PGHOST that is not local.
                "env",
                "--unset=PGHOST",
                "--unset=PGPORT",
                "--chdir",
                next.folder.toString(),
                "PGPASSWORD=" + PASSWORD,
                next.program("pg_upgrade"),
                "--old-bindir",
                Path.of(program("postgres")).resolveSibling("").toString(),
                "--old-datadir",
                data.toString(),
                "--new-datadir",
                next.data.toString(),
                "--old-port",
                Integer.toString(port),
                "--new-port",
                Integer.toString(port),
                "--username",
                SUPERUSER,
                "--link",
                "--no-sync"));
        Command.run(command);
        return next.onPort(port);
    }

    /** Moves all roles and one database to another server, by dump and restore. */
    public Database dumpInto(PostgresServer target, String database) {
        Path dump = target.folder.resolve("dump.sql");
        target.run("pg_dumpall", "-d", admin().uri(), "--roles-only", "-f", dump.toString());
        // Roles that the target already has, such as the superuser, give errors that psql passes over.
        target.run("psql", "-X", "-d", target.admin().uri(), "-f", dump.toString());
        target.run("pg_dump", "-d", database(database).uri(), "--create", "-f", dump.toString());
        target.run("psql", "-X", "-v", "ON_ERROR_STOP=1", "-d", target.admin().uri(), "-f", dump.toString());
        return target.database(database);
    }

    /** Makes a database and its owner, a role of the same name with attributes such as {@code REPLICATION}. */
    public Database createDatabase(String name, String... ownerAttributes) {
        String password = UUID.randomUUID().toString();
        admin().execute(
                        "CREATE ROLE " + Sql.identifier(name) + " LOGIN PASSWORD " + Sql.literal(password) + " "
                                + String.join(" ", ownerAttributes),
                        "CREATE DATABASE " + Sql.identifier(name) + " OWNER " + Sql.identifier(name));
        return database(name).as(name, password);
    }

    /** A database, as the superuser. */
    public Database database(String name) {
        return new Database(address(), name, SUPERUSER, PASSWORD);
    }

    public Database admin() {
        return database("postgres");
    }

    /** Runs one of this version's programs as the server's user. */
    public String run(String program, String... arguments) {
        List<String> command = new ArrayList<>(List.of("setpriv"));
        command.addAll(USER);
        command.add(program(program));
        command.addAll(List.of(arguments));
        return Command.run(command);
    }

    /** {@code host:port}. */
    public String address() {
        return Network.HOST + ":" + port;
    }

    public int port() {
        return port;
    }

    public int version() {
        return version;
    }

    public Path dataFolder() {
        return data;
    }

    public boolean isRunning() {
        return process != null && process.isAlive();
    }

    public ChildProcess process() {
        return Objects.requireNonNull(process, "The server has never been started.");
    }

    /** Ends the server at once and deletes its data. */
    @Override
    public void close() {
        if (process != null) {
            process.end("QUIT");
        }
        Scratch.delete(folder);
    }

    private String program(String name) {
        return Tools.folder("postgresql-" + version)
                .resolve("bin")
                .resolve(name)
                .toString();
    }

    private void append(String file, String text) {
        Unchecked.run(() -> Files.writeString(data.resolve(file), text, StandardOpenOption.APPEND));
    }
}
