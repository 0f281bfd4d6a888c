package dev.continuo.worker.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.protocol.Json;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes Redis's byte strings as text and JSON, in a way that can be undone. */
final class Values {
    private static final String BINARY = "base64:";

    private Values() {}

    /** UTF-8 stays as it is. Base64 takes the rest: other bytes, the NUL that PostgreSQL refuses, and what looks like base64. */
    static String text(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        boolean plain = text.indexOf(0) < 0 && !text.startsWith(BINARY) && Arrays.equals(text.getBytes(UTF_8), bytes);
        return plain ? text : BINARY + Base64.getEncoder().encodeToString(bytes);
    }

    static String string(byte[] bytes) {
        return Json.text(text(bytes));
    }

    static String array(List<byte[]> items) {
        return items.stream().map(Values::string).collect(Collectors.joining(",", "[", "]"));
    }

    /** Of names and values that take turns. Their order is kept, and so is a name that comes twice. */
    static String object(List<byte[]> pairs) {
        StringJoiner json = new StringJoiner(",", "{", "}");
        for (int i = 0; i < pairs.size(); i += 2) {
            json.add(string(pairs.get(i)) + ":" + string(pairs.get(i + 1)));
        }
        return json.toString();
    }

    /** Redis gives a set in an order that differs from server to server, which a comparison would take for a change. */
    static String sortedArray(List<byte[]> items) {
        return array(items.stream().sorted(Arrays::compareUnsigned).toList());
    }

    /** Likewise for a hash. */
    static String sortedObject(List<byte[]> pairs) {
        return object(IntStream.range(0, pairs.size() / 2)
                .mapToObj(i -> pairs.subList(2 * i, 2 * i + 2))
                .sorted((one, other) -> Arrays.compareUnsigned(one.get(0), other.get(0)))
                .flatMap(List::stream)
                .toList());
    }
}
