package dev.continuo.worker.sink;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.protocol.WorkerStatus.State;
import dev.continuo.worker.runtime.Health;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt: guard, join the group, then apply what comes. Rebalances happen inside a poll, and wait for a running write. */
final class Session implements ConsumerRebalanceListener, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);
    private static final Duration POLL = Duration.ofMillis(250);
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);

    /** What an attempt has opened. */
    record Connections(Brokers brokers, Consumers consumers, Schemas schemas, Destination destination) {}

    private final Brokers brokers;
    private final Consumers consumers;
    private final Schemas schemas;
    private final Destination destination;
    private final Health health;
    private final Holdings holdings = new Holdings();
    private final Halts halts;
    private final Advice advice;
    private final Tables tables;
    private final DeadLetters letters;
    private final Batches batches;
    private final Applier applier;
    private final Replays replays;
    private final TombstoneWatch tombstones;
    private final @Nullable Finisher finisher;
    private volatile boolean joined;
    private boolean pausing;
    private boolean complete;

    Session(WorkerConfig worker, Connections open, Destination.Driver driver, Health health, SinkMetrics metrics) {
        SinkConfig config = requireNonNull(worker.sink());
        this.health = health;
        brokers = open.brokers();
        consumers = open.consumers();
        schemas = open.schemas();
        destination = open.destination();
        letters = new DeadLetters(worker.kafka(), config.deadLetters(), destination.letters(), holdings);
        brokers.describe(
                letters.enabled() ? List.of(config.schemaTopic(), letters.topic()) : List.of(config.schemaTopic()));
        halts = new Halts(config.targets());
        advice = new Advice(config);
        Remedies remedies = driver.remedies(config.writing());
        tables = new Tables(config, open, halts, advice, remedies);
        EventShapes shapes = new EventShapes(schemas);
        batches = new Batches(tables, destination, holdings, advice, metrics);
        applier = new Applier(shapes, batches, halts, letters);
        Supplier<Consumers> scans =
                () -> Consumers.forScans(worker.kafka(), worker.id().sinkGroup());
        replays = new Replays(
                new Replay.Parts(config.writing(), driver, brokers, scans, shapes, batches, letters), halts);
        tombstones = new TombstoneWatch(brokers, destination, holdings, remedies);
        finisher = config.finish() == null ? null : new Finisher(config.finish(), brokers, tables, driver);
    }

    void run(BooleanSupplier stopping) throws Exception {
        observeEnds();
        tables.prepareChanged();
        tables.guard();
        tombstones.look(tables.partitions());
        health.continuous();
        consumers.events().subscribe(tables.topics().keySet(), this);
        try {
            follow(stopping);
        } finally {
            // A running write's answer may call for taking the offset back, or for a mend.
            destination.finish();
        }
    }

    private void follow(BooleanSupplier stopping) throws Exception {
        long checked = System.nanoTime();
        while (!stopping.getAsBoolean()) {
            try {
                pause();
                var records = consumers.poll(replays.busy() ? Duration.ZERO : POLL);
                tombstones.lookIfDue();
                applier.apply(records).forEach(this::seek);
                if (records.isEmpty() || !halts.isEmpty()) {
                    batches.finish();
                }
            } catch (OffsetOutOfRangeException e) {
                tables.requireSameTopics();
                if (e instanceof LogTruncationException truncation) {
                    tables.noteLostFrom(truncation.divergentOffsets());
                }
                tables.guard();
                tombstones.look(tables.partitions());
                throw e;
            }
            replays.step();
            halts.forgetMoved(holdings);
            if (halts.retryIsDue()) {
                retry();
            }
            if (System.nanoTime() - checked > CHECK_INTERVAL.toNanos()) {
                check();
                checked = System.nanoTime();
            }
            report();
        }
    }

    private void pause() {
        boolean any = !halts.isEmpty() || replays.busy();
        if (any || pausing) {
            Map<Boolean, List<TopicPartition>> paused = consumers.events().assignment().stream()
                    .collect(Collectors.partitioningBy(
                            partition -> halts.pauses(partition) || replays.pauses(partition)));
            consumers.events().pause(paused.get(true));
            consumers.events().resume(paused.get(false));
        }
        pausing = any;
    }

    private void seek(TopicPartition partition) {
        consumers.events().seek(partition, holdings.position(partition).nextOffset());
    }

    /** A person may have moved an offset to skip a record. The holder's name in it still fences. */
    private void retry() throws Exception {
        tables.prepareUnready();
        Map<TopicPartition, Position> positions = destination.positions();
        for (TopicPartition partition : halts.retry()) {
            Position position = positions.get(partition);
            if (position != null) {
                holdings.advance(partition, position);
                seek(partition);
            }
        }
    }

    /** A poll stays silent when Kafka is away, and an idle sink would not notice that the destination is. */
    private void check() throws Exception {
        tables.requireSameTopics();
        observeEnds();
        tables.prepareChanged();
        destination.check(holdings.partitions().stream()
                .filter(partition -> !halts.isUnready(partition.topic()))
                .toList());
        letters.countIfStale();
        complete = finisher != null && joined && halts.isEmpty() && finished(finisher);
    }

    private boolean finished(Finisher last) throws Exception {
        if (!last.applied(destination)) {
            return false;
        }
        letters.count();
        return halts.isEmpty()
                && letters.dueForReplay().stream()
                        .noneMatch(partition -> tables.topics().containsKey(partition.topic()))
                && last.indexed();
    }

    private void report() {
        Optional<Problem> halt = halts.summary();
        State flowing = complete ? State.Complete : State.Streaming;
        if (halt.isPresent()) {
            if (health.stopped(halt.get())) {
                LOG.warn("{}: {}", halt.get().reason(), halt.get().message());
            }
        } else if (joined && health.state() != flowing && holdings.allFlowing()) {
            health.enter(flowing);
        }
    }

    private void observeEnds() {
        List<TopicPartition> partitions = new ArrayList<>(holdings.partitions());
        partitions.add(schemas.partition());
        Map<TopicPartition, Long> ends = brokers.stableEnds(partitions);
        schemas.readTo(requireNonNull(ends.remove(schemas.partition())));
        long now = System.currentTimeMillis();
        ends.forEach((partition, end) -> holdings.waiting(partition, end, now));
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        if (!partitions.isEmpty()) {
            tables.requireKnown(partitions);
            try {
                destination.claim(partitions).forEach((partition, position) -> {
                    holdings.take(partition, position);
                    seek(partition);
                });
                tables.guard();
                tombstones.tookOver(partitions);
                letters.count();
            } catch (Exception e) {
                throw new KafkaException("Cannot take over partitions", e);
            }
            pause();
            observeEnds();
            LOG.info("Took over {}", partitions);
        }
        joined = true;
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        try {
            destination.finish();
        } catch (Exception e) {
            throw new KafkaException("Cannot finish the last write", e);
        }
        replays.release(partitions);
        holdings.release(partitions);
    }

    WorkerStatus.@Nullable Sink figures() {
        if (!joined) {
            return null;
        }
        WorkerStatus.Sink held = holdings.figures(System.currentTimeMillis());
        List<String> warnings = Stream.concat(letters.warning().stream(), advice.warnings().stream())
                .toList();
        return new WorkerStatus.Sink(
                held.partitions(),
                held.lagRecords(),
                held.lagSeconds(),
                held.rowsWritten(),
                letters.waiting(),
                warnings);
    }

    /** The open transaction is rolled back, and the next holder applies its changes. */
    void interrupt() {
        consumers.wakeUp();
        destination.abort();
    }

    @Override
    public void close() {
        try (letters;
                replays) {
            if (finisher != null) {
                finisher.close();
            }
        }
    }
}
