package dev.continuo.operator.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.continuo.api.CdcSource;
import dev.continuo.api.SourceStatus;
import dev.continuo.operator.Resources;
import dev.continuo.operator.database.SourceKind;
import dev.continuo.operator.kafka.Grant;
import dev.continuo.operator.kafka.TopicSpec;
import dev.continuo.operator.tenancy.Tenant;
import dev.continuo.operator.worker.Surroundings;
import dev.continuo.operator.worker.WorkerPlan;
import dev.continuo.protocol.Adoption;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.SourceConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class AdoptionPlanTest {
    private static final Surroundings ALLOWED =
            new Surroundings(new Tenant("team", List.of("legacy."), List.of()), (secret, key) -> false);

    private static CdcSource source(String adopt, String topics) {
        return Resources.source("shop", """
                postgres: {reader: Debezium, slot: debezium, publication: {name: dbz_publication}}
                format: JsonWithSchema
                topics: {prefix: legacy, %s}
                adopt: %s
                """.formatted(topics, adopt));
    }

    private static WorkerPlan plan(CdcSource source) {
        return SourcePlan.toRun(source, List.of(), ALLOWED);
    }

    @Test
    void theExampleReachesTheWorker() throws IOException {
        String spec = Files.readString(Path.of("../examples/adoption.yaml"))
                .split("\nspec:\n", 2)[1]
                .stripIndent();
        SourceConfig config = plan(Resources.source("shop", spec)).source();

        assertThat(Json.read(Json.write(config), SourceConfig.class).postgres().adoption())
                .isEqualTo(new Adoption(new Adoption.Offset(26_876_400, 771L, true, false), null));
    }

    @Test
    void onlyTheTablesTopicsAreTakenAsFound() {
        WorkerPlan plan = plan(source("{}", ""));

        assertThat(plan.topics())
                .filteredOn(TopicSpec::asFound)
                .extracting(TopicSpec::name)
                .containsExactly("legacy.public.orders");
        assertThat(plan.grants())
                .extracting(Grant::describe)
                .contains("Topic legacy.public.orders: Read, Write, Describe, DescribeConfigs");
        assertThat(Json.read(Json.write(plan.source()), SourceConfig.class).adopts())
                .isTrue();
    }

    @Test
    void aWrongPasteStopsNoWorkerAndReachesNoConfigMap() {
        SourceConfig config =
                plan(source("{offsets: 'database.password=hunter2'}", "")).source();

        assertThat(Json.text(config)).contains("not one JSON document").doesNotContain("hunter2");
    }

    @Test
    void theNamespaceMustBeAllowedTheConnectorsNames() {
        assertThatThrownBy(() -> SourcePlan.toRun(source("{}", ""), List.of(), Resources.AROUND))
                .hasMessageContaining("must start with 'team.'");
    }

    @Test
    void erasingCannotBePromised() {
        assertThatThrownBy(() -> plan(source("{}", "eraseWithin: 30d")))
                .hasMessageContaining("keep their own settings");
    }

    @Test
    void aDeletionLeavesTheTopicsAndThePublication() {
        CdcSource source = source("{}", "");
        source.setStatus(Resources.parse(
                "{schemaTopic: legacy.continuo-schemas, topics: [{table: t, topic: legacy.t}], formerTopics: [legacy.old]}",
                SourceStatus.class));

        assertThat(Claims.ownTopics(source, List.of(source)))
                .containsExactly("legacy.continuo-schemas", "team.shop.continuo-checkpoint");
        assertThat(SourceKind.of(source).leftovers().sql())
                .containsExactly("SELECT pg_drop_replication_slot('debezium');");
        assertThat(SourcePlan.toCleanUp(source, ALLOWED).source().adopts()).isTrue();
    }
}
