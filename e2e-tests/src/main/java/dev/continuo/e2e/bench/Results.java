package dev.continuo.e2e.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.protocol.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * The raw results of one command or several.
 *
 * @param setups the date, machine and options of each command
 */
record Results(List<String> setups, List<Result> runs) {
    static final String FILE = "results.json";

    static Results read(Path folder) {
        return Json.read(Unchecked.get(() -> Files.readAllBytes(folder.resolve(FILE))), Results.class);
    }

    void write(Path folder) {
        Unchecked.run(() -> Json.MAPPER
                .writerWithDefaultPrettyPrinter()
                .writeValue(folder.resolve(FILE).toFile(), this));
    }

    /** The later results replace these wherever they have the same stage and contender. */
    Results overlaidWith(Results later) {
        Stream<Result> kept = runs.stream()
                .filter(run -> later.of(run.stage(), run.contender()).isEmpty());
        Results merged = new Results(
                Stream.concat(setups.stream(), later.setups.stream()).toList(),
                Stream.concat(kept, later.runs.stream()).toList());
        for (Stage stage : Stage.values()) {
            if (merged.contenders(stage).size() > 1 && merged.loads(stage).size() > 1) {
                throw new Options.Invalid(
                        "The results for " + stage + " have different loads: " + merged.loads(stage) + ".");
            }
        }
        return merged;
    }

    List<Result> of(Stage stage, Contender contender) {
        return runs.stream()
                .filter(run -> run.stage() == stage && run.contender() == contender)
                .toList();
    }

    List<Contender> contenders(Stage stage) {
        return stage.contenders.stream()
                .filter(contender -> !of(stage, contender).isEmpty())
                .toList();
    }

    List<String> loads(Stage stage) {
        return runs.stream()
                .filter(run -> run.stage() == stage)
                .map(Result::load)
                .distinct()
                .toList();
    }

    /** The median rate over the peer's, where both were run. */
    OptionalDouble overPeer(Stage stage, Contender contender) {
        OptionalDouble own = median(of(stage, contender), Figure.RATE);
        OptionalDouble peer = median(of(stage, Contender.PEER), Figure.RATE);
        return own.isPresent() && peer.isPresent()
                ? OptionalDouble.of(own.getAsDouble() / peer.getAsDouble())
                : OptionalDouble.empty();
    }

    /** The Native reader's rate over the peer's, for each stage that has both. */
    String summary() {
        ObjectNode ratios = Json.MAPPER.createObjectNode();
        for (Stage stage : List.of(Stage.capture, Stage.snapshot, Stage.sink, Stage.endToEnd, Stage.mysql)) {
            overPeer(stage, Contender.NATIVE)
                    .ifPresent(ratio -> ratios.put(stage.name(), Math.floor(ratio * 100) / 100));
        }
        return ratios.toString();
    }

    static OptionalDouble median(List<Result> runs, Figure figure) {
        double[] values = sorted(runs, figure);
        return values.length == 0
                ? OptionalDouble.empty()
                : OptionalDouble.of((values[(values.length - 1) / 2] + values[values.length / 2]) / 2);
    }

    static double[] sorted(List<Result> runs, Figure figure) {
        return runs.stream()
                .map(run -> run.figures().get(figure))
                .filter(Objects::nonNull)
                .mapToDouble(Double::doubleValue)
                .sorted()
                .toArray();
    }
}
