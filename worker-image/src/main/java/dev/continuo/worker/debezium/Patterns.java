package dev.continuo.worker.debezium;

import dev.continuo.protocol.TableName;
import java.util.stream.Collectors;

/** Patterns that match one name alone. They hold no comma, since Debezium splits its lists there, even within a quotation. */
public final class Patterns {
    private Patterns() {}

    public static String of(TableName name) {
        return of(name.schema() + "." + name.table());
    }

    public static String of(String name) {
        return name.codePoints()
                .mapToObj(c ->
                        Character.isLetterOrDigit(c) ? Character.toString(c) : "\\x{" + Integer.toHexString(c) + "}")
                .collect(Collectors.joining());
    }
}
