package dev.continuo.worker.debezium;

import dev.continuo.worker.runtime.Daemons;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.connect.source.SourceRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of Debezium's engine. Its records are handled on the caller's thread, where an interrupt reaches them. */
public final class Engine {
    private static final Logger LOG = LoggerFactory.getLogger(Engine.class);
    private static final Duration STOP_DEADLINE = Duration.ofSeconds(45);
    private static final long POLL_MILLIS = 100;

    public interface Handler {
        /** Answers false to end the run. */
        boolean handle(SourceRecord record) throws Exception;

        /** Called whenever no record is ready, and about ten times a second while none comes. */
        default void idle() throws Exception {}
    }

    private final BlockingQueue<List<ChangeEvent<SourceRecord, SourceRecord>>> batches = new ArrayBlockingQueue<>(1);
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private final DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine;
    private volatile boolean stopping;

    public Engine(Properties properties) {
        engine = DebeziumEngine.create(Connect.class)
                .using(properties)
                .notifying(this::handOver)
                .using((success, message, failure) -> {
                    if (success) {
                        ended.complete(true);
                    } else {
                        ended.completeExceptionally(new IllegalStateException(message, failure));
                    }
                })
                .build();
    }

    /** Returns only when the handler ends the run. */
    public void run(Handler handler) throws Exception {
        Thread thread = Daemons.start("debezium", engine);
        try {
            while (true) {
                var batch = batches.poll(POLL_MILLIS, TimeUnit.MILLISECONDS);
                if (batch == null && ended.isDone() && batches.isEmpty()) {
                    ended.get();
                    throw new IllegalStateException("Debezium stopped by itself");
                }
                for (var event : batch == null ? List.<ChangeEvent<SourceRecord, SourceRecord>>of() : batch) {
                    if (!handler.handle(event.value())) {
                        return;
                    }
                }
                if (batches.isEmpty()) {
                    handler.idle();
                }
            }
        } finally {
            stop(thread);
        }
    }

    /** Marking only prompts Debezium to confirm its place. It confirms what its offset store says. */
    private void handOver(
            List<ChangeEvent<SourceRecord, SourceRecord>> batch,
            DebeziumEngine.RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer)
            throws InterruptedException {
        if (batch.isEmpty()) {
            return;
        }
        while (!batches.offer(batch, POLL_MILLIS, TimeUnit.MILLISECONDS)) {
            if (stopping) {
                return;
            }
        }
        committer.markProcessed(batch.get(batch.size() - 1));
        committer.markBatchFinished();
    }

    /** Interrupted while it closes, Debezium leaves its task running, and so its connection open. Hence a thread of its own. */
    private void stop(Thread thread) throws InterruptedException {
        stopping = true;
        CompletableFuture.runAsync(() -> closeUntilEnded(thread), task -> Daemons.start("debezium-stop", task))
                .completeOnTimeout(null, STOP_DEADLINE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    private void closeUntilEnded(Thread thread) {
        long deadline = System.nanoTime() + STOP_DEADLINE.toNanos();
        while (thread.isAlive() && System.nanoTime() < deadline) {
            try {
                engine.close();
            } catch (IOException | RuntimeException e) {
                LOG.debug("The engine refuses to close while it starts or stops", e);
            }
            try {
                thread.join(POLL_MILLIS);
            } catch (InterruptedException e) {
                // Debezium may set the flag, and a further try must not find it.
                LOG.debug("Interrupted while the engine stops", e);
            }
        }
    }
}
