package dev.continuo.e2e.destination;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.amqp.Artemis;
import dev.continuo.e2e.amqp.Inbox;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.protocol.AmqpSink;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.Topics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AmqpSinkContractIT extends SinkContract {
    private static final String BAD_KEY = "{\"id\":" + BAD_ID + "}";

    private Amqp amqp;

    @Override
    protected Subject start(Pipeline pipeline) {
        pipeline.kafka().createTopic(pipeline.sinkId().positionsTopic(), 1, Topics.stateSettings());
        amqp = new Amqp(pipeline);
        return amqp;
    }

    /** Without an order, it follows the contract's steps, which sent the repeats from other workers. */
    @Test
    void eachRepeatHasItsFirstIdAndEachMessageItsSourcePosition() {
        List<Inbox.Received> first = amqp.log.firstArrivals();
        assertThat(amqp.log.all().size()).isGreaterThan(first.size());
        assertThat(first.size()).isEqualTo(amqp.pipeline.records("log").size());
        for (Inbox.Received message : first) {
            assertThat((Long) message.properties().get("continuo_source_position"))
                    .isPositive()
                    .isEqualTo(message.body().at("/source/lsn").asLong());
        }
    }

    private static final class Amqp implements Subject {
        private final Pipeline pipeline;
        private final Artemis broker = new Artemis();
        private Inbox items = new Inbox(broker, "public.items");
        private Inbox log = new Inbox(broker, "public.log");
        private List<Inbox.Received> itemsBeforeCrash = List.of();
        private List<Inbox.Received> logBeforeCrash = List.of();

        Amqp(Pipeline pipeline) {
            this.pipeline = pipeline;
        }

        @Override
        public int port() {
            return broker.port();
        }

        @Override
        public SinkConfig config(String address) {
            return new SinkConfig(
                    new AmqpSink(
                            Artemis.endpoint(address),
                            "{schema}.{table}",
                            Map.of(),
                            AmqpSink.AddressType.Queue,
                            null,
                            null),
                    pipeline.schemaTopic(),
                    pipeline.sinkConfig().tables());
        }

        /** The reader drops repeats by their ids, and trusts the order of the rest. */
        @Override
        public Map<Long, Long> items() {
            Map<Long, Long> rows = new HashMap<>();
            for (Inbox.Received message : items.firstArrivals()) {
                if (message.properties().get("continuo_operation").equals("delete")) {
                    rows.remove(message.body().at("/before/id").asLong());
                } else {
                    rows.put(
                            message.body().at("/after/id").asLong(),
                            message.body().at("/after/version").asLong());
                }
            }
            return rows;
        }

        @Override
        public List<Long> log() {
            return log.all().stream()
                    .map(message -> message.body().at("/after/n").asLong())
                    .toList();
        }

        @Override
        public boolean canRepeat() {
            return true;
        }

        @Override
        public void crash() {
            itemsBeforeCrash = items.all();
            logBeforeCrash = log.all();
            items.close();
            log.close();
            broker.kill();
        }

        @Override
        public void restart() {
            broker.start();
            items = new Inbox(broker, "public.items", "queue", itemsBeforeCrash);
            log = new Inbox(broker, "public.log", "queue", logBeforeCrash);
        }

        @Override
        public void refuseBadRow() {
            broker.refuse(BAD_KEY);
        }

        @Override
        public void acceptBadRow() {
            broker.allow(BAD_KEY);
        }

        @Override
        public void close() {
            items.close();
            log.close();
            broker.close();
        }
    }
}
