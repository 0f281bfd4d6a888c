package dev.continuo.e2e.soak;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.soak.check.Growth;
import java.time.Duration;
import java.util.Optional;

/** A worker, through whatever replaces it. A fault answers what showed that it took effect. */
interface Pod {
    String name();

    /** As of the last {@link #poll}, and empty where that got no answer. */
    JsonNode status();

    JsonNode poll();

    /** What is known of a worker that has ended by itself, once for each. Another takes its place. */
    Optional<String> death();

    Optional<Growth.Sample> footprint();

    String kill();

    String freeze(Duration hold) throws InterruptedException;
}
