package dev.continuo.protocol;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Times in status, as Kubernetes writes them. */
public final class Timestamps {
    private Timestamps() {}

    public static String now() {
        return of(Instant.now());
    }

    public static String of(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
