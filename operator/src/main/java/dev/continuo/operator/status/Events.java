package dev.continuo.operator.status;

import dev.continuo.protocol.Timestamps;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells people what happened to a resource, as a Kubernetes event and a log line. */
public final class Events {
    private static final Logger LOG = LoggerFactory.getLogger(Events.class);
    private static final int MAX_MESSAGE_LENGTH = 1024;

    private final KubernetesClient client;

    public enum Type {
        Normal,
        Warning
    }

    public Events(KubernetesClient client) {
        this.client = client;
    }

    /** An event that cannot be written is no reason to stop: the log has it. */
    public void record(HasMetadata subject, Type type, String reason, String message) {
        ObjectMeta metadata = subject.getMetadata();
        String name = metadata.getNamespace() == null
                ? metadata.getName()
                : metadata.getNamespace() + "/" + metadata.getName();
        (type == Type.Warning ? LOG.atWarn() : LOG.atInfo())
                .log("{} {}: {}: {}", subject.getKind(), name, reason, message);
        String now = Timestamps.now();
        try {
            client.resource(new EventBuilder()
                            .withNewMetadata()
                            // Where Kubernetes keeps the events of objects that have no namespace.
                            .withNamespace(Objects.requireNonNullElse(metadata.getNamespace(), "default"))
                            .withGenerateName(metadata.getName() + "-")
                            .endMetadata()
                            .withNewInvolvedObject()
                            .withApiVersion(subject.getApiVersion())
                            .withKind(subject.getKind())
                            .withNamespace(metadata.getNamespace())
                            .withName(metadata.getName())
                            .withUid(metadata.getUid())
                            .endInvolvedObject()
                            .withNewSource()
                            .withComponent("continuo")
                            .endSource()
                            .withType(type.name())
                            .withReason(reason)
                            .withMessage(message.substring(0, Math.min(message.length(), MAX_MESSAGE_LENGTH)))
                            .withFirstTimestamp(now)
                            .withLastTimestamp(now)
                            .withCount(1)
                            .build())
                    .create();
        } catch (KubernetesClientException e) {
            LOG.debug("No event for {} {}", subject.getKind(), name, e);
        }
    }
}
