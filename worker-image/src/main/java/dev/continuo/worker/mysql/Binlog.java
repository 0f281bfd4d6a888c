package dev.continuo.worker.mysql;

import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.ServerException;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TlsProblems;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.Host;
import dev.continuo.worker.runtime.ProblemException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * One replication connection, through Debezium's binlog client. It never reconnects. Events are handed over unparsed, since the
 * client would skip one that it does not know or cannot read.
 */
final class Binlog {
    static final int ROTATE = 4;
    static final int FORMAT_DESCRIPTION = 15;
    private static final int HEADER_BYTES = 19;
    private static final int CHECKSUM_BYTES = 4;
    private static final Duration HEARTBEAT = Duration.ofMillis(400);
    private static final Duration SILENCE_DEADLINE = Duration.ofSeconds(60);
    private static final Duration WRITE_DEADLINE = Duration.ofHours(1);
    private static final int MARIADB_GTID_CAPABILITY = 4;
    // The client logs under its own class's name. The JRE forgets the level of a logger that nothing holds.
    private static final List<Logger> CLIENT_LOGS = List.of(
            Logger.getLogger(Binlog.class.getPackageName()), Logger.getLogger(BinaryLogClient.class.getPackageName()));

    static {
        CLIENT_LOGS.forEach(log -> log.setLevel(Level.WARNING));
    }

    /** @param end the offset after it in its file; 0 where the server does not say */
    record Event(int type, long millis, long serverId, long length, long end, boolean ignorable, ByteBuffer body) {}

    interface Handler {
        void handle(Event event) throws Exception;

        /** Nothing more is ready. */
        default void idle() throws Exception {}
    }

    /** The server cannot send the log from the position, or sends it damaged. */
    static final class Refused extends Exception {
        private static final long serialVersionUID = 1L;

        Refused(String message) {
            super(message);
        }
    }

    private final Handler handler;
    private @Nullable Exception failure;
    private boolean checksums;

    private Binlog(Handler handler) {
        this.handler = handler;
    }

    /** Ends only by throwing. */
    static void read(Connector connector, long replicaId, Gtids from, Attempt attempt, Handler handler)
            throws Exception {
        Host host = connector.host();
        BinaryLogClient client =
                new BinaryLogClient(host.name(), host.port(), connector.username(), connector.password()) {
                    /** Only in strict mode does MariaDB refuse a position that is missing from the middle of its log. */
                    @Override
                    protected void requestBinaryLogStreamMaria(long id) throws IOException {
                        channel.write(new QueryCommand("SET @mariadb_slave_capability = " + MARIADB_GTID_CAPABILITY
                                + ", @slave_gtid_strict_mode = 1, @slave_connect_state = '" + from + "'"));
                        checkError(channel.read());
                        channel.write(new DumpBinaryLogCommand(id, "", 4));
                    }
                };
        client.setGtidSet(from.toString());
        client.setServerId(replicaId);
        Socket socket = new Socket();
        attempt.onClose(socket);
        throw new Binlog(handler).run(client, connector, socket);
    }

    /** When a file was begun. Only its first event says, and no query shows that. */
    static long created(Connector connector, String file) throws Exception {
        Host host = connector.host();
        BinaryLogClient client =
                new BinaryLogClient(host.name(), host.port(), connector.username(), connector.password());
        client.setBinlogFilename(file);
        // Such a reader has no server ID, so it displaces no other.
        client.setBlocking(false);
        AtomicLong millis = new AtomicLong();
        Handler first = event -> {
            if (event.type() == FORMAT_DESCRIPTION) {
                millis.set(event.millis());
                throw new CancellationException();
            }
        };
        Exception end = new Binlog(first).run(client, connector, new Socket());
        if (end instanceof CancellationException) {
            return millis.get();
        }
        throw end;
    }

    /** Answers with what ended it. */
    private Exception run(BinaryLogClient client, Connector connector, Socket socket) {
        try (socket) {
            socket.setSoTimeout((int) SILENCE_DEADLINE.toMillis());
            configure(client, connector, socket);
            client.connect();
        } catch (IOException e) {
            fail(e);
        }
        return requireNonNullElse(
                failure, new ProblemException(MySqlProblems.unreachable("it closed the binlog's connection.")));
    }

    private void configure(BinaryLogClient client, Connector connector, Socket socket) {
        Host host = connector.host();
        client.setKeepAlive(false);
        client.setSocketFactory(() -> socket);
        client.setConnectTimeout(Login.CONNECT_DEADLINE.multipliedBy(4).toMillis());
        client.setHeartbeatInterval(HEARTBEAT.toMillis());
        client.setNetWriteTimeout(WRITE_DEADLINE.toSeconds());
        PostgresConnection.Tls tls = connector.tls();
        client.setSSLMode(
                tls.mode().equals("disable")
                        ? SSLMode.DISABLED
                        : Tls.isOptional(tls) ? SSLMode.PREFERRED : SSLMode.REQUIRED);
        client.setSslSocketFactory(plain -> Tls.over(plain, host, tls));
        client.setEventDeserializer(new Unparsed());
        client.registerLifecycleListener(new BinaryLogClient.AbstractLifecycleListener() {
            @Override
            public void onCommunicationFailure(BinaryLogClient unused, Exception e) {
                fail(e);
            }
        });
    }

    private void fail(Exception e) {
        if (failure != null) {
            return;
        }
        String said = String.valueOf(e.getMessage());
        if (!(e instanceof ServerException server)) {
            Problem tls = TlsProblems.explain(e, "the source database");
            failure = new ProblemException(
                    tls != null ? tls : MySqlProblems.unreachable("the binlog's connection failed. " + said));
        } else if (said.contains("same server_")) {
            failure = new ProblemException(Problem.transientFault(
                    "ServerIdInUse",
                    "Another replica has connected with this source's server ID. Set serverId to one that is free."));
        } else {
            failure = server.getErrorCode() == 1236 && !said.contains("max_allowed_packet") ? new Refused(said) : e;
        }
    }

    private Event next(ByteArrayInputStream in) throws IOException, Refused {
        ByteBuffer header = ByteBuffer.wrap(in.read(HEADER_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
        int type = header.get(4) & 0xff;
        int length = header.getInt(9);
        ByteBuffer body = ByteBuffer.wrap(in.read(length - HEADER_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
        int checked = body.limit() - CHECKSUM_BYTES;
        if (type == FORMAT_DESCRIPTION) {
            checksums = body.get(checked - 1) == 1;
        } else if (checksums || type == ROTATE) {
            CRC32 sum = new CRC32();
            sum.update(header.array());
            sum.update(body.array(), 0, checked);
            // The name of a file comes before that file says whether it has checksums.
            if ((int) sum.getValue() == body.getInt(checked)) {
                body.limit(checked);
            } else if (type != ROTATE && header.getInt(0) != 0) {
                throw new Refused("an event has a wrong checksum");
            }
        }
        return new Event(
                type,
                Integer.toUnsignedLong(header.getInt(0)) * 1000,
                Integer.toUnsignedLong(header.getInt(5)),
                length,
                Integer.toUnsignedLong(header.getInt(13)),
                (header.getShort(17) & 0x80) != 0,
                body);
    }

    private final class Unparsed extends EventDeserializer {
        private final EventHeaderV4 nothing = new EventHeaderV4();

        Unparsed() {
            nothing.setEventType(EventType.UNKNOWN);
        }

        @Override
        public com.github.shyiko.mysql.binlog.event.Event nextEvent(ByteArrayInputStream in) throws SocketException {
            try {
                handler.handle(next(in));
                if (in.available() == 0) {
                    handler.idle();
                }
                return new com.github.shyiko.mysql.binlog.event.Event(nothing, null);
            } catch (IOException e) {
                fail(e);
            } catch (Exception e) {
                failure = e;
            }
            // After any other exception, the client would go on with the next event.
            throw new SocketException("The stream has ended");
        }
    }
}
