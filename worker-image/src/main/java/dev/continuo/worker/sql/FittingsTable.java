package dev.continuo.worker.sql;

import dev.continuo.protocol.Json;
import dev.continuo.worker.sink.Topic;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One sink's {@link Fitting} for each topic. The caller holds {@link Dialect#lock} to change them, and commits. */
record FittingsTable(OwnTables own, String sink) {
    private static final int VERSION = 1;
    private static final String ROW = " WHERE sink = ? AND topic = ?";

    @Nullable
    Fitting of(Topic topic) throws SQLException {
        List<Fitting> found = Jdbc.rows(
                own.connection(),
                "SELECT version, fitting FROM " + name() + ROW,
                row -> read(row.getInt(1), row.getString(2)),
                sink,
                topic.name());
        return found.isEmpty() ? null : found.get(0);
    }

    void store(Topic topic, @Nullable Fitting fitting) throws SQLException {
        Jdbc.update(own.connection(), "DELETE FROM " + name() + ROW, sink, topic.name());
        if (fitting != null) {
            Jdbc.update(
                    own.connection(),
                    "INSERT INTO " + name() + " VALUES (?, ?, " + VERSION + ", " + own.jsonParameter() + ")",
                    sink,
                    topic.name(),
                    Json.text(fitting));
        }
    }

    private Fitting read(int version, String json) {
        OwnTables.requireVersion(version, VERSION, "OffsetsUnreadable", "A row of " + name());
        return Json.read(json, Fitting.class);
    }

    private String name() {
        return own.name(OwnTables.Kind.Shapes);
    }
}
