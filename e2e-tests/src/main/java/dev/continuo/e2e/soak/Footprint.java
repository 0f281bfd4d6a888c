package dev.continuo.e2e.soak;

import dev.continuo.e2e.soak.check.Growth;
import dev.continuo.e2e.worker.WorkerProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a worker uses, as Linux counts it. */
final class Footprint {
    private Footprint() {}

    /** Empty where the process, or a file that it had, went away meanwhile. */
    static Optional<Growth.Sample> of(Pod pod, WorkerProcess process) {
        Path proc = Path.of("/proc/" + process.pid());
        try (Stream<Path> descriptors = Files.list(proc.resolve("fd"));
                Stream<Path> files = Files.walk(process.folder())) {
            List<String> status = Files.readAllLines(proc.resolve("status"));
            long sockets = 0;
            for (Path descriptor : descriptors.toList()) {
                sockets += Files.readSymbolicLink(descriptor).toString().startsWith("socket:") ? 1 : 0;
            }
            return Optional.of(new Growth.Sample(
                    System.currentTimeMillis(),
                    pod.name(),
                    process.pid(),
                    field(status, "VmRSS:") * 1024,
                    field(status, "Threads:"),
                    sockets,
                    files.mapToLong(file -> file.toFile().length()).sum()
                            + pod.status().at("/source/retainedLogBytes").asLong()));
        } catch (IOException | UncheckedIOException gone) {
            return Optional.empty();
        }
    }

    private static long field(List<String> status, String name) throws IOException {
        return status.stream()
                .filter(line -> line.startsWith(name))
                .map(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow(() -> new IOException("The process has ended."));
    }
}
