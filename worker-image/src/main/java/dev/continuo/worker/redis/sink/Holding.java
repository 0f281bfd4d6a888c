package dev.continuo.worker.redis.sink;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.protocol.Digest;
import dev.continuo.protocol.RedisSink;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One row's place in Redis, in a form that can be compared and kept on disk.
 *
 * @param key Redis's bytes, one to a character
 * @param member likewise, in a sorted set
 */
record Holding(String key, @Nullable String member) {
    /** The content of a key that is not of the table's type. */
    static final String OTHER_TYPE = "other";

    static Holding of(byte[] key, byte @Nullable [] member) {
        return new Holding(new String(key, ISO_8859_1), member == null ? null : new String(member, ISO_8859_1));
    }

    static Holding of(Op op) {
        return of(op.key(), op.member());
    }

    static Holding parse(String id) {
        int colon = id.indexOf(':');
        int end = colon + 1 + Integer.parseInt(id.substring(0, colon));
        return new Holding(id.substring(colon + 1, end), end == id.length() ? null : id.substring(end + 1));
    }

    String id() {
        return key.length() + ":" + key + (member == null ? "" : " " + member);
    }

    /** Of the key as a whole. */
    Holding whole() {
        return new Holding(key, null);
    }

    Op removal() {
        return Encoder.removal(key.getBytes(ISO_8859_1), member == null ? null : member.getBytes(ISO_8859_1));
    }

    String shown() {
        return new String((member == null ? key : key + " " + member).getBytes(ISO_8859_1), UTF_8);
    }

    /** What the op leaves in Redis, as {@link KeyScan} would find it. */
    static String content(RedisSink.Type type, Op op) {
        byte[][] write = op.commands().get(0);
        return switch (type) {
            case String -> Digest.of(write[2]);
            case Hash -> fields(Arrays.asList(write).subList(2, write.length));
            case SortedSet -> score(write[2]);
            case List, Stream -> throw new IllegalArgumentException(type + " holds no rows");
        };
    }

    /** Of names and values that take turns, in any order. */
    static String fields(List<byte[]> pairs) {
        List<String> each = new ArrayList<>();
        for (int i = 0; i < pairs.size(); i += 2) {
            each.add(Digest.of(pairs.get(i)) + Digest.of(pairs.get(i + 1)));
        }
        Collections.sort(each);
        return Digest.of(String.join("", each));
    }

    static String score(byte[] text) {
        return Double.toString(Scores.parse(new String(text, UTF_8)));
    }
}
