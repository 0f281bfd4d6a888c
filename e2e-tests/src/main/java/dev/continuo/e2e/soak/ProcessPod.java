package dev.continuo.e2e.soak;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.continuo.e2e.soak.check.Event;
import dev.continuo.e2e.soak.check.Growth;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.WorkerConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A worker that is started again when it ends, as Kubernetes would. */
final class ProcessPod extends Pod implements AutoCloseable {

    private final Supplier<WorkerConfig> configs;
    private final List<Path> overlay;
    private Requests requests = Requests.NONE;
    private volatile WorkerProcess process;

    private boolean closed;

    /** @param configs gives the same config each time, but for a new status port */
    ProcessPod(String name, Supplier<WorkerConfig> configs, List<Path> overlay) {
        super(name);
        this.configs = configs;
        this.overlay = overlay;
        process = WorkerProcess.startDisposable(configs.get(), overlay);
    }

    @Override
    JsonNode ask() {
        try {
            return Event.read(process.get("/status"));
        } catch (IllegalStateException noAnswer) {
            return MissingNode.getInstance();
        }
    }

    synchronized void request(Requests latest) {
        if (!latest.equals(requests)) {
            requests = latest;
            process.request(latest);
        }
    }

    @Override
    public synchronized Optional<String> death() {
        return closed || process.isAlive()
                ? Optional.empty()
                : Optional.of(replace().describe());
    }

    @Override
    public Optional<Growth.Sample> footprint() {
        return Footprint.of(this, process);
    }

    @Override
    public synchronized String kill() {
        process.kill();
        return name() + " ended with code " + replace().awaitExit();
    }

    @Override
    public String freeze(Duration hold) throws InterruptedException {
        WorkerProcess frozen = process;
        frozen.freeze();
        Thread.sleep(hold.toMillis());
        frozen.thaw();
        return name() + " stood still for " + hold.toMillis() + " ms";
    }

    /** As when a node is cut off: a new worker starts, and then the old one wakes beside it. */
    String replaceFrozen(Duration hold) throws InterruptedException {
        process.freeze();
        try (WorkerProcess old = replace()) {
            Thread.sleep(hold.toMillis());
            old.thaw();
            Thread.sleep(hold.toMillis());
            return "the old worker " + (old.log().contains("Superseded") ? "was superseded" : "woke beside the new");
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        process.kill();
    }

    private synchronized WorkerProcess replace() {
        WorkerProcess old = process;
        process = WorkerProcess.startDisposable(configs.get().withRequests(requests), overlay);
        forgetStatus();
        return old;
    }
}
