package dev.continuo.e2e.process;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** A fixed address in front of a server, whose connections can be cut or stalled. Cuts and stalls nest. */
public final class Relay implements AutoCloseable {
    private static final int BACKLOG = 128;
    private static final int BUFFER_BYTES = 64 << 10;

    private final ServerSocket listener =
            Unchecked.get(() -> new ServerSocket(Network.freePort(), BACKLOG, InetAddress.getByName(Network.HOST)));
    private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
    private final Predicate<ByteBuffer> gate;
    private volatile String target = "";
    private int cuts;
    private int stalls;

    public Relay() {
        this(chunk -> true);
    }

    /** @param gate sees what a client sends, a chunk at a time. It may hold one back, or answer false to end that connection. */
    public Relay(Predicate<ByteBuffer> gate) {
        this.gate = gate;
        spawn(this::accept);
    }

    /** {@code host:port}. */
    public String address() {
        return Network.HOST + ":" + listener.getLocalPort();
    }

    /** For new connections. */
    public void leadTo(String address) {
        target = address;
    }

    /** Ends every connection, and each new one until {@link #mend}. Answers how many there were. */
    public synchronized int cut() {
        cuts++;
        int count = clients.size();
        clients.forEach(Relay::end);
        return count;
    }

    public synchronized void mend() {
        cuts--;
    }

    /** Until {@link #release}, nothing passes, not even the end of a connection. Answers how many there are. */
    public synchronized int stall() {
        stalls++;
        return clients.size();
    }

    public synchronized void release() {
        stalls--;
        notifyAll();
    }

    @Override
    public synchronized void close() {
        end(listener);
        cut();
        stalls = 0;
        notifyAll();
    }

    private void accept() throws IOException {
        while (true) {
            Socket client = listener.accept();
            spawn(() -> serve(client));
        }
    }

    private void serve(Socket client) throws IOException, InterruptedException {
        try (client) {
            if (admit(client)) {
                awaitRelease();
                URI address = URI.create("//" + target);
                try (Socket server = new Socket(address.getHost(), address.getPort())) {
                    spawn(() -> pump(server, client, chunk -> true));
                    pump(client, server, gate);
                }
            }
        } finally {
            clients.remove(client);
        }
    }

    private synchronized boolean admit(Socket client) {
        return cuts == 0 && clients.add(client);
    }

    private void pump(Socket from, Socket to, Predicate<ByteBuffer> passes) throws IOException, InterruptedException {
        try {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[BUFFER_BYTES];
            for (int count;
                    (count = from.getInputStream().read(buffer)) >= 0
                            && passes.test(ByteBuffer.wrap(buffer, 0, count)); ) {
                awaitRelease();
                to.getOutputStream().write(buffer, 0, count);
            }
        } finally {
            awaitRelease();
            end(to);
        }
    }

    private synchronized void awaitRelease() throws InterruptedException {
        while (stalls > 0) {
            wait();
        }
    }

    private static void end(Closeable socket) {
        Unchecked.run(socket::close);
    }

    private static void spawn(Unchecked.Action work) {
        Thread thread = new Thread(
                () -> Unchecked.run(() -> {
                    try {
                        work.run();
                    } catch (IOException closed) {
                        // That is how a connection or the listener ends.
                    }
                }),
                "relay");
        thread.setDaemon(true);
        thread.start();
    }
}
