package dev.continuo.worker.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.Problem;
import dev.continuo.worker.runtime.Host;
import dev.continuo.worker.runtime.ProblemException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The way to one server of either kind, for a source or a sink. */
public record Login(Host host, @Nullable Credentials credentials, PostgresConnection.Tls tls) {
    static final Duration CONNECT_DEADLINE = Duration.ofSeconds(5);
    private static final int DEFAULT_PORT = 3306;

    static List<Login> ofEachHost(Endpoint endpoint) {
        PostgresConnection.Tls tls = requireNonNullElse(endpoint.tls(), PostgresConnection.Tls.DEFAULT);
        return endpoint.hosts().stream()
                .map(host -> Host.parse(host, DEFAULT_PORT))
                .distinct()
                .map(host -> new Login(host, endpoint.credentials(), tls))
                .toList();
    }

    /** The one server that takes writes. A host that is listed alone may also be a replica. */
    public static Login toPrimary(Endpoint endpoint) throws SQLException {
        List<Login> hosts = ofEachHost(endpoint);
        if (hosts.size() == 1) {
            return hosts.get(0);
        }
        Map<String, Login> writable = new LinkedHashMap<>();
        List<SQLException> failures = new ArrayList<>();
        for (Login host : hosts) {
            try (Session session = Session.on(host.connect(), null)) {
                Settings settings = Settings.of(session);
                if (!settings.isReadOnly()) {
                    writable.putIfAbsent(settings.serverId(), host);
                }
            } catch (SQLException e) {
                failures.add(e);
            }
        }
        if (writable.size() == 1) {
            return writable.values().iterator().next();
        }
        if (writable.size() > 1) {
            throw new ProblemException(Problem.transientFault(
                    "SeveralPrimaries",
                    "More than one host takes writes: "
                            + writable.values().stream().map(Login::host).toList()
                            + ". Set read_only on all but the primary."));
        }
        // A refused login says more than a host that is down.
        failures.sort(Comparator.comparing(MySqlProblems::isUnreachable));
        if (failures.size() == hosts.size() || (!failures.isEmpty() && !MySqlProblems.isUnreachable(failures.get(0)))) {
            throw failures.get(0);
        }
        throw new ProblemException(Problem.transientFault(
                "NoPrimary", "Every host that answers has read_only set. The worker waits for a primary."));
    }

    public Connection connect() throws SQLException {
        try {
            return connect(!tls.mode().equals("disable"));
        } catch (SQLException e) {
            if (Tls.isOptional(tls) && MySqlProblems.lacksTls(e)) {
                return connect(false);
            }
            throw e;
        }
    }

    private Connection connect(boolean encrypted) throws SQLException {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "user", credentials == null ? "" : credentials.username(),
                "password", credentials == null ? "" : credentials.password(),
                "connectTimeout", Long.toString(CONNECT_DEADLINE.toMillis()),
                "allowLocalInfile", "false",
                "permitRedirect", "false",
                // Without TLS, MySQL takes a password only under its public key.
                "allowPublicKeyRetrieval", "true",
                "tinyInt1isBit", "false",
                "yearIsDateType", "false"));
        if (encrypted) {
            properties.putAll(Tls.settings(tls));
        }
        return new org.mariadb.jdbc.Driver().connect("jdbc:mariadb://" + host + "/", properties);
    }
}
