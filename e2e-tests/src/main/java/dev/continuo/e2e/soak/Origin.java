package dev.continuo.e2e.soak;

import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.protocol.Credentials;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;

/** The source's database, through whatever replaces its server. Workers reach it by a relay, and writers directly. */
interface Origin extends AutoCloseable {
    /** Makes the pipeline's source read it. */
    void configure(Pipeline pipeline);

    /** The same, as a part of a CdcSource's spec. */
    Map<String, Object> spec(String secret);

    Credentials credentials();

    /** To the present primary, with every right. */
    Connection connect() throws SQLException;

    /** The same, as the role that is to own the tables. */
    default Connection connectAsOwner() throws SQLException {
        return connect();
    }

    /** Gives the end of the log, as status writes a position. */
    String positionQuery();

    /** The type of a column of large text. */
    String largeText();

    /** Runs one of the faults whose target is the database, to its end. Answers what showed that it took effect. */
    String suffer(Fault fault, Duration hold, OnCall onCall) throws Exception;

    @Override
    void close();
}
