package dev.continuo.e2e.bench;

import dev.continuo.protocol.SinkDestination;
import dev.continuo.protocol.TableName;
import java.util.Map;

/** An empty table for the workload's rows, in a new database that any contender's sink can write to. */
interface Warehouse extends AutoCloseable {
    /** For Continuo's sink. */
    SinkDestination destination();

    TableName table();

    /** The JDBC sink's connection, and what tunes it for this kind of server. */
    Map<String, String> peerSettings();

    Gauge gauge(Load backlog);

    /** Throws unless the table has exactly the source's rows. Call it once both are at rest. */
    void requireSameAs(Orders source);

    @Override
    void close();
}
