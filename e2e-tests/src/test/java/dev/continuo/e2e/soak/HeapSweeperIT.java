package dev.continuo.e2e.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Tools;
import dev.continuo.worker.runtime.HeapSweeper;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;

/** On the image's JDK, since 17 collects the old generation whenever it has grown. */
class HeapSweeperIT {
    @Test
    void garbageThatTheSerialCollectorLeavesIsCollectedOnce() {
        String output = Command.run(
                Tools.java(),
                "-XX:+UseSerialGC",
                "-Xms32m",
                "-Xmx307m",
                "-cp",
                System.getProperty("java.class.path"),
                Load.class.getName());
        assertThat(output.lines())
                .containsExactly(
                        "loaded: 0 full collections, over 48 MiB",
                        "swept: 1 full collections, within 48 MiB",
                        "swept again: 1 full collections, within 48 MiB");
    }

    static final class Load {
        private static final byte[][] IN_FLIGHT = new byte[80][];

        public static void main(String[] args) {
            for (int i = 0; i < 1200; i++) {
                IN_FLIGHT[i % IN_FLIGHT.length] = new byte[100_000];
            }
            report("loaded");
            HeapSweeper.sweep();
            report("swept");
            HeapSweeper.sweep();
            report("swept again");
        }

        private static void report(String when) {
            long full = ManagementFactory.getGarbageCollectorMXBeans().stream()
                    .filter(collector -> collector.getName().equals("MarkSweepCompact"))
                    .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                    .sum();
            long used = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
            System.out.println(
                    when + ": " + full + " full collections, " + (used > 48 << 20 ? "over" : "within") + " 48 MiB");
        }
    }
}
