package dev.continuo.worker.amqp;

import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TlsProblems;
import dev.continuo.worker.runtime.Host;
import org.apache.qpid.protonj2.client.ErrorCondition;
import org.apache.qpid.protonj2.client.exceptions.ClientConnectionRemotelyClosedException;
import org.apache.qpid.protonj2.client.exceptions.ClientConnectionSecurityException;
import org.apache.qpid.protonj2.client.exceptions.ClientConnectionSecuritySaslException;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.apache.qpid.protonj2.client.exceptions.ClientResourceRemotelyClosedException;
import org.jspecify.annotations.Nullable;

/** A connection's failures, in the user's words. Once messages flow, the broker's own could quote one, and are left out. */
record AmqpProblems(Host host) {
    private static final String UNREACHABLE = "BrokerUnreachable";

    Problem notConnected(ClientException failure) {
        Problem tls = TlsProblems.explain(failure, "the broker at " + host);
        if (tls != null) {
            return tls;
        }
        boolean passing = failure instanceof ClientConnectionSecuritySaslException sasl && sasl.isSysTempFailure();
        if (failure instanceof ClientConnectionSecurityException && !passing) {
            return Problem.blocked(
                    "AuthenticationFailed",
                    "The broker at " + host + " refused the login: " + sentence(failure)
                            + " Check credentialsSecret, or the client certificate.");
        }
        return Problem.transientFault(
                UNREACHABLE,
                "Cannot reach the broker at " + host + ": " + sentence(failure)
                        + " If it is up, check that the port is for AMQP 1.0, and that tls suits it.");
    }

    Problem lost(ClientException failure) {
        String condition = condition(failure);
        return Problem.transientFault(
                UNREACHABLE,
                "The connection to the broker at " + host + " failed: "
                        + (condition == null ? sentence(failure) : condition + ".")
                        + " Nothing is lost, and messages may repeat."
                        + (condition == null
                                ? ""
                                : " If it recurs at one message, set amqp.maxMessageSize below the broker's limit."));
    }

    /** The symbol with which the broker closed a link, a session or the connection. */
    static @Nullable String condition(ClientException failure) {
        ErrorCondition error = null;
        if (failure instanceof ClientResourceRemotelyClosedException closed) {
            error = closed.getErrorCondition();
        } else if (failure instanceof ClientConnectionRemotelyClosedException closed) {
            error = closed.getErrorCondition();
        }
        return error == null ? null : error.condition();
    }

    static String sentence(ClientException failure) {
        return String.valueOf(failure.getMessage()).replaceFirst("\\.?\\s*\\z", ".");
    }
}
