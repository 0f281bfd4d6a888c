package dev.continuo.worker.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.capture.Changes;
import dev.continuo.worker.event.EventWriter;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.source.Gaps;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows keys. A notification only names a key, so the key is read and its present state sent. A PING on the subscription
 * is answered after every earlier notification, which is how a mark is passed and a dead connection noticed.
 */
final class Notifications implements Reader {
    private static final int MOST_IN_A_STEP = 4096;
    private static final Duration LOOK_EVERY = Duration.ofMillis(500);
    private static final String CONFIG_SET = "config|set";
    private static final List<String> UNANNOUNCED = List.of("flushdb", "flushall", "swapdb", "replicaof", "slaveof");

    private final Primary primary;
    private final Link link;
    private final Link subscriber;
    private final Probe probe;
    private final int database;
    private final List<KeyTable> tables;
    private final Place place;
    private final Changes changes;
    private Info seen;
    private long lookedAtNanos = System.nanoTime();
    private @Nullable Long pingedFor;
    private long passed;
    private long steps;

    Notifications(
            Primary primary,
            Link link,
            Link subscriber,
            Probe probe,
            int database,
            List<KeyTable> tables,
            Place place,
            Changes changes) {
        this.primary = primary;
        this.link = link;
        this.subscriber = subscriber;
        this.probe = probe;
        this.database = database;
        this.tables = tables;
        this.place = place;
        this.changes = changes;
        seen = primary.confirm(link);
    }

    static String channel(int database, String key) {
        return "__keyspace@" + database + "__:" + key;
    }

    /** Each subscription but a table's first follows a time in which nobody listened. */
    void subscribe() throws InterruptedException {
        List<String> patterns = tables.stream()
                .map(table -> channel(database, table.pattern()))
                .distinct()
                .toList();
        subscriber.send(
                Stream.concat(Stream.of("PSUBSCRIBE"), patterns.stream()).toList());
        patterns.forEach(unused -> subscriber.receive());
        // The preflight was before the first count of changes to settings.
        probe.fault().ifPresent(ProblemException::raise);
        List<TableName> names = tables.stream().map(KeyTable::name).toList();
        missed(
                names.stream().filter(name -> place.get(name) != null).toList(),
                "The worker has connected again, and Redis keeps no notifications for one that is away.");
        for (TableName name : names) {
            place.put(name, "subscribed");
        }
    }

    @Override
    public boolean step(long mark) throws Exception {
        if (pingedFor == null) {
            subscriber.send(List.of("PING"));
            pingedFor = mark;
        }
        long reached = passed;
        Map<String, Set<ByteBuffer>> changed = new HashMap<>();
        for (int i = 0; i < MOST_IN_A_STEP; i++) {
            List<Reply> message = subscriber.receive().items();
            if (message.get(0).text().equals("pong")) {
                reached = pingedFor;
                pingedFor = null;
                break;
            }
            // Reading a deleted key would announce a miss, and so be read again for ever.
            if (!message.get(3).text().equals("keymiss")) {
                changed.computeIfAbsent(message.get(1).text(), unused -> new LinkedHashSet<>())
                        .add(ByteBuffer.wrap(message.get(2).bytes()));
            }
        }
        for (KeyTable table : tables) {
            send(table, changed.getOrDefault(channel(database, table.pattern()), Set.of()));
        }
        if (reached > passed || System.nanoTime() - lookedAtNanos > LOOK_EVERY.toNanos()) {
            look();
        }
        passed = reached;
        return !changed.isEmpty();
    }

    @Override
    public long passed() {
        return passed;
    }

    private void send(KeyTable table, Set<ByteBuffer> channels) throws IOException, InterruptedException {
        int prefix = channel(database, "").getBytes(UTF_8).length;
        List<byte[]> keys = channels.stream()
                .map(ByteBuffer::array)
                .map(channel -> Arrays.copyOfRange(channel, prefix, channel.length))
                .toList();
        EventWriter.Stamp stamp = new EventWriter.Stamp(++steps, 0, System.currentTimeMillis());
        table.read(link, keys, (row, exists) -> {
            if (exists) {
                changes.change(EventWriter.Op.UPDATE, table.name(), KeyTable.FORM, null, row, stamp);
            } else {
                changes.change(EventWriter.Op.DELETE, table.name(), KeyTable.FORM, row, null, stamp);
            }
            place.handOver();
        });
    }

    private void look() throws InterruptedException {
        Info now = primary.confirm(link);
        Optional<String> cause = unannounced(seen, now);
        if (cause.isPresent()) {
            missed(tables.stream().map(KeyTable::name).toList(), cause.get());
        }
        if (now.calls(CONFIG_SET) != seen.calls(CONFIG_SET)) {
            checkSetting();
        }
        seen = now;
        lookedAtNanos = System.nanoTime();
    }

    /** Two changes of settings with no look between them may have turned the notifications off and on again. */
    private void checkSetting() throws InterruptedException {
        probe.fault().ifPresent(ProblemException::raise);
        if (primary.confirm(link).calls(CONFIG_SET) - seen.calls(CONFIG_SET) > 1) {
            for (KeyTable table : tables) {
                changes.doubt(table.name());
            }
        }
    }

    /** What may have changed keys with no notification. The counts do not tell in which database. */
    static Optional<String> unannounced(Info before, Info now) {
        // The earlier look is itself a call of INFO, so only a reset keeps that count from rising.
        if (now.calls("info") <= before.calls("info")
                || now.number("total_commands_processed") < before.number("total_commands_processed")) {
            return Optional.of("The server's statistics were reset, which would hide a FLUSHDB.");
        }
        return UNANNOUNCED.stream()
                .filter(command -> now.calls(command) != before.calls(command))
                .findFirst()
                .map(command ->
                        command.toUpperCase(Locale.ROOT) + " ran on the server, and it sends no notifications.");
    }

    private void missed(List<TableName> names, String cause) throws InterruptedException {
        changes.missed(names, Problem.gap(GapReason.NotificationsMissed, cause), Gaps.Consent.Given);
    }
}
