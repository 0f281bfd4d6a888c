package dev.continuo.worker.redis;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TlsProblems;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/** Redis's failures, in the user's words. */
public final class RedisProblems {
    private RedisProblems() {}

    /** @param server what to call the server in the message */
    public static Problem explain(JedisException failure, String server) {
        Problem tls = TlsProblems.explain(failure, server);
        if (tls != null) {
            return tls;
        }
        String said = String.valueOf(failure.getMessage()).replaceFirst("\\.?\\s*\\z", ".");
        if (!(failure instanceof JedisDataException error)) {
            return Problem.transientFault(
                    "DatabaseUnreachable",
                    "Cannot reach " + server + ": " + said + " If it is up, check that tls suits its port.");
        }
        return switch (Reply.code(error)) {
            case "NOAUTH" ->
                Problem.blocked("AuthenticationFailed", server + " asks for a password. Give credentialsSecret.");
            case "NOPERM" ->
                Problem.blocked("PrivilegeMissing", server + " said: " + said + " Grant it with ACL SETUSER.");
            default -> Problem.transientFault("DatabaseError", server + " said: " + said);
        };
    }

    static Problem loginRefused(String server, String code) {
        return Problem.blocked(
                "AuthenticationFailed",
                server + " refused the login with " + code
                        + ". Check the credentials Secret, and that the user is on.");
    }
}
