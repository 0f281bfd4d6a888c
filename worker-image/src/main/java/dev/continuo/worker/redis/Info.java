package dev.continuo.worker.redis;

import java.util.Map;
import java.util.stream.Collectors;

/** The fields of a reply to INFO. */
public record Info(Map<String, String> fields) {
    public static Info parse(String text) {
        return new Info(text.lines()
                .map(line -> line.split(":", 2))
                .filter(parts -> parts.length == 2)
                .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1], (first, second) -> first)));
    }

    /** Empty where the server does not tell. */
    public String get(String field) {
        return fields.getOrDefault(field, "");
    }

    public long number(String field) {
        return Long.parseLong(fields.getOrDefault(field, "0"));
    }

    /** Since the server started, or its statistics were reset. Those of scripts count too. */
    long calls(String command) {
        return Long.parseLong(
                fields.getOrDefault("cmdstat_" + command, "calls=0").replaceFirst("^calls=(\\d+).*", "$1"));
    }

    boolean countsCalls() {
        return fields.keySet().stream().anyMatch(field -> field.startsWith("cmdstat_"));
    }

    public boolean isPrimary() {
        return get("role").equals("master");
    }

    /** Differs for each server, and after each restart. */
    String run() {
        return get("run_id");
    }

    String version() {
        return get("redis_version");
    }
}
