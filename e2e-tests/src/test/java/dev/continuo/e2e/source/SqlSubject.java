package dev.continuo.e2e.source;

import com.fasterxml.jackson.databind.JsonNode;
import dev.continuo.worker.sql.Jdbc;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The contract's table in a database that speaks SQL: {@code t}, with the columns {@code id} and {@code version}. */
public abstract class SqlSubject implements SourceContract.Subject {
    private final String onConflict;

    /** @param onConflict what makes an INSERT update a row that exists, up to the assignments */
    protected SqlSubject(String onConflict) {
        this.onConflict = onConflict;
    }

    /** On the present primary. */
    protected abstract void execute(String sql);

    protected abstract <T> List<T> query(String sql, Jdbc.Mapper<T> mapper);

    @Override
    public final void put(long firstId, long lastId, long version) {
        execute(LongStream.rangeClosed(firstId, lastId)
                .mapToObj(id -> "(" + id + ", " + version + ")")
                .collect(Collectors.joining(
                        ", ", "INSERT INTO t (id, version) VALUES ", " " + onConflict + " version = " + version)));
    }

    @Override
    public final void delete(long id) {
        execute("DELETE FROM t WHERE id = " + id);
    }

    @Override
    public final Map<Long, Long> rows() {
        return query("SELECT id, version FROM t", row -> Map.entry(row.getLong(1), row.getLong(2))).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public final long idOf(JsonNode key) {
        return key.get("id").asLong();
    }

    @Override
    public final long versionOf(JsonNode after) {
        return after.get("version").asLong();
    }
}
