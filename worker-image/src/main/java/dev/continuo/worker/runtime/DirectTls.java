package dev.continuo.worker.runtime;

import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TlsContexts;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.postgresql.ssl.NonValidatingFactory;

/** PostgreSQL's TLS modes, for a server that does not negotiate TLS. */
public record DirectTls(PostgresConnection.Tls tls) {
    private static final List<String> MODES = List.of("disable", "require", "verify-ca", "verify-full");

    public DirectTls {
        if (!MODES.contains(tls.mode())) {
            throw invalid(
                    "The server does not negotiate TLS, so tls.mode must be one of " + String.join(", ", MODES) + ".");
        }
        if (tls.mode().equals("verify-ca") && tls.caFile() == null) {
            throw invalid(
                    "tls.mode verify-ca needs tls.caSecret, since a public CA signs for anyone. Give it, or use verify-full.");
        }
    }

    public boolean enabled() {
        return !tls.mode().equals("disable");
    }

    /** The caller has its client check that. */
    public boolean checksHostName() {
        return tls.mode().equals("verify-full");
    }

    public SSLContext context() throws GeneralSecurityException, IOException {
        TrustManager[] trust = tls.mode().equals("require") && tls.caFile() == null
                ? new TrustManager[] {new NonValidatingFactory.NonValidatingTM()}
                : TlsContexts.trusting(tls.caFile());
        return TlsContexts.of(trust, tls.client());
    }

    private static ProblemException invalid(String message) {
        return new ProblemException(Problem.blocked("InvalidTlsMode", message));
    }
}
