package dev.continuo.e2e.destination;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.Relay;
import dev.continuo.e2e.process.Wait;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;

/** Relays TCP, and holds back the first request that carries a given text. That catches a worker inside a batch. */
final class Tripwire implements AutoCloseable {

    private final AtomicReference<Trap> armed = new AtomicReference<>();
    private final Relay relay = new Relay(this::mayPass);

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
        relay.leadTo(Network.HOST + ":" + serverPort);
    }

    String address() {
        return relay.address();
    }

    Trap arm(String text) {
        Trap trap = new Trap(text);
        armed.set(trap);
        return trap;
    }

    private boolean mayPass(ByteBuffer chunk) {
        Trap trap = armed.get();
        boolean caught = trap != null
                && ISO_8859_1.decode(chunk).toString().contains(trap.text)
                && armed.compareAndSet(trap, null);
        return !caught || trap.deliver.join();
    }

    @Override
    public void close() {
        relay.close();
    }
}
