package dev.continuo.worker.postgres;

import dev.continuo.protocol.Json;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.worker.runtime.TlsModes;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Properties;
import org.postgresql.PGProperty;
import org.postgresql.ssl.WrappedFactory;

/**
 * TLS as libpq does it, from PEM files. The driver makes one by name for each connection, Debezium's too. The driver
 * itself still decides whether to use TLS, and checks the host name.
 */
public final class TlsSockets extends WrappedFactory {

    public TlsSockets(String files) throws GeneralSecurityException, IOException {
        PostgresConnection.Tls tls = Json.read(files, PostgresConnection.Tls.class);
        factory = TlsModes.context(tls).getSocketFactory();
    }

    static Properties settings(PostgresConnection.Tls tls) {
        if (!TlsModes.ALL.contains(tls.mode())) {
            throw TlsModes.invalid("tls.mode must be one of " + String.join(", ", TlsModes.ALL) + ".");
        }
        TlsModes.requireCaIfNeeded(tls);
        Properties properties = new Properties();
        PGProperty.SSL_MODE.set(properties, tls.mode());
        PGProperty.SSL_FACTORY.set(properties, TlsSockets.class.getName());
        properties.setProperty("sslfactoryarg", Json.text(tls));
        return properties;
    }
}
