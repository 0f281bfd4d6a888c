package dev.continuo.operator.user;

import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.api.KafkaUserAcl;
import dev.continuo.operator.Resources;
import dev.continuo.operator.kubernetes.Secrets;
import dev.continuo.protocol.KafkaConnection;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.io.IOException;
import java.io.StringReader;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PasswordTest {
    @ParameterizedTest
    @CsvSource({
        // the stored password's origin, the annotation, rotateEvery, a supplied password; what comes of it a day later
        "random,   ,  ,    ,    old",
        "random,   1, ,    ,    random",
        "random 1, 1, ,    ,    old",
        "random 1, ,  ,    ,    old",
        "random,   ,  25h, ,    old",
        "random,   ,  24h, ,    random",
        "random,   ,  ,    own, own",
        "supplied, ,  ,    ,    random"
    })
    void table(String origin, String token, String every, String supplied, String expected) {
        KafkaUserAcl user = Resources.user("authentication: {rotateEvery: " + every + "}");
        user.getMetadata().setAnnotations(token == null ? Map.of() : Map.of("continuo.dev/rotate", token));
        Secret stored = new SecretBuilder()
                .withNewMetadata()
                .withAnnotations(new Password("old", origin, Instant.EPOCH).annotations())
                .endMetadata()
                .withData(Secrets.encoded(Map.of("password", "old")))
                .build();
        assertThat(Password.choose(user, supplied, stored, Instant.EPOCH.plus(Duration.ofDays(1)))
                        .value())
                .matches(expected.equals("random") ? "[0-9a-f]{48}" : expected);
    }

    @Test
    void theClientFileReadsBackExactly() throws IOException {
        String password = "a\\:\"=ä 密\\";
        KafkaConnection kafka = new KafkaConnection(
                "k:1", new KafkaConnection.Tls("ca", null), new KafkaConnection.Sasl("SCRAM-SHA-512", null));
        String file = ClientFiles.of(kafka, "-----BEGIN\nYQ==\n", "u", password).get("client.properties");
        Properties read = new Properties();
        read.load(new StringReader(file));
        assertThat(file)
                .contains("bootstrap.servers=k:1\n", "security.protocol=SASL_SSL\n")
                .doesNotContain("#");
        assertThat(read)
                .containsEntry("ssl.truststore.certificates", "-----BEGIN\nYQ==\n")
                .containsEntry("sasl.jaas.config", KafkaConnection.jaasConfig("SCRAM-SHA-512", "u", password));
    }
}
