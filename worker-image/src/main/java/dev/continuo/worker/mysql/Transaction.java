package dev.continuo.worker.mysql;

import com.github.shyiko.mysql.binlog.event.deserialization.GtidTaggedEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.EventWriter.Stamp;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** What the reader knows of the transaction that it is in. */
final class Transaction {
    static final int GTID = 33;
    static final int TAGGED_GTID = 42;
    static final int MARIADB_GTID = 162;
    private static final int MARIADB_STANDALONE = 1;
    private static final int MARIADB_PREPARED_XA = 64;

    record Mapped(TableName table, TableMap map) {}

    final String gtid;
    final Log.Offset start;
    final Stamp stamp;
    /** The captured tables, by the numbers that its events give them. */
    final Map<Long, Mapped> maps = new HashMap<>();

    /** In an XA transaction also tables that are not read now, since they may be by the time that it commits. */
    final Set<TableName> touched = new LinkedHashSet<>();
    /** The tables for which it has opened a gap. */
    final Set<TableName> missed = new HashSet<>();
    /** False where one statement is all of it. */
    boolean explicit;
    /** Its rows are logged when it is prepared, and may never be committed. */
    boolean xa;
    /** It may have written to tables that the log does not name. */
    boolean opaque;

    String xaId = "";

    private Transaction(String gtid, Log.Offset start, long millis) {
        this.gtid = gtid;
        this.start = start;
        long number =
                Long.parseUnsignedLong(gtid.substring(Math.max(gtid.lastIndexOf(':'), gtid.lastIndexOf('-')) + 1));
        stamp = new Stamp(number, start.packed(), millis);
    }

    /** @param event one that gives a GTID */
    static Transaction begunBy(Binlog.Event event, String file) throws IOException {
        Transaction transaction =
                new Transaction(gtid(event), new Log.Offset(file, event.end() - event.length()), event.millis());
        if (event.type() == MARIADB_GTID) {
            int flags = event.body().get(12);
            transaction.explicit = (flags & MARIADB_STANDALONE) == 0;
            transaction.xa = (flags & MARIADB_PREPARED_XA) != 0;
        }
        return transaction;
    }

    private static String gtid(Binlog.Event event) throws IOException {
        ByteBuffer in = event.body();
        if (event.type() == MARIADB_GTID) {
            return new MariaDbGtids.Gtid(Integer.toUnsignedLong(in.getInt(8)), event.serverId(), in.getLong(0))
                    .toString();
        }
        if (event.type() == GTID) {
            return new UUID(Long.reverseBytes(in.getLong(1)), Long.reverseBytes(in.getLong(9))) + ":" + in.getLong(17);
        }
        byte[] body = new byte[in.limit()];
        in.get(0, body);
        return new GtidTaggedEventDataDeserializer()
                .deserialize(new ByteArrayInputStream(body))
                .getMySqlGtid()
                .toString();
    }
}
