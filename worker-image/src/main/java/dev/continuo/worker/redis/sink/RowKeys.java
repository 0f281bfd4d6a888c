package dev.continuo.worker.redis.sink;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.KeyTemplate;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.RedisSink;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.SchemaHistory;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How the rows of one shape are told apart in Redis.
 *
 * @param member a sorted set's
 * @param score the place of a sorted set's column, or -1 where the shape is older than that column
 */
record RowKeys(Speller key, @Nullable Speller member, int score) {

    /** @throws ProblemException where two rows could share a place, or a delete could not find its row's */
    static RowKeys of(Target target, TableSchema shape) {
        boolean appends = target.type().appends();
        boolean keyless = shape.key().isEmpty();
        if (keyless
                && (!appends || target.keys().parts().stream().anyMatch(part -> part.kind() == KeyTemplate.Kind.Key))) {
            throw mismatch(
                    target, "has no key. Give it one in the source, or use the type List or Stream without ${key}.");
        }
        ToIntFunction<String> columnOf = name -> {
            int column = place(target, shape, name);
            if (column < 0) {
                throw mismatch(target, "has no column " + name + ", which its template names. Correct the template.");
            }
            return column;
        };
        List<String> key = target.history().asNow(shape).key();
        Speller keys = new Speller(target.keys().withKey(key), columnOf);
        Speller members = target.type() == RedisSink.Type.SortedSet
                ? new Speller(target.table().members(target.name()).withKey(key), columnOf)
                : null;
        List<String> used = IntStream.concat(keys.columns(), members == null ? IntStream.empty() : members.columns())
                .mapToObj(column -> shape.columns().get(column).name())
                .toList();
        if (!appends && !used.containsAll(shape.key())) {
            throw mismatch(
                    target,
                    "has the key " + key + ", and its template leaves some of that out, so rows would"
                            + " overwrite each other. Add the columns, or use ${key}.");
        }
        boolean anyColumnServes = appends && (keyless || target.ignoresDeletes());
        if (!anyColumnServes && !shape.key().containsAll(used)) {
            throw mismatch(
                    target,
                    "has the key " + key + ", and its template names another column, which a delete does"
                            + " not carry. Use only the key's columns, or choose another key in the source.");
        }
        return new RowKeys(keys, members, members == null ? -1 : score(target, shape));
    }

    private static int score(Target target, TableSchema shape) {
        String name = requireNonNull(target.table().score());
        if (place(target, target.history().current().orElse(shape), name) < 0) {
            throw mismatch(target, "has no column " + name + ". Correct its score.");
        }
        return place(target, shape, name);
    }

    /** The spec may give a column's present name or an earlier one. */
    private static int place(Target target, TableSchema shape, String name) {
        List<String> names = SchemaHistory.names(target.history().asNow(shape));
        return names.contains(name)
                ? names.indexOf(name)
                : target.history().current().orElse(shape).columns().stream()
                        .filter(column -> SchemaHistory.trail(column).contains(name))
                        .mapToInt(column -> names.indexOf(column.name()))
                        .findFirst()
                        .orElse(-1);
    }

    private static ProblemException mismatch(Target target, String what) {
        return new ProblemException(Problem.blocked("KeyMismatch", "Table " + target.name() + " " + what));
    }
}
