package dev.continuo.worker.sink;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The columns that a sink can add to a table, about the event that last wrote each row. */
public enum Metadata {
    SOURCE_TIME,
    PROCESSED_AT,
    OP,
    DELETED,
    PARTITION,
    OFFSET;

    public String column() {
        return "_continuo_" + name().toLowerCase(Locale.ROOT);
    }

    /** Printable ASCII, with times in ISO 8601. A tombstone has no source time. */
    public @Nullable String text(Change change, Row row) {
        return switch (this) {
            case SOURCE_TIME -> {
                long millis = change.commitMillis();
                yield millis < 0 ? null : Instant.ofEpochMilli(millis).toString();
            }
            case PROCESSED_AT -> Instant.now().toString();
            case OP -> String.valueOf(row.op());
            case DELETED -> String.valueOf(row.deleted());
            case PARTITION -> String.valueOf(change.partition().partition());
            case OFFSET -> String.valueOf(change.offset());
        };
    }

    public static List<@Nullable String> texts(List<Metadata> columns, Change change, Row row) {
        if (columns.isEmpty()) {
            return List.of();
        }
        List<@Nullable String> texts = new ArrayList<>(columns.size());
        columns.forEach(column -> texts.add(column.text(change, row)));
        return texts;
    }
}
