package dev.continuo.operator.status;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.continuo.api.Conditioned;
import dev.continuo.protocol.Json;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.CustomResource;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Writes a status when it has changed, and records an event when the state has. */
public final class StatusWriter {
    private static final Duration FIGURES_INTERVAL = Duration.ofSeconds(10);
    private static final List<String> FIGURES = List.of(
            "position",
            "lag",
            "lagSeconds",
            "lagBytes",
            "lagRecords",
            "retainedLog",
            "retainedLogBytes",
            "eventsSent",
            "rowsWritten",
            "snapshot");

    private final Events events;
    private final Map<String, Instant> writtenByUid = new ConcurrentHashMap<>();

    public StatusWriter(Events events) {
        this.events = events;
    }

    /**
     * @param blank a new object of the resource's kind, to carry the status alone
     * @param notices what has happened between the old status and this one
     */
    public <T extends Conditioned, P extends CustomResource<?, T>> void write(
            Context<P> context, P blank, T status, List<Notice> notices) {
        P resource = context.getPrimaryResource();
        ObjectMeta metadata = resource.getMetadata();
        Instant now = Instant.now();
        if (!isDue(
                resource.getStatus(),
                status,
                Duration.between(writtenByUid.getOrDefault(metadata.getUid(), Instant.EPOCH), now))) {
            return;
        }
        blank.setMetadata(new ObjectMetaBuilder()
                .withNamespace(metadata.getNamespace())
                .withName(metadata.getName())
                .withUid(metadata.getUid())
                .build());
        blank.setStatus(status);
        context.resourceOperations().serverSideApplyPrimaryStatus(blank);
        // An older entry holds nothing back, so this also forgets the resources that are gone.
        writtenByUid.values().removeIf(at -> at.plus(FIGURES_INTERVAL).isBefore(now));
        writtenByUid.put(metadata.getUid(), now);
        notices.forEach(notice -> events.record(resource, notice.type(), notice.reason(), notice.message()));
    }

    /** With an event if the state has changed. */
    public <T extends Conditioned, P extends CustomResource<?, T>> void write(
            Context<P> context, P blank, T status, Verdict verdict) {
        write(context, blank, status, Notice.ofChange(context.getPrimaryResource(), verdict));
    }

    static boolean isDue(@Nullable Conditioned before, Conditioned after, Duration sinceLastWrite) {
        if (before == null) {
            return true;
        }
        return !before.equals(after)
                && (sinceLastWrite.compareTo(FIGURES_INTERVAL) >= 0
                        || !withoutFigures(before).equals(withoutFigures(after)));
    }

    // Messages and warnings count as figures, since they may quote some.
    private static JsonNode withoutFigures(Conditioned status) {
        ObjectNode tree = Json.MAPPER.valueToTree(status);
        tree.remove(FIGURES);
        tree.put("warnings", tree.path("warnings").size());
        tree.findParents("message").forEach(parent -> ((ObjectNode) parent).remove("message"));
        return tree;
    }
}
