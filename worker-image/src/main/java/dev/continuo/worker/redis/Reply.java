package dev.continuo.worker.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisDataException;

/** One RESP2 reply. Reading an error as anything else throws it. */
public record Reply(@Nullable Object value) {
    /** @param code the first word of an error, such as WRONGTYPE */
    public boolean failedWith(String code) {
        return value instanceof JedisDataException error && code(error).equals(code);
    }

    public static String code(JedisDataException error) {
        return String.valueOf(error.getMessage()).split(" ", 2)[0];
    }

    public boolean failed() {
        return value instanceof JedisDataException;
    }

    public Reply checked() {
        if (value instanceof JedisDataException error) {
            throw error;
        }
        return this;
    }

    public boolean isNil() {
        return checked().value == null;
    }

    public byte[] bytes() {
        return (byte[]) requireNonNull(checked().value);
    }

    public String text() {
        return new String(bytes(), UTF_8);
    }

    public long number() {
        return (Long) requireNonNull(checked().value);
    }

    /** Empty for nil. */
    public List<Reply> items() {
        return checked().value instanceof List<?> items
                ? items.stream().map(Reply::new).toList()
                : List.of();
    }

    public List<byte[]> strings() {
        return items().stream().map(Reply::bytes).toList();
    }

    /** Of a list in which names and values take turns. */
    Reply field(String name) {
        List<Reply> items = items();
        for (int i = 0; i < items.size(); i += 2) {
            if (items.get(i).text().equals(name)) {
                return items.get(i + 1);
            }
        }
        throw new IllegalStateException("Redis's reply lacks " + name);
    }
}
