package dev.continuo.worker.postgres;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TlsProblems;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's failures, in the user's words. */
public final class PostgresProblems {
    private PostgresProblems() {}

    /** Null for a failure that is not PostgreSQL's. */
    public static @Nullable Problem ofSource(Throwable failure) {
        return failure instanceof SQLException sql ? explain(sql, "the source database") : null;
    }

    /** @param server what to call the server in the message */
    public static Problem explain(SQLException failure, String server) {
        Problem tls = TlsProblems.explain(failure, server);
        if (tls != null) {
            return tls;
        }
        String state = Objects.requireNonNullElse(failure.getSQLState(), "");
        String said = said(failure);
        if (said.contains("does not support SSL")) {
            return Problem.blocked(
                    "TlsUnavailable", server + " does not offer TLS, which tls.mode demands. Turn on its setting ssl.");
        }
        if (said.contains("could not be verified by hostnameverifier")) {
            return TlsProblems.wrongName(server);
        }
        if (state.startsWith("28") || state.equals("08004")) {
            return Problem.blocked(
                    "AuthenticationFailed",
                    server + " refused the login: " + said
                            + " Check the credentials Secret, the TLS settings and pg_hba.conf.");
        }
        if (state.startsWith("08") || state.startsWith("57P")) {
            return Problem.transientFault("DatabaseUnreachable", "Cannot reach " + server + ": " + said);
        }
        return switch (state) {
            case "3D000" ->
                Problem.blocked("DatabaseMissing", server + " said: " + said + " Check the database's name.");
            case "42501" -> Problem.blocked("PrivilegeMissing", server + " said: " + said + " Grant the privilege.");
            default -> Problem.transientFault("DatabaseError", server + " said: " + said);
        };
    }

    private static String said(SQLException failure) {
        String said = String.valueOf(failure.getMessage()).replaceFirst("\\.?\\s*\\z", "");
        return failure.getCause() instanceof IOException cause ? said + " (" + cause + ")." : said + ".";
    }
}
