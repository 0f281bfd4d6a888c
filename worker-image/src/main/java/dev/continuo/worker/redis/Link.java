package dev.continuo.worker.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.Endpoint;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.Host;
import dev.continuo.worker.runtime.ProblemException;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.RedisOutputStream;

/**
 * One connection, which threads may share. It uses raw replies, since Jedis's typed ones turn scores into doubles and an
 * entry's fields into a map. A command's parts are byte arrays, or else their text.
 */
public final class Link implements AutoCloseable {
    private static final int SEND_BUFFER_BYTES = 32 << 10;

    private final Socket tcp;
    private final RedisOutputStream out;
    private final Connection connection;
    private final Queue<Expected> expected = new ArrayDeque<>();

    private static final class Expected {
        final int count;

        @Nullable
        List<Reply> replies;

        Expected(int count) {
            this.count = count;
        }
    }

    private Link(Socket tcp, Socket outer) {
        this.tcp = tcp;
        AtomicBoolean used = new AtomicBoolean();
        // Jedis would connect again unasked, which goes round the guard.
        connection = new Connection(() -> {
            if (used.getAndSet(true)) {
                throw new JedisConnectionException("The connection is closed");
            }
            return outer;
        });
        connection.connect();
        try {
            out = new RedisOutputStream(outer.getOutputStream(), SEND_BUFFER_BYTES);
        } catch (IOException e) {
            throw new JedisConnectionException(e);
        }
    }

    /** Connects and logs in. */
    public static Link open(Host host, Endpoint endpoint, Attempt attempt) {
        Socket tcp = new Socket();
        attempt.onClose(tcp);
        Link link = new Link(tcp, Sockets.connect(tcp, host, endpoint.tls()));
        Credentials credentials = endpoint.credentials();
        if (credentials != null) {
            String user = credentials.username();
            String password = credentials.password();
            Reply answer = link.ask(user.isEmpty() ? List.of("AUTH", password) : List.of("AUTH", user, password));
            if (answer.value() instanceof JedisDataException refusal) {
                // Its words are not passed on: an error can quote the command's arguments.
                throw new ProblemException(RedisProblems.loginRefused(host.toString(), Reply.code(refusal)));
            }
        }
        return link;
    }

    /** An error is thrown. */
    public Reply call(Object... command) {
        return ask(List.of(command)).checked();
    }

    /** An error is the answer. */
    public Reply ask(List<?> command) {
        return pipeline(List.of(command)).get(0);
    }

    public synchronized List<Reply> pipeline(List<? extends List<?>> commands) {
        commands.forEach(this::send);
        return receive(commands.size());
    }

    /** No other client's command comes between these. */
    List<Reply> atomically(List<? extends List<?>> commands) {
        List<List<?>> all = new ArrayList<>();
        all.add(List.of("MULTI"));
        all.addAll(commands);
        all.add(List.of("EXEC"));
        List<Reply> replies = pipeline(all);
        replies.forEach(Reply::checked);
        return replies.get(replies.size() - 1).items();
    }

    /** For a subscriber, whose replies come among its messages. */
    public synchronized void send(List<?> command) {
        send(command.stream().map(Link::bytes).toArray(byte[][]::new));
    }

    /** Straight to Jedis's stream, since its own commands wrap each part in an object, which bulk writes feel. */
    public synchronized void send(byte[][] command) {
        try {
            out.write(Protocol.ASTERISK_BYTE);
            out.writeIntCrLf(command.length);
            for (byte[] part : command) {
                out.write(Protocol.DOLLAR_BYTE);
                out.writeIntCrLf(part.length);
                out.write(part);
                out.writeCrLf();
            }
        } catch (IOException e) {
            throw new JedisConnectionException(e);
        }
    }

    private void flush() {
        try {
            out.flush();
        } catch (IOException e) {
            throw new JedisConnectionException(e);
        }
    }

    /** An error is an answer. */
    public synchronized List<Reply> receive(int count) {
        return expect(count).get();
    }

    /** Lets the server begin on what was sent. More may be sent, and its replies read, before these are asked for. */
    public synchronized Supplier<List<Reply>> expect(int count) {
        flush();
        Expected replies = new Expected(count);
        expected.add(replies);
        return () -> readUpTo(replies);
    }

    private synchronized List<Reply> readUpTo(Expected wanted) {
        while (wanted.replies == null) {
            Expected oldest = expected.element();
            oldest.replies =
                    connection.getMany(oldest.count).stream().map(Reply::new).toList();
            expected.remove();
        }
        return wanted.replies;
    }

    synchronized Reply receive() {
        flush();
        return new Reply(connection.getOne());
    }

    Info info() {
        return Info.parse(
                call("INFO", "server", "replication", "stats", "commandstats").text());
    }

    private static byte[] bytes(Object part) {
        return part instanceof byte[] raw ? raw : part.toString().getBytes(UTF_8);
    }

    @Override
    public void close() throws IOException {
        tcp.close();
    }
}
