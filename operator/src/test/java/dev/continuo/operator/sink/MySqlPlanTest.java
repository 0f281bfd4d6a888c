package dev.continuo.operator.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.continuo.api.CdcSink;
import dev.continuo.api.CdcSource;
import dev.continuo.api.SourceStatus;
import dev.continuo.operator.Obstacle;
import dev.continuo.operator.Resources;
import dev.continuo.protocol.MySqlSink;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import org.junit.jupiter.api.Test;

class MySqlPlanTest {
    private static SinkConfig config(String tables) {
        CdcSource source = Resources.source("shop", "{}");
        source.setStatus(Resources.parse(
                "{schemaTopic: team.s, topics: [{table: a.t, topic: team.1}, {table: b.t, topic: team.2}, {table: b.u, topic: team.3}]}",
                SourceStatus.class));
        CdcSink sink = Resources.sinkOf(
                "mysql", "{mysql: {database: reports, credentialsSecret: db}, tables: " + tables + "}");
        return SinkPlan.of(sink, Feed.of(sink, source, Resources::tenant), Resources.AROUND)
                .sink();
    }

    @Test
    void aTableGoesToTheSinksDatabaseUnlessItsTargetNamesAnother() {
        SinkConfig config = config("[{name: a.t}, {name: b.t, target: other}, {name: b.u, target: archive.u}]");
        assertThat(config.tables())
                .map(SinkConfig.Table::target)
                .containsExactly(
                        new TableName("reports", "t"),
                        new TableName("reports", "other"),
                        new TableName("archive", "u"));
        MySqlSink mysql = (MySqlSink) config.destination();
        assertThat(mysql.database()).isEqualTo("reports");
        assertThat(mysql.endpoint().hosts()).containsExactly("db");
        assertThat(mysql.endpoint().credentials()).isNotNull();
    }

    @Test
    void tablesOfOneNameFromTwoSchemasAreRefused() {
        assertThatThrownBy(() -> config("[{name: a.t}, {name: b.t}]"))
                .isInstanceOf(Obstacle.class)
                .hasMessageContaining("would both be written to reports.t");
    }
}
