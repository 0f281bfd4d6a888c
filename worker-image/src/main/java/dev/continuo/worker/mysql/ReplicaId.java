package dev.continuo.worker.mysql;

import dev.continuo.protocol.Digest;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.ResourceId;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The server ID under which a source reads the binlog. The server drops a reader when another connects with the same.
 *
 * @param chosen by the user
 */
record ReplicaId(ResourceId source, @Nullable Long chosen) {
    long number() {
        // Above the IDs that people choose.
        return chosen != null ? chosen : 1L << 30 | Long.parseLong(digest().substring(0, 7), 16);
    }

    /**
     * Takes a named lock for a chosen ID, so that a second source stays away in place of ending the first one's stream. A lock
     * with the source's own name tells another source from a dead worker's connection.
     */
    Optional<Problem> claim(Session session) throws SQLException {
        if (chosen == null) {
            return Optional.empty();
        }
        String lock = "continuo.serverId." + chosen;
        String ours = holder(session, lock + "." + digest());
        String holder = holder(session, lock);
        return holder.isEmpty() || holder.equals(ours) || holder.equals(session.value("SELECT CONNECTION_ID()"))
                ? Optional.empty()
                : Optional.of(Problem.blocked(
                        "ServerIdInUse",
                        "Another source has serverId " + chosen + " on this server, on the connection " + holder
                                + ". Give this source another, or unset it. Nothing is lost while the binlog lasts."));
    }

    /** The connection that has the lock, after a try to take it. */
    private static String holder(Session session, String lock) throws SQLException {
        return session.value(
                "SELECT COALESCE(IS_USED_LOCK(?), IF(GET_LOCK(?, 0), CONNECTION_ID(), IS_USED_LOCK(?)))",
                lock,
                lock,
                lock);
    }

    private String digest() {
        return Digest.of(source.toString());
    }
}
