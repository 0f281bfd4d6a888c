package dev.continuo.e2e.soak;

import dev.continuo.e2e.soak.Recoveries.Recovery;
import dev.continuo.e2e.soak.check.Checker;
import dev.continuo.e2e.soak.check.Gap;
import dev.continuo.e2e.soak.check.Growth;
import dev.continuo.e2e.soak.check.History;
import dev.continuo.e2e.soak.check.Injection;
import dev.continuo.e2e.soak.check.Transaction;
import dev.continuo.e2e.soak.check.Violation;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a campaign did and found. */
record Report(
        Options options,
        History history,
        List<Violation> violations,
        List<Applied> applied,
        List<Growth.Sample> samples,
        Journal journal) {
    private static final int SHOWN_OF_A_KIND = 8;

    boolean passed() {
        return violations.isEmpty();
    }

    String summary() {
        List<Transaction> transactions = history.transactions();
        List<String> lines = new ArrayList<>(List.of(
                options.command(),
                "Faults: " + counts(history.faults(), Injection::kind),
                "The source was: " + counts(history.faults(), Injection::during),
                "Transactions: " + counts(transactions, this::fateOf),
                "Changes: "
                        + transactions.stream()
                                .mapToLong(transaction -> transaction.changes().size())
                                .sum()
                        + ", of which " + Checker.owed(history) + " were kept and lie outside every gap",
                "Records: " + counts(history.events(), event -> event.origin().name()),
                "The source's gaps: " + counts(history.gaps(), Report::nameOf),
                "The sinks' gaps: " + counts(history.sinkGaps(), History.SinkGap::reason),
                recovery(Fault.KillSource),
                recovery(Fault.KillSink)));
        lines.addAll(growth());
        violations.stream()
                .collect(Collectors.groupingBy(Violation::kind, TreeMap::new, Collectors.toList()))
                .values()
                .forEach(kind -> kind.stream().limit(SHOWN_OF_A_KIND).forEach(one -> lines.add(one.toString())));
        lines.add(
                passed()
                        ? "PASSED: nothing was lost, no gap was false, and flow resumed."
                        : "FAILED: " + counts(violations, one -> one.kind().name()));
        return String.join("\n", lines);
    }

    /** The summary, the timeline and every violation. */
    String text() {
        return summary() + "\n\nTimeline, from " + Instant.ofEpochMilli(journal.startMillis()) + "\n"
                + lines(journal.lines().stream()) + "\n" + lines(violations.stream());
    }

    String samplesAsCsv() {
        return "seconds,worker,pid,memory_bytes,threads,connections,disk_bytes\n"
                + lines(samples.stream()
                        .map(sample -> Stream.<Object>of(
                                        (sample.millis() - journal.startMillis()) / 1000,
                                        sample.worker(),
                                        sample.pid(),
                                        sample.memoryBytes(),
                                        sample.threads(),
                                        sample.connections(),
                                        sample.diskBytes())
                                .map(Object::toString)
                                .collect(Collectors.joining(","))));
    }

    /** All that the checker saw, an entry a line. */
    String historyAsText() {
        return lines(Stream.of(history.faults(), history.gaps(), history.sinkGaps(), history.events())
                        .flatMap(List::stream))
                + lines(history.transactions().stream().map(one -> fateOf(one) + " " + one));
    }

    static String traceOf(Throwable failure) {
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return text.toString();
    }

    private String fateOf(Transaction transaction) {
        if (!transaction.acknowledged()) {
            return "in doubt";
        }
        // A run that was cut short never learnt which were kept.
        return history.kept().isEmpty() || history.kept().contains(transaction.id())
                ? "acknowledged"
                : "undone by the database";
    }

    private static String nameOf(Gap gap) {
        return gap.reason() + (gap.repair() == null ? " (not repaired, or replaced by a later one)" : "");
    }

    private String recovery(Fault kill) {
        List<Recovery> all = Recoveries.after(kill, history, applied);
        return "Recovery after " + kill + ": "
                + times(all.stream().filter(Recovery::alone).toList()) + " alone; " + times(all) + " in all";
    }

    private static String times(List<Recovery> recoveries) {
        return recoveries.isEmpty()
                ? "none"
                : "median " + seconds(Growth.median(recoveries.stream().mapToLong(Recovery::millis))) + " s of "
                        + recoveries.stream().map(one -> seconds(one.millis())).toList();
    }

    private static String seconds(long millis) {
        return String.format(Locale.ROOT, "%.1f", millis / 1000.0);
    }

    private List<String> growth() {
        List<List<Growth.Sample>> lives = Growth.lives(samples);
        if (!options.faults().isEmpty() || lives.isEmpty()) {
            return List.of("Growth: not judged. That takes plain processes, --faults none and over "
                    + Growth.SHORTEST_LIFE.toMinutes() + " minutes.");
        }
        return lives.stream()
                .map(life -> "Medians of " + life.get(0).worker() + " in each third: "
                        + Stream.of(Growth.Resource.values())
                                .map(resource -> resource + " "
                                        + IntStream.range(0, 3)
                                                .mapToObj(third -> resource.inThird(third, life))
                                                .toList())
                                .collect(Collectors.joining(", ")))
                .sorted()
                .toList();
    }

    private static <T> String counts(Collection<T> things, Function<T, String> name) {
        return things.isEmpty()
                ? "0"
                : things.stream()
                        .collect(Collectors.groupingBy(name, TreeMap::new, Collectors.counting()))
                        .entrySet()
                        .stream()
                        .map(count -> count.getKey() + " " + count.getValue())
                        .collect(Collectors.joining(", ", things.size() + " (", ")"));
    }

    private static String lines(Stream<?> things) {
        return things.map(thing -> thing + "\n").collect(Collectors.joining());
    }
}
