package dev.continuo.worker.mysql.sink;

import dev.continuo.protocol.SinkConfig;
import dev.continuo.worker.sink.Comparison;
import dev.continuo.worker.sink.Topic;
import dev.continuo.worker.sql.Fit;
import dev.continuo.worker.sql.SqlAudit;
import java.sql.SQLException;
import java.time.Duration;

/** Lets one replica run a sink's verifications in MySQL or MariaDB. */
final class MySqlAudit extends SqlAudit<MySqlColumn, MySqlTable> {
    private final Link link;
    private final MySqlOffsets stamped;

    MySqlAudit(Link link, MySqlOffsets offsets, SinkConfig config) throws SQLException {
        super(new MySqlDialect(link, offsets, config), offsets, config);
        this.link = link;
        this.stamped = offsets;
    }

    @Override
    public boolean tryToLead() throws SQLException {
        return link.tryLock("verification " + sink, Duration.ZERO);
    }

    @Override
    protected Comparison compare(Topic topic, Fit<MySqlTable> fit) throws SQLException {
        return new MySqlComparison(link, watchdog, stamped, letters, topic, fit);
    }
}
