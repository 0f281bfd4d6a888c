package dev.continuo.worker.mysql;

import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.Problem;
import dev.continuo.worker.runtime.ProblemException;
import java.sql.SQLException;
import java.util.List;

/** Questions about one server's binlog. */
record Log(Session session) {
    private static final int FIRST_EVENT = 4;

    /** A place in a binlog file, or its size. */
    record Offset(String file, long bytes) {
        long number() {
            return Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
        }

        String series() {
            return file.substring(0, file.lastIndexOf('.'));
        }

        /** One number that rises with it, as events carry it. */
        long packed() {
            return number() << 32 | bytes;
        }

        boolean isAtOrAfter(Offset other) {
            return number() == other.number() ? bytes >= other.bytes : number() > other.number();
        }
    }

    /** @param only with {@code ignored}, the databases of the server's filters */
    record Status(Offset end, List<String> only, List<String> ignored) {}

    /** Oldest first. */
    List<Offset> files() throws SQLException {
        return session.lines("SHOW BINARY LOGS").stream()
                .map(line -> new Offset(line.text(0), line.number(1)))
                .toList();
    }

    Status status(Settings settings) throws SQLException {
        boolean oldWords =
                session.flavor() == Flavor.MariaDb || settings.get("version").matches("8\\.[01]\\..*");
        List<Session.Line> lines = session.lines(oldWords ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS");
        if (lines.isEmpty()) {
            throw new ProblemException(Preflight.LOG_OFF);
        }
        Session.Line line = lines.get(0);
        return new Status(new Offset(line.text(0), line.number(1)), names(line.text(2)), names(line.text(3)));
    }

    private static List<String> names(String list) {
        return list.isEmpty() ? List.of() : List.of(list.split(",", -1));
    }

    /** Where a reader is once it has read everything. */
    Gtids end() throws SQLException {
        return gtids("gtid_executed", "gtid_binlog_pos");
    }

    /** For {@link Gtids#holds}. */
    Gtids history() throws SQLException {
        return gtids("gtid_executed", "gtid_binlog_state");
    }

    private Gtids gtids(String ofMySql, String ofMariaDb) throws SQLException {
        return parse(session.value("SELECT @@global." + (session.flavor() == Flavor.MySql ? ofMySql : ofMariaDb)));
    }

    /** What came before the oldest file. MariaDB has no variable for it, but each file begins with it. */
    Gtids purged(List<Offset> files) throws SQLException {
        if (session.flavor() == Flavor.MySql) {
            return parse(session.value("SELECT @@global.gtid_purged"));
        }
        return before(new Offset(files.get(0).file(), FIRST_EVENT));
    }

    /** Only on MariaDB, which reads the file up to there. */
    Gtids before(Offset offset) throws SQLException {
        String start = session.value("SELECT IFNULL(BINLOG_GTID_POS(?, ?), '?')", offset.file(), offset.bytes());
        if (start.equals("?")) {
            throw new ProblemException(Problem.transientFault(
                    "DatabaseError", "The server lists the binlog " + offset.file() + " and cannot read it."));
        }
        return parse(start);
    }

    private Gtids parse(String text) {
        return Gtids.parse(session.flavor(), text);
    }
}
