package dev.continuo.e2e.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.continuo.e2e.process.ChildProcess;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.PrivateCa;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Wait;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.PostgresConnection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import redis.clients.jedis.Connection;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.util.SafeEncoder;

/** A real Redis with keyspace notifications on, which by default keeps nothing on disk. */
public final class RedisServer implements AutoCloseable {
    private final int port = Network.freePort();
    private final Path file;
    private ChildProcess process;
    private Connection connection;

    private RedisServer(List<String> settings) {
        Path folder = Scratch.folder("redis");
        List<String> lines = new ArrayList<>(List.of(
                "bind " + Network.HOST,
                "port " + port,
                "dir " + folder,
                "save \"\"",
                "protected-mode no",
                "repl-diskless-sync-delay 0",
                "notify-keyspace-events KA"));
        lines.addAll(settings);
        file = Scratch.write(folder.resolve("redis.conf"), String.join("\n", lines));
        restart();
    }

    /** After {@link #kill}, on the same port and folder. It is empty unless its settings keep data on disk. */
    public synchronized void restart() {
        process = ChildProcess.start(List.of(program("redis-server"), file.toString()), Scratch.log("redis"));
        process.await("Redis to listen", Wait.DEADLINE, this::listens, () -> "");
        connection = new Connection(Network.HOST, port);
        // Connecting sets the default again.
        connection.connect();
        connection.setSoTimeout((int) Wait.DEADLINE.toMillis());
    }

    public static String program(String name) {
        return Tools.folder("redis-" + System.getProperty("e2e.redis", "8"))
                .resolve("bin")
                .resolve(name)
                .toString();
    }

    /** @param settings lines of redis.conf */
    public static RedisServer start(String... settings) {
        return new RedisServer(List.of(settings));
    }

    /** Also listens on the port with TLS, where it wants a client certificate from the CA. */
    public static RedisServer startWithTls(PrivateCa ca, int tlsPort) {
        return start(
                "tls-port " + tlsPort,
                "tls-cert-file " + ca.serverKeyAndCertificate(),
                "tls-key-file " + ca.serverKeyAndCertificate(),
                "tls-ca-cert-file " + ca.certificate());
    }

    public RedisServer startReplica() {
        RedisServer replica = start("replicaof " + Network.HOST + " " + port);
        Wait.until(
                "the replica to follow",
                () -> replica.call("INFO", "replication").toString().contains("master_link_status:up"));
        return replica;
    }

    /** Without a password or TLS. */
    public static Endpoint endpoint(RedisServer... servers) {
        return new Endpoint(
                Stream.of(servers).map(RedisServer::address).toList(),
                null,
                new PostgresConnection.Tls("disable", null, null));
    }

    public int port() {
        return port;
    }

    public String address() {
        return Network.HOST + ":" + port;
    }

    /** Each part is a byte array, or else its text. The answer is a string, a number, a list of those, or "" for nil. */
    public synchronized Object call(String command, Object... parts) {
        connection.sendCommand(
                () -> command.getBytes(UTF_8),
                Stream.of(parts)
                        .map(part -> part instanceof byte[] raw
                                ? raw
                                : part.toString().getBytes(UTF_8))
                        .toArray(byte[][]::new));
        return requireNonNullElse(SafeEncoder.encodeObject(connection.getOne()), "");
    }

    public List<?> list(String command, Object... parts) {
        return (List<?>) call(command, parts);
    }

    /** Waits until the replica has all that was written through this object. */
    public void awaitReplica() {
        Wait.until("the replica to catch up", () -> call("WAIT", 1, 500).equals(1L));
    }

    public void promote() {
        call("REPLICAOF", "NO", "ONE");
    }

    public void kill() {
        connection.close();
        process.end("KILL");
    }

    private boolean listens() {
        try (Connection trial = new Connection(Network.HOST, port)) {
            trial.ping();
            return true;
        } catch (JedisDataException refusal) {
            return !String.valueOf(refusal.getMessage()).startsWith("LOADING");
        } catch (JedisException notYet) {
            return false;
        }
    }

    @Override
    public void close() {
        kill();
    }
}
