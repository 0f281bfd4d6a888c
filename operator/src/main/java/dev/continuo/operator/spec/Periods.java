package dev.continuo.operator.spec;

import java.time.Duration;

/** Reads a spec's lengths of time, such as {@code 90m} or {@code 7d}. */
public final class Periods {
    private Periods() {}

    public static Duration parse(String text) {
        return Duration.parse((text.endsWith("d") ? "P" : "PT") + text);
    }
}
