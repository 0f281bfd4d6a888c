package dev.continuo.e2e.worker;

import dev.continuo.e2e.process.Tools;
import dev.continuo.e2e.process.Unchecked;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;

/** Java as the worker's image runs it under the default memory limit. The image's settings are read from the build. */
public final class ImageJvm {
    private static final String MEMORY_LIMIT = "-XX:MaxRAM=512m";
    // The JVM's own choice in a container of under 2 GB. MaxRAM does not sway that choice.
    private static final String CONTAINER_COLLECTOR = "-XX:+UseSerialGC";

    private ImageJvm() {}

    /** The command up to its class path. */
    public static List<String> command(List<String> extraFlags) {
        List<String> command = new ArrayList<>(List.of("env"));
        imageSetting("environment")
                .forEach(variable -> command.add(variable.getNodeName() + "=" + variable.getTextContent()));
        command.add(Tools.java());
        command.addAll(flags(extraFlags));
        return command;
    }

    public static List<String> flags(List<String> extraFlags) {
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
