package dev.continuo.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.redis.RedisServer;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.RedisSink;
import dev.continuo.protocol.RedisSink.Table;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.worker.event.TableSchema;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** In a backlog the sink reads one poll ahead, which a halt or a rebalance must neither skip to nor apply twice. */
class RedisSinkBacklogIT {
    private static final int OVER_ONE_POLL = 26_000;

    @AutoClose
    private final RedisServer redis = RedisServer.start();

    @AutoClose
    private final Pipeline pipeline = new Pipeline();

    @AutoClose
    private final Events events = new Events(pipeline);

    private int sent;

    @Test
    void nothingBehindABadRecordIsAppliedUntilItIs() {
        TableSchema t = events.simpleTable("t");
        redis.call("SET", "t:3000", "somebody else's");
        events.upsertRange(t, 1, OVER_ONE_POLL, "v").commit();
        WorkerProcess sink = start(t, new Table(RedisSink.Type.List, "t:${id}"), RedisSink.DEFAULT_BATCH_SIZE);
        assertThat(sink.awaitProblem("BadRecord").message()).contains("offset 2999");
        assertThat(redis.list("KEYS", "t:*")).hasSize(3000);

        redis.call("DEL", "t:3000");
        Expect.caughtUp(sink, OVER_ONE_POLL);
        assertThat(redis.list("KEYS", "t:*")).hasSize(OVER_ONE_POLL);
        assertThat(redis.list("EVAL", """
                local repeated = {}
                for _, key in ipairs(redis.call('KEYS', 't:*')) do
                  if redis.call('LLEN', key) > 1 then repeated[#repeated + 1] = key end
                end
                return repeated
                """, 0)).isEmpty();
    }

    @Test
    void aReplicaThatJoinsDuringABacklogFencesNobodyAndEachRecordArrivesOnce() {
        pipeline.partitions(8);
        TableSchema t = events.simpleTable("t");
        Table log = new Table(RedisSink.Type.List, "log");
        int slowly = 5;
        keepUpTheBacklog(t);
        WorkerProcess first = start(t, log, slowly);
        Wait.until("the first entry", () -> length() > 0);
        WorkerProcess second = start(t, log, slowly);
        second.await("its share", status -> {
            keepUpTheBacklog(t);
            WorkerStatus.Sink sink = status.sink();
            return sink != null && sink.partitions() == 4;
        });
        assertThat(length()).as("entries at the rebalance").isLessThan(sent);

        Wait.until("every record", () -> length() >= sent);
        List<?> entries = redis.list("LRANGE", "log", 0, -1);
        assertThat(entries.size()).isEqualTo(sent);
        assertThat(new HashSet<>(entries).size()).isEqualTo(sent);
        assertThat(first.log() + second.log()).doesNotContain("Fenced", "Exception");
    }

    private void keepUpTheBacklog(TableSchema t) {
        if (sent - length() < OVER_ONE_POLL) {
            events.upsertRange(t, sent + 1, sent + OVER_ONE_POLL, "v").commit();
            sent += OVER_ONE_POLL;
        }
    }

    private long length() {
        return (Long) redis.call("LLEN", "log");
    }

    private WorkerProcess start(TableSchema shape, Table table, int batchSize) {
        SinkConfig sink = new SinkConfig(
                new RedisSink(RedisServer.endpoint(redis), 0, Map.of(shape.topic(), table), batchSize, null, false),
                pipeline.schemaTopic(),
                pipeline.sinkConfig().tables());
        return pipeline.start(pipeline.workerConfig(sink, WorkerConfig.Intent.Run));
    }
}
