package dev.continuo.worker.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.continuo.protocol.Json;
import java.util.Map;
import org.apache.kafka.connect.runtime.WorkerConfig;
import org.jspecify.annotations.Nullable;

/** Answers with an offset that the engine's settings carry. */
public final class StartOffset extends ReadOnlyOffsets {
    private static final String SETTING = "offset.storage.continuo.start";

    private byte @Nullable [] offset;

    /** The engine's settings for starting at this offset, or as a new connector if it is empty. */
    public static Map<String, String> settings(Map<String, ?> offset) {
        String json = offset.isEmpty() ? "" : Json.MAPPER.valueToTree(offset).toString();
        return Map.of("offset.storage", StartOffset.class.getName(), SETTING, json);
    }

    @Override
    public void configure(WorkerConfig config) {
        String json = String.valueOf(config.originals().get(SETTING));
        offset = json.isEmpty() ? null : json.getBytes(UTF_8);
    }

    @Override
    protected byte @Nullable [] offset() {
        return offset;
    }
}
