package dev.continuo.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A MySQL or MariaDB source. A table's schema is its database.
 *
 * @param database the one whose tables are captured
 * @param ownerCredentials make the fence's triggers, where the capture user may not
 * @param serverId the worker's ID as a replica; absent for one that is made from the source's name
 * @param acceptCascades capture tables whose rows a foreign key changes with no event
 */
public record MySqlSource(
        Flavor flavor,
        Endpoint endpoint,
        String database,
        @Nullable Credentials ownerCredentials,
        @Nullable Long serverId,
        ZeroDates zeroDates,
        boolean acceptCascades,
        SchemaHistoryOptions schemaHistory)
        implements SourceDatabase {
    public enum Flavor {
        MySql,
        MariaDb
    }

    /** What becomes of a date with a zero year, month or day, which ISO 8601 cannot hold. */
    public enum ZeroDates {
        Halt,
        Null,
        Keep
    }

    @Override
    public List<Object> whereabouts() {
        return List.of(endpoint.hosts(), database);
    }
}
