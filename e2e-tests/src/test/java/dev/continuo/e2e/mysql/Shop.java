package dev.continuo.e2e.mysql;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.source.Asks;
import dev.continuo.e2e.source.Events;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Gap;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.WorkerStatus;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A new database and a watchful pipeline that reads it. */
final class Shop implements AutoCloseable {
    final Pipeline pipeline = new Pipeline().watchful();
    MySqlSchema database;

    Shop(Flavor flavor) {
        this(MySqlServer.shared(flavor));
    }

    Shop(MySqlServer server) {
        database = server.createDatabase("shop" + pipeline.sourceId().name().replaceAll("\\D", ""));
        pipeline.database(database.source());
    }

    /** Makes and captures tables with an {@code id} and a text {@code v}. */
    Shop simple(String... tables) {
        for (String table : tables) {
            execute("CREATE TABLE " + table + " (id int PRIMARY KEY, v varchar(40))");
            capture(table);
        }
        return this;
    }

    /** For a test whose data has moved. It leaves the source's hosts alone. */
    void movedTo(MySqlServer server) {
        database = database.on(server);
    }

    void capture(String table) {
        pipeline.capture(database.table(table));
    }

    void execute(String... statements) {
        database.execute(statements);
    }

    WorkerProcess stream() {
        WorkerProcess source = pipeline.startSource();
        source.awaitState(WorkerStatus.State.Streaming);
        return source;
    }

    List<Events.Event> events(String table) {
        return Events.of(pipeline, database.table(table));
    }

    List<Events.Event> await(String table, int count) {
        return Events.await(pipeline, database.table(table), count);
    }

    /** Waits until the topic's latest rows equal the table's, for columns whose text is the same in both. */
    void awaitImage(WorkerProcess source, String table) {
        Set<List<String>> rows = Set.copyOf(database.rows("SELECT * FROM " + table, row -> {
            List<String> values = new ArrayList<>();
            for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
                values.add(String.valueOf(row.getString(i)));
            }
            return values;
        }));
        Wait.until(
                "the image of " + table,
                Wait.DEADLINE,
                () -> image(table).equals(rows),
                () -> image(table).stream().limit(9).toList() + " is not "
                        + rows.stream().limit(9).toList() + "\n" + source.describe());
    }

    private Set<List<String>> image(String table) {
        Map<String, JsonNode> latest = new HashMap<>();
        events(table).forEach(event -> latest.put(event.key(), event.after()));
        return latest.values().stream()
                .filter(JsonNode::isObject)
                .map(row -> row.valueStream().map(JsonNode::asText).toList())
                .collect(Collectors.toSet());
    }

    /** Waits for a further gap, and for its repair. */
    static Gap awaitRepairOfGap(WorkerProcess source, int gapsBefore) {
        source.await("a gap", status -> status.source().gaps().size() > gapsBefore);
        return Asks.awaitRepaired(source).get(gapsBefore);
    }

    /** Waits until the checkpoint has all that is in the binlog. */
    void drain(WorkerProcess source) {
        String end = database.server().gtids().replace("\n", "");
        source.await("the position " + end, status -> end.equals(status.source().position()));
    }

    @Override
    public void close() {
        pipeline.close();
    }
}
