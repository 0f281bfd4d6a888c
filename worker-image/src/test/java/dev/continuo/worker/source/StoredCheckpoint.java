package dev.continuo.worker.source;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.protocol.Json;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** The fixture of the checkpoint's first format. */
public final class StoredCheckpoint {
    private StoredCheckpoint() {}

    public static CheckpointLog version1() throws IOException {
        return read("/formats/checkpoint-v1.json");
    }

    /** With the entries and fields that rules, limits and resends add. */
    public static CheckpointLog version1WithRules() throws IOException {
        return read("/formats/checkpoint-v1-rules.json");
    }

    /** The entries of the job that sources other than PostgreSQL share. */
    public static CheckpointLog version1OfCapture() throws IOException {
        return read("/formats/checkpoint-v1-capture.json");
    }

    public static CheckpointLog version1Adopted() throws IOException {
        return read("/formats/checkpoint-v1-adopted.json");
    }

    private static CheckpointLog read(String resource) throws IOException {
        Map<String, JsonNode> entries = new HashMap<>();
        Json.MAPPER
                .readTree(StoredCheckpoint.class.getResourceAsStream(resource))
                .forEachEntry(entries::put);
        return new CheckpointLog(entries, 0);
    }
}
