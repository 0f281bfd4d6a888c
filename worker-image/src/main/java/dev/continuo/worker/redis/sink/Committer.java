package dev.continuo.worker.redis.sink;

import dev.continuo.worker.redis.Link;
import java.util.function.Supplier;

/** A way to make a {@link Step} atomic. */
interface Committer {
    sealed interface Result {}

    record Done() implements Result {}

    /** Nothing was written, and the step may be sent again. */
    record Raced() implements Result {}

    /** Nothing was written. */
    record Refused(Step.Guard guard, String found) implements Result {}

    /** The ops before this one were written, and the guards have not moved. */
    record Stopped(int op, String error) implements Result {}

    /** Redis works on the step while the caller goes on. The link may take only reads until the result is asked for. */
    Supplier<Result> send(Link link, Step step);

    /**
     * May hand over the step's ops behind a running step, so that Redis has work when that ends. They wait for the {@link #send} of
     * this very step. The link takes nothing else until then, or until {@link #withdraw}, which any other send begins with.
     */
    default void stage(Link link, Step step) {}

    /** Takes back what is staged, if anything. */
    default void withdraw() {}
}
