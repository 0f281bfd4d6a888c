package dev.continuo.operator.worker;

import dev.continuo.api.Api;
import dev.continuo.api.CdcSource;
import dev.continuo.api.Pipeline;
import dev.continuo.operator.kubernetes.Children;
import dev.continuo.protocol.ResourceId;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.Locale;
import java.util.Map;

/** The names and labels of what the operator makes for one source or sink. */
public record WorkerId(Role role, ResourceId resource) {

    public enum Role {
        SOURCE,
        SINK;

        String word() {
            return name().toLowerCase(Locale.ROOT);
        }

        /** Its value is the resource's name. */
        String label() {
            return Api.GROUP + "/" + word();
        }
    }

    public static WorkerId of(Pipeline<?, ?> pipeline) {
        return new WorkerId(
                pipeline instanceof CdcSource ? Role.SOURCE : Role.SINK,
                new ResourceId(
                        pipeline.getMetadata().getNamespace(),
                        pipeline.getMetadata().getName()));
    }

    /** Of the Deployment, the ConfigMap and the NetworkPolicy. */
    String objectName() {
        return resource.name() + "-" + role.word();
    }

    String kafkaSecretName() {
        return objectName() + "-kafka";
    }

    /** The hyphen keeps workers apart from {@code continuo.<namespace>.<name>}, the form for applications' users. */
    public String kafkaUser() {
        return "continuo-" + role.word() + "." + resource.qualified();
    }

    public String principal() {
        return "User:" + kafkaUser();
    }

    static ObjectMeta metadata(Pipeline<?, ?> owner, String name) {
        return Children.metadata(owner, name, of(owner).labels());
    }

    Map<String, String> labels() {
        return Children.labels(role.label(), resource.name());
    }

    public String selector() {
        return Children.MANAGED_BY + "=" + Children.MANAGER + "," + role.label() + "=" + resource.name();
    }
}
