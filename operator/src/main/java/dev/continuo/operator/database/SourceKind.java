package dev.continuo.operator.database;

import dev.continuo.api.CdcSource;
import dev.continuo.api.DatabaseEndpoint;
import dev.continuo.api.SourceSpec;
import dev.continuo.operator.spec.TableNames;
import dev.continuo.operator.worker.DatabaseAccess;
import dev.continuo.operator.worker.WorkerId;
import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.PreviewSource;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.SourceDatabase;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that the operator knows of one source's kind of database. What a kind cannot do is refused by the CRD's rules. */
public interface SourceKind {
    static SourceKind of(CdcSource source) {
        SourceSpec spec = source.getSpec();
        ResourceId id = WorkerId.of(source).resource();
        if (spec.postgres() != null) {
            return new PostgresKind(spec.postgres(), id, spec.adopt() != null);
        }
        if (spec.mysql() != null) {
            return new MySqlKind(MySqlSource.Flavor.MySql, "MySQL", spec.mysql());
        }
        if (spec.mariadb() != null) {
            return new MySqlKind(MySqlSource.Flavor.MariaDb, "MariaDB", spec.mariadb());
        }
        if (spec.mongodb() != null) {
            return new MongoKind(spec.mongodb());
        }
        if (spec.redis() != null) {
            return new RedisKind(spec.redis(), id);
        }
        if (spec.sqlserver() != null) {
            return new PreviewKind(
                    PreviewSource.Product.SqlServer, "SQL Server", TableNames.in("dbo"), spec.sqlserver());
        }
        if (spec.oracle() != null) {
            return new PreviewKind(PreviewSource.Product.Oracle, "Oracle", TableNames.QUALIFIED, spec.oracle());
        }
        if (spec.db2() != null) {
            return new PreviewKind(PreviewSource.Product.Db2, "Db2", TableNames.QUALIFIED, spec.db2());
        }
        throw new IllegalStateException("The CdcSource " + id + " names no database that this operator knows.");
    }

    /** For people. */
    String title();

    DatabaseEndpoint endpoint();

    /** @param access to {@link #endpoint} */
    SourceDatabase database(DatabaseAccess access);

    /** As {@link SourceDatabase#whereabouts}, on which no Secret has a bearing. */
    default List<Object> whereabouts() {
        return database(DatabaseAccess.of(endpoint(), (secret, key) -> true)).whereabouts();
    }

    TableNames tableNames();

    /** The schema of every table that it can capture, where there is only one. */
    default @Nullable String onlySchema() {
        return null;
    }

    /** The tables, for a kind whose own fields give them in place of {@code spec.tables}. */
    default List<SourceConfig.Table> ownTables(String topicPrefix) {
        return List.of();
    }

    /** The name of a place in the log that the server keeps for one reader, so that two sources cannot share it. */
    default @Nullable String slot() {
        return null;
    }

    /** Why the source may not use the names in a field that cannot be changed, or null. */
    default @Nullable String refusal() {
        return null;
    }

    /** Null where a worker makes nothing in the database, so that a deletion waits for none. */
    default @Nullable Leftovers leftovers() {
        return null;
    }

    default List<String> warnings() {
        return List.of();
    }
}
