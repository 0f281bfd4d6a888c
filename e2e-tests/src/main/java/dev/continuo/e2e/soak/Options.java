package dev.continuo.e2e.soak;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The command line.
 *
 * @param rate transactions a second, over all writers
 */
record Options(long seed, Duration length, Source source, Host host, Set<Fault> faults, int rate) {
    static final String USAGE = """
            Usage: ./dev soak --seed N --minutes M [OPTION VALUE]...
              --seed N       decides the faults and the writes
              --minutes M    how long new faults begin, from 1 to 240; healing and checking follow
              --source NAME  native, debezium or mysql (default: in that order, by the seed's remainder by 3)
              --on NAME      processes, or kubernetes for the running sandbox and its operator (default: processes)
              --faults LIST  only these kinds, with commas; or none, for load alone (default: all)
              --rate N       transactions a second, from 1 to 200 (default: 20)""";

    /** @throws IllegalArgumentException with a message for the user */
    static Options parse(List<String> arguments) {
        Map<String, String> given = new HashMap<>(Map.of("--rate", "20", "--on", "processes"));
        for (int i = 0; i < arguments.size(); i += 2) {
            String option = arguments.get(i);
            if (!option.matches("--(seed|minutes|source|on|faults|rate)")) {
                throw new IllegalArgumentException("There is no option '" + option + "'.");
            }
            given.put(option, i + 1 < arguments.size() ? arguments.get(i + 1) : "");
        }
        long seed = number(given, "--seed", 0, Integer.MAX_VALUE);
        List<Source> sources = List.of(Source.values());
        Source source = given.containsKey("--source")
                ? pick("--source", given.get("--source"), sources)
                : sources.get((int) (seed % sources.size()));
        Host host = pick("--on", given.getOrDefault("--on", ""), List.of(Host.values()));
        return new Options(
                seed,
                Duration.ofMinutes(number(given, "--minutes", 1, 240)),
                source,
                host,
                given.containsKey("--faults")
                        ? faults(given.get("--faults"), host.faults(source))
                        : host.faults(source),
                (int) number(given, "--rate", 1, 200));
    }

    /** The command that gives the same schedule. */
    String command() {
        String list = faults.stream().sorted().map(Fault::name).collect(Collectors.joining(","));
        return "./dev soak --seed " + seed + " --minutes " + length.toMinutes() + " --source "
                + source.name().toLowerCase(Locale.ROOT) + " --rate " + rate
                + (host == Host.Processes ? "" : " --on kubernetes")
                + (faults.equals(host.faults(source)) ? "" : " --faults " + (list.isEmpty() ? "none" : list));
    }

    private static Set<Fault> faults(String list, Set<Fault> possible) {
        return list.equals("none")
                ? Set.of()
                : Stream.of(list.split(",", -1))
                        .map(name -> pick(
                                "--faults", name, possible.stream().sorted().toList()))
                        .collect(Collectors.toSet());
    }

    private static long number(Map<String, String> given, String option, long least, long most) {
        String value = given.getOrDefault(option, "");
        if (!value.matches("[0-9]{1,10}") || Long.parseLong(value) < least || Long.parseLong(value) > most) {
            throw needs(option, "a whole number from " + least + " to " + most, value);
        }
        return Long.parseLong(value);
    }

    private static <T extends Enum<T>> T pick(String option, String name, List<T> choices) {
        return choices.stream()
                .filter(choice -> choice.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> needs(option, "any of " + choices, name));
    }

    private static IllegalArgumentException needs(String option, String wanted, String value) {
        return new IllegalArgumentException(
                option + " needs " + wanted + (value.isEmpty() ? "." : ", not '" + value + "'."));
    }
}
