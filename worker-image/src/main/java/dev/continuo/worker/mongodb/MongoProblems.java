package dev.continuo.worker.mongodb;

import com.mongodb.MongoCommandException;
import com.mongodb.MongoSecurityException;
import com.mongodb.MongoSocketException;
import com.mongodb.MongoSocketOpenException;
import com.mongodb.MongoTimeoutException;
import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.MongoSource;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TlsProblems;
import java.util.concurrent.TimeoutException;

/** MongoDB's failures, in the user's words. */
final class MongoProblems {
    static final String UNREACHABLE = "DatabaseUnreachable";

    private static final int UNAUTHORIZED = 13;

    private MongoProblems() {}

    static boolean isUnauthorized(MongoCommandException failure) {
        return failure.getErrorCode() == UNAUTHORIZED;
    }

    /** @param server what to call the server in the message */
    static Problem explain(Throwable failure, MongoSource source, String server) {
        Problem tls = TlsProblems.explain(failure, server);
        if (tls != null) {
            return tls;
        }
        if (failure instanceof MongoSecurityException && !(failure.getCause() instanceof MongoSocketException)) {
            return Problem.blocked(
                    "AuthenticationFailed",
                    server + " refused the login. Check the credentials Secret, and that the user is in the authSource "
                            + source.authSource() + ".");
        }
        if (failure instanceof MongoCommandException refused && isUnauthorized(refused)) {
            return unauthorized(source, server);
        }
        if (failure instanceof TimeoutException || failure instanceof MongoTimeoutException) {
            return Problem.transientFault(UNREACHABLE, server + " did not answer in time.");
        }
        if (failure instanceof MongoSocketException) {
            String hint = failure instanceof MongoSocketOpenException
                    ? ""
                    : " If that lasts, check that tls.mode and the client certificate suit the server.";
            return Problem.transientFault(
                    UNREACHABLE,
                    "Cannot reach " + server + ": "
                            + (failure.getCause() == null ? failure : failure.getCause()).getMessage() + "." + hint);
        }
        return Problem.transientFault("DatabaseError", server + " failed: " + failure);
    }

    static Problem explain(Member.Refused refused) {
        return refused.steppedDown
                ? Problem.transientFault(
                        "NoPrimary", "MongoDB's primary is stepping down: " + refused.getMessage() + ".")
                : Problem.transientFault(
                        "DatabaseError", "MongoDB answered " + refused.getMessage() + ". See its log.");
    }

    private static Problem unauthorized(MongoSource source, String server) {
        Credentials credentials = source.endpoint().credentials();
        if (credentials == null) {
            return Problem.blocked("AuthenticationFailed", server + " asks for a login. Give a credentialsSecret.");
        }
        return Problem.blocked(
                "PrivilegeMissing",
                server + " refused a command. The user needs the roles read on " + source.database()
                        + " and clusterMonitor. See status.requiredSql.",
                "db.getSiblingDB(" + Json.text(credentials.passwordFile() == null ? "$external" : source.authSource())
                        + ").grantRolesToUser(" + Json.text(credentials.username()) + ", [{role: \"read\", db: "
                        + Json.text(source.database()) + "}, {role: \"clusterMonitor\", db: \"admin\"}])");
    }
}
