package dev.continuo.protocol;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.TableRules.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a source worker captures, and where it goes.
 *
 * <p>The operator makes the topics. The checkpoint and schema topics must exist from the start. Each table in the
 * status's {@link WorkerStatus.Source#tables} needs the topic that {@link #entryFor} gives, and waits until it is there.
 * The worker needs Read, Write and Describe on each of those topics, and Write and Describe on its transactional ID.
 *
 * @param tables those that are named exactly. One that cannot be captured stops the source.
 * @param selection further tables, by pattern; none by default
 * @param operations for each table whose rules name none; all by default
 * @param hashKeyFile a mounted file of at least 16 bytes, needed by {@link TableRules.Mask#Hash}. The worker notices
 *     when its content changes.
 */
public record SourceConfig(
        SourceDatabase database,
        List<Table> tables,
        String topicPrefix,
        Format format,
        int maxEventBytes,
        Snapshot snapshot,
        OnGap onGap,
        Retention retention,
        DebeziumOptions debezium,
        @Nullable CopyOptions copy,
        Selection selection,
        List<Operation> operations,
        @Nullable String hashKeyFile,
        TopicPolicy topics,
        Limits limits,
        Tuning tuning) {

    public static final int MOST_TABLES = 1000;

    public SourceConfig {
        debezium = requireNonNullElse(debezium, DebeziumOptions.DEFAULT);
        selection = requireNonNullElse(selection, Selection.NONE);
        operations = requireNonNullElse(operations, Operation.ALL);
        topics = requireNonNullElse(topics, TopicPolicy.DEFAULT);
        limits = requireNonNullElse(limits, Limits.NONE);
        tuning = requireNonNullElse(tuning, Tuning.DEFAULT);
    }

    public SourceConfig(
            SourceDatabase database,
            List<Table> tables,
            String topicPrefix,
            Format format,
            int maxEventBytes,
            Snapshot snapshot,
            OnGap onGap,
            Retention retention) {
        this(
                database,
                tables,
                topicPrefix,
                format,
                maxEventBytes,
                snapshot,
                onGap,
                retention,
                DebeziumOptions.DEFAULT,
                null,
                Selection.NONE,
                Operation.ALL,
                null,
                TopicPolicy.DEFAULT,
                Limits.NONE,
                Tuning.DEFAULT);
    }

    /** The table's topic and rules, with the default operations filled in. Empty where the config does not select it. */
    public Optional<Table> entryFor(TableName name) {
        return tables.stream()
                .filter(table -> table.name().equals(name))
                .findFirst()
                .or(() -> TablePattern.entryFor(name, selection.patterns(), Pattern::name, selection.exclude())
                        .map(pattern -> new Table(name, Topics.forTable(topicPrefix, name), pattern.rules())))
                .map(table -> new Table(name, table.topic(), table.rules().orOperations(operations)));
    }

    public List<TableName> tableNames() {
        return tables.stream().map(Table::name).toList();
    }

    /** For a source that is known to read PostgreSQL. */
    public Postgres postgres() {
        return (Postgres) database;
    }

    /** Whether the source takes over from a connector, and so has topics that are not its own to shape. */
    public boolean adopts() {
        return database instanceof Postgres postgres && postgres.adoption() != null;
    }

    public SourceConfig withDatabase(SourceDatabase other) {
        return new SourceConfig(
                other,
                tables,
                topicPrefix,
                format,
                maxEventBytes,
                snapshot,
                onGap,
                retention,
                debezium,
                copy,
                selection,
                operations,
                hashKeyFile,
                topics,
                limits,
                tuning);
    }

    public SourceConfig withTables(List<Table> others) {
        return new SourceConfig(
                database,
                others,
                topicPrefix,
                format,
                maxEventBytes,
                snapshot,
                onGap,
                retention,
                debezium,
                copy,
                selection,
                operations,
                hashKeyFile,
                topics,
                limits,
                tuning);
    }

    /** What is wrong with the config whatever the database holds, as sentences. The worker refuses to run with any. */
    public List<String> faults() {
        List<String> faults = new ArrayList<>();
        if (database instanceof Postgres postgres) {
            Optional.ofNullable(debezium.refusal(postgres.reader(), format)).ifPresent(faults::add);
        }
        if (tables.size() > MOST_TABLES) {
            faults.add("A source can have " + MOST_TABLES + " tables, and this has " + tables.size() + ".");
        }
        tables.forEach(table -> addFaults(table.name().toString(), table.rules(), faults));
        selection.patterns().forEach(pattern -> addFaults(pattern.name().toString(), pattern.rules(), faults));
        if (topics.eraseWithinMillis() != null
                && topics.cleanup() == TopicPolicy.Cleanup.Compact
                && !debezium.sendsTombstones()) {
            faults.add(
                    "topics.eraseWithin needs tombstones, or compaction keeps each deleted row's last event for ever.");
        }
        if (adopts() && format != Format.JsonWithSchema) {
            faults.add("adopt needs format: JsonWithSchema, since a row would otherwise get a second key.");
        }
        if (adopts() && topics.eraseWithinMillis() != null) {
            faults.add("topics.eraseWithin cannot be kept with adopt, since adopted topics keep their own settings.");
        }
        if (copy != null) {
            faults.addAll(copy.faults(this));
        }
        return faults;
    }

    private void addFaults(String name, TableRules rules, List<String> faults) {
        rules.orOperations(operations).faults().forEach(fault -> faults.add(name + " " + fault));
        if (rules.hashes() && hashKeyFile == null) {
            faults.add(name + " has a hashed column, and the source has no key for the hash.");
        }
        if (format == Format.JsonWithSchema && (rules.hidesValues() || rules.choosesKey())) {
            faults.add(
                    name
                            + " has column rules, a key or appendOnly. Those need format: Json, since Debezium writes JsonWithSchema itself.");
        }
    }

    /**
     * @param ownerCredentials manage the publication, where the capture role owns no table
     * @param adoption present where slot, publication and topics were a connector's. The worker then also needs
     *     DescribeConfigs on the tables' topics.
     */
    public record Postgres(
            PostgresConnection connection,
            @Nullable Credentials ownerCredentials,
            Reader reader,
            String slot,
            String publication,
            PublicationCreate createPublication,
            @Nullable Adoption adoption)
            implements SourceDatabase {
        public Postgres(
                PostgresConnection connection,
                @Nullable Credentials ownerCredentials,
                Reader reader,
                String slot,
                String publication,
                PublicationCreate createPublication) {
            this(connection, ownerCredentials, reader, slot, publication, createPublication, null);
        }

        public Postgres adopting(Adoption connector) {
            return new Postgres(connection, ownerCredentials, reader, slot, publication, createPublication, connector);
        }

        @Override
        public List<Object> whereabouts() {
            return List.of(connection.hosts(), connection.database());
        }

        /** The role that manages the publication. */
        public Credentials owner() {
            return requireNonNullElse(ownerCredentials, connection.credentials());
        }
    }

    public record Table(TableName name, String topic, TableRules rules) {
        public Table {
            rules = requireNonNullElse(rules, TableRules.NONE);
        }

        public Table(TableName name, String topic) {
            this(name, topic, TableRules.NONE);
        }
    }

    /** The rules of the tables that match. Their topics are {@link Topics#forTable}. */
    public record Pattern(TablePattern name, TableRules rules) {}

    /**
     * A matching table that cannot be captured safely is left out, with a warning.
     *
     * @param patterns the first that matches applies, so their order counts
     * @param exclude tables that no pattern selects. It does not hold against {@link SourceConfig#tables}.
     */
    public record Selection(List<Pattern> patterns, List<TablePattern> exclude) {
        public static final Selection NONE = new Selection(List.of(), List.of());

        /** For a spec that lists no tables. */
        public static Selection allBut(List<TablePattern> exclude) {
            return new Selection(List.of(new Pattern(TablePattern.ALL, TableRules.NONE)), exclude);
        }
    }

    /**
     * @param parallelism connections that copy at once
     * @param rowsPerSecond absent for no limit
     * @param mode {@code Initial} by default
     */
    public record Snapshot(int parallelism, @Nullable Long rowsPerSecond, SnapshotMode mode) {
        public static final int DEFAULT_PARALLELISM = 2;

        public Snapshot {
            mode = requireNonNullElse(mode, SnapshotMode.Initial);
        }

        public Snapshot(int parallelism, @Nullable Long rowsPerSecond) {
            this(parallelism, rowsPerSecond, SnapshotMode.Initial);
        }
    }

    public enum SnapshotMode {
        /** Each table is loaded once. */
        Initial,
        /** Only changes are sent, until a CdcSnapshot or a repair loads the table. */
        Never,
        /** Every row is also sent again whenever the worker's process starts. */
        Always
    }

    /**
     * At either limit the worker enters {@link WorkerStatus.State#LimitReached}. Both count across restarts, from when the
     * source last had no limit. Each is absent for none.
     *
     * @param events those sent, a snapshot's too, without tombstones
     * @param seconds of loading or streaming; time spent suspended or down does not count
     */
    public record Limits(@Nullable Long events, @Nullable Long seconds) {
        public static final Limits NONE = new Limits(null, null);
    }

    /**
     * @param batchSize the most events in one Kafka transaction, from 1; absent for as many as come in half a second
     * @param statusIntervalSeconds between heartbeats, and between looks at the catalog and the topics: from 1 to 60, and
     *     5 by default
     */
    public record Tuning(@Nullable Integer batchSize, int statusIntervalSeconds) {
        public static final Tuning DEFAULT = new Tuning(null, 5);

        public Tuning {
            if ((batchSize != null && batchSize < 1) || statusIntervalSeconds < 1 || statusIntervalSeconds > 60) {
                throw new IllegalArgumentException(
                        "The batch size must be at least 1, and the status interval from 1 to 60 seconds.");
            }
        }
    }

    /** Bytes of log that the slot retains. */
    public record Retention(long warnAtBytes, @Nullable Long dropSlotAtBytes) {
        public static final Retention DEFAULT = new Retention(10L << 30, null);
    }

    public enum OnGap {
        Halt,
        Repair
    }

    public enum Reader {
        Native,
        Debezium
    }

    public enum Format {
        Json,
        JsonWithSchema
    }

    /** What the worker makes where the publication is missing. */
    public enum PublicationCreate {
        Filtered,
        Disabled,
        /** It takes a superuser, and a replica identity on every table of the database. */
        AllTables
    }
}
