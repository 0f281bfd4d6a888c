package dev.continuo.e2e.soak;

import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.process.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** {@code ./dev soak}. It exits with 0 where the checker found nothing, with 2 for a wrong command line, and else with 1. */
public final class Soak {
    private Soak() {}

    public static void main(String[] args) {
        List<String> arguments = List.of(args);
        if (arguments.contains("--help") || arguments.contains("-h")) {
            System.out.println(Options.USAGE);
            return;
        }
        Options options;
        try {
            options = Options.parse(arguments);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage() + "\n" + Options.USAGE);
            System.exit(2);
            return;
        }
        try {
            System.exit(run(options) ? 0 : 1);
        } catch (RuntimeException | AssertionError e) {
            System.err.println("The campaign could not run. " + Report.traceOf(e));
            System.exit(1);
        }
    }

    private static boolean run(Options options) {
        if (options.host() == Host.Kubernetes) {
            return run(options, server -> new Cluster());
        }
        try (Broker broker = new Broker()) {
            return run(options, server -> new Processes(broker, server, List.of()));
        }
    }

    private static boolean run(Options options, Function<PostgresServer, Platform> platforms) {
        Report report = Campaign.run(
                options, Schedule.of(options.seed(), options.faults()), platforms, new Journal(System.err::println));
        Path folder = Scratch.logs();
        Scratch.write(folder.resolve("report.txt"), report.text());
        Scratch.write(folder.resolve("history.txt"), report.historyAsText());
        Scratch.write(folder.resolve("samples.csv"), report.samplesAsCsv());
        System.out.println("The report and all logs are in " + folder + "\n" + report.summary());
        return report.passed();
    }
}
