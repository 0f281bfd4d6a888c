package dev.continuo.operator;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.continuo.api.CdcSink;
import dev.continuo.api.CdcSnapshot;
import dev.continuo.api.CdcSource;
import dev.continuo.api.CdcUpgrade;
import dev.continuo.api.CdcVerification;
import dev.continuo.api.KafkaUserAcl;
import dev.continuo.operator.deletion.Deletions;
import dev.continuo.operator.tenancy.Tenant;
import dev.continuo.operator.worker.Surroundings;
import dev.continuo.protocol.Json;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Resources as the API server stores them: with the defaults of the committed CRDs. */
public final class Resources {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();
    private static final String POSTGRES = "{postgres: {hosts: [db], database: d, credentialsSecret: db}}";

    public static final Surroundings AROUND = new Surroundings(tenant("team"), (secret, key) -> false);

    private Resources() {}

    /** @param spec YAML that is laid over a small valid spec */
    public static CdcSource source(String name, String spec) {
        return resource(
                CdcSource.class, name, POSTGRES, spec.contains("tables:") ? "{}" : "{tables: [{name: orders}]}", spec);
    }

    /** @param spec YAML that is laid over a small valid spec of this kind of database, which lists no tables */
    public static CdcSource sourceOf(String kind, String spec) {
        String database = kind.equals("redis") ? "streams: [orders]" : "database: d, credentialsSecret: db";
        return resource(CdcSource.class, "shop", "{%s: {hosts: [db], %s}}".formatted(kind, database), spec);
    }

    public static CdcSink sink(String spec) {
        return resource(CdcSink.class, "warehouse", POSTGRES, "{source: shop}", spec);
    }

    /** @param kind a destination that needs only hosts */
    public static CdcSink sinkOf(String kind, String spec) {
        return resource(CdcSink.class, "warehouse", "{source: shop, %s: {hosts: [db]}}".formatted(kind), spec);
    }

    public static KafkaUserAcl user(String spec) {
        return resource(KafkaUserAcl.class, "app", spec);
    }

    public static Tenant tenant(String namespace) {
        return new Tenant(namespace, List.of(), List.of());
    }

    public static CdcUpgrade upgrade(String name, String spec) {
        CdcUpgrade upgrade = resource(CdcUpgrade.class, name, "{source: shop, fence: Triggers}", spec);
        upgrade.addFinalizer(Deletions.FINALIZER);
        return upgrade;
    }

    public static CdcSnapshot snapshot(String name, String spec) {
        return resource(CdcSnapshot.class, name, "{source: shop, mode: Repair}", spec);
    }

    public static CdcVerification verification(String name, String spec) {
        return resource(CdcVerification.class, name, spec);
    }

    public static <T> T parse(String yaml, Class<T> type) {
        return YAML.unmarshal("---\n" + yaml, type);
    }

    private static <T extends HasMetadata> T resource(Class<T> kind, String name, String... specs) {
        try {
            ObjectNode tree = parse(
                    "metadata: {namespace: team, name: %s, uid: u, generation: 3, creationTimestamp: '2026-01-01T00:00:00Z'}"
                            .formatted(name),
                    ObjectNode.class);
            for (String spec : specs) {
                Json.MAPPER.readerForUpdating(tree.withObject("/spec")).readValue(parse(spec, JsonNode.class));
            }
            String crd = Files.readString(
                    Path.of("../charts/continuo/templates/crds", HasMetadata.getPlural(kind) + ".yaml"));
            fillDefaults(tree, YAML.unmarshal(crd, JsonNode.class).at("/spec/versions/0/schema/openAPIV3Schema"));
            return YAML.convertValue(tree, kind);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void fillDefaults(JsonNode value, JsonNode schema) {
        if (value.isArray()) {
            value.forEach(item -> fillDefaults(item, schema.path("items")));
        } else if (value instanceof ObjectNode object) {
            schema.path("properties").forEachEntry((name, field) -> {
                if (field.has("default")) {
                    object.putIfAbsent(name, field.get("default").deepCopy());
                }
                fillDefaults(object.path(name), field);
            });
        }
    }
}
