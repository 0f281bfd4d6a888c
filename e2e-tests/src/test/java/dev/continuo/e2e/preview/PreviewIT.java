package dev.continuo.e2e.preview;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.source.Events;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.PreviewSource;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.SchemaHistoryOptions;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.worker.preview.Dialect;
import dev.continuo.worker.preview.Login;
import dev.continuo.worker.preview.PreviewJob;
import dev.continuo.worker.runtime.ConfigFile;
import dev.continuo.worker.runtime.Failures;
import dev.continuo.worker.runtime.Health;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** No SQL Server, Oracle or Db2 runs here. So the job that they share runs on Debezium's PostgreSQL connector. */
class PreviewIT {
    @Test
    void aMissingDriverIsNamedAndRequestsFail() {
        try (Pipeline pipeline = new Pipeline()) {
            WorkerProcess source = pipeline.database(preview(pipeline, PreviewSource.Product.Oracle))
                    .capture("SHOP.ORDERS")
                    .startSource(new Requests(
                            List.of(new Requests.Upgrade("upgrade", Requests.Fence.None, 60, false, false, false)),
                            List.of(new Requests.Repair("repair", List.of())),
                            List.of(new Requests.Verification("verify", false, 1)),
                            List.of(new Requests.Resend("resend", List.of()))));

            assertThat(source.awaitProblem("DriverMissing").message()).contains("ojdbc11", "/app/drivers");
            WorkerStatus status = source.status();
            assertThat(status.source().warnings()).singleElement().asString().contains("not been run against a server");
            assertThat(status.outcomes())
                    .hasSize(4)
                    .isEqualTo(source.status().outcomes())
                    .allSatisfy(outcome -> {
                        assertThat(outcome.phase()).isEqualTo(Outcome.Phase.Failed);
                        assertThat(outcome.message()).contains("preview, which cannot");
                    });
        }
    }

    @Test
    void theJobLoadsStreamsResumesAndHalts() throws Exception {
        try (Pipeline pipeline = new Pipeline()) {
            Database database = pipeline.source();
            database.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, price numeric(8, 3), day date, bytes bytea, note text DEFAULT 'none')",
                    "INSERT INTO t SELECT i, i / 8.0, date '2024-02-29' + i, '\\x00ff', NULL FROM generate_series(1, 50) i",
                    "CREATE PUBLICATION " + pipeline.slot() + " FOR TABLE t");
            pipeline.database(preview(pipeline, PreviewSource.Product.SqlServer))
                    .watchful()
                    .capture("t")
                    .startSink();

            // The limit cuts the snapshot short, and a row that it has sent is gone before the next.
            try (Running source = new Running(pipeline.limits(new SourceConfig.Limits(20L, null)))) {
                source.await(WorkerStatus.State.LimitReached);
            }
            assertThat(Events.ops(pipeline, "t")).hasSize(20);
            database.execute("DELETE FROM t WHERE id = 1");
            try (Running source = new Running(pipeline.limits(SourceConfig.Limits.NONE))) {
                database.execute("UPDATE t SET id = 100 WHERE id = 2");
                source.await(WorkerStatus.State.Streaming);
                pipeline.awaitInSync();
                database.execute("INSERT INTO t VALUES (101)");
                pipeline.awaitInSync();
            }

            int before = Events.ops(pipeline, "t").size();
            database.execute("UPDATE t SET note = 'while down' WHERE id = 3");
            try (Running source = new Running(pipeline)) {
                pipeline.awaitInSync();
                assertThat(Events.ops(pipeline, "t").stream().skip(before)).containsExactly("u");
                assertThat(source.job.sourceProgress().gaps()).isEmpty();
            }

            database.await("SELECT NOT active FROM pg_replication_slots WHERE slot_name = ?", pipeline.slot());
            database.string("SELECT pg_drop_replication_slot(?)", pipeline.slot());
            database.execute("DELETE FROM t WHERE id = 4");
            database.string("SELECT pg_create_logical_replication_slot(?, 'pgoutput')::text", pipeline.slot());
            try (Running source = new Running(pipeline)) {
                Wait.until("the halt", source.attempt::isDone);
                assertThat(Failures.explain(
                                        source.attempt
                                                .handle((unused, failure) -> failure)
                                                .get(),
                                        source.job::explain)
                                .reason())
                        .isEqualTo("LogPurged");
                assertThat(source.job.sourceProgress().gaps())
                        .singleElement()
                        .satisfies(gap -> assertThat(gap.unrepaired()).hasSize(1));
            }
            assertThat(Events.ops(pipeline, "t")).hasSize(before + 1);
        }
    }

    private static PreviewSource preview(Pipeline pipeline, PreviewSource.Product product) {
        PostgresConnection connection = pipeline.source().connection();
        return new PreviewSource(
                product,
                new Endpoint(connection.hosts(), connection.credentials(), connection.tls()),
                connection.database(),
                SchemaHistoryOptions.ALL);
    }

    /** One attempt of the job, in this JVM. */
    private static final class Running implements AutoCloseable {
        final Health health = new Health();
        final PreviewJob job;
        final CompletableFuture<Void> attempt;

        Running(Pipeline pipeline) throws Exception {
            WorkerConfig config = pipeline.workerConfig(pipeline.sourceConfig(), WorkerConfig.Intent.Run);
            Path file = Scratch.write(Scratch.folder("preview").resolve("config.json"), Json.text(config));
            job = new PreviewJob(new ConfigFile(file), new StandIn(pipeline.slot()), health, new SimpleMeterRegistry());
            attempt = CompletableFuture.runAsync(
                    () -> Unchecked.run(job::attempt), task -> new Thread(task, "preview").start());
        }

        void await(WorkerStatus.State state) {
            Wait.until("state " + state, () -> {
                attempt.getNow(null);
                return health.state() == state;
            });
        }

        @Override
        public void close() {
            job.stop();
            attempt.exceptionally(failure -> null).join();
        }
    }

    private record StandIn(String slot) implements Dialect {
        @Override
        public Traits traits() {
            return new Traits("PostgreSQL", "postgresql", 5432, "org.postgresql.Driver", "", "lsn", true);
        }

        @Override
        public String url(Login login) {
            return "jdbc:postgresql://" + login.host() + "/" + login.database();
        }

        @Override
        public Map<String, String> driverSettings(Login login) {
            return Map.of();
        }

        @Override
        public Map<String, String> connectorSettings(Login login) {
            return Map.of(
                    "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
                    "database.dbname", login.database(),
                    "plugin.name", "pgoutput",
                    "slot.name", slot,
                    "publication.name", slot,
                    "poll.interval.ms", "20",
                    // The previews' servers keep their logs whatever has been read.
                    "lsn.flush.mode", "manual");
        }

        @Override
        public Map<TableName, String> recorded(Connection connection, Login login) {
            return Map.of(TableName.parse("t"), "");
        }

        @Override
        public String howToRecord() {
            return "publish it";
        }
    }
}
