package dev.continuo.e2e.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.continuo.e2e.postgres.Database;
import dev.continuo.e2e.postgres.Writer;
import dev.continuo.e2e.process.Wait;
import dev.continuo.e2e.worker.Pipeline;
import dev.continuo.e2e.worker.WorkerProcess;
import dev.continuo.protocol.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** What a {@code read_committed} consumer sees, read without the worker's own code. */
public final class Events {
    private Events() {}

    public record Event(String op, String key, JsonNode before, JsonNode after) {}

    public static List<Event> of(Pipeline pipeline, String table) {
        return pipeline.records(table).stream()
                .filter(record -> record.value() != null)
                .map(record -> {
                    JsonNode value = payload(record.value());
                    return new Event(value.get("op").asText(), record.key(), value.get("before"), value.get("after"));
                })
                .toList();
    }

    public static List<String> ops(Pipeline pipeline, String table) {
        return of(pipeline, table).stream().map(Event::op).toList();
    }

    public static List<Event> await(Pipeline pipeline, String table, int count) {
        Wait.until(count + " events of " + table, () -> of(pipeline, table).size() >= count);
        return of(pipeline, table);
    }

    /** Waits until the checkpoint has passed all that is in the log now. */
    public static void drain(WorkerProcess source, Database database) {
        String end = database.string("SELECT pg_logical_emit_message(true, 'test', '')");
        source.await(
                "the position to pass " + end,
                status -> status.source().position() != null
                        && database.string(
                                        "SELECT ?::pg_lsn >= ?::pg_lsn",
                                        status.source().position(),
                                        end)
                                .equals("t"));
    }

    /** Each acknowledged change was streamed once, each key's in order, and nothing else but uncertain ones. */
    public static void assertStreamedOnceInOrder(List<Event> events, Writer writer) {
        Map<Long, Long> versions = new HashMap<>();
        List<Writer.Change> streamed = new ArrayList<>();
        for (Event event : events) {
            long id = Json.read(event.key(), JsonNode.class).get("id").asLong();
            if (event.op().equals("d")) {
                assertThat(versions).as("a delete follows a live row").containsKey(id);
                streamed.add(new Writer.Change(id, versions.remove(id), true));
            } else {
                long version = event.after().get("version").asLong();
                versions.put(id, version);
                if (!event.op().equals("r")) {
                    streamed.add(new Writer.Change(id, version, false));
                }
            }
        }
        assertThat(streamed).doesNotHaveDuplicates();
        Set<Writer.Change> acknowledged = new HashSet<>(writer.acknowledged());
        Set<Writer.Change> uncertain = new HashSet<>(writer.uncertain());
        streamed.removeIf(change -> uncertain.contains(change) && !acknowledged.contains(change));
        assertThat(byKey(streamed)).isNotEmpty().isEqualTo(byKey(writer.acknowledged()));
    }

    /** What a plain consumer ends up with equals the table. For columns of integers and text; a null counts as absent. */
    public static void awaitImage(Pipeline pipeline, Database database, String table) {
        awaitImage(pipeline, database, table, table);
    }

    /** @param expected a table or a query in brackets */
    public static void awaitImage(Pipeline pipeline, Database database, String table, String expected) {
        Supplier<Set<JsonNode>> rows =
                () -> database.strings("SELECT jsonb_strip_nulls(to_jsonb(r)) FROM " + expected + " r").stream()
                        .map(Events::parse)
                        .collect(Collectors.toSet());
        Wait.until(
                "the image of " + table,
                Wait.DEADLINE,
                () -> image(pipeline, table).equals(rows.get()),
                () -> {
                    Set<JsonNode> image = image(pipeline, table);
                    return "Only on the topic: "
                            + image.stream()
                                    .filter(Predicate.not(rows.get()::contains))
                                    .limit(5)
                                    .toList() + ". Only in the table: "
                            + rows.get().stream()
                                    .filter(Predicate.not(image::contains))
                                    .limit(5)
                                    .toList();
                });
    }

    private static Set<JsonNode> image(Pipeline pipeline, String table) {
        Map<String, String> latest = new HashMap<>();
        pipeline.records(table).forEach(record -> latest.put(record.key(), record.value()));
        Set<JsonNode> rows = new HashSet<>();
        latest.values().stream()
                .filter(Objects::nonNull)
                .map(value -> payload(value).get("after"))
                .filter(JsonNode::isObject)
                .forEach(row -> rows.add(((ObjectNode) row).removeNulls()));
        return rows;
    }

    private static JsonNode payload(String json) {
        JsonNode value = parse(json);
        return value.has("payload") ? value.get("payload") : value;
    }

    public static JsonNode parse(String json) {
        return Json.read(json, JsonNode.class);
    }

    private static Map<Long, List<Writer.Change>> byKey(List<Writer.Change> changes) {
        return changes.stream().collect(Collectors.groupingBy(Writer.Change::id));
    }
}
