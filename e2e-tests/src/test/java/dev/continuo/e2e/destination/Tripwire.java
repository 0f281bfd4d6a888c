package dev.continuo.e2e.destination;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;

/** Relays TCP, and holds back the first request that carries a given text. That catches a worker inside a batch. */
final class Tripwire implements AutoCloseable {
    private final ServerSocket listener;
    private final int serverPort;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicReference<Trap> armed = new AtomicReference<>();

    final class Trap {
        private final String text;
        private final CompletableFuture<Boolean> deliver = new CompletableFuture<>();

        private Trap(String text) {
            this.text = text;
        }

        void awaitCaught() {
            Wait.until("a request with " + text, () -> armed.get() != this);
        }

        /** The server gets the request late. */
        void deliver() {
            deliver.complete(true);
        }

        /** The server never gets it, and the connection ends. */
        void drop() {
            deliver.complete(false);
        }
    }

    Tripwire(int serverPort) {
        this.serverPort = serverPort;
        listener = Unchecked.get(() -> new ServerSocket(Network.freePort(), 50, InetAddress.getByName(Network.HOST)));
        threads.execute(this::accept);
    }

    String address() {
        return Network.HOST + ":" + listener.getLocalPort();
    }

    Trap arm(String text) {
        Trap trap = new Trap(text);
        armed.set(trap);
        return trap;
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                threads.execute(() -> relay(client));
            }
        } catch (IOException closed) {
            threads.shutdown();
        }
    }

    private void relay(Socket client) {
        try (client;
                Socket server = new Socket(Network.HOST, serverPort)) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            threads.execute(() -> answer(server, client));
            byte[] chunk = new byte[8192];
            int length;
            while ((length = client.getInputStream().read(chunk)) >= 0 && mayPass(chunk, length)) {
                server.getOutputStream().write(chunk, 0, length);
            }
        } catch (IOException ended) {
            // Closing both sockets passes the failure on.
        }
    }

    private boolean mayPass(byte[] chunk, int length) {
        Trap trap = armed.get();
        boolean caught = trap != null
                && new String(chunk, 0, length, ISO_8859_1).contains(trap.text)
                && armed.compareAndSet(trap, null);
        return !caught || trap.deliver.join();
    }

    private static void answer(Socket server, Socket client) {
        try (client) {
            server.getInputStream().transferTo(client.getOutputStream());
        } catch (IOException ended) {
            // The same.
        }
    }

    @Override
    public void close() {
        Unchecked.run(listener::close);
    }
}
