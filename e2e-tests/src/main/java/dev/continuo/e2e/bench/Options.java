package dev.continuo.e2e.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The command line.
 *
 * @param report folders of earlier results; with any, nothing is run
 */
record Options(
        Set<Stage> stages,
        Set<Contender> contenders,
        int runs,
        double scale,
        List<String> workerFlags,
        Path out,
        List<Path> report) {
    static final String USAGE = """
            Usage: ./dev bench [OPTION VALUE]...
              --stage LIST        snapshot,capture,sink,endToEnd,latency,memory,repair,mysql (default: all but mysql)
              --contenders LIST   native,debezium,peer,limit (default: all)
              --runs N            runs for each median (default: 3)
              --scale X           multiplies every load, from 0.001 to 10 (default: 1)
              --worker-flag FLAG  one more JVM flag for Continuo's workers; {run} in it becomes the worker's name
              --out FOLDER        for results.json, tables.md and chart.svg
              --report FOLDERS    runs nothing, and merges the results in these folders; later ones win
            Lists take commas. --stage, --contenders, --worker-flag and --report can be repeated.""";

    static final class Invalid extends RuntimeException {
        private static final long serialVersionUID = 1;

        Invalid(String message) {
            super(message);
        }
    }

    static Options parse(List<String> arguments, Path defaultOut) {
        Set<Stage> stages = EnumSet.noneOf(Stage.class);
        Set<Contender> contenders = EnumSet.noneOf(Contender.class);
        int runs = 3;
        double scale = 1;
        List<String> flags = new ArrayList<>();
        Path out = defaultOut;
        List<Path> report = new ArrayList<>();
        for (int i = 0; i < arguments.size(); i += 2) {
            String option = arguments.get(i);
            String value = i + 1 < arguments.size() ? arguments.get(i + 1) : "";
            switch (option) {
                case "--stage" -> list(option, value).forEach(name -> stages.add(pick(option, name, Stage.values())));
                case "--contenders" ->
                    list(option, value).forEach(name -> contenders.add(pick(option, name, Contender.values())));
                case "--runs" ->
                    runs = Integer.parseInt(matching(option, value, "[1-9][0-9]?", "a whole number from 1 to 99"));
                case "--scale" -> scale = scale(value);
                case "--worker-flag" -> flags.add(matching(option, value, "-.+", "a JVM flag"));
                case "--out" ->
                    out = Path.of(matching(option, value, ".+", "a folder")).toAbsolutePath();
                case "--report" -> list(option, value).forEach(folder -> report.add(resultsFolder(folder)));
                default -> throw new Invalid("There is no option '" + option + "'.");
            }
        }
        Options options = new Options(
                stages.isEmpty() ? EnumSet.complementOf(EnumSet.of(Stage.mysql)) : stages,
                contenders.isEmpty() ? EnumSet.allOf(Contender.class) : contenders,
                runs,
                scale,
                flags,
                out,
                report);
        for (Stage stage : stages) {
            if (options.contenders(stage).isEmpty()) {
                throw new Invalid("The stage " + stage + " runs only " + stage.contenders
                        + ", and --contenders names none of them.");
            }
        }
        if (Files.exists(out.resolve(Results.FILE))) {
            throw new Invalid(out + " already holds results. Give --out another folder.");
        }
        if (Files.exists(out) && !Files.isDirectory(out)) {
            throw new Invalid("--out needs a folder, and " + out + " is a file.");
        }
        return options;
    }

    List<Contender> contenders(Stage stage) {
        return stage.contenders.stream().filter(contenders::contains).toList();
    }

    int scaled(int full) {
        return (int) Math.max(1, Math.round(full * scale));
    }

    private static List<String> list(String option, String value) {
        return List.of(
                matching(option, value, "[^,]+(,[^,]+)*", "a list with commas").split(",", -1));
    }

    private static double scale(String value) {
        String wanted = "a number from 0.001 to 10";
        double scale = Double.parseDouble(matching("--scale", value, "[0-9]*\\.?[0-9]+", wanted));
        if (scale < 0.001 || scale > 10) {
            throw needs("--scale", wanted, value);
        }
        return scale;
    }

    private static Path resultsFolder(String name) {
        if (!Files.isRegularFile(Path.of(name, Results.FILE))) {
            throw needs("--report", "folders that hold " + Results.FILE, name);
        }
        return Path.of(name);
    }

    private static <T> T pick(String option, String name, T[] choices) {
        return Stream.of(choices)
                .filter(choice -> choice.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> needs(option, "any of " + Arrays.toString(choices), name));
    }

    private static String matching(String option, String value, String pattern, String wanted) {
        if (!value.matches(pattern)) {
            throw needs(option, wanted, value);
        }
        return value;
    }

    private static Invalid needs(String option, String wanted, String value) {
        return new Invalid(option + " needs " + wanted + (value.isEmpty() ? "." : ", not '" + value + "'."));
    }
}
