package dev.continuo.worker.postgres.source.pgoutput;

import dev.continuo.protocol.DebeziumOptions;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.worker.postgres.source.Connections;
import dev.continuo.worker.postgres.source.Decoderbufs;
import dev.continuo.worker.postgres.source.Lsn;
import dev.continuo.worker.postgres.source.Transaction;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Looks at what the slot would send, without moving it. */
public final class Replay {
    private Replay() {}

    /** The first transaction after {@code start}, or none where the server decodes up to {@code end} without one. */
    public static Optional<Transaction> first(Connections connections, SourceConfig source, Lsn start, Lsn end)
            throws SQLException {
        try (WalStream stream = new WalStream(connections, source, start, () -> 0)) {
            while (true) {
                ByteBuffer message = stream.read();
                if (message == null && !end.isAfter(new Lsn(stream.lsn()))) {
                    return Optional.empty();
                }
                Transaction begun = message == null ? null : transaction(source, message);
                if (begun != null) {
                    return Optional.of(begun);
                }
            }
        }
    }

    /** The transaction after {@code start} that ends exactly at {@code end}, if the log has one. */
    public static Optional<Transaction> endingAt(Connections connections, SourceConfig source, Lsn start, Lsn end)
            throws SQLException {
        try (WalStream stream = new WalStream(connections, source, start, () -> 0)) {
            Transaction open = null;
            while (true) {
                ByteBuffer message = stream.read();
                Lsn reached = new Lsn(stream.lsn());
                Transaction begun = message == null ? null : transaction(source, message);
                open = begun == null ? open : begun;
                if (!end.isAfter(reached)) {
                    return Optional.ofNullable(message != null && reached.equals(end) ? open : null);
                }
            }
        }
    }

    /** Null for a message that does not name its transaction. */
    private static @Nullable Transaction transaction(SourceConfig source, ByteBuffer message) {
        if (source.debezium().plugin().equals(DebeziumOptions.DECODERBUFS)) {
            return Decoderbufs.transaction(message);
        }
        return message.get() == 'B' ? PgOutputParser.transaction(message) : null;
    }
}
