package dev.continuo.worker.preview;

import dev.continuo.protocol.Json;
import dev.continuo.worker.capture.Position;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Debezium's offset, as the checkpoint keeps it.
 *
 * @param fields empty until Debezium has given one
 * @param loading whether the snapshot is unfinished. The fields are then of the moment at which it was first begun.
 */
public record Offset(Map<String, Object> fields, boolean loading) {
    static final String KEY = "position";
    static final Offset NONE = new Offset(Map.of(), true);

    private static final String FIELDS = "offset";
    private static final String LOADING = "loading";
    private static final String SNAPSHOT = "snapshot";

    /** Without the marks of a snapshot, so that Debezium would stream from it. */
    static Offset given(Map<String, ?> offset) {
        Map<String, Object> fields = new HashMap<>(offset);
        fields.values().removeIf(Objects::isNull);
        boolean loading = fields.remove(SNAPSHOT) != null;
        fields.remove("snapshot_completed");
        return new Offset(fields, loading);
    }

    static Offset of(Position position) {
        Map<?, ?> stored = Json.read(position.get(FIELDS), Map.class);
        Map<String, Object> fields = new HashMap<>();
        stored.forEach((name, value) -> fields.put(name.toString(), value));
        return new Offset(fields, Boolean.parseBoolean(position.get(LOADING)));
    }

    /** @param others the fields that are not an offset's are carried on from these */
    Position position(Map<String, String> others, String shownField) {
        Map<String, String> at = new HashMap<>(others);
        at.put(FIELDS, Json.text(fields));
        at.put(LOADING, Boolean.toString(loading));
        return Position.of(get(shownField), at);
    }

    /** Empty where it is absent. */
    String get(String field) {
        return fields.getOrDefault(field, "").toString();
    }
}
