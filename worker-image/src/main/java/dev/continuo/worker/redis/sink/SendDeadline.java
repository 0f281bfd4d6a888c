package dev.continuo.worker.redis.sink;

import dev.continuo.worker.runtime.Daemons;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Breaks off a send that takes too long, since a socket's own deadline is for reading alone. It looks now and then: a timer for each
 * send would wake another thread twice for every write. One thread sends.
 */
final class SendDeadline implements AutoCloseable {
    private static final int LOOKS_PER_DEADLINE = 60;
    private static final ScheduledExecutorService TIMER =
            Executors.newSingleThreadScheduledExecutor(Daemons.named("redis-send-deadline"));

    private final Future<?> looking;
    private volatile @Nullable Long sinceNanos;

    SendDeadline(Duration longest, Runnable breakOff) {
        long every = longest.toNanos() / LOOKS_PER_DEADLINE;
        looking = TIMER.scheduleWithFixedDelay(
                () -> {
                    Long since = sinceNanos;
                    if (since != null && System.nanoTime() - since > longest.toNanos()) {
                        breakOff.run();
                    }
                },
                every,
                every,
                TimeUnit.NANOSECONDS);
    }

    <T> T during(Supplier<T> send) {
        sinceNanos = System.nanoTime();
        try {
            return send.get();
        } finally {
            sinceNanos = null;
        }
    }

    @Override
    public void close() {
        looking.cancel(false);
    }
}
