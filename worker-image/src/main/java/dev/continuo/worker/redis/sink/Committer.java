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
}
