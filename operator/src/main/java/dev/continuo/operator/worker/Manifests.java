package dev.continuo.operator.worker;

import dev.continuo.api.Api;
import dev.continuo.api.OnCall;
import dev.continuo.api.Pipeline;
import dev.continuo.api.WorkerSpec;
import dev.continuo.operator.Settings;
import dev.continuo.protocol.Digest;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.WorkerConfig;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.EnvVar;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.KeyToPath;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.PodTemplateSpecBuilder;
import io.fabric8.kubernetes.api.model.Probe;
import io.fabric8.kubernetes.api.model.ProbeBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMount;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyBuilder;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicySpec;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A worker's ConfigMap, Deployment and NetworkPolicy. */
record Manifests(
        Pipeline<?, ?> owner,
        WorkerConfig config,
        @Nullable String kafkaCa,
        List<Mounted> secrets,
        Settings.Image image,
        Settings.Logs logs) {
    static final int STATUS_PORT = 8080;
    static final String CONTAINER = "worker";
    static final String CONFIG_DIGEST = Api.GROUP + "/config-digest";

    /** A digest of the whole pod template, by which a current pod is told from one that is being replaced. */
    static final String REVISION = Api.GROUP + "/revision";

    private static final String SECRETS_DIGEST = Api.GROUP + "/secrets-digest";
    private static final String CONFIG_DIRECTORY = "/etc/continuo/config";
    static final String CONFIG_KEY = "worker.json";
    private static final String CA_KEY = "kafka-ca.crt";
    static final String CA_PATH = CONFIG_DIRECTORY + "/" + CA_KEY;

    private static final Quantity DEFAULT_CPU_REQUEST = new Quantity("100m");
    private static final Quantity DEFAULT_MEMORY_LIMIT = new Quantity("512Mi");

    ConfigMap configMap() {
        return new ConfigMapBuilder()
                .withMetadata(WorkerId.metadata(owner, id().objectName()))
                .addToData(CONFIG_KEY, Json.text(config))
                .addToData(kafkaCa == null ? Map.of() : Map.of(CA_KEY, kafkaCa))
                .build();
    }

    Deployment deployment(int replicas) {
        return new DeploymentBuilder()
                .withMetadata(WorkerId.metadata(owner, id().objectName()))
                .withNewSpec()
                .withReplicas(replicas)
                .withRevisionHistoryLimit(1)
                .withNewSelector()
                .withMatchLabels(id().labels())
                .endSelector()
                // A slot has one reader, so two source pods would only fence each other.
                .withNewStrategy()
                .withType(id().role() == WorkerId.Role.SOURCE ? "Recreate" : "RollingUpdate")
                .endStrategy()
                .withTemplate(template())
                .endSpec()
                .build();
    }

    NetworkPolicy networkPolicy(NetworkPolicySpec rules) {
        return new NetworkPolicyBuilder()
                .withMetadata(WorkerId.metadata(owner, id().objectName()))
                .withNewSpecLike(rules)
                .withNewPodSelector()
                .withMatchLabels(id().labels())
                .endPodSelector()
                .endSpec()
                .build();
    }

    private PodTemplateSpec template() {
        WorkerSpec worker = owner.getSpec().worker();
        Map<String, String> labels = copy(worker.labels());
        labels.putIfAbsent("app.kubernetes.io/name", "continuo-worker");
        labels.putAll(id().labels());
        Map<String, String> annotations = copy(worker.annotations());
        annotations.put(CONFIG_DIGEST, config.digest());
        annotations.put(
                SECRETS_DIGEST, Digest.of(secrets.stream().map(Mounted::version).toList() + " " + kafkaCa));
        String restart = OnCall.RESTART.valueOn(owner);
        if (restart != null) {
            annotations.put(OnCall.RESTART.key(), restart);
        }
        PodSpec pod = pod(worker);
        annotations.put(REVISION, Digest.of(Json.write(List.of(labels, annotations, pod))));
        return new PodTemplateSpecBuilder()
                .withNewMetadata()
                .withLabels(labels)
                .withAnnotations(annotations)
                .endMetadata()
                .withSpec(pod)
                .build();
    }

    private PodSpec pod(WorkerSpec worker) {
        PodSpec pod = new PodSpecBuilder()
                .withServiceAccountName(worker.serviceAccountName())
                .withImagePullSecrets(image.pullSecrets())
                .withAutomountServiceAccountToken(false)
                .withEnableServiceLinks(false)
                .withNewSecurityContext()
                .withRunAsNonRoot(true)
                .withNewSeccompProfile()
                .withType("RuntimeDefault")
                .endSeccompProfile()
                .endSecurityContext()
                .withContainers(container(worker))
                .addNewVolume()
                .withName("config")
                .withNewConfigMap()
                .withName(id().objectName())
                .endConfigMap()
                .endVolume()
                // On disk and without a limit: a comparison sorts a whole table's keys here.
                .addNewVolume()
                .withName("tmp")
                .withNewEmptyDir()
                .endEmptyDir()
                .endVolume()
                .addAllToVolumes(secrets.stream()
                        .map(Mounted::mount)
                        .map(Manifests::volume)
                        .toList())
                .build();
        WorkerSpec.Scheduling scheduling = worker.scheduling();
        if (scheduling != null) {
            pod.setNodeSelector(scheduling.nodeSelector());
            pod.setTolerations(scheduling.tolerations());
            pod.setAffinity(scheduling.affinity());
            pod.setTopologySpreadConstraints(scheduling.topologySpreadConstraints());
            pod.setPriorityClassName(scheduling.priorityClassName());
        }
        return pod;
    }

    private Container container(WorkerSpec worker) {
        return new ContainerBuilder()
                .withName(CONTAINER)
                .withImage(image.name())
                .withImagePullPolicy(image.pullPolicy())
                .withArgs(CONFIG_DIRECTORY + "/" + CONFIG_KEY)
                .addToEnv(new EnvVar("CONTINUO_LOG_FORMAT", logs.format(), null))
                .addToEnv(new EnvVar("CONTINUO_LOG_LEVEL", logs.level(), null))
                .addNewPort()
                .withName("status")
                .withContainerPort(STATUS_PORT)
                .endPort()
                .withResources(resources(worker.resources()))
                .withStartupProbe(probe(1, 180))
                .withLivenessProbe(probe(10, 6))
                .withReadinessProbe(probe(10, 3))
                .withNewSecurityContext()
                .withAllowPrivilegeEscalation(false)
                .withReadOnlyRootFilesystem(true)
                .withNewCapabilities()
                .withDrop("ALL")
                .endCapabilities()
                .endSecurityContext()
                .addToVolumeMounts(mount("config", CONFIG_DIRECTORY))
                .addNewVolumeMount()
                .withName("tmp")
                .withMountPath("/tmp")
                .endVolumeMount()
                .addAllToVolumeMounts(secrets.stream()
                        .map(Mounted::mount)
                        .map(secret -> mount(secret.volume(), secret.directory()))
                        .toList())
                .build();
    }

    /** A default never contradicts what the user set: Kubernetes refuses a request above its limit. */
    private static ResourceRequirements resources(WorkerSpec.@Nullable Resources given) {
        Map<String, Quantity> requests = copy(given == null ? null : given.requests());
        Map<String, Quantity> limits = copy(given == null ? null : given.limits());
        if (!limits.containsKey("cpu")) {
            requests.putIfAbsent("cpu", DEFAULT_CPU_REQUEST);
        }
        Quantity memory = requests.getOrDefault("memory", DEFAULT_MEMORY_LIMIT);
        limits.putIfAbsent("memory", memory.compareTo(DEFAULT_MEMORY_LIMIT) > 0 ? memory : DEFAULT_MEMORY_LIMIT);
        return new ResourceRequirementsBuilder()
                .withRequests(requests)
                .withLimits(limits)
                .build();
    }

    private static Probe probe(int periodSeconds, int failures) {
        return new ProbeBuilder()
                .withNewHttpGet()
                .withPath("/healthz")
                .withPort(new IntOrString("status"))
                .endHttpGet()
                .withPeriodSeconds(periodSeconds)
                .withTimeoutSeconds(5)
                .withFailureThreshold(failures)
                .build();
    }

    private static Volume volume(SecretMount mount) {
        return new VolumeBuilder()
                .withName(mount.volume())
                .withNewSecret()
                .withSecretName(mount.secret())
                .withItems(mount.keysByFile().entrySet().stream()
                        .map(file -> new KeyToPath(file.getValue(), null, file.getKey()))
                        .toList())
                .endSecret()
                .build();
    }

    private static VolumeMount mount(String volume, String path) {
        return new VolumeMountBuilder()
                .withName(volume)
                .withMountPath(path)
                .withReadOnly(true)
                .build();
    }

    private static <V> Map<String, V> copy(@Nullable Map<String, V> map) {
        return map == null ? new TreeMap<>() : new TreeMap<>(map);
    }

    private WorkerId id() {
        return WorkerId.of(owner);
    }
}
