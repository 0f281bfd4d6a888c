package dev.continuo.e2e.bench;

import dev.continuo.e2e.process.Unchecked;
import dev.continuo.worker.postgres.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;

/** A cheap look at how much output a reader could see by now. */
interface Gauge extends AutoCloseable {

    /** @param amount in any unit that grows evenly with the work, from 0 */
    record Reading(long amount, boolean complete) {}

    Reading read() throws Exception;

    @Override
    default void close() throws SQLException {}

    /** The output of a program that ends by itself. */
    static Gauge ofFile(Path file, Launch launch) {
        return () -> {
            boolean ended = launch.hasEnded();
            return new Reading(Files.exists(file) ? Files.size(file) : 0, ended);
        };
    }

    static Gauge ofBacklog(Orders destination, Load backlog) {
        return ofQuery(destination, backlogQuery(backlog), backlog.inserts());
    }

    /** Two look-ups in the index: the newest row, and the row that the last change deletes. */
    static String backlogQuery(Load backlog) {
        return "SELECT max(id) - (SELECT count(*) FROM orders WHERE id = " + Orders.lastDeleted(backlog)
                + ") FROM orders";
    }

    /** A table that is yet to be made counts as 0. */
    static Gauge ofQuery(Orders destination, String query, long goal) {
        Connection connection = Unchecked.get(destination.database()::connect);
        // A plan made for the empty table would go on scanning the full one.
        Unchecked.run(() -> Sql.execute(connection, "SET enable_seqscan = off"));
        return ofQuery(connection, query, goal);
    }

    static Gauge ofQuery(Connection connection, String query, long goal) {
        return new Gauge() {
            @Override
            public Reading read() throws SQLException {
                try {
                    long amount = Sql.row(connection, query, row -> row.getLong(1));
                    return new Reading(amount, amount >= goal);
                } catch (SQLException e) {
                    if ("42P01".equals(e.getSQLState())) {
                        return new Reading(0, false);
                    }
                    throw e;
                }
            }

            @Override
            public void close() throws SQLException {
                connection.close();
            }
        };
    }
}
