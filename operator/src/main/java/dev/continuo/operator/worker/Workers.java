package dev.continuo.operator.worker;

import dev.continuo.api.Pipeline;
import dev.continuo.operator.Obstacle;
import dev.continuo.operator.Settings;
import dev.continuo.operator.kafka.Account;
import dev.continuo.operator.kafka.Accounts;
import dev.continuo.operator.kafka.Drift;
import dev.continuo.operator.kafka.KafkaAdmin;
import dev.continuo.operator.kafka.Owner;
import dev.continuo.operator.kafka.Provisioner;
import dev.continuo.operator.kubernetes.Children;
import dev.continuo.operator.kubernetes.Secrets;
import dev.continuo.operator.status.Events;
import dev.continuo.operator.status.Observation;
import dev.continuo.operator.tenancy.Tenant;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.protocol.WorkerConfig.Intent;
import dev.continuo.protocol.WorkerStatus;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a resource's workers: what they need in Kafka, their config and their Deployment. */
public final class Workers {
    private static final Logger LOG = LoggerFactory.getLogger(Workers.class);
    private static final String FOREGROUND_DELETION = "foregroundDeletion";
    private static final String TOPIC_MISSING = "TopicMissing";

    private final KubernetesClient client;
    private final Settings settings;
    private final Accounts accounts;
    private final Events events;
    private final Mounts mounts;
    private final KafkaAdmin kafka;
    private final Provisioner provisioner;
    private final KafkaAccess access;
    private final Children children;
    private final Secrets secrets;
    private final Courier courier;
    private final WorkerObserver observer = new WorkerObserver();

    /** @param applied the plan, if it is now in effect */
    public record Rollout(
            @Nullable WorkerPlan applied, List<String> requiredAcls, List<String> warnings, Observation observation) {}

    public Workers(
            KubernetesClient client,
            Settings settings,
            KafkaAdmin kafka,
            Accounts accounts,
            Secrets secrets,
            Children children,
            Events events) {
        this.client = client;
        this.settings = settings;
        this.kafka = kafka;
        this.accounts = accounts;
        this.secrets = secrets;
        this.children = children;
        this.events = events;
        provisioner = new Provisioner(kafka, accounts);
        access = new KafkaAccess(settings);
        mounts = new Mounts(secrets, children);
        courier = new Courier(client, children);
    }

    /** Watches on the objects that are made for resources of this role, and on no others. */
    public static <P extends HasMetadata> List<EventSource<?, P>> watches(
            WorkerId.Role role, EventSourceContext<P> context) {
        return List.of(
                watch(Deployment.class, role, context),
                watch(ConfigMap.class, role, context),
                watch(Pod.class, role, context));
    }

    private static <R extends HasMetadata, P extends HasMetadata> EventSource<R, P> watch(
            Class<R> type, WorkerId.Role role, EventSourceContext<P> context) {
        return new InformerEventSource<>(
                InformerEventSourceConfiguration.from(type, context.getPrimaryResourceClass())
                        .withLabelSelector(Children.MANAGED_BY + "=" + Children.MANAGER + "," + role.label())
                        .withSecondaryToPrimaryMapper(child -> Set.of(new ResourceID(
                                child.getMetadata().getLabels().getOrDefault(role.label(), ""),
                                child.getMetadata().getNamespace())))
                        .build(),
                context);
    }

    /** Brings the plan into effect. If that cannot be done, workers that already run keep their settings, and still get the requests and are observed. */
    public Rollout rollOut(
            Pipeline<?, ?> pipeline,
            Context<?> context,
            Requests requests,
            Function<Surroundings, WorkerPlan> planner) {
        Deployment deployment = cached(pipeline, context, Deployment.class);
        List<String> requiredAcls = List.of();
        WorkerPlan applied = null;
        Problem obstacle = null;
        List<String> warnings = new ArrayList<>();
        Surroundings around = new Surroundings(tenant(pipeline), (secret, key) -> mounts.hasKey(pipeline, secret, key));
        try {
            WorkerPlan plan = planner.apply(around);
            requiredAcls = access.requiredAcls(pipeline, plan.grants());
            deployment = deploy(pipeline, context, plan, requests, around, warnings);
            applied = plan;
        } catch (Obstacle e) {
            obstacle = e.problem();
        } catch (KubernetesClientException e) {
            obstacle = Children.explain("the worker", "WorkerRejected", e);
        }
        Set<Pod> pods = context.getSecondaryResources(Pod.class);
        courier.deliver(pipeline, requests, applied == null ? cached(pipeline, context, ConfigMap.class) : null, pods);
        Observation seen = observer.observe(obstacle, deployment, pods);
        if (seen.answers().stream()
                .map(WorkerStatus::problem)
                .anyMatch(problem -> problem != null && problem.reason().equals(TOPIC_MISSING))) {
            provisioner.forget(Owner.of(pipeline));
        }
        return new Rollout(applied, requiredAcls, warnings, seen);
    }

    /**
     * For a spec that cannot be applied: revokes what the workers' user may no longer have, which a broken spec must not
     * preserve.
     *
     * @param shared other namespaces' topics that it may still read
     */
    public void restrict(Pipeline<?, ?> pipeline, Set<String> shared) {
        Tenant tenant = tenant(pipeline);
        provisioner.forget(Owner.of(pipeline));
        try {
            if (access.operatorMakesUsers()) {
                accounts.restrict(
                        WorkerId.of(pipeline).principal(),
                        Owner.of(pipeline),
                        grant -> tenant.mayUse(grant.name()) || shared.contains(grant.name()));
            }
        } catch (Obstacle e) {
            LOG.warn("Cannot check the ACLs of {} now: {}", Owner.of(pipeline), e.getMessage());
        }
    }

    /** The next rollout that succeeds starts them again. */
    public void stop(Pipeline<?, ?> pipeline, Context<?> context) {
        Deployment deployment = cached(pipeline, context, Deployment.class);
        if (deployment != null && deployment.getSpec().getReplicas() > 0) {
            client.resource(deployment).patch(PatchContext.of(PatchType.JSON_MERGE), "{\"spec\":{\"replicas\":0}}");
        }
    }

    private Tenant tenant(HasMetadata resource) {
        return settings.tenant(resource.getMetadata().getNamespace());
    }

    public boolean exist(Pipeline<?, ?> pipeline, Context<?> context) {
        return cached(pipeline, context, Deployment.class) != null;
    }

    /** The Kubernetes objects need no removing: they go with their owner. */
    public void removeFromKafka(Pipeline<?, ?> pipeline, Set<String> topics) {
        provisioner.forget(Owner.of(pipeline));
        removeOwnUser(pipeline);
        if (!topics.isEmpty()) {
            provisioner.deleteTopics(topics);
        }
    }

    private void removeOwnUser(Pipeline<?, ?> pipeline) {
        if (access.operatorMakesUsers()) {
            accounts.remove(WorkerId.of(pipeline).principal(), Owner.of(pipeline));
        }
    }

    public void forget(Pipeline<?, ?> pipeline) {
        children.forget(pipeline);
        mounts.forget(pipeline);
    }

    private Deployment deploy(
            Pipeline<?, ?> pipeline,
            Context<?> context,
            WorkerPlan plan,
            Requests requests,
            Surroundings around,
            List<String> warnings) {
        if (pipeline.hasFinalizer(FOREGROUND_DELETION)) {
            throw Obstacle.waiting(
                    "Deleting", "Kubernetes is removing the worker. It is made again once that is done.");
        }
        WorkerId id = WorkerId.of(pipeline);
        List<Mounted> mounted = new ArrayList<>();
        plan.secrets().forEach(mount -> mounted.add(mounts.given(pipeline, mount, plan.intent())));

        SecretMount kafkaMount = access.mount(pipeline, around);
        Account user = null;
        if (kafkaMount != null && access.hasOwnUser(pipeline)) {
            Secret existing = secrets.read(pipeline, kafkaMount.secret());
            user = KafkaAccess.ownUser(pipeline, existing, plan.grants());
            mounted.add(Mounted.of(kafkaMount, children.apply(KafkaAccess.secretFor(pipeline, user), existing)));
        } else if (kafkaMount != null) {
            mounted.add(mounts.given(pipeline, kafkaMount, plan.intent()));
        }
        warnings.addAll(provision(pipeline, plan, user));

        WorkerConfig config = new WorkerConfig(
                WorkerConfig.VERSION,
                id.resource(),
                plan.intent(),
                "0.0.0.0",
                Manifests.STATUS_PORT,
                access.connection(kafkaMount),
                plan.source(),
                plan.sink(),
                requests);
        Manifests manifests = new Manifests(
                pipeline, config, kafka.caCertificates(), mounted, settings.workerImage(), settings.logs());
        if (settings.workerNetworkPolicy() != null) {
            children.apply(manifests.networkPolicy(settings.workerNetworkPolicy()), null);
        }
        children.apply(manifests.configMap(), cached(pipeline, context, ConfigMap.class));
        return children.apply(manifests.deployment(plan.replicas()), cached(pipeline, context, Deployment.class));
    }

    /** Answers with warnings. */
    private List<String> provision(Pipeline<?, ?> pipeline, WorkerPlan plan, @Nullable Account user) {
        try {
            if (user == null) {
                removeOwnUser(pipeline);
            }
            Drift drift = provisioner.ensure(Owner.of(pipeline), plan.topics(), user);
            drift.corrections()
                    .forEach(notice -> events.record(pipeline, notice.type(), notice.reason(), notice.message()));
            return drift.warnings();
        } catch (Obstacle e) {
            // Trouble in Kafka must not keep a worker from being stopped.
            if (plan.intent() == Intent.Run) {
                throw e;
            }
            return List.of(e.problem().message());
        }
    }

    private static <T extends HasMetadata> @Nullable T cached(
            Pipeline<?, ?> pipeline, Context<?> context, Class<T> type) {
        String name = WorkerId.of(pipeline).objectName();
        return context.getSecondaryResourcesAsStream(type)
                .filter(child -> child.getMetadata().getName().equals(name))
                .findFirst()
                .orElse(null);
    }
}
