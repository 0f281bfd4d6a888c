package dev.continuo.worker.runtime;

import dev.continuo.protocol.PostgresConnection;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.List;
import javax.net.ssl.SSLContext;

/** PostgreSQL's TLS modes, for a server that does not negotiate TLS. */
public record DirectTls(PostgresConnection.Tls tls) {
    private static final List<String> MODES = List.of("disable", "require", "verify-ca", "verify-full");

    public DirectTls {
        if (!MODES.contains(tls.mode())) {
            throw TlsModes.invalid(
                    "The server does not negotiate TLS, so tls.mode must be one of " + String.join(", ", MODES) + ".");
        }
        TlsModes.requireCaIfNeeded(tls);
    }

    public boolean enabled() {
        return !tls.mode().equals("disable");
    }

    /** The caller has its client check that. */
    public boolean checksHostName() {
        return tls.mode().equals("verify-full");
    }

    public SSLContext context() throws GeneralSecurityException, IOException {
        return TlsModes.context(tls);
    }
}
