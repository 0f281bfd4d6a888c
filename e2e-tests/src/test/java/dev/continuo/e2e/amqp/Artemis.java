package dev.continuo.e2e.amqp;

import dev.continuo.e2e.process.ChildProcess;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.PrivateCa;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.protocol.Digest;
import dev.continuo.protocol.Endpoint;
import dev.continuo.protocol.PostgresConnection;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;

/**
 * Apache Artemis in a process of its own, with a journal. It makes addresses as they are used, but for those under
 * {@code missing.}. Nobody may send under {@code forbidden.}. Those under {@code blocking.} and {@code failing.} are soon full.
 */
public final class Artemis implements AutoCloseable {
    public static final String USER = "sink";
    public static final String PASSWORD = "pä\"ss wörd";
    static final String STARTED = "Artemis has started";
    static final String BY_CERTIFICATE = "certificates";

    private static final String STORE_PASSWORD = "changeit";

    private final Path folder = Scratch.folder("artemis");
    private final Path log = Scratch.log("artemis");
    private final PrivateCa ca = PrivateCa.create(folder);
    private final int port = Network.freePort();
    private final String tlsAddress = Network.HOST + ":" + Network.freePort();
    private final String mutualTlsAddress = Network.HOST + ":" + Network.freePort();
    private ChildProcess process;

    public Artemis() {
        Command.run(
                "openssl",
                "pkcs12",
                "-export",
                "-in",
                ca.serverKeyAndCertificate().toString(),
                "-out",
                folder.resolve("server.p12").toString(),
                "-passout",
                "pass:" + STORE_PASSWORD);
        Unchecked.run(() -> {
            KeyStore trusted = KeyStore.getInstance("PKCS12");
            trusted.load(null, null);
            try (InputStream in = Files.newInputStream(ca.certificate());
                    OutputStream out = Files.newOutputStream(folder.resolve("trusted.p12"))) {
                trusted.setCertificateEntry(
                        "ca", CertificateFactory.getInstance("X.509").generateCertificate(in));
                trusted.store(out, STORE_PASSWORD.toCharArray());
            }
        });
        start();
    }

    /** On the same ports and journal. */
    public void start() {
        String plain = "?protocols=AMQP;useEpoll=false;amqpCredits=100;amqpLowCredits=30";
        String tls = plain + ";sslEnabled=true;keyStorePath=" + folder.resolve("server.p12") + ";keyStorePassword="
                + STORE_PASSWORD;
        List<String> command = new ArrayList<>(List.of(Tools.java(), "-Xmx512m"));
        command.addAll(Tools.QUICK_JVM);
        command.addAll(List.of(
                "-Dlogback.configurationFile=logback-harness.xml",
                "-cp",
                System.getProperty("java.class.path"),
                ArtemisMain.class.getName(),
                folder.toString(),
                "tcp://" + address() + plain,
                "tcp://" + tlsAddress + tls,
                "tcp://" + mutualTlsAddress + tls + ";needClientAuth=true;saslMechanisms=EXTERNAL;securityDomain="
                        + BY_CERTIFICATE + ";trustStorePath=" + folder.resolve("trusted.p12") + ";trustStorePassword="
                        + STORE_PASSWORD));
        int earlierLog = process == null ? 0 : process.log().length();
        process = ChildProcess.start(command, log);
        process.await(
                "Artemis to start", Wait.DEADLINE, () -> process.log().indexOf(STARTED, earlierLog) >= 0, () -> "");
    }

    public void kill() {
        process.end("KILL");
    }

    public int port() {
        return port;
    }

    public String address() {
        return Network.HOST + ":" + port;
    }

    public String tlsAddress() {
        return tlsAddress;
    }

    /** It logs in by SASL EXTERNAL alone. */
    public String mutualTlsAddress() {
        return mutualTlsAddress;
    }

    public PrivateCa ca() {
        return ca;
    }

    /** Without TLS, and with a password that ends in a line break, as a Secret's often does. */
    public static Endpoint endpoint(String... hosts) {
        return new Endpoint(
                List.of(hosts),
                Scratch.credentials(USER, PASSWORD + "\n"),
                new PostgresConnection.Tls("disable", null, null));
    }

    /** It rejects each message with that key from now on. */
    public void refuse(String key) {
        Scratch.write(refusal(folder, key), "");
    }

    public void allow(String key) {
        Unchecked.run(() -> Files.delete(refusal(folder, key)));
    }

    static Path refusal(Path folder, String key) {
        return folder.resolve("refuse-" + Digest.of(key));
    }

    @Override
    public void close() {
        kill();
        Scratch.delete(folder);
    }
}
