package dev.continuo.worker.mysql;

import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TlsProblems;
import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Failures of MySQL and MariaDB, in the user's words. */
public final class MySqlProblems {
    private static final String SERVER = "the source database";

    private MySqlProblems() {}

    static @Nullable Problem explain(Throwable failure) {
        if (failure instanceof ServerException server) {
            return explain(server.getErrorCode(), String.valueOf(server.getMessage()), SERVER);
        }
        return failure instanceof SQLException sql ? explain(sql, SERVER) : null;
    }

    /** @param server what to call it, starting with "the" */
    public static Problem explain(SQLException sql, String server) {
        // The driver puts the connection's number first, which would make each try look like news.
        String said = String.valueOf(sql.getMessage()).replaceFirst("^\\(conn=-?\\d+\\) ", "");
        Problem tls =
                said.startsWith("SSL hostname") ? TlsProblems.wrongName(server) : TlsProblems.explain(sql, server);
        if (tls != null) {
            return tls;
        }
        if (lacksTls(sql)) {
            return Problem.blocked(
                    "TlsUnavailable", capital(server) + " has no TLS. Turn it on there, or change tls.mode.");
        }
        return isUnreachable(sql) && sql.getErrorCode() <= 0
                ? unreachable(said, server)
                : explain(sql.getErrorCode(), said, server);
    }

    static Problem unreachable(String said) {
        return unreachable(said, SERVER);
    }

    private static Problem unreachable(String said, String server) {
        return Problem.transientFault("DatabaseUnreachable", "Cannot reach " + server + ": " + said);
    }

    private static String capital(String server) {
        return "T" + server.substring(1);
    }

    private static Problem explain(int code, String said, String server) {
        return switch (code) {
            case 1045, 1130, 1698, 1820, 1862, 3118, 3159, 4151 ->
                Problem.blocked(
                        "AuthenticationFailed",
                        capital(server)
                                + " refuses the login. Check the Secret, and what the user REQUIREs of TLS. It said: "
                                + said);
            case 1044, 1142, 1143, 1227, 1370, 1419 ->
                Problem.blocked(
                        "PrivilegeMissing", "The user lacks a privilege. " + capital(server) + " said: " + said);
            case 1049 ->
                Problem.blocked(
                        "DatabaseMissing", "Create the database, or correct its name. The server said: " + said);
            case 1381 -> Preflight.LOG_OFF;
            case 1053, 1927 -> unreachable(said, server);
            default ->
                Problem.transientFault("DatabaseError", capital(server) + " failed with error " + code + ": " + said);
        };
    }

    static boolean isUnreachable(SQLException failure) {
        return String.valueOf(failure.getSQLState()).startsWith("08");
    }

    static boolean lacksTls(SQLException failure) {
        return String.valueOf(failure.getMessage()).contains("ssl not enabled in the server");
    }

    static boolean isDenied(SQLException failure) {
        return Set.of(1044, 1142, 1143, 1227, 1370).contains(failure.getErrorCode());
    }
}
