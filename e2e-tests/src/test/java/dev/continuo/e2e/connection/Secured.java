package dev.continuo.e2e.connection;

import dev.continuo.e2e.kafka.KafkaBroker;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.PrivateCa;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.protocol.ClientCertificate;
import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.PostgresConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;

/** A PostgreSQL server with TLS, which the tests of connections share. It has the shared Kafka's CA. */
final class Secured {
    static final KafkaBroker KAFKA = KafkaBroker.shared();
    static final PrivateCa CA = KAFKA.ca();
    static final PrivateCa OTHER_CA = PrivateCa.create(Scratch.folder("other-ca"));
    static final PostgresServer POSTGRES = PostgresServer.startWithTls(CA);

    private Secured() {}

    /** Lets the role in over TLS alone, by this method of {@code pg_hba.conf}. */
    static void demandTls(String role, String method) {
        POSTGRES.authenticate("hostssl all " + role + " all " + method, "host all " + role + " all reject");
    }

    static PostgresConnection.Tls verified(ClientCertificate client) {
        return new PostgresConnection.Tls("verify-full", CA.certificate().toString(), client);
    }

    static Credentials withoutPassword(String role) {
        return new Credentials(Scratch.credentials(role, "").usernameFile(), null);
    }

    /** The same loopback address by a name that no certificate lists. */
    static String misnamed(String address) {
        return address.replace("127.0.0.1", "localhost");
    }

    /** Encrypts the key in a new file, with the options of {@code openssl pkey}. */
    static ClientCertificate encrypted(ClientCertificate client, String password, String... options) {
        Path folder = Scratch.folder("key");
        Path passwordFile = Scratch.write(folder.resolve("password"), password + "\n");
        List<String> command = new ArrayList<>(
                List.of("openssl", "pkey", "-in", client.keyFile(), "-passout", "file:" + passwordFile));
        command.addAll(List.of(options));
        return new ClientCertificate(
                client.certificateFile(),
                Scratch.write(folder.resolve("tls.key"), Command.run(command)).toString(),
                passwordFile.toString());
    }

    static String read(String file) {
        return Unchecked.get(() -> Files.readString(Path.of(file)));
    }

    /** In one step, as the kubelet does. */
    static void replace(String file, String text) {
        Path next = Scratch.write(Path.of(file + ".next"), text);
        Unchecked.run(() -> Files.move(next, Path.of(file), StandardCopyOption.ATOMIC_MOVE));
    }
}
