package dev.continuo.protocol;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.SslConfigs;
import org.apache.kafka.common.security.auth.SslEngineFactory;
import org.jspecify.annotations.Nullable;

/** Mutual TLS for Kafka's clients. Their own PEM reader knows neither PKCS#1, SEC1 nor Ed25519, and reads only once. */
public final class KafkaTls implements SslEngineFactory {
    private static final String FILES = "continuo.tls.files";

    private KafkaConnection.@Nullable Tls tls;

    /** Reads the files, so that a fault in one is named at once. A client would keep trying in silence. */
    static Map<String, String> settings(KafkaConnection.Tls tls) {
        Map<String, String> settings = new HashMap<>();
        if (tls.caFile() != null) {
            Pem.certificates(tls.caFile());
            settings.put(SslConfigs.SSL_TRUSTSTORE_TYPE_CONFIG, "PEM");
            settings.put(SslConfigs.SSL_TRUSTSTORE_LOCATION_CONFIG, tls.caFile());
        }
        if (tls.client() != null) {
            settings.put(SslConfigs.SSL_ENGINE_FACTORY_CLASS_CONFIG, KafkaTls.class.getName());
            settings.put(FILES, Json.text(tls));
            settings.put(
                    "continuo.tls.certificate",
                    Digest.of(tls.client().read().getCertificate().toString()));
        }
        return settings;
    }

    @Override
    public void configure(Map<String, ?> settings) {
        tls = Json.read(String.valueOf(settings.get(FILES)), KafkaConnection.Tls.class);
    }

    @Override
    public SSLEngine createClientSslEngine(String host, int port, String unused) {
        KafkaConnection.Tls files = requireNonNull(tls);
        try {
            SSLEngine engine = TlsContexts.of(TlsContexts.trusting(files.caFile()), files.client())
                    .createSSLEngine(host, port);
            engine.setUseClientMode(true);
            SSLParameters parameters = engine.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            engine.setSSLParameters(parameters);
            return engine;
        } catch (GeneralSecurityException | IOException e) {
            throw new KafkaException(e);
        }
    }

    @Override
    public SSLEngine createServerSslEngine(String host, int port) {
        throw new UnsupportedOperationException("Only for clients");
    }

    @Override
    public boolean shouldBeRebuilt(Map<String, Object> settings) {
        return false;
    }

    @Override
    public Set<String> reconfigurableConfigs() {
        return Set.of();
    }

    @Override
    public @Nullable KeyStore keystore() {
        return null;
    }

    @Override
    public @Nullable KeyStore truststore() {
        return null;
    }

    @Override
    public void close() {}
}
