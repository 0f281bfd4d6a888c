package dev.continuo.e2e.source;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.kafka.ConnectWorker;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.TableComparison;
import dev.continuo.e2e.postgres.Writer;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Adoption;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerStatus;
import dev.continuo.protocol.WorkerStatus.State;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

/** A real Kafka Connect runs Debezium's connector and its JDBC sink. The sink is never touched. */
class AdoptionIT {
    private static final String SOURCE = "debezium";
    private static final int ROWS = 200;

    @Test
    void aConnectorThatIsStoppedUnderWritesIsTakenOverAndHandedBack() {
        Path jars = ConnectWorker.install();
        try (Pipeline pipeline = new Pipeline().partitions(3);
                ConnectWorker connect = ConnectWorker.start(
                        pipeline.kafka(),
                        jars.resolve("connect") + "/*",
                        Tools.QUICK_JVM,
                        "plugin.path=" + jars.resolve("plugins"),
                        "offset.flush.interval.ms=1000",
                        // A task that is cut off stores no last offsets, and more would repeat.
                        "task.shutdown.graceful.timeout.ms=60000",
                        "offset.flush.timeout.ms=60000")) {
            Database database = pipeline.source();
            Writer.createTable(database, "items", ROWS);
            Writer.createTable(pipeline.destination(), "items", 0);
            Connector connector = new Connector(pipeline.capture("items"));
            connector.cleanupPolicy("items", "delete");
            TableComparison sink = new TableComparison(database, pipeline.destination(), TableName.parse("items"));
            String afterSnapshot = startConnectors(connect, connector);
            long start = connector.confirmed();
            assertThat(Adoption.of(afterSnapshot, connector.prefix()).offset().lsn())
                    .isEqualTo(start);

            assertThat(connector.refusal("", "OffsetsMissing"))
                    .contains("can be adopted")
                    .endsWith("spec.adopt.offsets.");
            Writer writer = Writer.start(database, "items", 9);
            WorkerProcess source;
            String offsets;
            try (writer) {
                Wait.until("the connector to move its slot", () -> connector.confirmed() > start);
                String reader = slotReader(connector);
                assertThat(connector.refusal(afterSnapshot, "SlotInUse")).contains(reader);
                assertThat(slotReader(connector)).isEqualTo(reader);

                connect.stop(SOURCE);
                connector.awaitIdleSlot();
                offsets = connect.offsets(SOURCE);
                writer.awaitCommits(30);
                assertThat(connector.refusal(afterSnapshot, "SlotAhead")).contains("export them again");

                source = connector.adopt(
                        "  " + Events.parse(offsets).toPrettyString().replace("\n", "\r\n") + "\r\n");
                source.awaitState(State.Streaming);
                writer.awaitCommits(30);
            }
            Events.drain(source, database);
            sink.awaitEqual(Wait.DEADLINE, connect.process()::logTail);
            assertThat(source.log()).contains("Adopted the slot").doesNotContain("Compared", "Snapshotting");
            assertThat(source.status().continuous()).isTrue();
            assertThat(source.status().source().gaps()).isEmpty();
            assertNothingLost(
                    pipeline,
                    writer,
                    Events.parse(offsets).at("/offsets/0/offset/txId").asLong());

            assertThat(Asks.awaitCheck(source, WorkerStatus.Source::imageComplete, "Adopted")
                            .message())
                    .contains("cleanup.policy=compact");
            connector.cleanupPolicy("items", "compact");
            assertThat(Asks.repair(source, "whole").tables()).singleElement().satisfies(table -> {
                assertThat(table.rowsRead()).isPositive();
                assertThat(table.mended())
                        .as("both write the same keys and rows")
                        .isZero();
            });
            Asks.awaitCheck(source, WorkerStatus.Source::imageComplete, "Complete");

            // The way back, as the guide has it.
            source.close();
            connector.awaitIdleSlot();
            database.execute("UPDATE items SET note = 'back' WHERE id < 50", "DELETE FROM items WHERE id > 500");
            connect.alterOffsets(
                    SOURCE, connector.offsets("\"lsn\": %1$d, \"lsn_commit\": %1$d".formatted(connector.confirmed())));
            connect.resume(SOURCE);
            sink.awaitEqual(Wait.DEADLINE, connect.process()::logTail);
            String reader = slotReader(connector);
            connector.adopt(offsets, WorkerConfig.Intent.CleanUp).awaitProblem("SlotInUse");
            assertThat(slotReader(connector)).isEqualTo(reader);
        }
    }

    /** Answers with the offsets at the end of the snapshot. */
    private static String startConnectors(ConnectWorker connect, Connector connector) {
        Pipeline pipeline = connector.pipeline();
        Map<String, String> settings =
                ConnectWorker.postgresSource(pipeline.source(), connector.prefix(), connector.slot());
        settings.put("publication.autocreate.mode", "filtered");
        connect.create(SOURCE, settings);
        connect.create("jdbc", ConnectWorker.jdbcSink(pipeline.destination(), pipeline.topic("items"), "items"));
        Wait.until(
                "the connector's snapshot",
                Wait.DEADLINE,
                () -> {
                    Adoption.Offset offset = Adoption.of(connect.offsets(SOURCE), connector.prefix())
                            .offset();
                    return offset != null && !offset.inSnapshot();
                },
                () -> connect.offsets(SOURCE) + "\n" + connect.process().logTail());
        return connect.offsets(SOURCE);
    }

    private static String slotReader(Connector connector) {
        return connector
                .pipeline()
                .source()
                .string("SELECT active_pid FROM pg_replication_slots WHERE slot_name = ? AND active", connector.slot());
    }

    /** Each key has one partition and every change in order, and only the connector's last transaction repeats. */
    private static void assertNothingLost(Pipeline pipeline, Writer writer, long lastXid) {
        List<ConsumerRecord<String, String>> records = pipeline.records("items");
        assertThat(records.stream()
                        .collect(groupingBy(
                                record -> Events.parse(record.key())
                                        .at("/payload/id")
                                        .asLong(),
                                mapping(record -> record.partition() + record.key(), toSet()))))
                .allSatisfy((id, places) -> assertThat(places).hasSize(1));
        Set<Long> seen = new HashSet<>();
        Map<Long, Long> versions = new HashMap<>();
        List<Writer.Change> streamed = new ArrayList<>();
        int snapshotRows = 0;
        Set<Long> repeated = new HashSet<>();
        for (ConsumerRecord<String, String> record : records) {
            if (record.value() == null) {
                continue;
            }
            JsonNode event = Events.parse(record.value()).get("payload");
            long id = Events.parse(record.key()).at("/payload/id").asLong();
            String op = event.get("op").asText();
            if (op.equals("r")) {
                snapshotRows++;
                versions.put(id, 0L);
            } else if (!seen.add(event.at("/source/lsn").asLong())) {
                repeated.add(event.at("/source/txId").asLong());
            } else {
                if (!op.equals("d")) {
                    versions.put(id, event.at("/after/version").asLong());
                }
                streamed.add(new Writer.Change(id, versions.get(id), op.equals("d")));
            }
        }
        assertThat(snapshotRows)
                .as("the rows of the connector's snapshot, and no second one")
                .isEqualTo(ROWS);
        assertThat(repeated).as("the transactions that came twice").containsExactly(lastXid);
        assertThat(writer.uncertain()).isEmpty();
        assertThat(streamed.stream().collect(groupingBy(Writer.Change::id)))
                .isEqualTo(writer.acknowledged().stream().collect(groupingBy(Writer.Change::id)));
    }
}
