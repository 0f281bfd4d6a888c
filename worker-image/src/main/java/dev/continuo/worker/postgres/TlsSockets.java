package dev.continuo.worker.postgres;

import dev.continuo.protocol.Json;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.TlsContexts;
import dev.continuo.worker.runtime.ProblemException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Properties;
import javax.net.ssl.TrustManager;
import org.postgresql.PGProperty;
import org.postgresql.ssl.NonValidatingFactory;
import org.postgresql.ssl.WrappedFactory;

/**
 * TLS as libpq does it, from PEM files. The driver makes one by name for each connection, Debezium's too. The driver
 * itself still decides whether to use TLS, and checks the host name.
 */
public final class TlsSockets extends WrappedFactory {
    private static final List<String> MODES =
            List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full");

    public TlsSockets(String files) throws GeneralSecurityException, IOException {
        PostgresConnection.Tls tls = Json.read(files, PostgresConnection.Tls.class);
        boolean checksIssuer =
                tls.mode().startsWith("verify-") || (tls.mode().equals("require") && tls.caFile() != null);
        TrustManager[] trust = checksIssuer
                ? TlsContexts.trusting(tls.caFile())
                : new TrustManager[] {new NonValidatingFactory.NonValidatingTM()};
        factory = TlsContexts.of(trust, tls.client()).getSocketFactory();
    }

    static Properties settings(PostgresConnection.Tls tls) {
        if (!MODES.contains(tls.mode())) {
            throw invalid("tls.mode must be one of " + String.join(", ", MODES) + ".");
        }
        if (tls.mode().equals("verify-ca") && tls.caFile() == null) {
            throw invalid(
                    "tls.mode verify-ca needs tls.caSecret, since a public CA signs for anyone. Give it, or use verify-full.");
        }
        Properties properties = new Properties();
        PGProperty.SSL_MODE.set(properties, tls.mode());
        PGProperty.SSL_FACTORY.set(properties, TlsSockets.class.getName());
        properties.setProperty("sslfactoryarg", Json.text(tls));
        return properties;
    }

    private static ProblemException invalid(String message) {
        return new ProblemException(Problem.blocked("InvalidTlsMode", message));
    }
}
