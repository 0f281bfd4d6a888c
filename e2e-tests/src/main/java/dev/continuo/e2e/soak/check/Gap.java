package dev.continuo.e2e.soak.check;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An entry of a source's {@code status.gaps}, as it was last seen.
 *
 * @param tables without their schema
 * @param from a place in the log, by {@link #offsetOf}
 * @param repair absent while the gap is open, and for good where the source withdrew it
 */
public record Gap(
        long id,
        String reason,
        Set<String> tables,
        long from,
        long detectedMillis,
        @Nullable Repair repair) {
    /** Status gives whole seconds, rounded down. */
    static final long ROUNDING_MILLIS = 1000;

    private static final Pattern GTID_RANGE = Pattern.compile(":(\\d+)(?:-(\\d+))?");

    public record Repair(long to, long millis) {}

    public static Gap parse(JsonNode gap) {
        return new Gap(
                gap.required("id").asLong(),
                gap.required("reason").asText(),
                gap.required("tables")
                        .valueStream()
                        .map(table -> table.asText().replaceFirst(".*\\.", ""))
                        .collect(Collectors.toSet()),
                offsetOf(gap.path("from").asText()),
                millis(gap.required("detectedAt")),
                gap.hasNonNull("repairedAt")
                        ? new Repair(offsetOf(gap.required("to").asText()), millis(gap.required("repairedAt")))
                        : null);
    }

    /** A number that rises along a server's log: an LSN's value, or the size of a set of GTIDs. */
    public static long offsetOf(String position) {
        int slash = position.indexOf('/');
        if (slash >= 0) {
            return Long.parseLong(position.substring(0, slash), 16) << 32
                    | Long.parseLong(position.substring(slash + 1), 16);
        }
        return GTID_RANGE
                .matcher(position)
                .results()
                .mapToLong(range -> range.group(2) == null
                        ? 1
                        : Long.parseLong(range.group(2)) - Long.parseLong(range.group(1)) + 1)
                .sum();
    }

    /** Whether its repair may have made the event. */
    boolean wasRepairing(Event event) {
        return repair != null
                && tables.contains(event.key().table())
                && event.madeMillis() >= detectedMillis
                && event.madeMillis() < repair.millis() + ROUNDING_MILLIS;
    }

    private static long millis(JsonNode time) {
        return Instant.parse(time.asText()).toEpochMilli();
    }
}
