package dev.continuo.protocol;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;
import org.jspecify.annotations.Nullable;

/** How to reach Kafka. Without {@code tls} the connection is plain, and without {@code sasl} it is anonymous. */
public record KafkaConnection(
        String bootstrapServers,
        @Nullable Tls tls,
        @Nullable Sasl sasl) {

    /**
     * The broker's issuer and name are always checked.
     *
     * @param caFile PEM certificates to trust in place of the JRE's
     * @param client for mutual TLS; without {@code sasl}, its subject is the principal
     */
    public record Tls(@Nullable String caFile, @Nullable ClientCertificate client) {}

    /** @param mechanism {@code SCRAM-SHA-512}, {@code SCRAM-SHA-256} or {@code PLAIN} */
    public record Sasl(String mechanism, Credentials credentials) {}

    /**
     * Settings for any Kafka client, in a new map that the caller may add to. They hold the password, and differ once it or the client certificate has changed.
     *
     * @throws UnusableTlsFileException where a CA, certificate or key cannot be used
     */
    public Map<String, Object> clientProperties() {
        Map<String, Object> properties = new HashMap<>();
        properties.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers);
        properties.put(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
        properties.put(
                CommonClientConfigs.SECURITY_PROTOCOL_CONFIG,
                (sasl == null ? "" : "SASL_") + (tls == null ? "PLAINTEXT" : "SSL"));
        if (tls != null) {
            properties.putAll(KafkaTls.settings(tls));
        }
        if (sasl != null) {
            properties.put(SaslConfigs.SASL_MECHANISM, sasl.mechanism());
            properties.put(
                    SaslConfigs.SASL_JAAS_CONFIG,
                    jaasConfig(
                            sasl.mechanism(),
                            sasl.credentials().username(),
                            sasl.credentials().password()));
        }
        return properties;
    }

    /** The value of {@code sasl.jaas.config}. */
    public static String jaasConfig(String mechanism, String username, String password) {
        return (mechanism.equals("PLAIN") ? PlainLoginModule.class : ScramLoginModule.class).getName()
                + " required username=" + jaasString(username) + " password=" + jaasString(password) + ";";
    }

    /** Names what is wrong with TLS, or answers null for any other failure of a Kafka client. */
    public static @Nullable Problem explainTls(Throwable failure) {
        return failure instanceof SslAuthenticationException || failure instanceof UnusableTlsFileException
                ? TlsProblems.explain(failure, "Kafka")
                : null;
    }

    private static String jaasString(String text) {
        return '"'
                + text.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + '"';
    }
}
