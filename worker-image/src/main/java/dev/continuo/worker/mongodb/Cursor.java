package dev.continuo.worker.mongodb;

import com.mongodb.client.ClientSession;
import dev.continuo.protocol.Problem;
import dev.continuo.worker.runtime.ProblemException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.bson.BsonDocument;
import org.bson.BsonInt32;
import org.bson.BsonInt64;
import org.bson.BsonString;
import org.bson.RawBsonDocument;

/** A command's results, a batch at a time. It cannot outlive the server's process, and is never opened again unasked. */
final class Cursor implements AutoCloseable {
    static final BsonInt32 BATCH_DOCUMENTS = new BsonInt32(1000);

    /** @param token where a change stream goes on after this batch; otherwise empty */
    record Batch(List<RawBsonDocument> documents, String token, long operationTime) {}

    private final Member member;
    private final String database;
    private final BsonDocument command;
    private final Duration deadline;
    private final ClientSession session;
    private String collection = "";
    private long id;
    private boolean exhausted;

    Cursor(Member member, String database, BsonDocument command, Duration deadline) {
        this.member = member;
        this.database = database;
        this.command = command;
        this.deadline = deadline;
        session = member.session();
    }

    /** For a short result. */
    static List<RawBsonDocument> all(Member member, String database, BsonDocument command) throws InterruptedException {
        try (Cursor cursor = new Cursor(member, database, command, Member.DEADLINE)) {
            List<RawBsonDocument> all = new ArrayList<>();
            while (cursor.hasNext()) {
                all.addAll(cursor.next().documents());
            }
            return all;
        }
    }

    /** Sees only what no election can undo, and all of that up to the time. */
    static BsonDocument find(String collection, BsonDocument filter, long after) {
        return new BsonDocument("find", new BsonString(collection))
                .append("filter", filter)
                .append("batchSize", BATCH_DOCUMENTS)
                .append(
                        "readConcern",
                        new BsonDocument("level", new BsonString("majority"))
                                .append("afterClusterTime", Bookmark.timestamp(after)));
    }

    boolean hasNext() {
        return !exhausted;
    }

    Batch next() throws InterruptedException {
        return next(Duration.ZERO);
    }

    /** @param patience how long a change stream waits for a change */
    Batch next(Duration patience) throws InterruptedException {
        boolean first = id == 0;
        BsonDocument more = new BsonDocument("getMore", new BsonInt64(id))
                .append("collection", new BsonString(collection))
                .append("batchSize", BATCH_DOCUMENTS);
        if (!patience.isZero()) {
            more.append("maxTimeMS", new BsonInt64(patience.toMillis()));
        }
        RawBsonDocument reply = member.run(session, database, first ? command : more, deadline);
        BsonDocument cursor = reply.getDocument("cursor");
        id = cursor.getNumber("id").longValue();
        exhausted = id == 0;
        collection = cursor.getString("ns").getValue().substring(database.length() + 1);
        List<RawBsonDocument> documents = new ArrayList<>();
        cursor.getArray(first ? "firstBatch" : "nextBatch")
                .iterator()
                .forEachRemaining(one -> documents.add((RawBsonDocument) one));
        return new Batch(
                documents,
                cursor.containsKey("postBatchResumeToken")
                        ? cursor.getDocument("postBatchResumeToken")
                                .getString("_data")
                                .getValue()
                        : "",
                operationTime(reply));
    }

    /** A server can be the primary before it has the keys that it signs its time with, and until then gives no time. */
    static long operationTime(BsonDocument reply) {
        if (!reply.containsKey("operationTime")) {
            throw new ProblemException(Problem.transientFault(
                    "NoPrimary",
                    "MongoDB's primary has just started, and does not give its time yet. The source waits."));
        }
        return Bookmark.time(reply.getTimestamp("operationTime"));
    }

    @Override
    public void close() {
        if (exhausted) {
            session.close();
        } else {
            member.kill(session);
        }
    }
}
