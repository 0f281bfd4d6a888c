package dev.continuo.worker.postgres.sink;

import dev.continuo.protocol.Digest;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.sink.Comparison;
import dev.continuo.worker.sink.Topic;
import dev.continuo.worker.sql.Fit;
import dev.continuo.worker.sql.SqlAudit;
import java.sql.SQLException;

/** Lets one replica run a sink's verifications in PostgreSQL. */
final class PostgresAudit extends SqlAudit<TargetTable.Column, TargetTable> {
    private final Ddl ddl;

    PostgresAudit(Ddl ddl, String sink, SinkConfig config) throws SQLException {
        super(new PostgresDialect(ddl, config), new OffsetsTable(new ContinuoSchema(ddl), sink), config);
        this.ddl = ddl;
    }

    @Override
    public boolean tryToLead() throws SQLException {
        long key = Long.parseUnsignedLong(Digest.of("continuo verification " + sink), 16);
        boolean leads = Sql.row(connection, "SELECT pg_try_advisory_lock(?)", row -> row.getBoolean(1), key);
        connection.commit();
        return leads;
    }

    @Override
    protected Comparison compare(Topic topic, Fit<TargetTable> fit) throws SQLException {
        return new PostgresComparison(ddl, watchdog, offsets, letters, topic, fit.target(), fit.table());
    }
}
