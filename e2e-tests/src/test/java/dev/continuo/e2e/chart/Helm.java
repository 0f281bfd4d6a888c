package dev.continuo.e2e.chart;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.continuo.e2e.process.Command;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Unchecked;
import java.util.ArrayList;
import java.util.List;

/** Renders the checkout's chart, as the release {@code r} in the namespace {@code ns}. */
public final class Helm {
    private Helm() {}

    /** @param settings each as for Helm's {@code --set} */
    public static String render(String values, List<String> settings) {
        List<String> command = new ArrayList<>(List.of(
                Tools.folder("kubernetes-client").resolve("bin/helm").toString(),
                "template",
                "r",
                Tools.CHECKOUT.resolve("charts/continuo").toString(),
                "--namespace=ns",
                "--values=-"));
        settings.forEach(setting -> command.add("--set=" + setting));
        return Command.run(command, values);
    }

    public static List<JsonNode> objects(String values, List<String> settings) {
        return Unchecked.get(() -> new YAMLMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(render(values, settings))
                .readAll());
    }
}
