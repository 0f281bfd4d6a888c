package dev.continuo.e2e.connection;

import static dev.continuo.e2e.connection.Secured.CA;
import static dev.continuo.e2e.connection.Secured.KAFKA;
import static dev.continuo.e2e.connection.Secured.OTHER_CA;
import static dev.continuo.e2e.connection.Secured.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.continuo.e2e.kafka.KafkaBroker;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.PrivateCa;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.protocol.ClientCertificate;
import dev.continuo.protocol.Credentials;
import dev.continuo.protocol.KafkaConnection;
import dev.continuo.protocol.PostgresConnection;
import dev.continuo.protocol.Problem;
import dev.continuo.worker.postgres.Primaries;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.runtime.Failures;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The worker's connection code, in this JVM, against real servers. Each answer is who got in, or a problem's reason. */
class HandshakesIT {
    private static final String PASSWORD = KafkaBroker.PLAIN_PASSWORD;

    @BeforeAll
    static void makeRoles() {
        for (String role : List.of("either", "tls_only", "plain_only", "admin", "two_factors")) {
            POSTGRES.admin().execute("CREATE ROLE " + role + " LOGIN PASSWORD " + Sql.literal(PASSWORD));
        }
        PostgresServer.shared().admin().execute("CREATE ROLE either LOGIN PASSWORD " + Sql.literal(PASSWORD));
        Secured.demandTls("tls_only", "scram-sha-256");
        Secured.demandTls("admin", "cert");
        Secured.demandTls("two_factors", "scram-sha-256 clientcert=verify-full");
        POSTGRES.authenticate("hostssl all plain_only all reject");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # mode      | role       | CA    | server   | result
            disable     | either     | none  | right    | plain
            disable     | tls_only   | none  | right    | AuthenticationFailed
            allow       | either     | none  | right    | plain
            allow       | tls_only   | none  | right    | TLS
            prefer      | either     | none  | right    | TLS
            prefer      | either     | wrong | misnamed | TLS
            prefer      | plain_only | none  | right    | plain
            prefer      | either     | none  | no TLS   | plain
            require     | either     | none  | misnamed | TLS
            require     | either     | right | misnamed | TLS
            require     | either     | wrong | right    | CertificateUntrusted
            require     | plain_only | none  | right    | AuthenticationFailed
            require     | either     | none  | no TLS   | TlsUnavailable
            verify-ca   | either     | right | misnamed | TLS
            verify-ca   | either     | wrong | right    | CertificateUntrusted
            verify-ca   | either     | none  | right    | InvalidTlsMode
            verify-ca   | either     | right | no TLS   | TlsUnavailable
            verify-full | either     | right | right    | TLS
            verify-full | either     | both  | right    | TLS
            verify-full | either     | right | misnamed | HostNameMismatch
            verify-full | either     | wrong | right    | CertificateUntrusted
            verify-full | either     | none  | right    | CertificateUntrusted
            verify-full | either     | junk  | right    | TlsFileUnusable
            verify-full | either     | right | no TLS   | TlsUnavailable
            on          | either     | right | right    | InvalidTlsMode
            """)
    void eachModeOfPostgres(String mode, String role, String ca, String server, String result) {
        String address = switch (server) {
            case "right" -> POSTGRES.address();
            case "misnamed" -> Secured.misnamed(POSTGRES.address());
            default -> PostgresServer.shared().address();
        };
        assertThat(postgres(
                        address,
                        Scratch.credentials(role, PASSWORD),
                        new PostgresConnection.Tls(mode, caFile(ca), null)))
                .isEqualTo(result);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # login | CA    | server   | result
            SCRAM   | right | right    | in
            SCRAM   | both  | right    | in
            SCRAM   | wrong | right    | CertificateUntrusted
            SCRAM   | none  | right    | CertificateUntrusted
            SCRAM   | junk  | right    | TlsFileUnusable
            SCRAM   | right | misnamed | HostNameMismatch
            mutual  | both  | right    | in
            mutual  | wrong | right    | CertificateUntrusted
            mutual  | none  | right    | CertificateUntrusted
            mutual  | right | misnamed | HostNameMismatch
            """)
    void kafkaIsCheckedForIssuerAndName(String login, String ca, String server, String result) {
        KafkaConnection good = login.equals("SCRAM") ? KAFKA.tlsConnection() : KAFKA.mutualTlsConnection("admin");
        String address = server.equals("right") ? good.bootstrapServers() : Secured.misnamed(good.bootstrapServers());
        assertThat(kafka(new KafkaConnection(
                        address, new KafkaConnection.Tls(caFile(ca), good.tls().client()), good.sasl())))
                .isEqualTo(result);
    }

    @Test
    void kafkaTakesPlainWithAnAwkwardPassword() {
        for (KafkaConnection listener : List.of(KAFKA.connection(), KAFKA.tlsConnection())) {
            Function<String, String> login = password -> kafka(new KafkaConnection(
                    listener.bootstrapServers(),
                    listener.tls(),
                    new KafkaConnection.Sasl("PLAIN", Scratch.credentials(KafkaBroker.PLAIN_USER, password))));
            // The user gets in, and may do nothing.
            assertThat(login.apply(PASSWORD)).isEqualTo("KafkaAccessDenied");
            assertThat(login.apply(PASSWORD + "x")).isEqualTo("KafkaAuthenticationFailed");
        }
    }

    static Stream<Arguments> keyForms() {
        ClientCertificate rsa = CA.issueClient("admin", List.of("-newkey", "rsa:2048"));
        ClientCertificate ec = CA.issueClient("admin");
        ClientCertificate ed25519 = CA.issueClient("admin", List.of("-newkey", "ed25519"));
        PrivateCa intermediate = CA.intermediate();
        ClientCertificate chained = intermediate.issueClient("admin");
        String chain = Secured.read(chained.certificateFile())
                + Secured.read(intermediate.certificate().toString());
        String both = file(Secured.read(ec.keyFile()) + Secured.read(ec.certificateFile()));
        ClientCertificate legacy = Secured.encrypted(rsa, PASSWORD, "-traditional", "-aes128");
        return Stream.of(
                arguments("BEGIN PRIVATE KEY", rsa),
                arguments("BEGIN PRIVATE KEY", ec),
                arguments("BEGIN PRIVATE KEY", ed25519),
                arguments("BEGIN RSA PRIVATE KEY", withKey(rsa, traditional(rsa))),
                arguments("BEGIN EC PRIVATE KEY", withKey(ec, traditional(ec))),
                arguments(
                        "BEGIN EC PARAMETERS",
                        withKey(ec, Command.run("openssl", "ecparam", "-name", "prime256v1") + traditional(ec))),
                arguments("BEGIN ENCRYPTED PRIVATE KEY", Secured.encrypted(rsa, PASSWORD, "-aes256")),
                arguments("BEGIN ENCRYPTED PRIVATE KEY", Secured.encrypted(ed25519, PASSWORD, "-des3")),
                arguments("DEK-Info: AES-128-CBC", legacy),
                arguments("DEK-Info: DES-EDE3-CBC", Secured.encrypted(ec, PASSWORD, "-traditional", "-des3")),
                arguments(
                        "ENCRYPTED\r\n",
                        withKey(legacy, Secured.read(legacy.keyFile()).replace("\n", "\r\n"))),
                arguments("BEGIN CERTIFICATE", new ClientCertificate(both, both, null)),
                arguments(
                        "BEGIN PRIVATE KEY",
                        new ClientCertificate(file(chain.replace("\n", "\r\n")), chained.keyFile(), null)));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("keyForms")
    void eachFormOfKeyLogsInToBoth(String mark, ClientCertificate client) {
        assertThat(Secured.read(client.keyFile())).contains(mark);
        assertThat(postgres(Secured.withoutPassword("admin"), client)).isEqualTo("TLS");
        assertThat(kafka(KAFKA.mutualTlsConnection(client))).isEqualTo("in");
    }

    static Stream<Arguments> badKeys() {
        ClientCertificate ec = CA.issueClient("admin");
        ClientCertificate modern = Secured.encrypted(ec, PASSWORD, "-aes256");
        ClientCertificate legacy = Secured.encrypted(ec, PASSWORD, "-traditional", "-aes256");
        String certificate = ec.certificateFile();
        return Stream.of(
                arguments("KeyPasswordWrong", new ClientCertificate(certificate, modern.keyFile(), file("other"))),
                arguments("KeyPasswordWrong", new ClientCertificate(certificate, legacy.keyFile(), file("other"))),
                arguments("KeyPasswordWrong", new ClientCertificate(certificate, modern.keyFile(), null)),
                arguments(
                        "KeyMismatch",
                        withKey(ec, Secured.read(CA.issueClient("admin").keyFile()))),
                arguments(
                        "KeyMismatch",
                        withKey(
                                ec,
                                Secured.read(CA.issueClient("admin", List.of("-newkey", "ed25519"))
                                        .keyFile()))),
                arguments(
                        "TlsFileUnusable",
                        withKey(ec, Secured.read(ec.keyFile()).substring(0, 100))),
                arguments("TlsFileUnusable", new ClientCertificate(certificate, certificate, null)),
                arguments("TlsFileUnusable", new ClientCertificate(certificate + ".missing", ec.keyFile(), null)));
    }

    @ParameterizedTest(name = "{index} {0}")
    @MethodSource("badKeys")
    void aBadKeyIsNamed(String reason, ClientCertificate client) {
        assertThat(postgres(Secured.withoutPassword("admin"), client)).isEqualTo(reason);
        assertThat(kafka(KAFKA.mutualTlsConnection(client))).isEqualTo(reason);
    }

    @Test
    void aCertificateCountsOnlyForItsSubjectAndFromTheRightCa() {
        Credentials admin = Secured.withoutPassword("admin");
        assertThat(postgres(admin, CA.issueClient("other"))).isEqualTo("AuthenticationFailed");
        assertThat(postgres(admin, OTHER_CA.issueClient("admin"))).isEqualTo("AuthenticationFailed");
        assertThat(kafka(KAFKA.mutualTlsConnection("other"))).isEqualTo("KafkaAccessDenied");
        assertThat(kafka(KAFKA.mutualTlsConnection(OTHER_CA.issueClient("admin"))))
                .isEqualTo("ClientCertificateRefused");
    }

    @Test
    void postgresCanDemandCertificateAndPassword() {
        ClientCertificate client = CA.issueClient("two_factors");
        Credentials credentials = Scratch.credentials("two_factors", PASSWORD);
        assertThat(postgres(credentials, client)).isEqualTo("TLS");
        assertThat(postgres(credentials, null)).isEqualTo("AuthenticationFailed");
        assertThat(postgres(Secured.withoutPassword("two_factors"), client)).isEqualTo("AuthenticationFailed");
    }

    private static String postgres(Credentials credentials, ClientCertificate client) {
        return postgres(POSTGRES.address(), credentials, Secured.verified(client));
    }

    private static String postgres(String address, Credentials credentials, PostgresConnection.Tls tls) {
        return answer(() -> {
            try (Connection connection = Primaries.find(
                            new PostgresConnection(List.of(address), "postgres", credentials, tls), "test")
                    .open()) {
                return Sql.row(
                        connection,
                        "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
                        row -> row.getBoolean(1) ? "TLS" : "plain");
            }
        });
    }

    private static String kafka(KafkaConnection connection) {
        return answer(() -> {
            try (Admin admin = Admin.create(connection.clientProperties())) {
                admin.describeUserScramCredentials().all().get();
                return "in";
            }
        });
    }

    private static String answer(Callable<String> login) {
        try {
            return login.call();
        } catch (Exception e) {
            Problem problem = Failures.explain(e, unknown -> null);
            assertThat(problem.kind()).as(problem.message()).isEqualTo(Problem.Kind.Blocked);
            assertThat(problem.message()).doesNotContain(PASSWORD, "PRIVATE KEY");
            return problem.reason();
        }
    }

    private static String caFile(String which) {
        String right = Secured.read(CA.certificate().toString());
        String wrong = Secured.read(OTHER_CA.certificate().toString());
        return switch (which) {
            case "right" -> file(right);
            case "wrong" -> file(wrong);
            case "both" -> file((wrong + right).replace("\n", "\r\n"));
            case "junk" -> file("no certificate");
            default -> null;
        };
    }

    private static String traditional(ClientCertificate client) {
        return Command.run("openssl", "pkey", "-traditional", "-in", client.keyFile());
    }

    private static ClientCertificate withKey(ClientCertificate client, String key) {
        return new ClientCertificate(client.certificateFile(), file(key), client.keyPasswordFile());
    }

    private static String file(String text) {
        return Scratch.write(Scratch.folder("pem").resolve("file"), text).toString();
    }
}
