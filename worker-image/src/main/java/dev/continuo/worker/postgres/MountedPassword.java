package dev.continuo.worker.postgres;

import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.Json;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Properties;
import org.postgresql.PGProperty;
import org.postgresql.plugin.AuthenticationPlugin;
import org.postgresql.plugin.AuthenticationRequestType;
import org.postgresql.util.PSQLException;
import org.postgresql.util.PSQLState;

/** Reads the password when a server asks for it. The driver makes one by name for each login, Debezium's too. */
public final class MountedPassword implements AuthenticationPlugin {
    private static final String FILES = "continuoCredentials";

    private final Credentials credentials;

    public MountedPassword(Properties settings) {
        credentials = Json.read(settings.getProperty(FILES), Credentials.class);
    }

    static Map<String, String> settings(Credentials credentials) {
        return Map.of(
                PGProperty.AUTHENTICATION_PLUGIN_CLASS_NAME.getName(),
                MountedPassword.class.getName(),
                FILES,
                Json.text(credentials));
    }

    @Override
    public char[] getPassword(AuthenticationRequestType type) throws PSQLException {
        String password;
        try {
            password = credentials.password();
        } catch (UncheckedIOException e) {
            throw new PSQLException(e.getMessage(), PSQLState.INVALID_PASSWORD);
        }
        if (password.isEmpty()) {
            throw new PSQLException("It asks for a password, and none is given", PSQLState.INVALID_PASSWORD);
        }
        return password.toCharArray();
    }
}
