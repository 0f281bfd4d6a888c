package dev.continuo.worker.sql;

import dev.continuo.protocol.Json;
import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.TableSchema;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes a row's key as events have it. An extra row has no event, and may hold what no event could. */
public final class KeyText {
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?(e[+-]\\d+)?");
    private static final Pattern BYTES = Pattern.compile("\\\\x\\p{XDigit}*+");

    private KeyText() {}

    /** @param values PostgreSQL's text for each column of the shape's key */
    public static String of(TableSchema shape, List<@Nullable String> values) {
        StringJoiner json = new StringJoiner(",", "{", "}");
        for (int i = 0; i < values.size(); i++) {
            String name = shape.key().get(i);
            Encoding encoding = shape.columns().stream()
                    .filter(column -> column.name().equals(name))
                    .findFirst()
                    .orElseThrow()
                    .encoding();
            String value = values.get(i);
            json.add(Json.text(name) + ":" + (value == null ? "null" : value(encoding, value)));
        }
        return json.toString();
    }

    private static String value(Encoding encoding, String text) {
        return switch (encoding) {
            case Integer, Float -> NUMBER.matcher(text).matches() ? text : Json.text(text);
            case Boolean -> String.valueOf(text.startsWith("t"));
            case Timestamp, TimestampUtc ->
                Json.text(text.replaceFirst(" (?=\\d)", "T").replace("+00", "Z"));
            case Binary ->
                Json.text(
                        BYTES.matcher(text).matches() && text.length() % 2 == 0
                                ? Base64.getEncoder()
                                        .encodeToString(HexFormat.of().parseHex(text.substring(2)))
                                : text);
            case Date, Text -> Json.text(text);
        };
    }
}
