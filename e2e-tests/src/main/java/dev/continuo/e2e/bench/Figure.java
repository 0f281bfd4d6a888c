package dev.continuo.e2e.bench;

import java.util.Locale;

/** One number of a run, in the order of the tables' columns. */
enum Figure {
    RATE("Per second", "%,.0f"),
    P50("p50, ms", "%,.1f"),
    P99("p99, ms", "%,.1f"),
    PACE("Written per second", "%,.0f"),
    EVENTS("Events sent", "%,.0f"),
    SECONDS("Timed, s", "%,.1f"),
    START("Start-up, s", "%,.1f"),
    CPU("Own CPU, s/M", "%,.1f"),
    POSTGRES_CPU("PostgreSQL CPU, s/M", "%,.1f"),
    MYSQL_CPU("MySQL CPU, s/M", "%,.1f"),
    KAFKA_CPU("Kafka CPU, s/M", "%,.1f"),
    RSS("Peak RSS, MiB", "%,.0f"),
    SOURCE_RSS("Source's peak RSS, MiB", "%,.0f"),
    SINK_RSS("Sink's peak RSS, MiB", "%,.0f"),
    TOPIC_BYTES("Topic bytes each", "%,.0f");

    final String title;
    private final String pattern;

    Figure(String title, String pattern) {
        this.title = title;
        this.pattern = pattern;
    }

    String format(double value) {
        return String.format(Locale.ROOT, pattern, value);
    }
}
