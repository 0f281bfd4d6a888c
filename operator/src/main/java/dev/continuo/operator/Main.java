package dev.continuo.operator;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.continuo.api.CdcSink;
import dev.continuo.api.CdcSource;
import dev.continuo.api.KafkaUserAcl;
import dev.continuo.operator.deletion.Deletions;
import dev.continuo.operator.kafka.Accounts;
import dev.continuo.operator.kafka.KafkaAdmin;
import dev.continuo.operator.kafka.Owner;
import dev.continuo.operator.kubernetes.Children;
import dev.continuo.operator.kubernetes.Secrets;
import dev.continuo.operator.metrics.OperatorMetrics;
import dev.continuo.operator.oneoff.Sightings;
import dev.continuo.operator.oneoff.SnapshotReconciler;
import dev.continuo.operator.oneoff.UpgradeReconciler;
import dev.continuo.operator.oneoff.VerificationReconciler;
import dev.continuo.operator.page.StatusPage;
import dev.continuo.operator.sink.SinkReconciler;
import dev.continuo.operator.source.SourceReconciler;
import dev.continuo.operator.status.Events;
import dev.continuo.operator.status.StatusWriter;
import dev.continuo.operator.tenancy.Orphans;
import dev.continuo.operator.user.UserReconciler;
import dev.continuo.operator.user.Users;
import dev.continuo.operator.worker.Workers;
import dev.continuo.protocol.Json;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Runs the operator with the settings that the chart puts in its environment. */
public final class Main {
    private static final String SETTINGS_VARIABLE = "CONTINUO_SETTINGS";
    private static final Duration STOP_DEADLINE = Duration.ofSeconds(5);
    private static final Duration WATCH_DEADLINE = Duration.ofSeconds(30);

    private Main() {}

    public static void main(String[] args) throws IOException {
        String json = System.getenv(SETTINGS_VARIABLE);
        if (json == null) {
            System.err.println(SETTINGS_VARIABLE + " is not set. Install the operator with its Helm chart.");
            System.exit(2);
            return;
        }
        Settings settings = Json.read(json, Settings.class);

        OperatorMetrics metrics = new OperatorMetrics();
        // During an upgrade the CRDs may have fields that this version lacks.
        ObjectMapper lenient = new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
        KubernetesClient client = new KubernetesClientBuilder()
                .withKubernetesSerialization(new KubernetesSerialization(lenient, true))
                .build();

        Events events = new Events(client);
        KafkaAdmin kafka = new KafkaAdmin(settings.kafka());
        Accounts accounts = new Accounts(
                kafka,
                settings,
                client.namespaces()
                        .withName("kube-system")
                        .require()
                        .getMetadata()
                        .getUid(),
                (owner, principal) -> exists(client, owner, principal));
        Secrets secrets = new Secrets(client, settings);
        Children children = new Children(client);
        Workers workers = new Workers(client, settings, kafka, accounts, secrets, children, events);
        StatusWriter statuses = new StatusWriter(events);
        Sightings sightings = new Sightings(client);
        Deletions deletions =
                new Deletions(client, workers, sightings, events, Duration.ofSeconds(settings.cleanupTimeoutSeconds()));
        List<Reconciler<?>> reconcilers = List.of(
                new SourceReconciler(settings, workers, statuses, deletions, sightings),
                new SinkReconciler(settings, workers, statuses, deletions, sightings),
                new UserReconciler(
                        settings, new Users(settings, kafka, accounts, secrets, children), statuses, deletions, events),
                new UpgradeReconciler(sightings, statuses, deletions),
                new SnapshotReconciler(sightings, statuses),
                new VerificationReconciler(sightings, statuses));

        Leadership leadership = new Leadership(client, settings.lease(), requireNonNull(System.getenv("POD_NAME")));
        Operator operator = new Operator(overrides -> {
            overrides
                    .withKubernetesClient(client)
                    .withReconciliationTerminationTimeout(STOP_DEADLINE)
                    // Not before: the ledger is read once, and a standby's copy would go stale.
                    .withLeaderElectionConfiguration(leadership.election(() -> Orphans.watch(settings, accounts)))
                    .withMetrics(metrics.listener());
            if (!settings.namespaces().isEmpty()) {
                // A listed namespace that was deleted took its role along, and must not stop the work in the others.
                overrides.withStopOnInformerErrorDuringStartup(false).withCacheSyncTimeout(WATCH_DEADLINE);
            }
        });
        reconcilers.forEach(reconciler -> register(operator, reconciler, settings.namespaces()));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> leadership.stop(operator), "shutdown"));
        operator.start();
        ProbeServer.start(settings.port(), operator.getRuntimeInfo()::allEventSourcesAreHealthy, metrics::scrape);
        // After the probes' server, which sets the deadlines of every HTTP server in the JVM.
        StatusPage.start(client, settings.namespaces());
        LoggerFactory.getLogger(Main.class)
                .info("Started, for the Kafka at {}", settings.kafka().bootstrapServers());
    }

    private static <P extends HasMetadata> void register(
            Operator operator, Reconciler<P> reconciler, Set<String> namespaces) {
        if (namespaces.isEmpty()) {
            operator.register(reconciler);
        } else {
            operator.register(reconciler, overrides -> overrides.settingNamespaces(namespaces));
        }
    }

    private static boolean exists(KubernetesClient client, Owner owner, String principal) {
        return Stream.<Class<? extends HasMetadata>>of(CdcSource.class, CdcSink.class, KafkaUserAcl.class)
                .filter(kind -> HasMetadata.getKind(kind).equals(owner.kind()))
                .map(kind -> client.resources(kind)
                        .inNamespace(owner.namespace())
                        .withName(owner.name())
                        .get())
                .anyMatch(found -> found instanceof KafkaUserAcl user
                        ? Users.principal(user).equals(principal)
                        : found != null);
    }
}
