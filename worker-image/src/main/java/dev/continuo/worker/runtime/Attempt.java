package dev.continuo.worker.runtime;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The threads and connections of one attempt. The first failure ends it, and closing it releases them all. */
public final class Attempt implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Attempt.class);
    private static final Duration JOIN_DEADLINE = Duration.ofSeconds(60);

    private final CompletableFuture<Boolean> outcome = new CompletableFuture<>();
    private final Deque<AutoCloseable> closers = new ArrayDeque<>();
    private final List<Thread> threads = new ArrayList<>();
    private boolean closed;

    public interface Task {
        void run() throws Exception;
    }

    /** Runs the task on a thread of its own, which closing interrupts. */
    public synchronized Thread fork(String name, Task task) {
        if (closed) {
            throw new CancellationException("The attempt has ended");
        }
        Thread thread = Daemons.start(name, () -> {
            try {
                task.run();
            } catch (Exception | Error failure) {
                outcome.completeExceptionally(failure);
            }
        });
        threads.add(thread);
        return thread;
    }

    /** Registers how to release something. The closer must not block, and must wake a thread that waits on it. */
    public void onClose(AutoCloseable closer) {
        synchronized (this) {
            if (!closed) {
                closers.push(closer);
                return;
            }
        }
        release(closer);
        throw new CancellationException("The attempt has ended");
    }

    /** Ends the attempt without a failure. */
    public void end() {
        outcome.complete(true);
    }

    /** Waits for {@link #end} or the first failure. */
    public void await() throws InterruptedException, ExecutionException {
        outcome.get();
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        end();
        threads.forEach(Thread::interrupt);
        closers.forEach(Attempt::release);
        try {
            for (Thread thread : threads) {
                thread.join(JOIN_DEADLINE.toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void release(AutoCloseable closer) {
        try {
            closer.close();
        } catch (Exception e) {
            LOG.debug("Closing failed", e);
        }
    }
}
