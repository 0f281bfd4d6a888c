package dev.continuo.worker.sql;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.runtime.ProblemException;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * The tables that a sink keeps its state in, on one connection. They have the same columns in every kind of server, and
 * the connection takes names in double quotes.
 */
public interface OwnTables {
    enum Kind {
        Offsets("sink_offsets"),
        Shapes("sink_shapes"),
        Letters("sink_dead_letters"),
        Verifications("sink_verifications");

        private final String table;

        Kind(String table) {
            this.table = table;
        }

        public String table() {
            return table;
        }
    }

    Connection connection();

    /** As SQL. */
    String name(Kind kind);

    /** Makes the table if it is missing. The caller holds {@link Dialect#lock}. */
    void provide(Kind kind) throws SQLException;

    boolean isUsable(Kind kind) throws SQLException;

    /** The marker for a parameter that holds JSON as text. */
    String jsonParameter();

    /** For SQL that a person runs. */
    String literal(String text);

    /** @param what the subject of "has version" */
    static void requireVersion(int found, int known, String reason, String what) {
        if (found != known) {
            throw new ProblemException(Problem.blocked(
                    reason,
                    what + " has version " + found + ", and this worker reads version " + known
                            + ". Upgrade the worker."));
        }
    }
}
