package dev.continuo.e2e.sandbox;

import dev.continuo.e2e.kafka.KafkaBroker;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.process.Network;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.protocol.Credentials;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Objects;

/** The Kubernetes objects through which pods reach the sandbox's servers. */
final class ClusterSetup {
    private ClusterSetup() {}

    /** The quick start's host names, and the operator's namespace and Secrets. */
    static String manifests(PostgresServer postgres, KafkaBroker kafka) {
        Credentials admin = Objects.requireNonNull(kafka.connection().sasl()).credentials();
        return String.join(
                "---\n",
                """
                apiVersion: v1
                kind: Namespace
                metadata: {name: databases}
                ---
                apiVersion: v1
                kind: Namespace
                metadata: {name: continuo-system, labels: {pod-security.kubernetes.io/enforce: restricted}}
                ---
                apiVersion: v1
                kind: Secret
                metadata: {name: kafka-admin, namespace: continuo-system}
                data: {username: "%s", password: "%s"}
                ---
                apiVersion: v1
                kind: Secret
                metadata: {name: kafka-ca, namespace: continuo-system}
                data: {ca.crt: "%s"}
                """.formatted(
                                encoded(admin.usernameFile()),
                                encoded(Objects.requireNonNull(admin.passwordFile())),
                                encoded(kafka.caFile().toString())),
                databaseService("shop-db", postgres.port()),
                databaseService("warehouse-db", postgres.port()));
    }

    static String helmValues(KafkaBroker kafka) {
        return """
                kafka:
                  bootstrapServers: "%s"
                  tls: {enabled: false}
                  auth: {type: ScramSha512, credentialsSecret: kafka-admin}
                """.formatted(kafka.connection().bootstrapServers());
    }

    private static String encoded(String file) {
        return Base64.getEncoder().encodeToString(Unchecked.get(() -> Files.readAllBytes(Path.of(file))));
    }

    private static String databaseService(String name, int port) {
        return """
                apiVersion: v1
                kind: Service
                metadata: {name: %1$s, namespace: databases}
                spec: {ports: [{name: postgres, port: 5432}]}
                ---
                apiVersion: discovery.k8s.io/v1
                kind: EndpointSlice
                metadata: {name: %1$s, namespace: databases, labels: {kubernetes.io/service-name: %1$s}}
                addressType: IPv4
                endpoints: [{addresses: [%2$s]}]
                ports: [{name: postgres, port: %3$d}]
                """.formatted(name, Network.HOST, port);
    }
}
