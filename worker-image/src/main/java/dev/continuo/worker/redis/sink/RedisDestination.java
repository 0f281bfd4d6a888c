package dev.continuo.worker.redis.sink;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.redis.Info;
import dev.continuo.worker.runtime.Host;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Destination;
import dev.continuo.worker.sink.LetterLedger;
import dev.continuo.worker.sink.Position;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sink.Topic;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** Redis as a sink's destination. */
final class RedisDestination implements Destination {
    /** A running round holds a copy of its values, and the next poll needs the heap for events as large. */
    private static final int MOST_BYTES_LEFT_RUNNING = 8 << 20;

    private final SinkConfig config;
    private final RedisSink redis;
    private final Servers servers;
    private final Marks marks;
    private final Rounds rounds;
    private final Claims claims;
    private final BatchWriter writer;
    private final RedisLetters letters;
    private final Map<String, Encoders> tables = new HashMap<>();

    /** By topic, of the tables that passed their checks. */
    private final Map<String, String> forms = new HashMap<>();

    RedisDestination(Marks marks, SinkConfig config) {
        this.config = config;
        this.marks = marks;
        redis = (RedisSink) config.destination();
        servers = marks.servers();
        rounds = new Rounds(servers, redis);
        claims = new Claims(marks, rounds);
        writer = new BatchWriter(servers, claims, rounds, redis.batchSize());
        String token = config.deadLetters() == null
                ? ""
                : requireNonNullElse(config.deadLetters().replay(), "");
        letters = new RedisLetters(marks, claims, token, this::partitions);
        checkServers();
        if (servers.isCluster()) {
            servers.layout()
                    .anchors()
                    .forEach(anchor -> servers.call("SET", marks.keys().anchor(anchor), Mark.VERSION));
        }
    }

    @Override
    public void prepare(Topic topic, SchemaHistory schemas) throws InterruptedException {
        finish();
        Neighbours neighbours = new Neighbours(servers, marks.keys().sink());
        Target target = Target.of(config, topic, schemas, neighbours);
        Encoders encoders = new Encoders(target);
        tables.put(topic.name(), encoders);
        String form = target.form();
        forms.remove(topic.name());
        claims.provide(topic.all(), marks.start(topic, form));
        schemas.current().ifPresent(encoders::of);
        neighbours.register(target);
        if (topic.all().stream().anyMatch(partition -> claims.holdsInAnotherForm(partition, form))) {
            throw new ProblemException(Problem.transientFault(
                    "Reloading",
                    "The keys or fields of " + target.name() + " have other names now. The sink applies its topic"
                            + " again from the start."));
        }
        forms.put(topic.name(), form);
    }

    @Override
    public Map<TopicPartition, Position> positions() throws InterruptedException {
        finish();
        followSlots();
        return ofEach(Standing::position);
    }

    @Override
    public Map<TopicPartition, CatchUp> catchUps() throws InterruptedException {
        finish();
        return ofEach(Standing::catchUp);
    }

    private <T> Map<TopicPartition, T> ofEach(Function<Standing, T> part) {
        Map<TopicPartition, T> all = new HashMap<>();
        marks.read(partitions())
                .forEach((partition, found) -> all.put(partition, part.apply(standing(partition, found.marks()))));
        return all;
    }

    /** A shard that is ahead still needs the tombstones since its own time. */
    @Override
    public void noteCaughtUp(Map<TopicPartition, CatchUp> reached) throws InterruptedException {
        finish();
        for (Map.Entry<TopicPartition, CatchUp> one : reached.entrySet()) {
            claims.amendIfHeld(
                    one.getKey(),
                    standing -> standing.map(mark -> mark.catchUp().expired()
                                    || mark.nextOffset() > standing.position().nextOffset()
                            ? mark
                            : mark.caughtUp(one.getValue())));
        }
    }

    @Override
    public void noteExpired(TopicPartition partition, CatchUp seen) throws InterruptedException {
        finish();
        Marks.Found found = marks.read(partition);
        if (standing(partition, found.marks()).catchUp().equals(seen)) {
            marks.amend(partition, found, new CatchUp(seen.atMillis(), seen.retentionMillis(), true), rounds);
        }
    }

    @Override
    public Map<TopicPartition, Position> claim(Collection<TopicPartition> partitions) throws InterruptedException {
        finish();
        followSlots();
        Map<TopicPartition, Position> positions = new HashMap<>();
        for (TopicPartition partition : partitions) {
            Position position = claims.claim(partition, found -> standing(partition, found));
            letters.tookOver(partition, position.nextOffset());
            positions.put(partition, position);
        }
        return positions;
    }

    @Override
    public void write(Batch batch) throws InterruptedException {
        begin(batch);
        finish();
    }

    @Override
    public boolean begin(Batch batch) throws InterruptedException {
        writer.begin(batch, this::encoder);
        if (batch.bytes() > MOST_BYTES_LEFT_RUNNING) {
            finish();
            return false;
        }
        return true;
    }

    @Override
    public void finish() throws InterruptedException {
        rounds.finish();
    }

    @Override
    public void replay(Batch batch) throws InterruptedException {
        finish();
        Batch.Table table = batch.tables().get(0);
        TopicPartition partition = table.changes().get(0).partition();
        List<Op> ops = table.changes().stream()
                .map(encoder(table)::encode)
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(ArrayList::new));
        KeyTypes.ask(servers, ops).require();
        if (servers.layout().shards() > 1) {
            // The ledger's shard must not be ahead of the others.
            claims.commit(partition, ops, UnaryOperator.identity());
            ops.clear();
        }
        ops.add(letters.removal(
                partition, table.changes().stream().map(Change::offset).toList()));
        Position to = requireNonNull(batch.advances().get(partition)).to();
        claims.commit(partition, ops, standing -> standing.advance(to));
    }

    @Override
    public LetterLedger letters() {
        return letters;
    }

    @Override
    public void check(Collection<TopicPartition> held) throws InterruptedException {
        finish();
        checkServers();
        followSlots();
        claims.check(held);
    }

    private void checkServers() {
        for (Host host : servers.layout().hosts()) {
            Info info = Servers.info(servers.link(host), "replication", "memory");
            if (!info.isPrimary()) {
                throw Servers.topologyChanged();
            }
            Eviction.risk(host, info, redis).ifPresent(problem -> {
                throw new ProblemException(problem);
            });
        }
    }

    private void followSlots() throws InterruptedException {
        if (!servers.followSlots()) {
            return;
        }
        List<Integer> anchors = servers.layout().anchors();
        for (TopicPartition partition : claims.partitions()) {
            claims.amendIfHeld(partition, standing -> {
                Map<Integer, Mark> own = new HashMap<>();
                IntStream.range(0, anchors.size())
                        .forEach(shard ->
                                own.put(anchors.get(shard), standing.marks().get(shard)));
                return standing(partition, own);
            });
        }
    }

    private Encoder encoder(Batch.Table table) {
        return requireNonNull(tables.get(table.topic().name())).of(table.schema());
    }

    /** A table that is refused keeps its offsets, so that a mistaken template which is taken back repeats nothing. */
    private Standing standing(TopicPartition partition, Map<Integer, Mark> found) {
        Target target = requireNonNull(tables.get(partition.topic())).target();
        String form = Optional.ofNullable(forms.get(partition.topic()))
                .or(() ->
                        found.values().stream().map(mark -> mark.basis().form()).findAny())
                .orElseGet(target::form);
        return Standing.of(found, marks.start(target.topic(), form));
    }

    private List<TopicPartition> partitions() {
        return tables.values().stream()
                .flatMap(table -> table.target().topic().all().stream())
                .toList();
    }

    @Override
    public void abort() {
        servers.close();
    }

    @Override
    public void close() {
        servers.close();
    }
}
