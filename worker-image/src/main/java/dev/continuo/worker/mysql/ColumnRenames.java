package dev.continuo.worker.mysql;

import dev.continuo.protocol.Json;
import dev.continuo.protocol.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The columns that were renamed, each under its table's present name. An online schema change renames a column in a shadow
 * table, and swaps that in much later. So the position keeps those of the tables that are not captured.
 */
record ColumnRenames(List<Rename> all) {
    static final int MOST_KEPT = 50;
    private static final String FIELD = "renamedColumns";

    record Rename(TableName table, String from, String to) {}

    static ColumnRenames at(Place place) {
        String stored = place.carried().getOrDefault(FIELD, "[]");
        return new ColumnRenames(List.of(Json.read(stored, Rename[].class)));
    }

    ColumnRenames after(Query query, String sql) {
        if (query instanceof Query.Alter alter) {
            return renaming(alter.table(), QueryReader.columnRenames(sql)).moving(alter.table(), alter.name());
        }
        if (query instanceof Query.Rename rename) {
            ColumnRenames moved = this;
            for (Map.Entry<TableName, TableName> move : rename.moves()) {
                moved = moved.moving(move.getKey(), move.getValue());
            }
            return moved;
        }
        return query instanceof Query.Drop drop ? of(table -> !drop.tables().contains(table)) : this;
    }

    ColumnRenames of(Predicate<TableName> tables) {
        return new ColumnRenames(
                all.stream().filter(rename -> tables.test(rename.table())).toList());
    }

    /** Keeps the latest. */
    Place carriedBy(Place place) {
        List<Rename> latest = all.subList(Math.max(0, all.size() - MOST_KEPT), all.size());
        return place.carrying(FIELD, latest.isEmpty() ? null : Json.text(latest));
    }

    /** One statement's renames all happen at once, and each goes back to the column's first name. */
    private ColumnRenames renaming(TableName table, Map<String, String> names) {
        List<Rename> kept = new ArrayList<>(all);
        List<Rename> added = new ArrayList<>();
        names.forEach((from, to) -> {
            Predicate<Rename> earlier =
                    rename -> rename.table().equals(table) && rename.to().equalsIgnoreCase(from);
            String first =
                    all.stream().filter(earlier).map(Rename::from).findFirst().orElse(from);
            kept.removeIf(earlier);
            added.add(new Rename(table, first, to));
        });
        return new ColumnRenames(Stream.concat(kept.stream(), added.stream())
                .filter(rename -> !rename.from().equals(rename.to()))
                .toList());
    }

    private ColumnRenames moving(TableName from, TableName to) {
        return new ColumnRenames(all.stream()
                .map(rename -> rename.table().equals(from) ? new Rename(to, rename.from(), rename.to()) : rename)
                .toList());
    }
}
