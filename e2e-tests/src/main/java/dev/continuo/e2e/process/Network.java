package dev.continuo.e2e.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/** Where servers listen. */
public final class Network {
    /** Loopback, or in the sandbox the address that pods reach. */
    public static final String HOST = System.getenv().getOrDefault("SANDBOX_HOST", "127.0.0.1");

    // Below the ports that Linux gives to outgoing connections, so that none takes a stopped server's port.
    private static final int FIRST_PORT = 12_000;
    private static final int LAST_PORT = 29_999;
    private static final List<FileLock> RESERVED = new ArrayList<>();
    private static final FileChannel RESERVATIONS = Unchecked.get(() -> FileChannel.open(
            Tools.folder("home").resolve("ports.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE));
    private static int nextPort = FIRST_PORT;

    private Network() {}

    /** A free port, reserved against other test JVMs by a lock on that byte of a shared file until this JVM ends. */
    public static synchronized int freePort() {
        while (nextPort <= LAST_PORT) {
            int port = nextPort++;
            try {
                // The lock comes first: a probe could take the port just as its owner's server binds it.
                FileLock lock = RESERVATIONS.tryLock(port, 1, false);
                if (lock != null) {
                    RESERVED.add(lock);
                    new ServerSocket(port, 1, InetAddress.getByName(HOST)).close();
                    return port;
                }
            } catch (BindException inUse) {
                // Try the next.
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        throw new IllegalStateException("No free port on " + HOST);
    }
}
