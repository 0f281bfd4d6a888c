package dev.continuo.e2e.amqp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.Unchecked;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.ProtonBufferAllocator;
import org.apache.qpid.protonj2.engine.Connection;
import org.apache.qpid.protonj2.engine.Engine;
import org.apache.qpid.protonj2.engine.EngineFactory;
import org.apache.qpid.protonj2.engine.IncomingDelivery;
import org.apache.qpid.protonj2.engine.Receiver;
import org.apache.qpid.protonj2.engine.Session;
import org.apache.qpid.protonj2.engine.sasl.SaslOutcome;
import org.apache.qpid.protonj2.engine.sasl.SaslServerContext;
import org.apache.qpid.protonj2.engine.sasl.SaslServerListener;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transport.AMQPHeader;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.LinkError;

/** An AMQP peer for the answers that Artemis does not give. It knows a message by its row's column {@code v}. */
public final class ScriptedBroker implements AutoCloseable {
    private static final int LARGEST_MESSAGE = 10_000;
    private static final Pattern VALUE = Pattern.compile("\"v\":\"([^\"]*)\"");

    private final ServerSocket listener =
            Unchecked.get(() -> new ServerSocket(Network.freePort(), 50, InetAddress.getByName(Network.HOST)));
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Function<String, DeliveryState> script;
    private final List<String> accepted = new CopyOnWriteArrayList<>();
    private final AtomicInteger links = new AtomicInteger();

    /** Its first link never gets credit. It closes the link of a message that is too large, whatever the script says. */
    public ScriptedBroker(Function<String, DeliveryState> script) {
        this.script = script;
        threads.execute(() -> {
            try {
                while (true) {
                    Socket client = listener.accept();
                    threads.execute(() -> serve(client));
                }
            } catch (IOException closed) {
                threads.shutdown();
            }
        });
    }

    public String address() {
        return Network.HOST + ":" + listener.getLocalPort();
    }

    public List<String> accepted() {
        return List.copyOf(accepted);
    }

    private void serve(Socket client) {
        Engine engine = EngineFactory.PROTON.createEngine();
        engine.outputConsumer(
                out -> Unchecked.run(() -> client.getOutputStream().write(bytes(out))));
        engine.saslDriver().server().setListener(new Anonymous());
        Connection connection = engine.start()
                .setContainerId("scripted")
                .closeHandler(Connection::close)
                .sessionOpenHandler(Session::open)
                .receiverOpenHandler(this::attach);
        try (client) {
            byte[] chunk = new byte[8192];
            int length;
            while ((length = client.getInputStream().read(chunk)) >= 0) {
                engine.ingest(ProtonBufferAllocator.defaultAllocator().copy(chunk, 0, length));
                if (engine.saslDriver().getSaslOutcome() != null) {
                    connection.open();
                }
            }
        } catch (IOException ended) {
            // The sink has gone.
        }
    }

    private void attach(Receiver link) {
        link.setSource(link.getRemoteSource())
                .setTarget(link.<Target>getRemoteTarget())
                .deliveryReadHandler(this::answer)
                .closeHandler(Receiver::close)
                .open();
        if (links.incrementAndGet() > 1) {
            link.addCredit(10_000);
        }
    }

    private void answer(IncomingDelivery delivery) {
        if (delivery.isPartial() || !delivery.getLink().isLocallyOpen()) {
            return;
        }
        byte[] message = bytes(delivery.readAll());
        if (message.length > LARGEST_MESSAGE) {
            delivery.getLink()
                    .setCondition(new ErrorCondition(LinkError.MESSAGE_SIZE_EXCEEDED, "Too large"))
                    .close();
            return;
        }
        Matcher value = VALUE.matcher(new String(message, ISO_8859_1));
        String name = value.find() ? value.group(1) : "";
        DeliveryState outcome = script.apply(name);
        if (outcome instanceof Accepted) {
            accepted.add(name);
        }
        delivery.disposition(outcome, true);
    }

    private static byte[] bytes(ProtonBuffer buffer) {
        byte[] bytes = new byte[buffer.getReadableBytes()];
        buffer.readBytes(bytes, 0, bytes.length);
        return bytes;
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private static final class Anonymous implements SaslServerListener {
        @Override
        public void handleSaslHeader(SaslServerContext context, AMQPHeader header) {
            context.sendMechanisms(new Symbol[] {Symbol.valueOf("ANONYMOUS")});
        }

        @Override
        public void handleSaslInit(SaslServerContext context, Symbol mechanism, ProtonBuffer response) {
            context.sendOutcome(SaslOutcome.SASL_OK, null);
        }

        @Override
        public void handleSaslResponse(SaslServerContext context, ProtonBuffer response) {
            throw new IllegalStateException("No challenge was sent");
        }
    }
}
