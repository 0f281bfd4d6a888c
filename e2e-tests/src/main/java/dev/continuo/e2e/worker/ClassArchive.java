package dev.continuo.e2e.worker;

import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.protocol.Digest;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.WorkerConfig;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Spares the tests' many workers half of their start-up. The first of each kind that runs to the end of a test leaves an
 * ahead-of-time cache, and later ones map it, in any of the tests' JVMs.
 */
final class ClassArchive {
    private final Path shared;
    private final Path own;
    private @Nullable FileChannel claim;

    ClassArchive(WorkerConfig config, Path folder, String classpath, boolean mayRecord) {
        String kind = config.source() == null
                ? "sink"
                : config.source().database() instanceof SourceConfig.Postgres postgres
                        ? postgres.reader().name()
                        : config.source().database().getClass().getSimpleName();
        // The JVM ignores a cache of other jars.
        String build = Digest.of(Stream.of(classpath.split(":", -1))
                .map(jar -> jar + new File(jar).lastModified())
                .collect(Collectors.joining()));
        shared = Unchecked.get(() -> Files.createDirectories(Tools.CHECKOUT.resolve("e2e-tests/target/archives")))
                .resolve(kind + "-" + build + ".aot");
        own = folder.resolve("classes.aot");
        // A run of chosen tests starts too few workers to repay the recording.
        if (mayRecord && !Files.exists(shared) && System.getProperty("it.test") == null) {
            claim = Unchecked.get(() -> claim(shared.resolveSibling(kind + ".lock")));
        }
    }

    /** Recording is slow, so one worker does it at a time. */
    private static @Nullable FileChannel claim(Path file) throws IOException {
        FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        try {
            if (channel.tryLock() != null) {
                return channel;
            }
        } catch (OverlappingFileLockException heldInThisJvm) {
            // As for another JVM's lock.
        }
        channel.close();
        return null;
    }

    List<String> flags() {
        if (isWanted()) {
            return List.of("-XX:AOTCacheOutput=" + own, "-Xlog:aot*=off");
        }
        return Files.exists(shared) ? List.of("-XX:AOTCache=" + shared, "-Xlog:aot*=off") : List.of();
    }

    /** Whether the worker should exit in good order, which is when it writes its cache. */
    boolean isWanted() {
        return claim != null;
    }

    /** Call it once the worker has ended. */
    void release(boolean endedInOrder) {
        FileChannel held = claim;
        claim = null;
        if (held == null) {
            return;
        }
        Unchecked.run(() -> {
            try (held) {
                if (endedInOrder && Files.exists(own)) {
                    Path beside = Files.move(own, shared.resolveSibling(UUID.randomUUID() + ".part"));
                    Files.move(beside, shared, StandardCopyOption.ATOMIC_MOVE);
                }
            }
        });
    }
}
