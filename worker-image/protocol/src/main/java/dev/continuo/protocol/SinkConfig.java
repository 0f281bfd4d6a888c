package dev.continuo.protocol;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Which topics a sink worker applies, to which tables, and how. The worker needs Read, Describe and DescribeConfigs on
 * the tables' topics and the schema topic, and Read on {@link ResourceId#sinkGroup}.
 *
 * @param writing {@link Writing#DEFAULT} if absent
 * @param deadLetters absent to halt at a bad record
 * @param finish absent while the source may send more
 */
public record SinkConfig(
        SinkDestination destination,
        String schemaTopic,
        List<Table> tables,
        Writing writing,
        @Nullable DeadLetters deadLetters,
        @Nullable Finish finish) {

    public SinkConfig {
        writing = requireNonNullElse(writing, Writing.DEFAULT);
    }

    public SinkConfig(SinkDestination destination, String schemaTopic, List<Table> tables) {
        this(destination, schemaTopic, tables, Writing.DEFAULT, null, null);
    }

    public SinkConfig(PostgresConnection postgres, String schemaTopic, List<Table> tables) {
        this(new PostgresSink(postgres), schemaTopic, tables);
    }

    /**
     * @param target the table in the destination
     * @param columnTypes a type in the destination for some of the source's columns, by name. The worker checks the text.
     */
    public record Table(String topic, TableName target, Map<String, String> columnTypes) {

        public Table {
            columnTypes = requireNonNullElse(columnTypes, Map.of());
        }

        public Table(String topic, TableName target) {
            this(topic, target, Map.of());
        }
    }

    public enum WriteMode {
        /** One row for each key. A table without a key is appended all the same. */
        Upsert,
        /** One row for each event, with all metadata columns. */
        Append
    }

    /** What a delete does. Where a table is appended, both {@code Hard} and {@code Soft} add a row for it. */
    public enum Deletes {
        Hard,
        /** The row keeps its values, and {@code _continuo_deleted} is set. */
        Soft,
        Ignore
    }

    /**
     * @param createTables false leaves making and altering the targets to the user: a table halts and gives the SQL
     * @param metadataColumns adds source time, processing time, operation, deleted, partition and offset to each table
     */
    public record Writing(WriteMode mode, Deletes deletes, boolean createTables, boolean metadataColumns) {
        public static final Writing DEFAULT = new Writing(WriteMode.Upsert, Deletes.Hard, true, false);
    }

    /**
     * Where records go that cannot be applied. {@link WorkerStatus.Sink#deadLetters} counts those not yet replayed.
     *
     * @param topic this sink's alone, with one partition and {@link #topicSettings}. The worker does not make it, and
     *     needs Write, Read and Describe on it.
     * @param replay any text. Each letter that was written or last tried under another value is tried once more.
     */
    public record DeadLetters(String topic, @Nullable String replay) {

        /** A letter stays until a person removes it, and is as large as its event. */
        public static Map<String, String> topicSettings(int maxEventBytes) {
            return Map.of(
                    "cleanup.policy", "delete",
                    "retention.ms", "-1",
                    "max.message.bytes", Integer.toString(Topics.maxBatchBytes(maxEventBytes)));
        }
    }

    /**
     * The source is {@code Complete}. Every replica reports {@link WorkerStatus.State#Complete} once all partitions, its
     * own or not, are applied to their ends. It stays up, and finds the same again after a restart.
     *
     * @param createIndexes first make the source's secondary indexes, where the target has none like them
     */
    public record Finish(boolean createIndexes) {}

    /** Each topic's table. */
    public Map<String, Table> byTopic() {
        return tables.stream().collect(Collectors.toMap(Table::topic, table -> table));
    }

    public Map<String, TableName> targets() {
        return tables.stream().collect(Collectors.toMap(Table::topic, Table::target));
    }
}
