package dev.continuo.worker.sink;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.runtime.ProblemException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Tries some of one partition's dead letters again. The replica that holds the partition runs it in short steps between
 * batches, and applies nothing else of that partition meanwhile. So the records up to its position show every newer row
 * that the destination has. Where that runs ahead of its position, it takes those up to the partition's end.
 */
final class Replay implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final int MOST_LETTERS = 10_000;
    private static final int MOST_PER_STEP = 500;

    /** What the replays of one attempt share. */
    record Parts(
            SinkConfig.Writing writing,
            Destination.Driver driver,
            Brokers brokers,
            Supplier<Consumers> consumers,
            EventShapes shapes,
            Batches batches,
            DeadLetters letters) {}

    private final Parts parts;
    private final TopicPartition partition;
    private final TopicPartition box;
    private final Tables tables;
    private final LetterLedger ledger;
    private final long position;
    private final long end;
    private final Deque<LetterLedger.Entry> entries;
    private final Consumers consumers;
    private @Nullable Survivors survivors;

    Replay(Parts parts, TopicPartition partition) throws Exception {
        this.parts = parts;
        this.partition = partition;
        box = new TopicPartition(parts.letters().topic(), 0);
        tables = parts.batches().tables();
        ledger = parts.batches().destination().letters();
        position = parts.batches().holdings().position(partition).nextOffset();
        end = parts.driver().runsAhead()
                ? Math.max(
                        position,
                        requireNonNull(
                                parts.brokers().stableEnds(List.of(partition)).get(partition)))
                : position;
        entries = new ArrayDeque<>(ledger.due(partition, MOST_LETTERS));
        long boxStart = requireNonNull(parts.brokers().starts(List.of(box)).get(box));
        long boxEnd = requireNonNull(parts.brokers().ends(List.of(box)).get(box));
        giveUp(take(entry -> entry.letterOffset() < boxStart || entry.letterOffset() >= boxEnd), gone());
        boolean append = parts.driver().appends(partition.topic())
                || tables.history(partition.topic())
                        .current()
                        .filter(shape -> Mode.of(parts.writing(), shape).append())
                        .isPresent();
        if (!append) {
            long start =
                    requireNonNull(parts.brokers().starts(List.of(partition)).get(partition));
            giveUp(
                    take(entry -> entry.offset() < start),
                    partition.topic() + " has lost its oldest records, so a letter may be older than its row.");
        }
        consumers = parts.consumers().get();
        if (!append && !entries.isEmpty()) {
            survivors = new Survivors(
                    entries.stream().map(LetterLedger.Entry::offset).collect(Collectors.toSet()),
                    parts.writing().deletes() != SinkConfig.Deletes.Ignore);
            readFrom(partition, entries.getFirst().offset());
        }
    }

    TopicPartition partition() {
        return partition;
    }

    /** Answers whether there is more to do. */
    boolean step() throws Exception {
        if (parts.batches().holdings().position(partition).nextOffset() != position) {
            return false;
        }
        if (survivors != null) {
            scan(survivors);
        } else if (!entries.isEmpty()) {
            applySome();
        }
        return !entries.isEmpty();
    }

    private void scan(Survivors seen) throws Exception {
        for (ConsumerRecord<ByteBuffer, ByteBuffer> record : consumers.poll(POLL)) {
            if (record.offset() < end) {
                seen.see(record.offset(), record.key(), record.value());
            }
        }
        if (consumers.events().position(partition) >= end) {
            if (parts.writing().deletes() == SinkConfig.Deletes.Soft) {
                giveUp(
                        take(entry -> seen.wasOnlyDeleted(entry.offset())),
                        "A letter's row has been deleted since. Its marked row lacks the letter's values, and a replay would revive it.");
            }
            ledger.remove(partition, take(entry -> !seen.survives(entry.offset())));
            survivors = null;
        }
    }

    private void applySome() throws Exception {
        readFrom(box, entries.getFirst().letterOffset());
        List<Change> run = new ArrayList<>();
        int taken = 0;
        for (ConsumerRecord<ByteBuffer, ByteBuffer> letter : consumers.poll(POLL)) {
            if (letter.offset() < entries.getFirst().letterOffset()) {
                continue;
            }
            Change change = open(letter, entries.removeFirst().offset());
            if (change != null) {
                if (!run.isEmpty() && !run.get(0).schema().equals(change.schema())) {
                    write(run);
                    run.clear();
                }
                run.add(change);
            }
            // The next letter lies behind only where the topic has lost some, or was made again.
            if (entries.isEmpty()
                    || ++taken == MOST_PER_STEP
                    || entries.getFirst().letterOffset() <= letter.offset()) {
                break;
            }
        }
        write(run);
    }

    private @Nullable Change open(ConsumerRecord<ByteBuffer, ByteBuffer> letter, long offset) throws Exception {
        var record =
                Letter.unwrap(letter, partition, tables.topic(partition.topic()).id(), offset);
        if (record.isEmpty()) {
            giveUp(List.of(offset), gone());
            return null;
        }
        try {
            return parts.shapes().change(record.get(), partition, null, List.of());
        } catch (RejectedException e) {
            giveUp(List.of(offset), Letter.about(tables, partition, offset, e).toString());
            return null;
        }
    }

    private void write(List<Change> changes) throws Exception {
        if (changes.isEmpty()) {
            return;
        }
        List<Long> offsets = changes.stream().map(Change::offset).toList();
        try {
            parts.batches().replay(changes);
        } catch (RejectedException e) {
            if (changes.size() == 1) {
                giveUp(
                        offsets,
                        Letter.about(tables, partition, offsets.get(0), e).toString());
            } else {
                write(changes.subList(0, changes.size() / 2));
                write(changes.subList(changes.size() / 2, changes.size()));
            }
        } catch (ProblemException e) {
            if (!Halts.isLocal(e)) {
                throw e;
            }
            giveUp(offsets, e.problem().message());
        }
    }

    /** A seek drops the fetch that is under way, so a slow one would never arrive. */
    private void readFrom(TopicPartition from, long offset) {
        Consumer<ByteBuffer, ByteBuffer> consumer = consumers.events();
        if (!consumer.assignment().contains(from)) {
            consumer.assign(List.of(from));
        } else if (consumer.position(from) == offset) {
            return;
        }
        consumer.seek(from, offset);
    }

    private List<Long> take(Predicate<LetterLedger.Entry> which) {
        List<Long> offsets =
                entries.stream().filter(which).map(LetterLedger.Entry::offset).toList();
        entries.removeIf(which);
        return offsets;
    }

    /** They stay counted, for the next token. */
    private void giveUp(List<Long> offsets, String why) throws Exception {
        if (!offsets.isEmpty()) {
            ledger.tried(partition, offsets);
            parts.letters().notReplayed(why);
        }
    }

    private String gone() {
        return "A letter of " + partition.topic() + " is no longer on " + box.topic() + ", or is of a later version.";
    }

    @Override
    public void close() {
        consumers.close();
    }
}
