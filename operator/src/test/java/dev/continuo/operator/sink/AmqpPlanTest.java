package dev.continuo.operator.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.continuo.api.CdcSink;
import dev.continuo.api.CdcSource;
import dev.continuo.api.SourceStatus;
import dev.continuo.operator.Obstacle;
import dev.continuo.operator.Resources;
import dev.continuo.operator.kafka.Grant;
import dev.continuo.operator.worker.WorkerPlan;
import dev.continuo.protocol.AmqpSink;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AmqpPlanTest {
    private static WorkerPlan plan(String spec) {
        CdcSource source = Resources.source("shop", "topics: {replicationFactor: 3}");
        source.setStatus(Resources.parse(
                "{schemaTopic: team.s, topics: [{table: a.t, topic: team.1}, {table: b.t, topic: team.2}, {table: b.u, topic: team.3}]}",
                SourceStatus.class));
        CdcSink sink = Resources.sinkOf("amqp", spec);
        sink.getMetadata().setAnnotations(Map.of("continuo.dev/accept-gap", "today"));
        return SinkPlan.of(sink, Feed.of(sink, source, Resources::tenant), Resources.AROUND);
    }

    @Test
    void theWorkerGetsItsAddressesAndATopicForItsPositions() {
        WorkerPlan plan = plan("amqp: {addresses: {a.t: first, u: 'u/{operation}'}, maxMessageSize: 1Mi}");
        AmqpSink amqp = (AmqpSink) plan.sink().destination();
        assertThat(amqp)
                .isEqualTo(new AmqpSink(
                        amqp.endpoint(),
                        "{schema}.{table}",
                        Map.of("team.1", "first", "team.3", "u/{operation}"),
                        AmqpSink.AddressType.Queue,
                        1 << 20,
                        "today"));
        assertThat(plan.topics()).singleElement().satisfies(topic -> {
            assertThat(topic.name()).isEqualTo("team.warehouse.continuo-positions");
            assertThat(topic.replicationFactor()).isEqualTo(3);
            assertThat(topic.settings()).containsEntry("cleanup.policy", "compact");
        });
        assertThat(plan.grants())
                .map(Grant::describe)
                .contains("Topic team.warehouse.continuo-positions: Read, Write, Describe");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            deletes: Soft                                | deletes: Soft does not apply
            createTables: false                          | createTables does not apply
            createIndexes: true                          | createIndexes does not apply
            metadataColumns: true                        | metadataColumns does not apply
            tables: [{name: a.t, target: x}]             | Use amqp.addresses
            tables: [{name: a.t, columnTypes: {v: int}}] | columnTypes of a.t does not apply
            amqp: {address: "x/{id}"}                    | braces only in
            amqp: {address: "x "}                        | no space at either end
            amqp: {addresses: {t: x}}                    | has 2 tables of that name
            amqp: {addresses: {c.t: x}}                  | has 0 tables of that name
            amqp: {addresses: {u: x, b.u: z}}            | names b.u twice
            amqp: {maxMessageSize: 513Mi}                | over 512Mi
            """)
    void refuses(String spec, String complaint) {
        assertThatThrownBy(() -> plan(spec)).isInstanceOf(Obstacle.class).hasMessageContaining(complaint);
    }
}
