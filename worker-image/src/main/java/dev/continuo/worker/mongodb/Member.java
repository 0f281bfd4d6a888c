package dev.continuo.worker.mongodb;

import com.mongodb.ClientSessionOptions;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCommandException;
import com.mongodb.MongoException;
import com.mongodb.MongoNodeIsRecoveringException;
import com.mongodb.MongoNotPrimaryException;
import com.mongodb.ServerAddress;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.connection.ClusterConnectionMode;
import com.mongodb.connection.ServerDescription;
import com.mongodb.event.ServerDescriptionChangedEvent;
import com.mongodb.event.ServerListener;
import dev.continuo.protocol.MongoSource;
import dev.continuo.worker.runtime.Daemons;
import dev.continuo.worker.runtime.Host;
import dev.continuo.worker.runtime.ProblemException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.RawBsonDocument;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A direct connection to one server. It runs plain commands, which the driver never repeats or takes to another member. */
final class Member implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Member.class);

    static final Duration CONNECT_DEADLINE = Duration.ofSeconds(10);
    static final Duration DEADLINE = Duration.ofSeconds(20);
    /** A cursor may search for long before it has a batch. The guard notices a dead server meanwhile. */
    static final Duration BATCH_DEADLINE = Duration.ofMinutes(30);

    // Neither an interrupt nor closing the client wakes a thread that reads from a socket, so the caller is not that
    // thread.
    private static final ExecutorService CALLS = Executors.newCachedThreadPool(Daemons.named("mongodb"));

    private final MongoSource source;
    private final Host host;
    private final MongoClient client;
    private final CompletableFuture<ServerDescription> greeting = new CompletableFuture<>();

    /** Begins to connect. */
    Member(MongoSource source, Host host, MongoClientSettings settings) {
        this.source = source;
        this.host = host;
        ServerListener listener = new ServerListener() {
            @Override
            public void serverDescriptionChanged(ServerDescriptionChangedEvent event) {
                greeting.complete(event.getNewDescription());
            }
        };
        client = MongoClients.create(MongoClientSettings.builder(settings)
                .applyToClusterSettings(cluster ->
                        cluster.mode(ClusterConnectionMode.SINGLE).hosts(List.of(new ServerAddress(host.toString()))))
                .applyToServerSettings(server -> server.addServerListener(listener))
                .build());
    }

    Host host() {
        return host;
    }

    /** What the server first said of itself, which takes no login. */
    ServerDescription greeting() throws InterruptedException {
        ServerDescription description = await(greeting, CONNECT_DEADLINE);
        if (!description.isOk()) {
            throw failure(description.getException() == null ? new TimeoutException() : description.getException());
        }
        return description;
    }

    RawBsonDocument admin(String command) throws InterruptedException {
        return run("admin", new BsonDocument(command, new BsonInt32(1)));
    }

    RawBsonDocument run(String database, BsonDocument command) throws InterruptedException {
        return call(() -> client.getDatabase(database).runCommand(command, RawBsonDocument.class), DEADLINE);
    }

    RawBsonDocument run(ClientSession session, String database, BsonDocument command, Duration deadline)
            throws InterruptedException {
        return call(() -> client.getDatabase(database).runCommand(session, command, RawBsonDocument.class), deadline);
    }

    ClientSession session() {
        return client.startSession(
                ClientSessionOptions.builder().causallyConsistent(false).build());
    }

    /** Stops whatever the session has running or open on the server. It does not wait. */
    void kill(ClientSession session) {
        BsonDocument command = new BsonDocument(
                "killSessions", new BsonArray(List.of(session.getServerSession().getIdentifier())));
        session.getServerSession().markDirty();
        CALLS.execute(() -> {
            try (session) {
                client.getDatabase("admin").runCommand(command);
            } catch (MongoException | IllegalStateException gone) {
                LOG.debug("The session is left to expire", gone);
            }
        });
    }

    /** It does not wait, and leaves a moment for the sessions to be killed. */
    @Override
    public void close() {
        CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, CALLS).execute(client::close);
    }

    private <T> T call(Callable<T> work, Duration deadline) throws InterruptedException {
        return await(CALLS.submit(work), deadline);
    }

    private <T> T await(Future<T> answer, Duration deadline) throws InterruptedException {
        try {
            return answer.get(deadline.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw failure(e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof MongoCommandException refused && !MongoProblems.isUnauthorized(refused)) {
                throw new Refused(refused);
            }
            throw failure(e.getCause() == null ? e : e.getCause());
        }
    }

    private ProblemException failure(Throwable cause) {
        return new ProblemException(MongoProblems.explain(cause, source, "MongoDB at " + host));
    }

    /** The server's error. Its words can quote a document, so they are not in the message. */
    static final class Refused extends RuntimeException {
        private static final long serialVersionUID = 1L;

        static final int CAPPED_POSITION_LOST = 136;
        static final int HISTORY_LOST = 286;

        final int code;
        final String said;
        final boolean steppedDown;

        Refused(MongoCommandException cause) {
            super(cause.getErrorCodeName() + " (" + cause.getErrorCode() + ")");
            code = cause.getErrorCode();
            said = cause.getErrorMessage();
            steppedDown = cause instanceof MongoNotPrimaryException || cause instanceof MongoNodeIsRecoveringException;
        }
    }
}
