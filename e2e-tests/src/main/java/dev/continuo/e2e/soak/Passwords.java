package dev.continuo.e2e.soak;

import static java.util.Objects.requireNonNull;

import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.protocol.Credentials;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.UUID;
import java.util.function.ToLongFunction;

/** Rotates a password as it really happens: the server has the new one for a while before the Secret does. */
final class Passwords {
    private Passwords() {}

    /** @param server sets the password and ends the role's sessions, and answers how many there were */
    static String rotate(Credentials secret, Duration hold, ToLongFunction<String> server)
            throws IOException, InterruptedException {
        String password = UUID.randomUUID().toString();
        long ended = server.applyAsLong(password);
        Thread.sleep(hold.toMillis());
        Path file = Path.of(requireNonNull(secret.passwordFile()));
        Files.move(Scratch.write(file.resolveSibling("next"), password), file, StandardCopyOption.ATOMIC_MOVE);
        return "ended " + ended + " sessions";
    }

    static String rotateInPostgres(Credentials secret, Duration hold, Database admin)
            throws IOException, InterruptedException {
        return rotate(secret, hold, password -> {
            admin.execute("ALTER ROLE " + secret.username() + " PASSWORD '" + password + "'");
            return admin.number(
                    "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE usename = ?",
                    secret.username());
        });
    }
}
