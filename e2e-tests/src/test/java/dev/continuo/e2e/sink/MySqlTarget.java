package dev.continuo.e2e.sink;

import static dev.continuo.e2e.sink.DestinationCase.SIMPLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.continuo.e2e.mysql.MySqlServer;
import dev.continuo.e2e.mysql.SinkDatabase;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.SinkConfig.Writing;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.sink.Audit;
import dev.continuo.worker.sink.Topic;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** A new database on a shared MySQL or MariaDB, with the table t as a {@link Replica}'s target. */
record MySqlTarget(SinkDatabase database) {
    static final Topic TOPIC = new Topic(SIMPLE.topic(), "topic-id", 1);

    private static final AtomicInteger COUNT = new AtomicInteger();

    static MySqlTarget on(Flavor flavor) {
        return new MySqlTarget(SinkDatabase.create(MySqlServer.shared(flavor), "sink_case_" + COUNT.incrementAndGet()));
    }

    SinkConfig config(Writing writing, Map<String, String> columnTypes) {
        return new SinkConfig(
                database.destination(),
                "schemas",
                List.of(new SinkConfig.Table(TOPIC.name(), new TableName(database.name(), "t"), columnTypes)),
                writing,
                null,
                null);
    }

    Replica replica(TableSchema... shapes) throws Exception {
        return replica(Writing.DEFAULT, shapes);
    }

    Replica replica(Writing writing, TableSchema... shapes) throws Exception {
        return new Replica(config(writing, Map.of()), shapes);
    }

    Audit audit(Writing writing) throws Exception {
        return Replica.driver(config(writing, Map.of())).audit();
    }

    void execute(String... statements) {
        database.execute(statements);
    }

    void run(Problem problem) {
        assertThat(problem.requiredSql()).isNotEmpty();
        execute(problem.requiredSql().toArray(String[]::new));
    }

    List<String> rows() {
        return lines("SELECT * FROM t ORDER BY id");
    }

    List<String> lines(String query) {
        return database.lines(query);
    }

    /** Without the display widths that MariaDB adds. */
    List<String> columns() {
        return lines("SELECT concat(column_name, ' ', column_type) FROM information_schema.columns"
                        + " WHERE table_schema = database() AND table_name = 't' ORDER BY ordinal_position")
                .stream()
                .map(column -> column.replaceFirst("int\\(\\d+\\)", "int"))
                .toList();
    }
}
