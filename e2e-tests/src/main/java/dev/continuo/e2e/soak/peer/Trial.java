package dev.continuo.e2e.soak.peer;

import dev.continuo.e2e.kafka.ConnectWorker;
import dev.continuo.e2e.kafka.KafkaBroker;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.PostgresServer;
import dev.continuo.e2e.process.Unchecked;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.soak.check.Checker;
import dev.continuo.e2e.soak.check.Event;
import dev.continuo.e2e.soak.check.Key;
import dev.continuo.e2e.soak.check.Row;
import dev.continuo.protocol.SourceConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** One incident, which all contenders meet on the same database at the same time. */
final class Trial {
    static final List<String> CONTENDERS = List.of(
            "Continuo",
            "With `onGap: Repair`",
            "Debezium",
            "With `snapshot.mode=when_needed`",
            "With `offset.mismatch.strategy=trust_offset`");

    /** For a contender that neither halts nor gets the topic right. Such a one shows no end. */
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final int ROWS = 1000;
    private static final long LAST_ROW = 1_000_000;
    private static final int EACH_KIND = 50;

    private final KafkaBroker kafka;
    private final Database database;
    private int rounds;

    private Trial(KafkaBroker kafka, Database database) {
        this.kafka = kafka;
        this.database = database;
    }

    /** A cell of the table for each of {@link #CONTENDERS}. */
    static List<String> run(Incident incident, KafkaBroker kafka, ConnectWorker connect) {
        try (PostgresServer server = PostgresServer.start(17)) {
            Database database = server.createDatabase("db_" + incident.name().toLowerCase(Locale.ROOT))
                    .asSuperuser();
            database.execute(
                    "CREATE TABLE t (id bigint PRIMARY KEY, version bigint NOT NULL)",
                    "INSERT INTO t SELECT n, 0 FROM generate_series(1, " + ROWS + ") n");
            // A server with a past is further along its log than a new one.
            skipSegments(database, 4);
            List<Contender> contenders = List.of(
                    new ContinuoContender(kafka, server, database, SourceConfig.OnGap.Halt),
                    new ContinuoContender(kafka, server, database, SourceConfig.OnGap.Repair),
                    new PeerContender(kafka, connect, database, "snapshot.mode", "initial"),
                    new PeerContender(kafka, connect, database, "snapshot.mode", "when_needed"),
                    new PeerContender(kafka, connect, database, "offset.mismatch.strategy", "trust_offset"));
            return new Trial(kafka, database).run(incident, server, contenders);
        }
    }

    private List<String> run(Incident incident, PostgresServer server, List<Contender> contenders) {
        contenders.forEach(Contender::start);
        awaitRight(contenders);
        write();
        awaitRight(contenders);
        // A copy of the disk needs the server stopped, which is not the incident.
        contenders.forEach(Contender::stop);
        PostgresServer prepared = incident.prepare(server);
        contenders.forEach(Contender::start);
        write();
        awaitRight(contenders);
        contenders.forEach(Contender::stop);
        List<String> slots = contenders.stream().map(Contender::slot).toList();
        try (PostgresServer ignored = incident.strike(server, prepared, database.name(), slots)) {
            write();
            contenders.forEach(Contender::start);
            settle(contenders, contender -> contender.isHalted() || wrong(contender) == 0);
            List<String> said = contenders.stream()
                    .map(contender ->
                            contender.isHalted() ? "Halts" : contender.saysSo() ? "Names the gap" : "Shows nothing")
                    .toList();
            Map<Contender, Integer> steps = contenders.stream()
                    .filter(Contender::isHalted)
                    .collect(Collectors.toMap(contender -> contender, contender -> contender.mend(incident)));
            awaitFlow(contenders);
            List<String> cells = contenders.stream()
                    .map(contender -> said.get(contenders.indexOf(contender)) + "; " + steps.getOrDefault(contender, 0)
                            + "; " + wrong(contender))
                    .toList();
            contenders.forEach(Contender::close);
            return cells;
        }
    }

    /** Updates, deletes and inserts, of rows that no other round touches. */
    private void write() {
        int first = 1 + 2 * EACH_KIND * rounds++;
        String some = " generate_series(" + first + ", " + (first + EACH_KIND - 1) + ") n";
        database.execute(
                "UPDATE t SET version = 1 FROM" + some + " WHERE id = n",
                "DELETE FROM t USING" + some + " WHERE id = n + " + EACH_KIND,
                "INSERT INTO t SELECT n + " + ROWS + ", 1 FROM" + some);
    }

    private static void skipSegments(Database database, int count) {
        for (int i = 0; i < count; i++) {
            database.execute("SELECT pg_create_restore_point('filler')", "SELECT pg_switch_wal()");
        }
    }

    /** A row from past every old position must arrive, so that what is wrong by then is lost and not just late. */
    private void awaitFlow(List<Contender> contenders) {
        skipSegments(database, 12);
        database.execute("INSERT INTO t VALUES (" + LAST_ROW + ", 1)");
        contenders.forEach(contender -> Wait.until(
                contender.topic() + " to flow", () -> image(contender).containsKey(new Key("t", LAST_ROW))));
        // A snapshot may have sent that row, with the repair's deletes still to come.
        database.execute("DELETE FROM t WHERE id = " + LAST_ROW);
        contenders.forEach(contender -> Wait.until(
                contender.topic() + " to stream", () -> !image(contender).containsKey(new Key("t", LAST_ROW))));
    }

    private void awaitRight(List<Contender> contenders) {
        contenders.forEach(contender -> Wait.until(contender.topic() + " to be right", () -> wrong(contender) == 0));
    }

    private static void settle(List<Contender> contenders, Predicate<Contender> settled) {
        Instant end = Instant.now().plus(PATIENCE);
        while (Instant.now().isBefore(end) && !contenders.stream().allMatch(settled)) {
            Unchecked.run(() -> Thread.sleep(2000));
        }
    }

    /** Rows that a consumer of the whole topic lacks, has too many, or has with an old value. */
    private int wrong(Contender contender) {
        Map<Key, Row> table = database
                .rows(
                        "SELECT id, version FROM t",
                        row -> Map.entry(
                                new Key("t", row.getLong(1)),
                                new Row(Map.of("id", row.getString(1), "version", row.getString(2)))))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
        return Checker.compare(table, "the topic", image(contender)).size();
    }

    private Map<Key, Row> image(Contender contender) {
        return Event.image(kafka.read(contender.topic()).stream()
                .map(record -> Event.parse("t", record.key(), record.value(), record.partition(), record.offset(), 0))
                .toList());
    }
}
