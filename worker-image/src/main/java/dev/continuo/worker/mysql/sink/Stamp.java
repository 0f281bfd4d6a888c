package dev.continuo.worker.mysql.sink;

import dev.continuo.protocol.Digest;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What tells a table from an earlier one of its name, since a user without PROCESS can see no ID.
 *
 * @param created changes with a new table, and also with a restore and some kinds of ALTER TABLE
 * @param mark random, in the comment of a table that a sink made, so it stays through those. Empty in other tables.
 */
record Stamp(String created, String mark) {
    private static final Pattern MARK = Pattern.compile("continuo:\\p{XDigit}{" + Digest.LENGTH + "}");

    /** @param comment any text that may hold a mark */
    static Stamp of(@Nullable String created, @Nullable String comment) {
        return new Stamp(String.valueOf(created), markIn(String.valueOf(comment)));
    }

    static String markIn(String text) {
        Matcher mark = MARK.matcher(text);
        return mark.find() ? mark.group() : "";
    }

    static String newMark() {
        return "continuo:" + Digest.of(UUID.randomUUID().toString());
    }

    /** As the offsets hold it. */
    String text() {
        return (created + " " + mark).strip();
    }
}
