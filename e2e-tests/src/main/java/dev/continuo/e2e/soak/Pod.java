package dev.continuo.e2e.soak;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.continuo.e2e.soak.check.Growth;
import java.time.Duration;
import java.util.Optional;

/** A worker, through whatever replaces it. A fault answers what showed that it took effect. */
abstract class Pod {
    private final String name;
    private volatile JsonNode status = MissingNode.getInstance();

    Pod(String name) {
        this.name = name;
    }

    final String name() {
        return name;
    }

    /** As of the last {@link #poll}, and empty where that got no answer. */
    final JsonNode status() {
        return status;
    }

    final JsonNode poll() {
        status = ask();
        return status;
    }

    final void forgetStatus() {
        status = MissingNode.getInstance();
    }

    /** A missing node where the worker gives no answer. */
    abstract JsonNode ask();

    /** What is known of a worker that has ended by itself, once for each. Another takes its place. */
    abstract Optional<String> death();

    abstract Optional<Growth.Sample> footprint();

    abstract String kill();

    abstract String freeze(Duration hold) throws InterruptedException;
}
