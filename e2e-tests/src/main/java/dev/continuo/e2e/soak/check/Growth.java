package dev.continuo.e2e.soak.check;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Looks for a leak in each process that lived long enough. The first third of its life is its warm-up. */
public final class Growth {
    public static final Duration SHORTEST_LIFE = Duration.ofMinutes(10);

    /** @param diskBytes its temporary files, and for a source the log that its slot retains */
    public record Sample(
            long millis, String worker, long pid, long memoryBytes, long threads, long connections, long diskBytes) {}

    public enum Resource {
        Memory(Sample::memoryBytes, 16 << 20),
        Threads(Sample::threads, 2),
        Connections(Sample::connections, 2),
        Disk(Sample::diskBytes, 16 << 20);

        @SuppressWarnings("ImmutableEnumChecker") // Each is an accessor.
        private final ToLongFunction<Sample> value;

        private final long noise;

        Resource(ToLongFunction<Sample> value, long noise) {
            this.value = value;
            this.noise = noise;
        }

        /** The median of one third of the samples, counted from 0. */
        public long inThird(int third, List<Sample> life) {
            return median(life.subList(life.size() * third / 3, life.size() * (third + 1) / 3).stream()
                    .mapToLong(value));
        }
    }

    private Growth() {}

    /** The samples of each process that can be judged. */
    public static List<List<Sample>> lives(List<Sample> samples) {
        return samples.stream().collect(Collectors.groupingBy(Sample::pid)).values().stream()
                .filter(life -> life.get(life.size() - 1).millis() - life.get(0).millis() >= SHORTEST_LIFE.toMillis())
                .toList();
    }

    public static List<Violation> check(List<Sample> samples) {
        List<Violation> found = new ArrayList<>();
        for (List<Sample> life : lives(samples)) {
            Stream.of(Resource.values())
                    .filter(resource -> resource.inThird(2, life) > resource.inThird(1, life) + resource.noise)
                    .forEach(resource -> found.add(new Violation(
                            Violation.Kind.Grew,
                            life.get(0).worker() + "'s " + resource.name().toLowerCase(Locale.ROOT) + " rose from "
                                    + resource.inThird(1, life) + " to " + resource.inThird(2, life))));
        }
        return found;
    }

    /** The upper one of an even count, and 0 for none. */
    public static long median(LongStream values) {
        long[] sorted = values.sorted().toArray();
        return sorted.length == 0 ? 0 : sorted[sorted.length / 2];
    }
}
