package dev.continuo.worker.runtime;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Keeps a worker's memory near what it uses. JDK 25's serial collector, which a small pod gets, enlarges the old generation to its
 * limit before it collects there. Buffers that outlive a young collection would fill the pod's memory within hours.
 */
public final class HeapSweeper implements AutoCloseable {
    private static final String SERIAL_OLD_GENERATION = "Tenured Gen";
    private static final long INTERVAL_SECONDS = 10;
    private static final long WORTH_A_PAUSE_BYTES = 8 << 20;

    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(Daemons.named("heap-sweeper"));

    public HeapSweeper() {
        var unused =
                timer.scheduleWithFixedDelay(HeapSweeper::sweep, INTERVAL_SECONDS, INTERVAL_SECONDS, TimeUnit.SECONDS);
    }

    public static void sweep() {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals(SERIAL_OLD_GENERATION)
                    && pool.getUsage().getUsed() - pool.getCollectionUsage().getUsed() > WORTH_A_PAUSE_BYTES) {
                System.gc();
            }
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
