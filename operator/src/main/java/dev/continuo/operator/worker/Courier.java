package dev.continuo.operator.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.continuo.api.Api;
import dev.continuo.api.CdcSource;
import dev.continuo.api.Pipeline;
import dev.continuo.operator.database.SourceKind;
import dev.continuo.operator.kubernetes.Children;
import dev.continuo.protocol.Digest;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.WorkerConfig;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets changed requests to running workers. The kubelet refreshes a mounted ConfigMap about once a minute, but at once
 * when the pod changes, so each pod gets an annotation with the requests' digest.
 */
final class Courier {
    static final String ANNOTATION = Api.GROUP + "/requests";

    private static final Logger LOG = LoggerFactory.getLogger(Courier.class);
    private static final Duration AGAIN_AFTER = Duration.ofSeconds(2);

    private final KubernetesClient client;
    private final Children children;

    Courier(KubernetesClient client, Children children) {
        this.client = client;
        this.children = children;
    }

    /** @param outdated the worker's ConfigMap, where the spec could not be applied and so it was not written */
    void deliver(Pipeline<?, ?> pipeline, Requests requests, @Nullable ConfigMap outdated, Collection<Pod> pods) {
        try {
            Requests sent = outdated == null ? requests : amend(pipeline, outdated, requests);
            for (Pod pod : pods) {
                String stamp = nextStamp(pod.getMetadata().getAnnotations().get(ANNOTATION), sent, Instant.now());
                if (stamp != null && !pod.isMarkedForDeletion()) {
                    Object patch = Map.of("metadata", Map.of("annotations", Map.of(ANNOTATION, stamp)));
                    client.resource(pod).patch(PatchContext.of(PatchType.JSON_MERGE), Json.text(patch));
                }
            }
        } catch (RuntimeException e) {
            // Whoever can write the ConfigMap could otherwise stop the reconciler.
            LOG.warn(
                    "Cannot pass the requests to {} now: {}",
                    WorkerId.of(pipeline).resource(),
                    e.getMessage());
        }
    }

    /**
     * The annotation's next value, or null to leave it. The kubelet may see the pod's change before the ConfigMap's, so
     * each digest is written twice: with the time, and a moment later without.
     */
    static @Nullable String nextStamp(@Nullable String current, Requests requests, Instant now) {
        String digest = Digest.of(Json.write(requests));
        if (current == null ? requests.equals(Requests.NONE) : current.equals(digest)) {
            return null;
        }
        if (current == null || !current.matches(digest + " \\d{1,12}")) {
            return digest + " " + now.getEpochSecond();
        }
        Instant first = Instant.ofEpochSecond(Long.parseLong(current.substring(digest.length() + 1)));
        return Duration.between(first, now).abs().compareTo(AGAIN_AFTER) < 0 ? null : digest;
    }

    /** {@code resume} speaks of the server in the spec. A worker that still has the old one would lift the fence there. */
    static Requests safeFor(WorkerConfig config, Pipeline<?, ?> pipeline, Requests requests) {
        if (!(pipeline instanceof CdcSource source) || config.source() == null) {
            return requests;
        }
        if (config.source()
                .database()
                .whereabouts()
                .equals(SourceKind.of(source).whereabouts())) {
            return requests;
        }
        return new Requests(
                requests.upgrades().stream()
                        .map(one -> new Requests.Upgrade(
                                one.name(),
                                one.fence(),
                                one.drainTimeoutSeconds(),
                                false,
                                one.preflightOnly(),
                                one.abort()))
                        .toList(),
                requests.repairs(),
                requests.verifications(),
                requests.resends());
    }

    /** Changes only the requests, and answers with those that the ConfigMap now holds. */
    private Requests amend(Pipeline<?, ?> pipeline, ConfigMap configMap, Requests requests) {
        byte[] stored =
                configMap.getData().getOrDefault(Manifests.CONFIG_KEY, "").getBytes(UTF_8);
        WorkerConfig config = Json.read(stored, WorkerConfig.class);
        Requests safe = safeFor(config, pipeline, requests);
        if (!safe.equals(config.requests())) {
            // As a tree, since the pod may be of another version, and must find all else as it was.
            ObjectNode tree = Json.read(stored, ObjectNode.class).putPOJO("requests", safe);
            ConfigMap wish = new ConfigMapBuilder()
                    .withMetadata(
                            WorkerId.metadata(pipeline, configMap.getMetadata().getName()))
                    .editMetadata()
                    // The copy is from a cache, and must not undo a newer config.
                    .withResourceVersion(configMap.getMetadata().getResourceVersion())
                    .endMetadata()
                    .addToData(configMap.getData())
                    .addToData(Manifests.CONFIG_KEY, Json.text(tree))
                    .build();
            children.apply(wish, null);
        }
        return safe;
    }
}
