package dev.continuo.e2e.bench;

import java.util.List;

/** What is measured. The names are those of the command line and the results. */
enum Stage {
    snapshot("Snapshot to Kafka", "rows", "COPY TO", Contender.values()),
    capture("Backlog to Kafka", "changes", "pg_recvlogical", Contender.values()),
    // Both readers have the same sink.
    sink("Kafka to PostgreSQL", "changes", "COPY and upsert", Contender.NATIVE, Contender.PEER, Contender.LIMIT),
    endToEnd("Database to database", "changes", "subscription", Contender.values()),
    latency("Commit to destination at 1,000 changes a second", "changes", "", Contender.NATIVE, Contender.PEER),
    memory("Memory", "rows", "", Contender.NATIVE),
    repair("Repair", "rows", "", Contender.NATIVE),
    mysql("Kafka to MySQL", "changes", "", Contender.NATIVE, Contender.PEER);

    final String title;
    final String unit;
    private final String limit;

    @SuppressWarnings("ImmutableEnumChecker") // Made by List.of.
    final List<Contender> contenders;

    Stage(String title, String unit, String limit, Contender... contenders) {
        this.title = title;
        this.unit = unit;
        this.limit = limit;
        this.contenders = List.of(contenders);
    }

    boolean comparesRates() {
        return !limit.isEmpty() || this == mysql;
    }

    /** Whether only a sink is timed, so that all runs of a contender read one topic. */
    boolean readsFilledTopic() {
        return this == sink || this == mysql;
    }

    String label(Contender contender) {
        return switch (contender) {
            case NATIVE -> readsFilledTopic() ? "Continuo" : "Continuo, Native";
            case DEBEZIUM -> "Continuo, Debezium";
            case PEER -> "Kafka Connect, tuned";
            case LIMIT -> "Limit: " + limit;
        };
    }
}
