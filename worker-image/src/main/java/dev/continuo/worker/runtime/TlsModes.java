package dev.continuo.worker.runtime;

import dev.continuo.protocol.PostgresConnection.Tls;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TlsContexts;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** What libpq's TLS modes mean, for every kind of server. The caller's client checks the host name. */
public final class TlsModes {
    public static final List<String> ALL = List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full");

    private TlsModes() {}

    public static SSLContext context(Tls tls) throws GeneralSecurityException, IOException {
        return TlsContexts.of(trust(tls), tls.client());
    }

    public static TrustManager[] trust(Tls tls) throws GeneralSecurityException, IOException {
        boolean checksIssuer =
                tls.mode().startsWith("verify-") || (tls.mode().equals("require") && tls.caFile() != null);
        return checksIssuer ? TlsContexts.trusting(tls.caFile()) : new TrustManager[] {new AnyIssuer()};
    }

    public static void requireCaIfNeeded(Tls tls) {
        if (tls.mode().equals("verify-ca") && tls.caFile() == null) {
            throw invalid(
                    "tls.mode verify-ca needs tls.caSecret, since a public CA signs for anyone. Give it, or use verify-full.");
        }
    }

    public static ProblemException invalid(String message) {
        return new ProblemException(Problem.blocked("InvalidTlsMode", message));
    }

    /** For the modes that encrypt and do not verify. */
    private static final class AnyIssuer implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
