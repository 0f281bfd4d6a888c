package dev.continuo.operator;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderCallbacks;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElectionConfig;
import io.fabric8.kubernetes.client.extended.leaderelection.LeaderElector;
import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaseLock;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfiguration;
import io.javaoperatorsdk.operator.api.config.LeaderElectionConfigurationBuilder;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sets up the Java Operator SDK's leader election. A process leads at most once, so what it remembers of Kafka and of
 * its own writes is never older than another leader's work.
 */
final class Leadership {
    private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);

    private final KubernetesClient client;
    private final Settings.Lease lease;
    private final String pod;
    private volatile boolean stopping;

    Leadership(KubernetesClient client, Settings.Lease lease, String pod) {
        this.client = client;
        this.lease = lease;
        this.pod = pod;
    }

    LeaderElectionConfiguration election(Runnable onLeading) {
        return LeaderElectionConfigurationBuilder.aLeaderElectionConfiguration(lease.name())
                .withLeaseNamespace(lease.namespace())
                .withIdentity(pod)
                .withLeaseDuration(duration())
                .withRenewDeadline(renewDeadline())
                .withRetryPeriod(retryPeriod())
                .withLeaderCallbacks(new LeaderCallbacks(onLeading, this::end, leader -> {}))
                .build();
    }

    /** For the shutdown hook. In a leader it does not return. */
    void stop(Operator operator) {
        stopping = true;
        operator.stop();
    }

    // The SDK would call System.exit next, which lets reconcilers run on, and never returns in a shutdown hook.
    private void end() {
        try {
            if (stopping) {
                release();
            } else {
                LOG.error("The lease {} could not be renewed. This replica restarts, and stands by.", lease.name());
            }
        } catch (KubernetesClientException e) {
            LOG.warn("The next leader must wait until the lease {} runs out: {}", lease.name(), e.getMessage());
        } finally {
            Runtime.getRuntime().halt(stopping ? 0 : 1);
        }
    }

    /** The reconcilers have stopped, so the next leader need not wait. The SDK's own elector is out of reach. */
    private void release() {
        LeaderElectionConfig config = new LeaderElectionConfig(
                new LeaseLock(lease.namespace(), lease.name(), pod),
                duration(),
                renewDeadline(),
                retryPeriod(),
                new LeaderCallbacks(() -> {}, () -> {}, leader -> {}),
                true,
                lease.name());
        new LeaderElector(client, config, Runnable::run).release();
    }

    private Duration duration() {
        return Duration.ofSeconds(lease.seconds());
    }

    // These two keep the proportions of Kubernetes' own controllers: 15, 10 and 2 seconds.
    private Duration renewDeadline() {
        return duration().multipliedBy(10).dividedBy(15);
    }

    private Duration retryPeriod() {
        return duration().multipliedBy(2).dividedBy(15);
    }
}
