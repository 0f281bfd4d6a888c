package dev.continuo.worker.mysql;

import dev.continuo.protocol.ClientCertificate;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.TlsContexts;
import dev.continuo.worker.runtime.Host;
import dev.continuo.worker.runtime.TlsModes;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.sql.SQLException;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.client.tls.HostnameVerifier;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.mariadb.jdbc.plugin.TlsSocketPlugin;

/** TLS from PEM files, with the modes that PostgreSQL has. The driver makes one by name, and checks the host name itself. */
public final class Tls implements TlsSocketPlugin {
    private static final String FILES = "continuoTls";

    static boolean isOptional(PostgresConnection.Tls tls) {
        return tls.mode().equals("prefer") || tls.mode().equals("allow");
    }

    static Map<String, String> settings(PostgresConnection.Tls tls) {
        if (!TlsModes.ALL.contains(tls.mode()) || (tls.mode().equals("verify-ca") && tls.caFile() == null)) {
            throw TlsModes.invalid("tls.mode must be one of " + String.join(", ", TlsModes.ALL)
                    + ", and verify-ca needs tls.caSecret.");
        }
        return Map.of(
                "sslMode",
                tls.mode().equals("verify-full") ? "verify-full" : "trust",
                "tlsSocketType",
                FILES,
                FILES,
                Json.MAPPER.valueToTree(tls).toString());
    }

    /** For the binlog's connection. */
    static SSLSocket over(Socket socket, Host host, PostgresConnection.Tls tls) throws SocketException {
        try {
            SSLSocket secured = (SSLSocket)
                    TlsModes.context(tls).getSocketFactory().createSocket(socket, host.name(), host.port(), true);
            secured.startHandshake();
            if (tls.mode().equals("verify-full")) {
                new Tls().verify(host.name(), secured.getSession(), 0);
            }
            return secured;
        } catch (GeneralSecurityException | IOException e) {
            throw (SocketException) new SocketException("TLS failed").initCause(e);
        }
    }

    private static PostgresConnection.Tls files(Configuration settings) {
        return Json.read(settings.nonMappedOptions().getProperty(FILES), PostgresConnection.Tls.class);
    }

    @Override
    public String type() {
        return FILES;
    }

    @Override
    public TrustManager[] getTrustManager(Configuration settings, ExceptionFactory failures, HostAddress host)
            throws SQLException {
        try {
            return TlsModes.trust(files(settings));
        } catch (GeneralSecurityException | IOException e) {
            throw new SQLException(e);
        }
    }

    @Override
    public KeyManager[] getKeyManager(Configuration settings, ExceptionFactory failures) throws SQLException {
        ClientCertificate client = files(settings).client();
        try {
            return client == null ? new KeyManager[0] : TlsContexts.showing(client);
        } catch (GeneralSecurityException | IOException e) {
            throw new SQLException(e);
        }
    }

    @Override
    public void verify(String host, SSLSession session, long thread) throws SSLException {
        HostnameVerifier.verify(host, (X509Certificate) session.getPeerCertificates()[0], thread);
    }
}
