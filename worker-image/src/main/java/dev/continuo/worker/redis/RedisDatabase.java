package dev.continuo.worker.redis;

import dev.continuo.protocol.Check;
import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.RedisSource;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TableRules;
import dev.continuo.worker.capture.Changes;
import dev.continuo.worker.capture.Database;
import dev.continuo.worker.capture.Form;
import dev.continuo.worker.capture.Position;
import dev.continuo.worker.event.EventWriter;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.source.KafkaSession;
import dev.continuo.worker.source.Resend;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.exceptions.JedisException;

/**
 * A Redis primary as a source. Each table breaks by itself, so gaps are named by its {@link Reader}, and the others go on.
 */
public final class RedisDatabase implements Database {
    private static final Logger LOG = LoggerFactory.getLogger(RedisDatabase.class);
    private static final String STREAMS = "streams";
    private static final long LONGEST_PAUSE_MILLIS = 100;

    public record Driver(ResourceId id, SourceConfig config) implements Database.Driver {
        @Override
        public Database connect(Attempt attempt, KafkaSession kafka) throws IOException {
            return new RedisDatabase(id, config, attempt);
        }

        @Override
        public @Nullable Problem explain(Throwable failure) {
            return failure instanceof JedisException redis ? RedisProblems.explain(redis, "Redis") : null;
        }
    }

    private final SourceConfig config;
    private final RedisSource source;
    private final Attempt attempt;
    private final String group;
    private final Primary primary;
    private final Link control;
    private final Probe probe;
    private final Rivals rivals;
    private final String attemptId = UUID.randomUUID().toString();
    private final AtomicLong marks = new AtomicLong();
    private volatile List<TableName> followed = List.of();

    private RedisDatabase(ResourceId id, SourceConfig config, Attempt attempt) throws IOException {
        this.config = config;
        this.source = (RedisSource) config.database();
        this.attempt = attempt;
        group = id.qualified();
        primary = Primary.find(source.endpoint(), attempt);
        control = open();
        probe = new Probe(control, this::open, source.database(), id);
        rivals = new Rivals(primary, source.endpoint());
    }

    private Link open() {
        return primary.open(source, attempt);
    }

    /** Redis keeps no ID through a restart, so its address stands for one. */
    @Override
    public Server server() {
        return new Server(
                "redis",
                Integer.toString(source.database()),
                primary.host().toString(),
                primary.info().version());
    }

    @Override
    public List<Problem> preflight() throws InterruptedException {
        if (source.keys().isEmpty()) {
            return List.of();
        }
        if (!control.info().countsCalls()) {
            return List.of(
                    Problem.blocked(
                            "CommandStatsMissing",
                            "The server has no INFO commandstats, so a FLUSHDB would go unnoticed. Only streams can be captured from it."));
        }
        return probe.fault().stream().toList();
    }

    @Override
    public List<TableName> tables() {
        return source.tables(config.topicPrefix()).stream()
                .map(SourceConfig.Table::name)
                .toList();
    }

    @Override
    public Map<TableName, Table> describe(List<SourceConfig.Table> tables) {
        Map<TableName, Table> found = new HashMap<>();
        for (SourceConfig.Table table : tables) {
            TableName name = table.name();
            if (isStream(name)) {
                String type = control.call("TYPE", name.table()).text();
                if (type.equals("stream")) {
                    found.put(name, new Table(Entry.FORM, "", refusal(table)));
                } else if (!type.equals("none")) {
                    found.put(
                            name,
                            new Table(
                                    Entry.FORM,
                                    "",
                                    Problem.blocked(
                                            "NotAStream",
                                            "The key " + name.table() + " holds a " + type
                                                    + ". Capture it under keys.")));
                }
            } else if (tables().contains(name)) {
                found.put(name, new Table(KeyTable.FORM, "", refusal(table)));
            }
        }
        return found;
    }

    private static @Nullable Problem refusal(SourceConfig.Table table) {
        TableRules rules = table.rules();
        if (rules.choosesKey()) {
            return Problem.blocked(
                    "InvalidRules", table.name() + " is keyed as Redis keys it. Remove its key or appendOnly.");
        }
        return !isStream(table.name())
                        && rules.sends(TableRules.Operation.Insert) != rules.sends(TableRules.Operation.Update)
                ? Problem.blocked(
                        "InvalidRules",
                        "A notification does not say whether a key is new, so " + table.name()
                                + " needs both Insert and Update.")
                : null;
    }

    @Override
    public Optional<Problem> guard(Position position) {
        primary.confirm(control);
        return Place.database(position) == source.database()
                ? Optional.empty()
                : Optional.of(Problem.gap(
                        GapReason.DifferentDatabase,
                        "The topics hold database " + Place.database(position) + ", and the spec names "
                                + source.database() + "."));
    }

    @Override
    public Position anchor() {
        return Place.start(source.database());
    }

    @Override
    public void stream(Position from, List<SourceConfig.Table> tables, Changes changes) throws Exception {
        Link link = open();
        Place place = new Place(from, attemptId, changes);
        for (TableName table : Place.tables(from)) {
            if (config.entryFor(table).isEmpty()) {
                // The user may have lost its rights to that key, which must not stop the rest.
                if (isStream(table) && streamKey(link, table).destroyGroup().failed()) {
                    LOG.warn("Cannot remove the group {} from {}, which is no longer captured", group, table.table());
                }
                place.forget(table);
            }
        }
        followed = tables.stream().map(SourceConfig.Table::name).toList();
        List<Reader> readers = readers(link, place, changes);
        // The first round names the gaps, before status can call the source continuous.
        round(readers, place, changes);
        changes.started();
        attempt.fork(
                "rivals", () -> rivals.watch(Duration.ofSeconds(config.tuning().statusIntervalSeconds())));
        long pauseMillis = 0;
        while (true) {
            pauseMillis = round(readers, place, changes) ? 0 : Math.min(2 * pauseMillis + 1, LONGEST_PAUSE_MILLIS);
            Thread.sleep(pauseMillis);
        }
    }

    private List<Reader> readers(Link link, Place place, Changes changes) throws InterruptedException {
        List<Reader> readers = new ArrayList<>();
        List<KeyTable> keys = followed.stream()
                .filter(table -> !isStream(table))
                .map(this::keyTable)
                .toList();
        if (!keys.isEmpty()) {
            Notifications notifications =
                    new Notifications(primary, link, open(), probe, source.database(), keys, place, changes);
            notifications.subscribe();
            readers.add(notifications);
        }
        boolean skipsOld = config.snapshot().mode() == SourceConfig.SnapshotMode.Never;
        followed.stream()
                .filter(RedisDatabase::isStream)
                .forEach(table ->
                        readers.add(new StreamReader(table, streamKey(link, table), skipsOld, place, changes)));
        return readers;
    }

    private boolean round(List<Reader> readers, Place place, Changes changes) throws Exception {
        long mark = marks.get();
        boolean busy = false;
        for (Reader reader : readers) {
            busy |= reader.step(mark);
        }
        place.pass(readers.stream().mapToLong(Reader::passed).min().orElse(mark));
        changes.flush();
        return busy;
    }

    @Override
    public Predicate<Position> mark() {
        return Place.passes(attemptId, marks.incrementAndGet());
    }

    @Override
    public Rows read(SourceConfig.Table table, @Nullable String filter, Position handedOver, Attempt own) {
        if (filter != null) {
            checkFilter(table, filter);
        }
        TableName name = table.name();
        Cursor cursor = isStream(name) ? Cursor.parse(Place.of(handedOver, name)) : null;
        long estimate = (isStream(name) ? control.call("XLEN", name.table()) : control.call("DBSIZE")).number();
        EventWriter.Stamp stamp = new EventWriter.Stamp(EventWriter.Stamp.SNAPSHOT, 0, System.currentTimeMillis());
        return new Rows() {
            @Override
            public Form form() {
                return isStream(name) ? Entry.FORM : KeyTable.FORM;
            }

            @Override
            public long estimate() {
                return estimate;
            }

            @Override
            public EventWriter.Stamp stamp() {
                return stamp;
            }

            @Override
            public void read(Visitor visitor) throws Exception {
                try (Link link = primary.open(source, own)) {
                    if (!isStream(name)) {
                        keyTable(name).scan(link, visitor);
                    } else if (cursor != null) {
                        // Later entries are the reader's to send, or they would come twice.
                        streamKey(link, name).range(EntryId.ZERO, cursor.id(), visitor);
                    }
                }
            }
        };
    }

    @Override
    public Optional<String> checkFilter(SourceConfig.Table table, String filter) {
        throw new ProblemException(
                Problem.blocked(Resend.FILTER_INVALID, "Redis has no filters. Resend all of " + table.name() + "."));
    }

    @Override
    public Readings readings(Position position) {
        Check retention = Check.unknown(
                "NoLimitKnown", "Redis does not tell when it will trim a stream, and keeps no notifications.");
        // A stream that is followed names its own gap, and its entries may be on their way to Kafka.
        for (TableName table : tables()) {
            Cursor cursor =
                    isStream(table) && !followed.contains(table) ? Cursor.parse(Place.of(position, table)) : null;
            if (cursor != null
                    && control.call("TYPE", table.table()).text().equals("stream")
                    && cursor.loss(streamKey(control, table).look(cursor.id())).isPresent()) {
                retention = Check.no(
                        "EntriesLost", "The stream " + table.table() + " cannot go on unbroken from its checkpoint.");
            }
        }
        return new Readings(null, null, retention, rivals.failoverReady(), probe.warnings());
    }

    @Override
    public void cleanUp(List<SourceConfig.Table> tables) {
        tables.stream()
                .map(SourceConfig.Table::name)
                .filter(RedisDatabase::isStream)
                .forEach(table -> streamKey(control, table).destroyGroup().checked());
    }

    private static boolean isStream(TableName table) {
        return table.schema().equals(STREAMS);
    }

    private StreamKey streamKey(Link link, TableName table) {
        return new StreamKey(link, table.table(), group, primary.info().run());
    }

    private KeyTable keyTable(TableName table) {
        RedisSource.Keys keys = source.keys().stream()
                .filter(some -> some.name().equals(table.table()))
                .findFirst()
                .orElseThrow();
        return new KeyTable(table, keys.pattern(), source.streams(), config.maxEventBytes());
    }
}
