package dev.continuo.worker.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class EngineTest {
    private static final AtomicBoolean CONNECTED = new AtomicBoolean();

    @Test
    @Timeout(60)
    void interruptsWhileItStopsLeaveNoConnectionOpen() throws Exception {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "name", "test",
                "connector.class", Connector.class.getName(),
                "offset.storage", Offsets.class.getName()));
        CountDownLatch flowing = new CountDownLatch(1);
        Thread reader = new Thread(new FutureTask<>(() -> {
            new Engine(properties).run(record -> {
                flowing.countDown();
                return true;
            });
            return true;
        }));
        reader.start();
        flowing.await();
        assertThat(CONNECTED).isTrue();
        while (reader.isAlive()) {
            reader.interrupt();
            reader.join(1);
        }
        assertThat(CONNECTED).isFalse();
    }

    public static class Offsets extends MemoryOffsetBackingStore {
        @Override
        public Set<Map<String, Object>> connectorPartitions(String connector) {
            return Set.of();
        }
    }

    public static class Connector extends SourceConnector {
        @Override
        public void start(Map<String, String> settings) {}

        @Override
        public Class<Task> taskClass() {
            return Task.class;
        }

        @Override
        public List<Map<String, String>> taskConfigs(int most) {
            return List.of(Map.of());
        }

        @Override
        public void stop() {}

        @Override
        public ConfigDef config() {
            return new ConfigDef();
        }

        @Override
        public String version() {
            return "1";
        }
    }

    public static class Task extends SourceTask {
        @Override
        public void start(Map<String, String> settings) {
            CONNECTED.set(true);
        }

        @Override
        public List<SourceRecord> poll() throws InterruptedException {
            Thread.sleep(5);
            return List.of(new SourceRecord(Map.of("p", 0), Map.of("o", 0), "t", Schema.STRING_SCHEMA, "v"));
        }

        /** Closing a connection takes a moment, and an interrupt cuts it short. */
        @Override
        public void stop() {
            try {
                Thread.sleep(200);
                CONNECTED.set(false);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }

        @Override
        public String version() {
            return "1";
        }
    }
}
