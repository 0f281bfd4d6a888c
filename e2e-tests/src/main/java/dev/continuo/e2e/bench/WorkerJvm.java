package dev.continuo.e2e.bench;

import dev.continuo.e2e.process.ChildProcess;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.WorkerConfig;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;

/** Runs a worker as its image would under the default memory limit. The image's flags are read from the build. */
final class WorkerJvm {
    private static final String MEMORY_LIMIT = "-XX:MaxRAM=512m";
    // The JVM's own choice in a container of under 2 GB. MaxRAM does not sway that choice.
    private static final String CONTAINER_COLLECTOR = "-XX:+UseSerialGC";

    private WorkerJvm() {}

    static ChildProcess start(WorkerConfig config, List<String> extraFlags) {
        String name = config.id().name();
        Path folder = Scratch.folder("worker");
        Path file = Scratch.write(folder.resolve("config.json"), Json.text(config));
        List<String> command = new ArrayList<>(List.of("env"));
        imageSetting("environment")
                .forEach(variable -> command.add(variable.getNodeName() + "=" + variable.getTextContent()));
        command.add(Tools.java());
        flags(extraFlags).forEach(flag -> command.add(flag.replace("{run}", name)));
        command.addAll(List.of(
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                Tools.classpath("worker-image"),
                "dev.continuo.worker.Main",
                file.toString()));
        return ChildProcess.start(command, Scratch.log(name));
    }

    static List<String> flags(List<String> extraFlags) {
        List<String> flags = new ArrayList<>(List.of(MEMORY_LIMIT));
        imageSetting("jvmFlags").forEach(flag -> flags.add(flag.getTextContent()));
        flags.addAll(extraFlags);
        if (flags.stream().noneMatch(flag -> flag.matches("-XX:\\+Use\\w+GC"))) {
            flags.add(CONTAINER_COLLECTOR);
        }
        return flags;
    }

    private static List<Node> imageSetting(String name) {
        Path pom = Tools.CHECKOUT.resolve("pom.xml");
        NodeList found = Unchecked.get(() -> DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(pom.toFile()))
                .getElementsByTagName(name);
        if (found.getLength() != 1) {
            throw new IllegalStateException(pom + " should have one <" + name + ">, in Jib's settings.");
        }
        NodeList entries = ((Element) found.item(0)).getElementsByTagName("*");
        return IntStream.range(0, entries.getLength()).mapToObj(entries::item).toList();
    }
}
