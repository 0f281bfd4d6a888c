package dev.continuo.api;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Annotations for the on-call engineer, whose patch to a spec a GitOps tool would revert. */
public enum OnCall {
    SUSPEND,
    /** Each new value restarts the worker once. */
    RESTART,
    /** A deletion ends without its clean-up. */
    ABANDON,
    /** A deletion waits, and the pipeline keeps running. */
    PROTECT,
    /** Each new value gives a KafkaUserAcl a new random password. */
    ROTATE,
    /** Each new value has a sink try its dead letters once more. */
    REPLAY,
    /** Each new value has an AMQP sink go on past the gaps that it has then. */
    ACCEPT_GAP;

    private static final Set<String> OFF = Set.of("false", "no", "off", "0");

    public String key() {
        return Api.GROUP + "/" + name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public @Nullable String valueOn(HasMetadata resource) {
        Map<String, String> annotations = resource.getMetadata().getAnnotations();
        return annotations == null ? null : annotations.get(key());
    }

    public boolean isSetOn(HasMetadata resource) {
        String value = valueOn(resource);
        return value != null && !OFF.contains(value.strip().toLowerCase(Locale.ROOT));
    }
}
