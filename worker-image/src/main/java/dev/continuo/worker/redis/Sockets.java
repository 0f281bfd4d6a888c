package dev.continuo.worker.redis;

import dev.continuo.protocol.PostgresConnection;
import dev.continuo.worker.runtime.DirectTls;
import dev.continuo.worker.runtime.Host;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** Connects with deadlines, and with TLS in PostgreSQL's modes. */
final class Sockets {
    private static final int CONNECT_MILLIS = 5_000;
    private static final int REPLY_MILLIS = 20_000;

    private Sockets() {}

    /** Answers with the socket to talk through. Closing {@code tcp} ends it, and never blocks. */
    static Socket connect(Socket tcp, Host host, PostgresConnection.Tls settings) {
        DirectTls tls = new DirectTls(settings);
        try {
            tcp.setTcpNoDelay(true);
            tcp.setKeepAlive(true);
            tcp.setSoTimeout(CONNECT_MILLIS);
            tcp.connect(new InetSocketAddress(host.name(), host.port()), CONNECT_MILLIS);
            Socket outer = tls.enabled() ? secure(tcp, host, tls) : tcp;
            outer.setSoTimeout(REPLY_MILLIS);
            return outer;
        } catch (IOException | GeneralSecurityException e) {
            throw new JedisConnectionException(e);
        }
    }

    private static Socket secure(Socket tcp, Host host, DirectTls tls) throws IOException, GeneralSecurityException {
        SSLSocket socket =
                (SSLSocket) tls.context().getSocketFactory().createSocket(tcp, host.name(), host.port(), true);
        if (tls.checksHostName()) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
        }
        socket.startHandshake();
        return socket;
    }
}
