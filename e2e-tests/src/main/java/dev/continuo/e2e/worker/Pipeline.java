package dev.continuo.e2e.worker;

import dev.continuo.e2e.kafka.KafkaBroker;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.postgres.TableComparison;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.DebeziumOptions;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.SourceDatabase;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.TableRules;
import dev.continuo.protocol.TopicPolicy;
import dev.continuo.protocol.Topics;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.worker.postgres.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * One test's pipeline: new databases, topics and names on shared servers. It stands in for the operator.
 * The setters shape the configs that are built after them. Closing it kills its workers and drops its databases.
 */
public final class Pipeline implements AutoCloseable {
    private static final AtomicInteger COUNT = new AtomicInteger();

    private final int number = COUNT.incrementAndGet();
    private final ResourceId sourceId = new ResourceId("test", "source-" + number);
    private final ResourceId sinkId = new ResourceId("test", "sink-" + number);
    private final KafkaBroker kafka;
    private final PostgresServer sourceServer;
    private final PostgresServer destinationServer;
    private final Database source;
    private final Database destination;
    private final List<TableName> tables = new ArrayList<>();
    private final List<WorkerProcess> workers = new ArrayList<>();
    private PostgresConnection sourceConnection;
    private PostgresConnection destinationConnection;
    private @Nullable Credentials ownerCredentials;
    private @Nullable SourceDatabase otherDatabase;
    private SourceConfig.Reader reader = SourceConfig.Reader.Native;
    private SourceConfig.Format format = SourceConfig.Format.Json;
    private SourceConfig.PublicationCreate createPublication = SourceConfig.PublicationCreate.Filtered;
    private SourceConfig.Snapshot snapshot = new SourceConfig.Snapshot(SourceConfig.Snapshot.DEFAULT_PARALLELISM, null);
    private int maxEventBytes = Topics.DEFAULT_MAX_EVENT_BYTES;
    private int partitions = 1;
    private SourceConfig.OnGap onGap = SourceConfig.OnGap.Halt;
    private SourceConfig.Retention retention = SourceConfig.Retention.DEFAULT;
    private final Map<TableName, TableRules> rules = new HashMap<>();
    private SourceConfig.Selection selection = SourceConfig.Selection.NONE;
    private List<TableRules.Operation> operations = TableRules.Operation.ALL;
    private @Nullable Path hashKeyFile;
    private TopicPolicy topicPolicy = TopicPolicy.DEFAULT;
    private SourceConfig.Limits limits = SourceConfig.Limits.NONE;
    private SourceConfig.Tuning tuning = SourceConfig.Tuning.DEFAULT;
    private DebeziumOptions debezium = DebeziumOptions.DEFAULT;

    public Pipeline() {
        this(PostgresServer.shared());
    }

    public Pipeline(PostgresServer sourceServer) {
        this(sourceServer, PostgresServer.shared(), KafkaBroker.shared());
    }

    public Pipeline(PostgresServer sourceServer, PostgresServer destinationServer, KafkaBroker kafka) {
        this.kafka = kafka;
        this.sourceServer = sourceServer;
        this.destinationServer = destinationServer;
        source = sourceServer.createDatabase("source_" + number, "REPLICATION");
        destination = destinationServer.createDatabase("destination_" + number);
        sourceConnection = source.connection();
        destinationConnection = destination.connection();
        kafka.createTopic(sourceId.checkpointTopic(), 1, Topics.stateSettings());
        kafka.createTopic(schemaTopic(), 1, Topics.stateSettings());
    }

    /** Adds tables to both configs and makes their topics. The test makes the tables. */
    public Pipeline capture(String... names) {
        for (String name : names) {
            capture(name, TableRules.NONE);
        }
        return this;
    }

    /** The same for one table. For a table that is there already, it only changes the rules. */
    public Pipeline capture(String name, TableRules tableRules) {
        TableName table = TableName.parse(name);
        if (rules.put(table, tableRules) == null) {
            tables.add(table);
            createTopic(table);
        }
        return this;
    }

    /** Makes a selected table's topic, as the operator does once the worker has reported the table. */
    public void createTopic(TableName table) {
        SourceConfig.Table entry = sourceConfig().entryFor(table).orElseThrow();
        kafka.createTopic(
                entry.topic(),
                partitions,
                Topics.tableSettings(topicPolicy, entry.rules().appendOnly(), maxEventBytes));
    }

    public Pipeline selection(SourceConfig.Selection value) {
        selection = value;
        return this;
    }

    public Pipeline operations(TableRules.Operation... values) {
        operations = List.of(values);
        return this;
    }

    /** A running worker sees a later key, as it does a mounted Secret's. */
    public Pipeline hashKey(String key) {
        Path file = hashKeyFile == null ? Scratch.folder("hash").resolve("key") : hashKeyFile;
        Path next = Scratch.write(file.resolveSibling("next"), key);
        Unchecked.run(() -> Files.move(next, file, StandardCopyOption.ATOMIC_MOVE));
        hashKeyFile = file;
        return this;
    }

    public Pipeline topicPolicy(TopicPolicy value) {
        topicPolicy = value;
        return this;
    }

    public Pipeline limits(SourceConfig.Limits value) {
        limits = value;
        return this;
    }

    public Pipeline tuning(SourceConfig.Tuning value) {
        tuning = value;
        return this;
    }

    /** The source looks at its catalog and topics every second. */
    public Pipeline watchful() {
        return tuning(new SourceConfig.Tuning(null, 1));
    }

    public Pipeline debezium(DebeziumOptions value) {
        debezium = value;
        return this;
    }

    public Pipeline partitions(int count) {
        partitions = count;
        return this;
    }

    public Pipeline maxEventBytes(int bytes) {
        maxEventBytes = bytes;
        return this;
    }

    public Pipeline reader(SourceConfig.Reader value) {
        reader = value;
        return this;
    }

    public Pipeline format(SourceConfig.Format value) {
        format = value;
        return this;
    }

    public Pipeline snapshot(SourceConfig.Snapshot value) {
        snapshot = value;
        return this;
    }

    public Pipeline onGap(SourceConfig.OnGap value) {
        onGap = value;
        return this;
    }

    public Pipeline retention(SourceConfig.Retention value) {
        retention = value;
        return this;
    }

    public Pipeline createPublication(SourceConfig.PublicationCreate value) {
        createPublication = value;
        return this;
    }

    public Pipeline ownerCredentials(Credentials value) {
        ownerCredentials = value;
        return this;
    }

    public Pipeline sourceConnection(PostgresConnection value) {
        sourceConnection = value;
        return this;
    }

    public Pipeline destinationConnection(PostgresConnection value) {
        destinationConnection = value;
        return this;
    }

    /** Reads this database in place of {@link #source}. */
    public Pipeline database(SourceDatabase value) {
        if (otherDatabase == null && value.schemaHistory() != null) {
            kafka.createTopic(Topics.forHistory(sourceId.qualified()), 1, Topics.historySettings());
        }
        otherDatabase = value;
        return this;
    }

    public SourceConfig sourceConfig() {
        return new SourceConfig(
                otherDatabase != null
                        ? otherDatabase
                        : new SourceConfig.Postgres(
                                sourceConnection, ownerCredentials, reader, slot(), slot(), createPublication),
                tables.stream()
                        .map(table -> new SourceConfig.Table(
                                table, topic(table.toString()), rules.getOrDefault(table, TableRules.NONE)))
                        .toList(),
                sourceId.qualified(),
                format,
                maxEventBytes,
                snapshot,
                onGap,
                retention,
                debezium,
                null,
                selection,
                operations,
                hashKeyFile == null ? null : hashKeyFile.toString(),
                topicPolicy,
                limits,
                tuning);
    }

    public SinkConfig sinkConfig() {
        return new SinkConfig(
                destinationConnection,
                schemaTopic(),
                tables.stream()
                        .map(table -> new SinkConfig.Table(topic(table.toString()), table))
                        .toList());
    }

    public WorkerConfig workerConfig(SourceConfig config, WorkerConfig.Intent intent) {
        return new WorkerConfigs(kafka.quickConnection(), intent).of(sourceId, config);
    }

    public WorkerConfig workerConfig(SinkConfig config, WorkerConfig.Intent intent) {
        return new WorkerConfigs(kafka.quickConnection(), intent).of(sinkId, config);
    }

    public WorkerProcess startSource(String... jvmFlags) {
        return startSource(WorkerConfig.Intent.Run, jvmFlags);
    }

    public WorkerProcess startSource(WorkerConfig.Intent intent, String... jvmFlags) {
        return start(workerConfig(sourceConfig(), intent), jvmFlags);
    }

    public WorkerProcess startSink(String... jvmFlags) {
        return start(workerConfig(sinkConfig(), WorkerConfig.Intent.Run), jvmFlags);
    }

    /** A source that has these requests from its start. */
    public WorkerProcess startSource(Requests requests) {
        return start(workerConfig(sourceConfig(), WorkerConfig.Intent.Run).withRequests(requests));
    }

    /** Lists these servers as the source's hosts. */
    public Pipeline hosts(PostgresServer... servers) {
        return sourceConnection(new PostgresConnection(
                Stream.of(servers).map(PostgresServer::address).toList(),
                source.name(),
                sourceConnection.credentials()));
    }

    public WorkerProcess start(WorkerConfig config, String... jvmFlags) {
        WorkerProcess worker = WorkerProcess.start(config, jvmFlags);
        workers.add(worker);
        return worker;
    }

    /** Waits until every captured table has the same rows in the destination as in the source. */
    public void awaitInSync() {
        awaitInSync(source);
    }

    /** The same, for a source that has moved. */
    public void awaitInSync(Database movedSource) {
        if (tables.isEmpty()) {
            throw new IllegalStateException("No table is captured, so there is nothing to compare.");
        }
        for (TableName table : tables) {
            new TableComparison(movedSource, destination, table)
                    .awaitEqual(
                            Wait.DEADLINE,
                            () -> workers.stream().map(WorkerProcess::describe).collect(Collectors.joining("\n")));
        }
    }

    /** The committed records of a table's topic. */
    public List<ConsumerRecord<String, String>> records(String table) {
        return kafka.read(topic(table));
    }

    /** As the capture role, which has REPLICATION and owns the database, and is no superuser. */
    public Database source() {
        return source;
    }

    /** As the sink's role, which owns the database. */
    public Database destination() {
        return destination;
    }

    public KafkaBroker kafka() {
        return kafka;
    }

    public ResourceId sourceId() {
        return sourceId;
    }

    public ResourceId sinkId() {
        return sinkId;
    }

    /** The name of both the slot and the publication. */
    public String slot() {
        return sourceId.defaultSlot();
    }

    public String topic(String table) {
        return Topics.forTable(sourceId.qualified(), TableName.parse(table));
    }

    public String schemaTopic() {
        return Topics.forSchemas(sourceId.qualified());
    }

    @Override
    public void close() {
        workers.forEach(WorkerProcess::close);
        drop(sourceServer, source);
        drop(destinationServer, destination);
    }

    // A slot left on a shared server would hold WAL for the rest of the run. Dropping a database drops its idle slots.
    private static void drop(PostgresServer server, Database database) {
        if (server.isRunning()) {
            server.admin()
                    .await(
                            "SELECT count(pg_terminate_backend(active_pid)) = 0 FROM pg_replication_slots WHERE active AND database = ?",
                            database.name());
            server.admin().execute("DROP DATABASE IF EXISTS " + Sql.identifier(database.name()) + " WITH (FORCE)");
        }
    }
}
