package dev.continuo.worker.redis.sink;

import dev.continuo.protocol.KeyTemplate;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.redis.RedisProblems;
import dev.continuo.worker.redis.Reply;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Audit;
import dev.continuo.worker.sink.Destination;
import dev.continuo.worker.sink.Remedies;
import dev.continuo.worker.sink.SchemaHistory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/** Connects a sink to Redis. */
public record RedisDriver(ResourceId id, SinkConfig config) implements Destination.Driver {

    @Override
    public Destination open(Function<String, SchemaHistory> latest) throws IOException {
        requireUsable();
        Marks marks = connect();
        try {
            return new RedisDestination(marks, config);
        } catch (RuntimeException e) {
            marks.servers().close();
            throw e;
        }
    }

    @Override
    public Audit audit() throws IOException {
        requireUsable();
        return new RedisAudit(connect(), config);
    }

    /** Redis works on one poll's last write during the next poll. A larger one leaves it idle, and outlives young collections. */
    @Override
    public int mostRecords() {
        return Math.max(RedisSink.DEFAULT_BATCH_SIZE, redis().batchSize());
    }

    private Marks connect() throws IOException {
        OwnKeys keys = new OwnKeys(id);
        return new Marks(new Servers(redis(), keys), keys);
    }

    /** The operator refuses all of this first, but a config can also be written by hand. */
    private void requireUsable() {
        SinkConfig.Writing writing = config.writing();
        if (writing.mode() == SinkConfig.WriteMode.Append
                || writing.deletes() == SinkConfig.Deletes.Soft
                || writing.metadataColumns()
                || !writing.createTables()) {
            throw invalid("A Redis sink takes no Append, Soft, metadataColumns or createTables: false.");
        }
        if (redis().batchSize() < 1) {
            throw invalid("batchSize must be 1 or more.");
        }
        List<Map.Entry<RedisSink.Type, KeyTemplate>> taken = new ArrayList<>();
        for (SinkConfig.Table entry : config.tables()) {
            RedisSink.Table table = redis().tables().get(entry.topic());
            if (table == null
                    || !entry.columnTypes().isEmpty()
                    || (table.type() == RedisSink.Type.SortedSet) != (table.score() != null)) {
                throw invalid(
                        "Table " + entry.target() + " needs a type, no columnTypes, and a score only as a SortedSet.");
            }
            KeyTemplate keys = keys(table, entry.target());
            if (taken.stream()
                    .anyMatch(other -> RedisSink.collide(table.type(), keys, other.getKey(), other.getValue()))) {
                throw invalid(
                        "Table " + entry.target() + " could overwrite the Redis keys of another. Change its template.");
            }
            taken.add(Map.entry(table.type(), keys));
        }
    }

    private static KeyTemplate keys(RedisSink.Table table, TableName name) {
        try {
            table.members(name);
            return table.keys(name);
        } catch (IllegalArgumentException e) {
            throw invalid(String.valueOf(e.getMessage()));
        }
    }

    private static ProblemException invalid(String message) {
        return new ProblemException(Problem.blocked("InvalidConfig", message));
    }

    @Override
    public boolean appends(String topic) {
        RedisSink.Table table = redis().tables().get(topic);
        return table != null && table.type().appends();
    }

    /** The position is the lowest shard's, and the others skip what they have. */
    @Override
    public boolean runsAhead() {
        return true;
    }

    @Override
    public Remedies remedies(SinkConfig.Writing writing) {
        String reload = "delete the table's Redis keys, and then its keys under " + KeyTemplate.RESERVED
                + id.qualified() + ":offset:, to load it again.";
        return new Remedies(
                "Have the source fill a new topic, then " + reload + " To go on without them, delete the partition's"
                        + " offset keys, and set position.nextOffset to the topic's start in those that the sink makes.",
                "Once the topic is whole, " + reload,
                "Once the source has filled the new topic, " + reload,
                "Redis may lack changes, or keep rows that were deleted. Create a CdcVerification of this sink with mend:"
                        + " true. No mend ends this for a list or stream, with deletes: Ignore, or where the topic has dropped"
                        + " its oldest records: to go on as it is, set catchUp.atMillis to now and catchUp.expired to false in"
                        + " the table's offset keys.");
    }

    @Override
    public @Nullable Problem explain(Throwable failure) {
        if (failure instanceof Rounds.FencedException fenced) {
            return Problem.transientFault("Fenced", String.valueOf(fenced.getMessage()));
        }
        if (!(failure instanceof JedisDataException error)) {
            return failure instanceof JedisException other ? RedisProblems.explain(other, "the destination") : null;
        }
        return switch (Reply.code(error)) {
            case "MOVED", "ASK", "TRYAGAIN", "READONLY" ->
                Servers.topologyChanged().problem();
            case "OOM" ->
                Problem.transientFault(
                        "DestinationFull",
                        "Redis has reached its maxmemory. The sink waits, and nothing is lost. Raise it.");
            // What follows these words quotes the row.
            default ->
                RedisProblems.explain(
                        new JedisDataException(
                                String.valueOf(error.getMessage()).replaceFirst("(?s), with args beginning.*", "")),
                        "The destination");
        };
    }

    private RedisSink redis() {
        return (RedisSink) config.destination();
    }
}
