package dev.continuo.e2e.soak.peer;

import dev.continuo.e2e.kafka.ConnectWorker;
import dev.continuo.e2e.kafka.KafkaBroker;
import dev.continuo.e2e.process.Scratch;
import dev.continuo.e2e.process.Tools;
import java.nio.file.Path;
import java.util.List;

/** {@code ./dev soak peer}: prints what each incident leaves on the topics, beside Kafka Connect with Debezium. */
public final class Trials {
    private Trials() {}

    public static void main(String[] args) {
        if (args.length > 0) {
            System.err.println("Usage: ./dev soak peer");
            System.exit(2);
        }
        try {
            run();
            System.exit(0);
        } catch (RuntimeException | AssertionError e) {
            System.err.println("The trials could not run.");
            e.printStackTrace(System.err);
            System.exit(1);
        }
    }

    private static void run() {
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
            for (Incident incident : Incident.values()) {
                print(incident.words, Trial.run(incident, kafka, connect));
            }
        }
    }

    private static void print(String heading, List<String> cells) {
        System.out.println("| " + heading + " | " + String.join(" | ", cells) + " |");
    }
}
