package dev.continuo.worker.preview;

import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.PreviewSource;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TlsContexts;
import dev.continuo.worker.runtime.Host;
import dev.continuo.worker.runtime.ProblemException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * How one attempt reaches the server.
 *
 * @param trustStore a JKS file of the CAs, which is the one form that all three drivers read; null for the JRE's
 */
public record Login(
        Host host,
        String database,
        Credentials credentials,
        String tlsMode,
        @Nullable String trustStore) {
    /** The store holds nothing secret. */
    static final String STORE_PASSWORD = "public";

    // It goes into a JDBC URL, where other characters would begin a setting.
    private static final String NAME = "[\\p{L}\\p{N}_$#. -]+";

    static Login of(PreviewSource source, int defaultPort, Path storeFile)
            throws GeneralSecurityException, IOException {
        Credentials credentials = source.endpoint().credentials();
        PostgresConnection.Tls tls = source.endpoint().tls();
        if (source.endpoint().hosts().size() != 1) {
            throw blocked("InvalidHost", "A preview takes exactly one host.");
        }
        if (credentials == null) {
            throw blocked("AuthenticationFailed", "A preview needs a credentialsSecret.");
        }
        if (tls.client() != null) {
            throw blocked("InvalidTlsMode", "A preview shows no client certificate. Remove tls.clientSecret.");
        }
        if (!source.database()
                .matches(source.product() == PreviewSource.Product.Oracle ? NAME + "(/[\\w$#]+)?" : NAME)) {
            throw blocked(
                    "DatabaseMissing",
                    "A preview takes only letters, digits, spaces and _$#.- in the database's name.");
        }
        return new Login(
                Host.parse(source.endpoint().hosts().get(0), defaultPort),
                source.database(),
                credentials,
                tls.mode(),
                tls.caFile() == null ? null : store(tls.caFile(), storeFile));
    }

    boolean demandsTls() {
        return tlsMode.equals("require") || tlsMode.startsWith("verify-");
    }

    boolean checksName() {
        return tlsMode.equals("verify-full");
    }

    private static String store(String caFile, Path file) throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        for (X509Certificate ca : ((X509TrustManager) TlsContexts.trusting(caFile)[0]).getAcceptedIssuers()) {
            store.setCertificateEntry("ca-" + store.size(), ca);
        }
        try (OutputStream out = Files.newOutputStream(file)) {
            store.store(out, STORE_PASSWORD.toCharArray());
        }
        return file.toString();
    }

    private static ProblemException blocked(String reason, String message) {
        return new ProblemException(Problem.blocked(reason, message));
    }
}
