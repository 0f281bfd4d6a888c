package dev.continuo.protocol;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * That a source takes over from Debezium's PostgreSQL connector, and where that stopped. A fault is carried and not
 * thrown, since it must not stop a source that has its checkpoint. The text itself goes no further: a careless paste may
 * hold a password.
 *
 * @param offset absent where no offsets are given, or they have a fault
 * @param fault as a sentence
 */
public record Adoption(@Nullable Offset offset, @Nullable String fault) {
    public static final Adoption WITHOUT_OFFSETS = new Adoption(null, null);

    private static final ObjectReader STRICT = Json.MAPPER
            .reader()
            .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION);
    private static final List<String> POSITIONS = List.of("lsn_commit", "lsn_proc", "lsn");

    /**
     * @param lsn each transaction that ends here or earlier is on the topics
     * @param xid of the last transaction that the connector saw, or of its snapshot; 32 bits, as the log has it
     * @param streamed whether that transaction came from the log
     */
    public record Offset(long lsn, @Nullable Long xid, boolean streamed, boolean inSnapshot) {}

    /** @param text the answer to Kafka Connect's {@code GET /connectors/NAME/offsets}, which Strimzi exports as it is */
    public static Adoption of(@Nullable String text, String topicPrefix) {
        // An editor may add a byte order mark, and a web page indents with no-break spaces.
        String json = text == null ? "" : text.replaceAll("[\\uFEFF\\u00A0]", " ");
        if (json.isBlank()) {
            return WITHOUT_OFFSETS;
        }
        try {
            return of(STRICT.readTree(json).path("offsets"), topicPrefix);
        } catch (JsonProcessingException e) {
            return faulty("are not one JSON document"
                    + (e.getLocation() == null
                            ? "."
                            : ": see their line " + e.getLocation().getLineNr() + "."));
        }
    }

    private static Adoption of(JsonNode offsets, String topicPrefix) {
        if (!offsets.isArray()) {
            return faulty("have no list named offsets, so they are not what GET /connectors/NAME/offsets answers.");
        }
        List<JsonNode> stored = offsets.valueStream()
                .filter(one -> one.path("offset").isObject())
                .toList();
        if (stored.isEmpty()) {
            return faulty("are empty: the connector has stored none yet, or they were reset.");
        }
        // Connect keeps the entries of prefixes that the connector had earlier.
        List<JsonNode> own =
                stored.stream().filter(one -> server(one).equals(topicPrefix)).toList();
        if (own.size() > 1) {
            return faulty("have several entries for " + topicPrefix + ". A PostgreSQL connector has one.");
        }
        if (own.size() == 1) {
            return ofEntry(own.get(0).path("offset"));
        }
        String other = server(stored.get(0));
        return faulty(
                other.matches("[A-Za-z0-9._-]{1,249}")
                        ? "belong to the topic prefix " + other + ", and topics.prefix is " + topicPrefix + "."
                        : "name no server, so they are a sink's, or not Debezium's.");
    }

    private static Adoption ofEntry(JsonNode offset) {
        if (!offset.hasNonNull("lsn")) {
            return faulty("have no lsn, so they are not those of Debezium's PostgreSQL connector.");
        }
        for (String name : Stream.concat(POSITIONS.stream(), Stream.of("txId")).toList()) {
            JsonNode number = offset.path(name);
            if (offset.hasNonNull(name)
                    && !(number.isIntegralNumber() && number.canConvertToLong() && number.asLong() > 0)) {
                return faulty("have a value of " + name + " that is no positive whole number.");
            }
        }
        long lsn = offset.path(POSITIONS.stream()
                        .filter(offset::hasNonNull)
                        .findFirst()
                        .orElseThrow())
                .asLong();
        Long xid = offset.hasNonNull("txId") ? offset.path("txId").asLong() & 0xFFFFFFFFL : null;
        return new Adoption(
                new Offset(lsn, xid, xid != null && offset.hasNonNull("messageType"), isInSnapshot(offset)), null);
    }

    /** Older releases write {@code true} for the snapshot's kind, and have no {@code snapshot_completed}. */
    private static boolean isInSnapshot(JsonNode offset) {
        String kind = offset.path("snapshot").asText("");
        boolean ended = offset.path("snapshot_completed").asBoolean()
                || offset.path("last_snapshot_record").asBoolean();
        return offset.hasNonNull("incremental_snapshot_collections")
                || (!ended && !List.of("", "false", "INCREMENTAL").contains(kind));
    }

    private static String server(JsonNode entry) {
        return entry.at("/partition/server").asText();
    }

    private static Adoption faulty(String rest) {
        return new Adoption(null, "The offsets in spec.adopt " + rest);
    }
}
