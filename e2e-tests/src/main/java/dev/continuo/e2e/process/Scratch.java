package dev.continuo.e2e.process;

import dev.continuo.protocol.Credentials;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.atomic.AtomicInteger;

/** This JVM's files. Data is deleted when the JVM ends, and logs stay in {@code e2e-tests/target/logs}. */
public final class Scratch {
    private static final AtomicInteger COUNT = new AtomicInteger();
    private static final Path ROOT = Unchecked.get(() -> Files.setPosixFilePermissions(
            Files.createTempDirectory(
                    Files.createDirectories(
                            Path.of(System.getProperty("continuo.scratch", Tools.folder("home") + "/scratch"))),
                    "run"),
            PosixFilePermissions.fromString("rwx--x--x")));
    private static final Path LOGS = Path.of(System.getProperty(
            "continuo.logs",
            Tools.CHECKOUT + "/e2e-tests/target/logs/" + ProcessHandle.current().pid()));

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            ChildProcess.endAll();
            delete(ROOT);
        }));
    }

    private Scratch() {}

    /** A new, empty folder whose name is unique in this JVM. */
    public static Path folder(String name) {
        return Unchecked.get(() -> Files.createDirectory(ROOT.resolve(name + "-" + COUNT.incrementAndGet())));
    }

    public static Path log(String name) {
        return logs().resolve(name + "-" + COUNT.incrementAndGet() + ".log");
    }

    public static Path logs() {
        return Unchecked.get(() -> Files.createDirectories(LOGS));
    }

    public static Credentials credentials(String username, String password) {
        Path folder = folder("credentials");
        return new Credentials(
                write(folder.resolve("username"), username).toString(),
                write(folder.resolve("password"), password).toString());
    }

    public static Path write(Path file, String text) {
        return Unchecked.get(() -> Files.writeString(file, text));
    }

    public static void delete(Path folder) {
        Command.run("rm", "-rf", folder.toString());
    }
}
