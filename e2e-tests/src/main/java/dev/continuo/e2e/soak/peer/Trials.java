package dev.continuo.e2e.soak.peer;

import dev.continuo.e2e.kafka.ConnectWorker;
import dev.continuo.e2e.kafka.KafkaBroker;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** {@code ./dev soak peer}: prints what each incident leaves on the topics, beside Kafka Connect with Debezium. */
public final class Trials {
    private Trials() {}

    public static void main(String[] args) {
        List<String> names = List.of(args);
        List<Incident> incidents = Stream.of(Incident.values())
                .filter(incident -> names.isEmpty() || names.contains(incident.name()))
                .toList();
        if (incidents.size() < names.size()) {
            System.err.println("Usage: ./dev soak peer [INCIDENT...], with any of " + List.of(Incident.values()));
            System.exit(2);
        }
        try {
            run(incidents);
            System.exit(0);
        } catch (RuntimeException | AssertionError e) {
            System.err.println("The trials could not run.");
            e.printStackTrace(System.err);
            System.exit(1);
        }
    }

    private static void run(List<Incident> incidents) {
        Path jars = ConnectWorker.install();
        System.err.println("The logs are in " + Scratch.logs());
        try (KafkaBroker kafka = KafkaBroker.start(Tools.QUICK_JVM);
                ConnectWorker connect = ConnectWorker.start(
                        kafka,
                        jars.resolve("connect") + "/*",
                        Tools.QUICK_JVM,
                        "plugin.path=" + jars.resolve("plugins"),
                        "key.converter.schemas.enable=false",
                        "value.converter.schemas.enable=false")) {
            print("Incident", Trial.CONTENDERS);
            System.out.println("|---".repeat(1 + Trial.CONTENDERS.size()) + "|");
            for (Incident incident : incidents) {
                print(incident.words, Trial.run(incident, kafka, connect));
            }
        }
    }

    private static void print(String heading, List<String> cells) {
        System.out.println("| " + heading + " | " + String.join(" | ", cells) + " |");
    }
}
