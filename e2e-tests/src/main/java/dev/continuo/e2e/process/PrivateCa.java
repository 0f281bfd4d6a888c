package dev.continuo.e2e.process;

import dev.continuo.protocol.ClientCertificate;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** A certificate authority, whose PEM files {@code ca.crt} and {@code ca.key} lie in the folder. */
public record PrivateCa(Path folder) {
    public static final List<String> EC = List.of("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256");
    private static final String NO_CA = "basicConstraints=CA:FALSE";

    /** A new one, with a server key that it signed for {@link Network#HOST} and no other name. */
    public static PrivateCa create(Path folder) {
        PrivateCa ca = new PrivateCa(folder);
        request("Continuo test CA " + UUID.randomUUID(), ca.key(), ca.certificate(), EC);
        ca.sign(
                "server",
                ca.serverKeyAndCertificate(),
                ca.serverKeyAndCertificate(),
                EC,
                NO_CA,
                "subjectAltName=IP:" + Network.HOST);
        return ca;
    }

    public Path certificate() {
        return folder.resolve("ca.crt");
    }

    public Path serverKeyAndCertificate() {
        return folder.resolve("server.pem");
    }

    /** New files {@code tls.crt} and {@code tls.key} for the subject {@code CN=<name>}. */
    public ClientCertificate issueClient(String name) {
        return issueClient(name, EC);
    }

    /** @param keyOptions of {@code openssl req} */
    public ClientCertificate issueClient(String name, List<String> keyOptions) {
        Path files = Scratch.folder("client");
        sign(name, files.resolve("tls.key"), files.resolve("tls.crt"), keyOptions, NO_CA);
        return new ClientCertificate(
                files.resolve("tls.crt").toString(), files.resolve("tls.key").toString(), null);
    }

    /** A CA that this one vouches for. */
    public PrivateCa intermediate() {
        PrivateCa lower = new PrivateCa(Scratch.folder("ca"));
        sign("Intermediate", lower.key(), lower.certificate(), EC);
        return lower;
    }

    private Path key() {
        return folder.resolve("ca.key");
    }

    private void sign(String name, Path newKey, Path newCertificate, List<String> keyOptions, String... extensions) {
        List<String> options = new ArrayList<>(keyOptions);
        options.addAll(List.of("-CA", certificate().toString(), "-CAkey", key().toString()));
        for (String extension : extensions) {
            options.addAll(List.of("-addext", extension));
        }
        request(name, newKey, newCertificate, options);
    }

    private static void request(String name, Path key, Path certificate, List<String> options) {
        List<String> command = new ArrayList<>(List.of(
                "openssl",
                "req",
                "-x509",
                "-noenc",
                "-days",
                "365",
                "-subj",
                "/CN=" + name,
                "-keyout",
                key.toString(),
                "-out",
                certificate.toString()));
        command.addAll(options);
        Command.run(command);
    }
}
