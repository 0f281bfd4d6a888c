package dev.continuo.e2e.soak.check;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A record of a table's topic.
 *
 * @param row absent for a delete and for a tombstone
 * @param madeMillis when the source made it; 0 for a tombstone
 * @param seenMillis when a {@code read_committed} consumer got it
 */
public record Event(
        Key key, Origin origin, @Nullable Row row, int partition, long offset, long madeMillis, long seenMillis) {
    private static final ObjectMapper JSON = new ObjectMapper();

    public enum Origin {
        /** The database's log. */
        Stream,
        /** A snapshot, a comparison or a resend. */
        Table,
        Tombstone
    }

    public static Event parse(
            String table, String key, @Nullable String value, int partition, long offset, long seenMillis) {
        Key name = new Key(table, read(key).required("id").asLong());
        if (value == null) {
            return new Event(name, Origin.Tombstone, null, partition, offset, 0, seenMillis);
        }
        JsonNode envelope = read(value);
        Map<String, String> columns = new HashMap<>();
        envelope.required("after").forEachEntry((column, text) -> {
            if (!text.isNull()) {
                columns.put(column, text.asText());
            }
        });
        return new Event(
                name,
                envelope.requiredAt("/source/snapshot").asText().equals("false") ? Origin.Stream : Origin.Table,
                envelope.required("op").asText().equals("d") ? null : new Row(columns),
                partition,
                offset,
                envelope.required("ts_ms").asLong(),
                seenMillis);
    }

    public static JsonNode read(String json) {
        try {
            return JSON.readTree(json);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The rows that a consumer of these events ends with. */
    public static Map<Key, Row> image(List<Event> events) {
        Map<Key, Row> rows = new HashMap<>();
        events.forEach(event -> rows.compute(event.key(), (key, old) -> event.row()));
        return rows;
    }

    /** The version that the log gave this row, or 0 for any other event. */
    public long streamedVersion() {
        return origin == Origin.Stream && row != null ? row.version() : 0;
    }

    String place() {
        return "partition " + partition + ", offset " + offset;
    }
}
