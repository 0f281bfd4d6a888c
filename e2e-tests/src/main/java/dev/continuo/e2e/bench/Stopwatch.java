package dev.continuo.e2e.bench;

import dev.continuo.e2e.process.Unchecked;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The one timing rule: the clock runs from the first output that a reader can see to the last, and that first output is
 * not counted. So start-up is left out for everyone, and the warming up of a new JVM is not.
 */
final class Stopwatch {
    private static final Duration LOOK_EVERY = Duration.ofMillis(50);
    // Offsets also count Kafka's transaction markers, so a topic can look complete just before it is.
    private static final Duration QUIET = Duration.ofMillis(1500);
    private static final Duration STALLED = Duration.ofMinutes(3);

    /** The time, and the CPU seconds used so far. */
    record Mark(long nanos, double own, Figure databaseFigure, double database, double kafka) {
        static Mark now(Rig rig, Launch launch) {
            return new Mark(
                    System.nanoTime(),
                    launch.cpuSeconds(),
                    rig.databaseFigure(),
                    rig.databaseCpuSeconds(),
                    Usage.cpuSeconds(rig.kafka.process()));
        }

        double secondsUntil(Mark later) {
            return (later.nanos - nanos) / 1e9;
        }

        /** CPU seconds for a million changes, and memory. */
        Map<Figure, Double> costsUntil(Mark later, double changes, Launch launch) {
            double millions = changes / 1e6;
            Map<Figure, Double> figures = launch.peakRss();
            figures.put(databaseFigure, (later.database - database) / millions);
            if (launch.hasJvm()) {
                figures.put(Figure.CPU, (later.own - own) / millions);
                figures.put(Figure.KAFKA_CPU, (later.kafka - kafka) / millions);
            }
            return figures;
        }
    }

    private record Sample(long amount, Mark mark) {}

    private Stopwatch() {}

    /** Starts a contender, times it to its end, and stops it. */
    static Map<Figure, Double> time(Rig rig, Load load, Consumer<Launch> start, Function<Launch, Gauge> output) {
        rig.settle();
        return Unchecked.get(() -> {
            try (Launch launch = new Launch();
                    Gauge gauge = output.apply(launch)) {
                Mark launched = Mark.now(rig, launch);
                start.accept(launch);
                List<Sample> samples = watch(rig, launch, gauge);
                Sample first = samples.get(0);
                Sample last = samples.get(samples.size() - 1);
                if (first.amount() * 2 > last.amount()) {
                    Bench.progress("The load is too small for the timing rule, so the next figures include start-up.");
                    first = new Sample(0, launched);
                }
                double counted = load.changes() * (1 - (double) first.amount() / last.amount());
                double seconds = first.mark().secondsUntil(last.mark());
                Map<Figure, Double> figures = first.mark().costsUntil(last.mark(), counted, launch);
                figures.put(Figure.RATE, counted / seconds);
                figures.put(Figure.SECONDS, seconds);
                figures.put(Figure.START, launched.secondsUntil(first.mark()));
                return figures;
            }
        });
    }

    /** Waits until the output is complete and quiet. Gives its first growth, and each growth that looked complete. */
    private static List<Sample> watch(Rig rig, Launch launch, Gauge gauge) throws Exception {
        List<Sample> samples = new ArrayList<>();
        Gauge.Reading seen = new Gauge.Reading(0, false);
        long movedAt = System.nanoTime();
        while (true) {
            Gauge.Reading reading = gauge.read();
            launch.requireNoFailure();
            if (!reading.equals(seen)) {
                seen = reading;
                movedAt = System.nanoTime();
                if (reading.amount() > 0 && (samples.isEmpty() || reading.complete())) {
                    samples.add(new Sample(reading.amount(), Mark.now(rig, launch)));
                }
            }
            long still = System.nanoTime() - movedAt;
            if (reading.complete() && !samples.isEmpty() && still > QUIET.toNanos()) {
                return samples;
            }
            if (still > STALLED.toNanos()) {
                throw new AssertionError("The output has stood at " + reading.amount() + " for " + STALLED.toSeconds()
                        + " s.\n" + launch.logs());
            }
            Thread.sleep(LOOK_EVERY.toMillis());
        }
    }
}
