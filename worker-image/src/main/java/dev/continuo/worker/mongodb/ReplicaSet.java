package dev.continuo.worker.mongodb;

import dev.continuo.protocol.Check;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.capture.Changes;
import dev.continuo.worker.capture.Database;
import dev.continuo.worker.capture.Position;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.Restart;
import dev.continuo.worker.source.Words;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.bson.BsonBoolean;
import org.bson.BsonDocument;
import org.bson.BsonDouble;
import org.bson.BsonInt32;
import org.bson.BsonString;
import org.bson.BsonValue;
import org.bson.RawBsonDocument;
import org.jspecify.annotations.Nullable;

/** One attempt's hold on a replica set's primary. */
final class ReplicaSet implements Database {
    private static final int MOST_TRIES = 3;

    private final Member primary;
    private final Catalog catalog;
    private final AtomicReference<Bookmark> lost;
    private final BsonValue process;
    private final Server server;
    private final Duration oplogKept;
    private volatile List<TableName> streamed = List.of();

    /** @param lost the last place from which a server refused to go on; it outlasts the attempt */
    ReplicaSet(Member primary, String database, AtomicReference<Bookmark> lost) throws InterruptedException {
        this.primary = primary;
        this.lost = lost;
        catalog = new Catalog(primary, database);
        process = processOf(primary.admin("hello"));
        RawBsonDocument status = primary.admin("serverStatus");
        // One shard's stream hides the documents that move to another.
        if (status.containsKey("sharding")) {
            throw Primaries.sharded("MongoDB at " + primary.host());
        }
        double hours = status.getDocument("oplogTruncation", new BsonDocument())
                .getNumber("oplogMinRetentionHours", new BsonDouble(0))
                .doubleValue();
        oplogKept = Duration.ofSeconds((long) (hours * 3600));
        String id = primary.admin("replSetGetConfig")
                .getDocument("config")
                .getDocument("settings")
                .getObjectId("replicaSetId")
                .getValue()
                .toHexString();
        server = new Server("mongodb", database, id, status.getString("version").getValue());
    }

    @Override
    public Server server() {
        return server;
    }

    /** Connecting has checked the kind of server, and a missing role shows at its first use. */
    @Override
    public List<Problem> preflight() {
        return List.of();
    }

    @Override
    public List<TableName> tables() throws InterruptedException {
        return catalog.names();
    }

    @Override
    public Map<TableName, Table> describe(List<SourceConfig.Table> tables) throws InterruptedException {
        Map<TableName, Catalog.Entry> entries =
                catalog.describe(tables.stream().map(SourceConfig.Table::name).toList());
        hello();
        Map<TableName, Table> found = new HashMap<>();
        for (SourceConfig.Table table : tables) {
            Catalog.Entry entry = entries.get(table.name());
            if (entry != null) {
                found.put(table.name(), entry.as(table));
            }
        }
        return found;
    }

    @Override
    public Optional<Problem> guard(Position position) throws InterruptedException {
        Bookmark bookmark = Bookmark.of(position);
        boolean witnessed = firstEntryFrom(bookmark.witness()).equals(Optional.of(bookmark.witness()));
        // The oplog can have a large transaction's commit and lack its start, which only reading it shows.
        Bookmark refused = lost.get();
        return oplog().gap(bookmark, witnessed)
                .or(() -> refused != null && refused.set().equals(bookmark.set()) && bookmark.time() <= refused.time()
                        ? Optional.of(Oplog.purged(bookmark))
                        : Optional.empty());
    }

    @Override
    public Position anchor() throws InterruptedException {
        long committed = lastWrite("majorityOpTime");
        if (committed == 0) {
            throw new Restart("no majority has confirmed a write since the primary started");
        }
        return Bookmark.start(server.id(), committed).position();
    }

    @Override
    public void stream(Position from, List<SourceConfig.Table> tables, Changes changes) throws Exception {
        streamed = tables.stream().map(SourceConfig.Table::name).toList();
        new ChangeStream(catalog, Bookmark.of(from), tables, changes, this::hello).run(lost::set);
    }

    @Override
    public Predicate<Position> mark() throws InterruptedException {
        long now = lastWrite("opTime");
        return position -> Bookmark.of(position).through() >= now;
    }

    /** The cursor ends with the thread that reads it. */
    @Override
    public Rows read(SourceConfig.Table table, @Nullable String filter, Position handedOver, Attempt attempt)
            throws InterruptedException {
        // The stream may already have handed over more than it has told, but nothing that a majority lacks.
        long after = Math.max(Bookmark.of(handedOver).witness(), lastWrite("majorityOpTime"));
        return new CollectionRows(catalog, table, filter, after, this::hello);
    }

    @Override
    public Optional<String> checkFilter(SourceConfig.Table table, String filter) throws InterruptedException {
        return Filters.check(catalog, table.name(), filter);
    }

    @Override
    public Readings readings(Position position) throws InterruptedException {
        BsonDocument size = Cursor.all(
                        primary,
                        "local",
                        BsonDocument.parse(
                                "{aggregate: 'oplog.rs', cursor: {}, pipeline: [{$collStats: {storageStats: {}}}, {$project: {'storageStats.size': 1, 'storageStats.maxSize': 1}}]}"))
                .get(0)
                .getDocument("storageStats");
        Check retention = oplog().headroom(
                        Bookmark.of(position),
                        size.getNumber("size").longValue(),
                        size.getNumber("maxSize").longValue(),
                        oplogKept);
        Check failover = hello().getArray("hosts").size() > 1
                ? Check.yes("Ready", "The stream shows only what a majority has, so it goes on from any new primary.")
                : Check.no("NoStandby", "The replica set has no other member that can be elected.");
        return new Readings(null, null, retention, failover, advice());
    }

    private List<String> advice() throws InterruptedException {
        List<TableName> lacking = catalog.describe(streamed).entrySet().stream()
                .filter(entry -> !entry.getValue().postImages())
                .map(Map.Entry::getKey)
                .sorted(Comparator.comparing(TableName::table))
                .toList();
        return lacking.isEmpty()
                ? List.of()
                : List.of(Words.several(lacking)
                        + " has no post-images, so an update carries the document as it is when read,"
                        + " which may be a later version. For each change's own, run db.runCommand({collMod: "
                        + Json.text(lacking.get(0).table())
                        + ", changeStreamPreAndPostImages: {enabled: true}}).");
    }

    private Oplog oplog() throws InterruptedException {
        long oldest = firstEntryFrom(0).orElseThrow();
        return new Oplog(server.id(), oldest, lastWrite("opTime"));
    }

    /** The server seeks to a time in the oplog, with no index. */
    private Optional<Long> firstEntryFrom(long time) throws InterruptedException {
        BsonDocument find = new BsonDocument("find", new BsonString("oplog.rs"))
                .append("filter", new BsonDocument("ts", new BsonDocument("$gte", Bookmark.timestamp(time))))
                .append("projection", new BsonDocument("ts", new BsonInt32(1)))
                .append("limit", new BsonInt32(1))
                .append("singleBatch", BsonBoolean.TRUE)
                .append("readConcern", new BsonDocument("level", new BsonString("local")));
        for (int tries = 1; ; tries++) {
            try {
                return Cursor.all(primary, "local", find).stream()
                        .findFirst()
                        .map(entry -> Bookmark.time(entry.getTimestamp("ts")));
            } catch (Member.Refused e) {
                // The oplog's start was cut off under the cursor.
                if (e.code != Member.Refused.CAPPED_POSITION_LOST || tries == MOST_TRIES) {
                    throw e;
                }
            }
        }
    }

    private long lastWrite(String which) throws InterruptedException {
        BsonDocument writes = hello().getDocument("lastWrite");
        return writes.containsKey(which)
                ? Bookmark.time(writes.getDocument(which).getTimestamp("ts"))
                : 0;
    }

    /** The driver's pool reconnects by itself, so this proves that all answers until now came from the guarded process. */
    private RawBsonDocument hello() throws InterruptedException {
        RawBsonDocument hello = primary.admin("hello");
        if (!processOf(hello).equals(process)
                || !hello.getBoolean("isWritablePrimary").getValue()) {
            throw new Restart(primary.host() + " has restarted, or is not the primary now");
        }
        return hello;
    }

    private static BsonValue processOf(BsonDocument hello) {
        return hello.getDocument("topologyVersion").getObjectId("processId");
    }
}
