package dev.continuo.worker.mysql.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.continuo.protocol.Outcome;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.mysql.Names;
import dev.continuo.worker.sink.Change;
import dev.continuo.worker.sink.SchemaHistory;
import dev.continuo.worker.sql.KeyText;
import dev.continuo.worker.sql.RecordReader;
import dev.continuo.worker.sql.Target;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a table with its {@link LastRecords}, a page at a time, and marks those that differ. It reads with plain SELECTs,
 * since InnoDB gives any other statement the newest rows in place of the snapshot's.
 */
final class DifferenceSearch {
    private static final int PAGE = 5_000;

    /** @param written the target's columns for those of the current shape, in the order of the reader's layouts */
    record Columns(List<MySqlColumn> written, List<MySqlColumn> key) {}

    private final Link link;
    private final Target target;
    private final Columns columns;
    private final LastRecords records;
    private final RecordReader reader;
    private final int sampleKeys;
    private final Map<Outcome.Difference, Long> counts = new EnumMap<>(Outcome.Difference.class);
    private final Map<Outcome.Difference, List<Outcome.Sample>> samples = new EnumMap<>(Outcome.Difference.class);
    private long compared;

    DifferenceSearch(
            Link link, Target target, Columns columns, LastRecords records, RecordReader reader, int sampleKeys) {
        this.link = link;
        this.target = target;
        this.columns = columns;
        this.records = records;
        this.reader = reader;
        this.sampleKeys = Math.max(0, sampleKeys);
    }

    Outcome.Table run(boolean findExtra) throws SQLException {
        for (long after = 0; after < records.count(); after += PAGE) {
            comparePage(after);
        }
        List<List<byte @Nullable []>> extra = findExtra ? extraAfter(List.of()) : List.of();
        while (!extra.isEmpty()) {
            records.addExtra(extra);
            extra = extra.size() < PAGE ? List.of() : extraAfter(extra.get(PAGE - 1));
        }
        // One of each kind comes before the second of any.
        List<Outcome.Sample> shown = IntStream.range(
                        0, samples.values().stream().mapToInt(List::size).max().orElse(0))
                .boxed()
                .flatMap(i -> samples.values().stream()
                        .filter(some -> i < some.size())
                        .map(some -> some.get(i)))
                .limit(sampleKeys)
                .toList();
        return new Outcome.Table(
                target.name(),
                compared,
                counts.getOrDefault(Outcome.Difference.Missing, 0L),
                counts.getOrDefault(Outcome.Difference.Extra, 0L),
                counts.getOrDefault(Outcome.Difference.Changed, 0L),
                0,
                shown);
    }

    private void comparePage(long after) throws SQLException {
        List<Long> differing = new ArrayList<>();
        List<Long> unreadable = new ArrayList<>();
        int number = LastRecords.RECORD_COLUMNS + 1;
        link.stream(
                "SELECT " + LastRecords.RECORD + ", r.n, t."
                        + Names.quote(columns.key().get(0).name()) + " IS NULL, "
                        + selected(columns.written()) + " FROM " + records.aliased() + " LEFT JOIN "
                        + Names.quote(target.name())
                        + " t ON " + records.keysMeet() + andLive() + " WHERE r.differs = 0 AND r.n > " + after
                        + " AND r.n <= "
                        + (after + PAGE) + " AND r.state IN ('Live', 'Unreadable')",
                row -> {
                    compared++;
                    Change change = records.change(row);
                    boolean missing = row.getBoolean(number + 1);
                    try {
                        if (matches(change, row, number + 2) && !missing) {
                            return;
                        }
                    } catch (RejectedException e) {
                        unreadable.add(row.getLong(number));
                    }
                    differing.add(row.getLong(number));
                    found(
                            missing ? Outcome.Difference.Missing : Outcome.Difference.Changed,
                            () -> UTF_8.decode(change.key().duplicate()).toString());
                });
        reader.layout().row().clear();
        records.update("state = 'Unreadable'", 0, unreadable);
        records.update("differs = " + LastRecords.OTHERWISE, 0, differing);
    }

    /** @throws RejectedException where the table could not take the record */
    private boolean matches(Change change, ResultSet stored, int firstColumn) throws SQLException {
        if (change.value() == null || !reader.read(change)) {
            throw new RejectedException(null, "it is unreadable");
        }
        RecordReader.Layout layout = reader.layout();
        boolean equal = true;
        for (int i = 0; i < layout.written().length; i++) {
            MySqlColumn column = columns.written().get(i);
            int index = layout.written()[i];
            // A column that the record's shape lacks was null in the source, or the source would have sent the row
            // again.
            if (index < 0 || layout.row().has(index)) {
                byte[] wanted = index < 0
                        ? null
                        : column.value(
                                layout.row(), index, layout.shape().columns().get(index));
                equal &= column.areEqual(wanted, column.stored(stored, firstColumn + i));
            }
        }
        return equal;
    }

    /** @param last the key to go on after, or none */
    private List<List<byte @Nullable []>> extraAfter(List<byte @Nullable []> last) throws SQLException {
        List<MySqlColumn> key = columns.key();
        SqlText query = new SqlText()
                .add("SELECT " + selected(key) + " FROM " + Names.quote(target.name()) + " t LEFT JOIN "
                        + records.aliased() + " ON " + records.keysMeet()
                        + " WHERE (r.n IS NULL OR r.state = 'Deleted')" + andLive() + " AND (" + last.isEmpty());
        // Neither server takes a comparison of rows for a range.
        for (int part = 0; part < last.size(); part++) {
            for (int i = 0; i <= part; i++) {
                query.add((i == 0 ? " OR t." : " AND t.")
                                + Names.quote(key.get(i).name())
                                + (i < part ? " = " : " > "))
                        .add(key.get(i), last.get(i));
            }
        }
        query.add(") ORDER BY "
                + key.stream().map(column -> "t." + Names.quote(column.name())).collect(joining(", ")) + " LIMIT "
                + PAGE);
        List<List<byte @Nullable []>> extra = new ArrayList<>();
        link.stream(query.toString(), row -> {
            List<byte @Nullable []> values = new ArrayList<>();
            for (int i = 0; i < key.size(); i++) {
                values.add(key.get(i).stored(row, i + 1));
            }
            extra.add(values);
            found(Outcome.Difference.Extra, () -> keyText(values));
        });
        return extra;
    }

    private String keyText(List<byte @Nullable []> values) {
        TableSchema shape = target.source();
        List<String> order = columns.key().stream().map(MySqlColumn::name).toList();
        List<@Nullable String> texts = new ArrayList<>();
        for (String name : shape.key()) {
            byte[] value = requireNonNull(values.get(order.indexOf(name)));
            String text = new String(value, UTF_8);
            texts.add(
                    switch (shape.columns()
                            .get(SchemaHistory.names(shape).indexOf(name))
                            .encoding()) {
                        case Binary -> "\\x" + HexFormat.of().formatHex(value);
                        case Boolean -> text.equals("0") ? "f" : "t";
                        case TimestampUtc -> text + "+00";
                        default -> text;
                    });
        }
        return KeyText.of(shape, texts);
    }

    private void found(Outcome.Difference difference, Supplier<String> key) {
        if (counts.merge(difference, 1L, Long::sum) <= sampleKeys) {
            samples.computeIfAbsent(difference, unused -> new ArrayList<>())
                    .add(Outcome.Sample.of(difference, key.get()));
        }
    }

    private String andLive() {
        return target.mode().soft() ? " AND " + RowStatements.isLive("t.") : "";
    }

    private static String selected(List<MySqlColumn> columns) {
        return columns.stream().map(column -> column.selected("t")).collect(joining(", "));
    }
}
