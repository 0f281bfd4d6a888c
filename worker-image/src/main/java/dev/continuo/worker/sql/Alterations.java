package dev.continuo.worker.sql;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.event.TableSchema.Column;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.Metadata;
import dev.continuo.worker.sink.SchemaHistory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides how a table follows the source to its present shape. Nothing here loses a value: a dropped column stays, and
 * whatever else would is refused, with the SQL to run.
 *
 * @param moves each renamed column's new name, by its old one
 * @param renames the same one at a time, in the order in which they can run, and before the rest
 */
public record Alterations(
        Map<String, String> moves,
        List<Rename> renames,
        List<Column> widened,
        List<Column> added,
        List<Metadata> metadata) {
    private static final int LONGEST_STEM = 12;

    public record Rename(String from, String to) {}

    /** @param reload the statement that has the sink apply the topic again from its start */
    static <C extends Table.Column> Alterations of(
            Dialect<C, ?> dialect, Table<C> table, Target target, @Nullable Fitting last, String reload) {
        Map<String, String> now = last == null ? Map.of() : target.history().namesNow(last.shape());
        Map<String, String> moves =
                last == null ? guessMoves(table, target) : moves(dialect, table, target, last, now, reload);
        List<Rename> renames = inOrder(dialect, table, moves);
        Map<String, C> columns = new HashMap<>();
        table.columns().forEach(column -> columns.put(moves.getOrDefault(column.name(), column.name()), column));
        Map<String, Column> before = new HashMap<>();
        if (last != null) {
            last.shape().columns().forEach(column -> before.put(now.get(column.name()), column));
        }
        List<Column> widened = new ArrayList<>();
        List<Column> added = new ArrayList<>();
        for (Column column : target.current().columns()) {
            C own = columns.get(column.name());
            Column earlier = before.get(column.name());
            if (own == null) {
                added.add(column);
            } else if (earlier != null
                    && mayFollow(earlier, column, target)
                    && dialect.widens(own, earlier, column, target)) {
                widened.add(column);
            }
        }
        return new Alterations(moves, renames, widened, added, missingMetadata(target, columns.keySet()));
    }

    public boolean isEmpty() {
        return renames.isEmpty() && widened.isEmpty() && added.isEmpty() && metadata.isEmpty();
    }

    public static Alterations adding(List<Column> columns) {
        return new Alterations(Map.of(), List.of(), List.of(), columns, List.of());
    }

    public List<String> columnsAfter(Table<?> table) {
        List<String> names = new ArrayList<>();
        table.columnNames().forEach(name -> names.add(moves.getOrDefault(name, name)));
        added.forEach(column -> names.add(column.name()));
        metadata.forEach(column -> names.add(column.column()));
        return names;
    }

    public static List<Metadata> missingMetadata(Target target, Set<String> columns) {
        for (Metadata column : target.mode().metadata()) {
            if (target.sends(column.column())) {
                throw new ProblemException(Problem.blocked(
                        "InvalidName",
                        "The source sends a column " + column.column() + ", and the sink needs that name in "
                                + target.name() + " for its metadata. Exclude the column in the source."));
            }
        }
        return target.mode().metadata().stream()
                .filter(column -> !columns.contains(column.column()))
                .toList();
    }

    /** A column that a person has renamed or replaced meanwhile is left as they made it. */
    private static Map<String, String> moves(
            Dialect<?, ?> dialect,
            Table<?> table,
            Target target,
            Fitting last,
            Map<String, String> now,
            String reload) {
        Map<String, String> moves = new LinkedHashMap<>();
        for (Table.Column column : table.columns()) {
            String name = column.name();
            if (!last.numbers().containsKey(name) || !last.is(table, name, column)) {
                continue;
            }
            String next = now.get(name);
            if (next != null && !next.equals(name)) {
                moves.put(name, next);
            } else if (next == null
                    && target.sends(name)
                    && !now.containsValue(name)
                    && !target.mode().append()) {
                throw new ProblemException(Problem.blocked(
                        "ColumnReused",
                        "The source dropped column " + name + " of " + table.name() + ", and has added one of that"
                                + " name. The table still has the old values. The SQL keeps them under another name, and"
                                + " has the topic applied again, so rows go through their recent history once more.",
                        dialect.renameSql(table.name(), name, spare(table, name)),
                        reload));
            }
        }
        return moves;
    }

    /** For a table that the sink meets for the first time. */
    private static Map<String, String> guessMoves(Table<?> table, Target target) {
        Map<String, String> moves = new LinkedHashMap<>();
        for (Column column : target.source().columns()) {
            if (table.column(column.name()).isEmpty()) {
                SchemaHistory.trail(column).stream()
                        .filter(name -> table.column(name).isPresent() && !moves.containsKey(name))
                        .reduce((older, newer) -> newer)
                        .ifPresent(name -> moves.put(name, column.name()));
            }
        }
        return moves;
    }

    private static List<Rename> inOrder(Dialect<?, ?> dialect, Table<?> table, Map<String, String> moves) {
        moves.forEach((from, to) -> {
            if (table.column(to).isPresent() && !moves.containsKey(to)) {
                throw new ProblemException(Problem.blocked(
                        "ColumnRenamed",
                        "The source renamed column " + from + " to " + to + ", and " + table.name()
                                + " has another column of that name. The sink goes on once that is renamed or dropped.",
                        dialect.renameSql(table.name(), to, spare(table, to))));
            }
        });
        List<Rename> renames = new ArrayList<>();
        Map<String, String> left = new LinkedHashMap<>(moves);
        while (!left.isEmpty()) {
            Optional<String> free = left.keySet().stream()
                    .filter(from -> !left.containsKey(left.get(from)))
                    .findFirst();
            String from = free.orElseGet(() -> left.keySet().iterator().next());
            String to = requireNonNull(left.remove(from));
            if (free.isPresent()) {
                renames.add(new Rename(from, to));
            } else {
                // Names that go round in a ring.
                String spare = spare(table, from);
                renames.add(new Rename(from, spare));
                left.put(spare, to);
            }
        }
        return renames;
    }

    /** A key that events now write another way is left to the user, since its rows move between partitions. */
    private static boolean mayFollow(Column before, Column column, Target target) {
        return !target.chosen().containsKey(column.name())
                && !(target.source().key().contains(column.name()) && before.encoding() != column.encoding());
    }

    /** Twelve characters leave room for the ending in any script. */
    private static String spare(Table<?> table, String name) {
        String stem = name.codePoints()
                .limit(LONGEST_STEM)
                .mapToObj(Character::toString)
                .collect(Collectors.joining());
        return IntStream.iterate(1, n -> n + 1)
                .mapToObj(n -> stem + "_old_" + n)
                .filter(spare -> table.column(spare).isEmpty())
                .findFirst()
                .orElseThrow();
    }
}
