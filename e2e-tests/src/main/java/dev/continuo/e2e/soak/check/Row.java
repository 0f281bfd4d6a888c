package dev.continuo.e2e.soak.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** The text of a row's columns, without those that are null. A large value is kept as its digest. */
public record Row(Map<String, String> columns) {
    private static final int LONGEST_VALUE = 64;

    public Row {
        Map<String, String> kept = new TreeMap<>(columns);
        kept.replaceAll((name, text) ->
                text.length() > LONGEST_VALUE ? "md5 " + UUID.nameUUIDFromBytes(text.getBytes(UTF_8)) : text);
        columns = Map.copyOf(kept);
    }

    /** Writers make the note from the version, so each event shows whether its columns belong together. */
    public static String noteOf(long version) {
        return "it's \"ü\" \\ " + Long.toHexString(version * 0x9E3779B97F4A7C15L);
    }

    /** {@link Long#MIN_VALUE} for a row without one. */
    long version() {
        return Long.parseLong(columns.getOrDefault("version", Long.toString(Long.MIN_VALUE)));
    }

    boolean isIntact() {
        return noteOf(version()).equals(columns.get("note"));
    }

    @Override
    public String toString() {
        return new TreeMap<>(columns).toString();
    }
}
