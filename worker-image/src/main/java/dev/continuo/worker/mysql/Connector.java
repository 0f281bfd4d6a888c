package dev.continuo.worker.mysql;

import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.Host;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The way to one server, as one user. */
record Connector(Flavor flavor, Host host, @Nullable Credentials credentials, PostgresConnection.Tls tls) {
    static List<Connector> ofEachHost(MySqlSource source) {
        return Login.ofEachHost(source.endpoint()).stream()
                .map(login -> of(source, login))
                .toList();
    }

    /** The one server that takes writes. A host that is listed alone may also be a replica. */
    static Connector toPrimary(MySqlSource source) throws SQLException {
        return of(source, Login.toPrimary(source.endpoint()));
    }

    private static Connector of(MySqlSource source, Login login) {
        return new Connector(source.flavor(), login.host(), login.credentials(), login.tls());
    }

    Connector as(@Nullable Credentials other) {
        return other == null ? this : new Connector(flavor, host, other, tls);
    }

    String username() {
        return credentials == null ? "" : credentials.username();
    }

    String password() {
        return credentials == null ? "" : credentials.password();
    }

    Session open(Attempt attempt) throws SQLException {
        Session session = open();
        attempt.onClose(session::abort);
        return session;
    }

    Session open() throws SQLException {
        return Session.on(new Login(host, credentials, tls).connect(), flavor);
    }
}
