package dev.continuo.worker.redis.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.protocol.Digest;
import dev.continuo.protocol.KeyTemplate;
import dev.continuo.protocol.RedisSink;
import dev.continuo.worker.redis.Reply;
import dev.continuo.worker.runtime.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads all that Redis holds under one table's template, a page at a time. */
final class KeyScan {
    private static final int KEYS_PER_PAGE = 1000;
    private static final int FEW_VALUES = 4;
    private static final long BYTES_PER_READ = 4 << 20;

    private final Servers servers;
    private final Target target;
    private final KeyTemplate template;
    private final List<byte[]> fields;
    private final BiConsumer<Holding, String> found;

    /** Values are read in groups, whose size follows the largest value so far. */
    private long largest = 1;

    private int group = FEW_VALUES;

    /** @param found is told each place and its content, perhaps twice */
    KeyScan(Servers servers, Target target, BiConsumer<Holding, String> found) {
        this.servers = servers;
        this.target = target;
        this.found = found;
        template =
                target.keys().withKey(target.history().current().orElseThrow().key());
        fields = target.fields().stream().map(name -> name.getBytes(UTF_8)).toList();
    }

    /** @param eachPage runs between pages */
    void run(Runnable eachPage) {
        String glob = template.parts().stream()
                .map(part ->
                        part.kind() == KeyTemplate.Kind.Text ? part.text().replaceAll("[*?\\[\\]\\\\]", "\\\\$0") : "*")
                .collect(Collectors.joining());
        for (Host host : servers.layout().hosts()) {
            pages(cursor -> servers.link(host).call("SCAN", cursor, "MATCH", glob, "COUNT", KEYS_PER_PAGE), page -> {
                read(
                        page.stream()
                                .filter(key -> template.matches(key) && !Encoder.isReserved(key))
                                .toList(),
                        eachPage);
                eachPage.run();
            });
        }
    }

    private static void pages(Function<String, Reply> scan, Consumer<List<byte[]>> each) {
        String cursor = "0";
        do {
            List<Reply> page = scan.apply(cursor).items();
            cursor = page.get(0).text();
            each.accept(page.get(1).strings());
        } while (!cursor.equals("0"));
    }

    private void read(List<byte[]> keys, Runnable eachPage) {
        int from = 0;
        while (from < keys.size()) {
            List<byte[]> some = keys.subList(from, Math.min(keys.size(), from + group));
            from += some.size();
            List<Reply> replies = servers.ask(some.stream().map(this::question).toList());
            for (int i = 0; i < some.size(); i++) {
                take(some.get(i), replies.get(i), eachPage);
            }
            group = (int) Math.max(1, Math.min(Math.min(KEYS_PER_PAGE, 2L * group), BYTES_PER_READ / largest));
        }
    }

    private byte[][] question(byte[] key) {
        return switch (target.type()) {
            case String -> Op.command("GET", key);
            case Hash ->
                Op.command(
                        Stream.concat(Stream.of("HMGET", key), fields.stream()).toArray());
            case SortedSet, List, Stream -> Op.command("ZCARD", key);
        };
    }

    private void take(byte[] key, Reply reply, Runnable eachPage) {
        Holding place = Holding.of(key, null);
        if (reply.failedWith("WRONGTYPE")) {
            found.accept(place, Holding.OTHER_TYPE);
        } else if (target.type() == RedisSink.Type.SortedSet) {
            pages(cursor -> servers.call("ZSCAN", key, cursor, "COUNT", KEYS_PER_PAGE), page -> {
                for (int i = 0; i < page.size(); i += 2) {
                    found.accept(Holding.of(key, page.get(i)), Holding.score(page.get(i + 1)));
                }
                eachPage.run();
            });
        } else if (target.type() == RedisSink.Type.Hash) {
            takeHash(place, reply.items());
        } else if (!reply.isNil()) {
            largest = Math.max(largest, reply.bytes().length);
            found.accept(place, Digest.of(reply.bytes()));
        }
    }

    /** Fields that others have added do not count, and a hash with no field of the table is not the sink's. */
    private void takeHash(Holding place, List<Reply> values) {
        List<byte[]> pairs = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            if (!values.get(i).isNil()) {
                pairs.add(fields.get(i));
                pairs.add(values.get(i).bytes());
            }
        }
        largest =
                Math.max(largest, pairs.stream().mapToLong(part -> part.length).sum());
        if (!pairs.isEmpty()) {
            found.accept(place, Holding.fields(pairs));
        }
    }
}
