package dev.continuo.e2e.amqp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.protocol.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.ReceiverOptions;
import org.apache.qpid.protonj2.client.exceptions.ClientException;

/** Consumes one address, and keeps what arrived in its order. */
public final class Inbox implements AutoCloseable {
    private final Client client = Client.create();
    private final Receiver receiver;
    private final List<Received> received;

    public record Received(String id, Map<String, Object> properties, JsonNode body) {
        /** As in {@code update {"id":1} new}, with the column {@code v} of the row. */
        public String summary() {
            return (properties.get("continuo_operation") + " " + properties.getOrDefault("continuo_key", "-") + " "
                            + body.at("/after/v").asText())
                    .strip();
        }
    }

    public Inbox(Artemis broker, String queue) {
        this(broker, queue, "queue", List.of());
    }

    /** @param earlier what arrived before the broker was restarted */
    public Inbox(Artemis broker, String address, String capability, List<Received> earlier) {
        received = new ArrayList<>(earlier);
        ReceiverOptions options = new ReceiverOptions().creditWindow(500);
        options.sourceOptions().capabilities(capability);
        ConnectionOptions login = new ConnectionOptions().user(Artemis.USER).password(Artemis.PASSWORD);
        login.transportOptions().allowNativeIO(false);
        receiver = Unchecked.get(() -> client.connect(Network.HOST, broker.port(), login)
                .openReceiver(address, options)
                .openFuture()
                .get());
    }

    /** Repeats included. */
    public List<Received> all() {
        Unchecked.run(() -> {
            Delivery delivery;
            while ((delivery = receiver.receive(50, TimeUnit.MILLISECONDS)) != null) {
                received.add(read(delivery.message()));
            }
        });
        return List.copyOf(received);
    }

    /** As a consumer sees them that drops each message whose id it knows. */
    public List<Received> firstArrivals() {
        Set<String> seen = new HashSet<>();
        return all().stream().filter(message -> seen.add(message.id())).toList();
    }

    public List<String> await(int count) {
        Wait.until(count + " messages", Wait.DEADLINE, () -> all().size() >= count, () -> received.size() + " arrived");
        return received.stream().map(Received::summary).toList();
    }

    private static Received read(Message<byte[]> message) throws ClientException {
        Map<String, Object> properties = new HashMap<>();
        message.forEachProperty(properties::put);
        return new Received((String) message.messageId(), properties, Json.read(message.body(), JsonNode.class));
    }

    @Override
    public void close() {
        client.close();
    }
}
