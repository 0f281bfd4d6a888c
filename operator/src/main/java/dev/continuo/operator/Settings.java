package dev.continuo.operator;

import static java.util.Objects.requireNonNullElse;

import dev.continuo.operator.tenancy.Tenant;
import dev.continuo.protocol.KafkaConnection;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicySpec;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What Helm's values tell the operator.
 *
 * @param port serves the probes and the metrics
 * @param kafka the operator's own connection; workers get its address and CA, never its credentials
 * @param cleanupTimeoutSeconds how long a deletion waits for its clean-up
 * @param ownSecrets those that hold the operator's credentials, each as {@code namespace/name}
 * @param namespaces those that it serves; empty for all
 * @param workerNetworkPolicy without its pod selector; absent where workers get none
 */
public record Settings(
        int port,
        KafkaConnection kafka,
        boolean manageUsers,
        boolean manageAcls,
        Image workerImage,
        Logs logs,
        int cleanupTimeoutSeconds,
        Map<String, Allowance> tenants,
        List<String> ownSecrets,
        Set<String> namespaces,
        Lease lease,
        @Nullable NetworkPolicySpec workerNetworkPolicy) {
    public record Image(String name, String pullPolicy, List<LocalObjectReference> pullSecrets) {}

    /** The one by which the replicas choose their leader. */
    public record Lease(String namespace, String name, int seconds) {}

    /** For workers. The operator has the same in its environment. */
    public record Logs(String format, String level) {}

    public record Allowance(
            @Nullable List<String> prefixes, @Nullable List<String> principals) {}

    public Tenant tenant(String namespace) {
        Allowance more = tenants.getOrDefault(namespace, new Allowance(null, null));
        return new Tenant(
                namespace,
                requireNonNullElse(more.prefixes(), List.of()),
                requireNonNullElse(more.principals(), List.of()));
    }

    /** Other mechanisms keep their users outside Kafka. */
    public boolean makesUsers() {
        return manageUsers && kafka.sasl() != null && kafka.sasl().mechanism().equals("SCRAM-SHA-512");
    }

    public boolean usesClientCertificates() {
        return kafka.tls() != null && kafka.tls().client() != null;
    }
}
