package dev.continuo.worker.postgres.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.Topics;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectTopicsTest {
    private static final String KEY = "{\"schema\":{},\"payload\":{\"id\":1}}";
    private static final String VALUE = """
            {"schema":{},"payload":{"source":{"name":"p","db":"shop","schema":"public","table":"orders"}}}""";
    private final ConnectTopics topics = new ConnectTopics("p", "shop");

    private Optional<String> fault(String key, String value, int partition, int partitions) {
        return topics.fault(
                TableName.parse("orders"),
                List.of("id"),
                new ConsumerRecord<>(
                        "t", partition, 0, key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8)),
                partitions);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "schema":{}, | ' '          | another converter
            "payload":{  | ~avro        | another converter
            source       | __source     | unwraps
            shop         | crm          | not of public.orders
            orders       | orders_2026  | not of public.orders
            "id"         | "region"     | second key
            """)
    void otherRecordsAreRefused(String usual, String other, String complaint) {
        assertThat(fault(KEY.replace(usual, other), VALUE.replace(usual, other), 0, 1))
                .get()
                .asString()
                .contains(complaint);
    }

    @Test
    void aKeyFitsOnePartition() {
        assertThat(IntStream.range(0, 5)
                        .filter(partition -> fault(KEY, VALUE, partition, 5).isEmpty()))
                .hasSize(1);
        assertThat(fault(KEY, null, 0, 1)).isEmpty();
    }

    @Test
    void aNameThatDebeziumWritesOtherwiseMustBeGiven() {
        TableName table = new TableName("public", "order-items$");
        assertThat(topics.naming(new SourceConfig.Table(table, Topics.forTable("p", table)))
                        .orElseThrow()
                        .message())
                .contains("p.public.order-items_");
        assertThat(topics.naming(new SourceConfig.Table(table, "p.public.order-items_")))
                .isEmpty();
    }
}
