package dev.continuo.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.CRDGenerator;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Generates a kind's CRD, and adds what the generator has no annotation for. */
final class Definitions {
    private static final KubernetesSerialization YAML = new KubernetesSerialization();
    private static final String QUANTITY = "^[0-9]+(\\.[0-9]+)?([KMGTPE]i|[mkMGTPE])?$";

    private Definitions() {}

    static ObjectNode generate(Class<? extends HasMetadata> kind, Path scratch) throws IOException {
        new CRDGenerator()
                .inOutputDir(scratch.toFile())
                .customResourceClasses(List.of(kind))
                .generate();
        Path file = scratch.resolve(HasMetadata.getFullResourceName(kind) + "-v1.yml");
        ObjectNode crd = new YAMLMapper().readValue(file.toFile(), ObjectNode.class);

        // Deleting a CRD deletes every resource of its kind.
        crd.withObject("/metadata/annotations")
                .put("helm.sh/resource-policy", "keep")
                .put("argocd.argoproj.io/sync-options", "Delete=false,Prune=false");
        orderColumns(kind, crd.withArray("/spec/versions/0/additionalPrinterColumns"));
        // With a key, the API server refuses a repeated name and checks each entry against its old self.
        JsonNode spec = schema(crd).at("/properties/spec/properties");
        for (String path : List.of("/tables", "/redis/properties/keys")) {
            if (spec.at(path) instanceof ObjectNode list) {
                list.put("x-kubernetes-list-type", "map")
                        .putArray("x-kubernetes-list-map-keys")
                        .add("name");
            }
        }
        if (spec.at("/redis/properties/streams") instanceof ObjectNode streams) {
            streams.put("x-kubernetes-list-type", "set");
        }
        boundNumbers(schema(crd).at("/properties/spec"));
        return crd;
    }

    static ObjectNode schema(ObjectNode crd) {
        return crd.withObject("/spec/versions/0/schema/openAPIV3Schema");
    }

    /** Helm's condition is in comments, so that the file is plain YAML too. */
    static String toYaml(ObjectNode crd) {
        return "# Generated from the Java types in crds/. To update: " + GeneratedFilesTest.UPDATE + "\n"
                + "# {{- if .Values.installCrds }}\n" + YAML.asYaml(crd) + "# {{- end }}\n";
    }

    private static void orderColumns(Class<?> kind, ArrayNode columns) {
        Map<String, JsonNode> byName = new HashMap<>();
        columns.forEach(column -> byName.put(column.get("name").asText(), column));
        columns.removeAll();
        for (AdditionalPrinterColumn column : kind.getAnnotationsByType(AdditionalPrinterColumn.class)) {
            columns.add(byName.get(column.name()));
        }
    }

    // One number that Java cannot read would stop the operator's watch on every resource.
    private static void boundNumbers(JsonNode node) {
        if (node.path("x-kubernetes-int-or-string").asBoolean()) {
            ((ObjectNode) node).put("pattern", QUANTITY);
        } else if (node.path("type").asText().equals("integer") && !node.has("maximum")) {
            ((ObjectNode) node).put("minimum", 0).put("maximum", Integer.MAX_VALUE);
        } else {
            node.forEach(Definitions::boundNumbers);
        }
    }
}
