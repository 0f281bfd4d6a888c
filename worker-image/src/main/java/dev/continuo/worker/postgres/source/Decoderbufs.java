package dev.continuo.worker.postgres.source;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.continuo.protocol.DebeziumOptions;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.worker.postgres.Connector;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.runtime.ProblemException;
import io.debezium.connector.postgresql.proto.PgProto;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * What differs under the {@code decoderbufs} plug-in. It ignores the publication, and leaves out {@code TRUNCATE}, which
 * then shows only as a change of the table's files, and starts a comparison.
 */
public final class Decoderbufs {
    private static final String UNSUITED = """
            SELECT c.oid::regclass::text FROM unnest(?::text[], ?::text[]) wanted(schema, name)
            JOIN pg_namespace n ON n.nspname = wanted.schema
            JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = wanted.name
            WHERE c.relkind = 'p' OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND NOT attisdropped AND attgenerated <> '')
            ORDER BY 1 LIMIT 10
            """;

    private Decoderbufs() {}

    /** The transaction that a stream's first message begins. */
    public static Transaction transaction(ByteBuffer message) {
        try {
            PgProto.RowMessage begin = PgProto.RowMessage.parseFrom(message);
            return new Transaction(
                    Integer.toUnsignedLong(begin.getTransactionId()), Math.floorDiv(begin.getCommitTime(), 1000));
        } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** It comes before the guard, whose replay would take another plug-in's messages for a different history. */
    static void checkSlot(SourceConfig source, Connection connection) throws SQLException {
        String plugin = source.debezium().plugin();
        List<String> other = Sql.rows(
                connection,
                "SELECT plugin FROM pg_replication_slots WHERE slot_name = ? AND database = current_database()"
                        + " AND plugin IN ('pgoutput', 'decoderbufs') AND plugin <> ?",
                row -> row.getString(1),
                source.postgres().slot(),
                plugin);
        if (!other.isEmpty()) {
            throw new ProblemException(Problem.blocked(
                    "PluginChanged",
                    "The slot " + source.postgres().slot() + " was made with " + other.get(0)
                            + ", and cannot be read with " + plugin
                            + ". Set plugin.name back, or drop the slot and repair the gap that follows."));
        }
    }

    public static void checkTables(SourceConfig source, Connector connector) throws SQLException {
        if (!source.debezium().plugin().equals(DebeziumOptions.DECODERBUFS)) {
            return;
        }
        try (Connection connection = connector.open()) {
            List<String> unsuited = Sql.rows(
                    connection,
                    UNSUITED,
                    row -> row.getString(1),
                    source.tables().stream().map(table -> table.name().schema()).toArray(String[]::new),
                    source.tables().stream().map(table -> table.name().table()).toArray(String[]::new));
            if (!unsuited.isEmpty()) {
                throw new ProblemException(Problem.blocked(
                        "TableUnsupported",
                        "decoderbufs sends a partition's changes under its own name, and generated columns"
                                + " that a snapshot leaves out, so it cannot capture " + String.join(", ", unsuited)
                                + ". Leave that out, or use pgoutput."));
            }
        }
    }
}
