package dev.continuo.worker.amqp;

import dev.continuo.protocol.AmqpSink;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.sink.Batch;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.Destination;
import dev.continuo.worker.sink.LetterLedger;
import dev.continuo.worker.sink.Position;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sink.Topic;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** A broker as a sink's destination. A position moves only after the broker has accepted every message before it. */
final class AmqpDestination implements Destination {
    private static final int GRACE_SECONDS = 5;

    private final Broker broker;
    private final StateTopic log;
    private final AmqpSink amqp;
    private final Set<String> topics;
    private final Selection selection;
    private final Positions positions;
    private final Letters letters;
    private final Outbox outbox;

    AmqpDestination(Broker broker, StateTopic log, SinkConfig config, AmqpSink amqp) {
        this.broker = broker;
        this.log = log;
        this.amqp = amqp;
        topics = config.targets().keySet();
        selection = new Selection(config, amqp);
        positions = new Positions(log);
        letters = new Letters(log, positions, config.deadLetters());
        outbox = new Outbox(broker);
    }

    @Override
    public void prepare(Topic topic, SchemaHistory schemas) throws Exception {
        String acceptGap = amqp.acceptGap();
        if (acceptGap != null) {
            positions.spendOutside(topics, acceptGap);
        }
        positions.provide(topic, acceptGap);
        selection.fixedAddress(topic.name()).ifPresent(outbox::reach);
    }

    @Override
    public Map<TopicPartition, Position> positions() {
        return positions.all(Stand::position);
    }

    @Override
    public Map<TopicPartition, CatchUp> catchUps() {
        return positions.all(Stand::catchUp);
    }

    @Override
    public void noteCaughtUp(Map<TopicPartition, CatchUp> reached) throws Exception {
        positions.noteCaughtUp(reached);
    }

    @Override
    public void noteExpired(TopicPartition partition, CatchUp seen) throws Exception {
        positions.noteExpired(partition, seen);
    }

    @Override
    public Map<TopicPartition, Position> claim(Collection<TopicPartition> partitions) throws Exception {
        outbox.forget(place -> partitions.contains(place.partition()));
        return positions.claim(partitions).stream().collect(Collectors.toMap(Stand::where, Stand::position));
    }

    @Override
    public void write(Batch batch) throws Exception {
        Map<TopicPartition, String> deleted = deletedBefore(batch);
        try {
            send(batch, deleted, false);
        } catch (RejectedException e) {
            letters.requireRoom();
            throw e;
        }
        letters.forgetPassed(batch.advances());
        positions.advance(batch.advances(), deleted);
        forgetPassed(batch);
    }

    @Override
    public void replay(Batch batch) throws Exception {
        Map<TopicPartition, String> deleted = deletedBefore(batch);
        send(batch, new HashMap<>(), true);
        List<Change> changes = batch.tables().get(0).changes();
        TopicPartition partition = changes.get(0).partition();
        Set<Long> offsets = changes.stream().map(Change::offset).collect(Collectors.toSet());
        letters.remove(partition, offsets);
        positions.advance(batch.advances(), deleted);
        outbox.forget(place -> place.partition().equals(partition) && offsets.contains(place.offset()));
    }

    private void send(Batch batch, Map<TopicPartition, String> deleted, boolean replayed) throws InterruptedException {
        outbox.send(
                selection.of(batch, deleted, replayed),
                () -> positions.refresh(batch.advances().keySet()));
    }

    /** Fails unless the partitions are this replica's. */
    private Map<TopicPartition, String> deletedBefore(Batch batch) {
        Map<TopicPartition, String> deleted = new HashMap<>();
        for (TopicPartition partition : batch.advances().keySet()) {
            String key = positions.held(partition).deleted();
            if (key != null) {
                deleted.put(partition, key);
            }
        }
        return deleted;
    }

    private void forgetPassed(Batch batch) {
        outbox.forget(place -> {
            Batch.Advance advance = batch.advances().get(place.partition());
            return advance != null && place.offset() < advance.to().nextOffset();
        });
    }

    @Override
    public LetterLedger letters() {
        return letters;
    }

    @Override
    public void check(Collection<TopicPartition> held) {
        broker.requireConnected();
        positions.refresh(held);
        held.forEach(positions::held);
    }

    /** A batch gets time to end, since breaking it off would repeat its messages at every rollout. */
    @Override
    public void abort() {
        CompletableFuture.delayedExecutor(GRACE_SECONDS, TimeUnit.SECONDS).execute(() -> {
            log.wakeUp();
            broker.close();
        });
    }

    @Override
    public void close() {
        try (broker) {
            log.close();
        }
    }
}
