package dev.continuo.operator.destination;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.continuo.api.CdcSink;
import dev.continuo.api.SinkSpec;
import dev.continuo.operator.Obstacle;
import dev.continuo.operator.Resources;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.TableName;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ToRedisTest {
    /** For the tables a.t, b.t and b.u, each on the topic of its name. */
    private static RedisSink plan(String spec) {
        CdcSink sink = Resources.sinkOf("redis", spec);
        DestinationKind kind = DestinationKind.of(sink);
        List<DestinationKind.Applied> tables = Stream.of("a.t", "b.t", "b.u")
                .map(name -> new DestinationKind.Applied(
                        TableName.parse(name),
                        new SinkSpec.Table(name, null, null),
                        new SinkConfig.Table(name, kind.target(TableName.parse(name), null))))
                .toList();
        return (RedisSink) kind.destination(DatabaseAccess.of(kind.endpoint(), (secret, key) -> true), tables);
    }

    @Test
    void anOverrideOfAnotherTypeTakesOnlyTheTtl() {
        RedisSink redis = plan("""
                redis:
                  type: SortedSet
                  score: points
                  ttl: 2m
                  overrides: [{table: u, type: List, push: Left}, {table: b.t, key: ranks, ttl: 1d}]
                """);
        assertThat(redis.tables())
                .isEqualTo(Map.of(
                        "a.t", new RedisSink.Table(RedisSink.Type.SortedSet, null, "points", null, false, 120),
                        "b.t", new RedisSink.Table(RedisSink.Type.SortedSet, "ranks", "points", null, false, 86_400),
                        "b.u", new RedisSink.Table(RedisSink.Type.List, null, null, null, true, 120)));
        assertThat(redis.batchSize()).isEqualTo(RedisSink.DEFAULT_BATCH_SIZE);
    }

    @Test
    void theWayOfWritingReachesTheWorker() {
        assertThat(plan("redis: {database: 5, batchSize: 7, multiExec: false, allowEviction: true}"))
                .extracting(RedisSink::database, RedisSink::batchSize, RedisSink::multiExec, RedisSink::allowEviction)
                .containsExactly(5, 7, false, true);
    }

    @Test
    void tablesMayShareAStream() {
        assertThat(plan("redis: {type: Stream, key: all}").tables()).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            redis: {key: '${table}:${key}'}                  | a.t and b.t could be written to the same Redis key
            redis: {key: '${a}${b}'}                         | separator
            redis: {type: SortedSet}                         | needs a score
            redis: {score: points}                           | takes no score
            redis: {push: Left}                              | takes no push
            redis: {overrides: [{table: t}]}                 | any of [a.t, b.t]
            redis: {overrides: [{table: x}]}                 | no table that the sink applies
            redis: {overrides: [{table: u}, {table: b.u}]}   | twice
            writeMode: Append                                | List or Stream
            deletes: Soft                                    | deletes: Soft
            metadataColumns: true                            | metadataColumns
            createTables: false                              | createTables
            createIndexes: true                              | createIndexes
            """)
    void refuses(String spec, String complaint) {
        assertThatThrownBy(() -> plan(spec)).isInstanceOf(Obstacle.class).hasMessageContaining(complaint);
    }
}
