package dev.continuo.operator;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import java.io.IOException;
import java.time.Duration;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Runs the operator with the settings that the chart puts in its environment. */
public final class Main {
    private static final String SETTINGS_VARIABLE = "CONTINUO_SETTINGS";
    private static final Duration STOP_DEADLINE = Duration.ofSeconds(5);

    private Main() {}

    public static void main(String[] args) throws IOException {
        String json = System.getenv(SETTINGS_VARIABLE);
        if (json == null) {
            System.err.println(SETTINGS_VARIABLE + " is not set. Install the operator with its Helm chart.");
            System.exit(2);
            return;
        }
        Settings settings = Json.read(json.getBytes(UTF_8), Settings.class);

        OperatorMetrics metrics = new OperatorMetrics();
        // During an upgrade the CRDs may have fields that this version lacks.
        ObjectMapper lenient = new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
        KubernetesClient client = new KubernetesClientBuilder()
                .withKubernetesSerialization(new KubernetesSerialization(lenient, true))
                .build();
        Operator operator = new Operator(overrides -> overrides
                .withKubernetesClient(client)
                .withReconciliationTerminationTimeout(STOP_DEADLINE)
                .withMetrics(metrics.listener()));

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
        operator.register(new SourceReconciler(settings, workers, statuses, deletions, sightings));
        operator.register(new SinkReconciler(settings, workers, statuses, deletions, sightings));
        operator.register(new UserReconciler(
                settings, new Users(settings, kafka, accounts, secrets, children), statuses, deletions, events));
        operator.register(new UpgradeReconciler(sightings, statuses, deletions));
        operator.register(new SnapshotReconciler(sightings, statuses));
        operator.register(new VerificationReconciler(sightings, statuses));
        Runtime.getRuntime().addShutdownHook(new Thread(operator::stop, "shutdown"));
        operator.start();
        Orphans.watch(settings, accounts);
        ProbeServer.start(settings.port(), operator.getRuntimeInfo()::allEventSourcesAreHealthy, metrics::scrape);
        LoggerFactory.getLogger(Main.class)
                .info("Started, for the Kafka at {}", settings.kafka().bootstrapServers());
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
