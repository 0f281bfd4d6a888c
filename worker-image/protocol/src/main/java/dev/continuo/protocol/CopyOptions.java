package dev.continuo.protocol;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Makes a source a one-off copy, which needs no replication rights, slot or publication. It needs the topics and grants of
 * any source, and a broker that allows transactions of 15 minutes, as Kafka does by default.
 *
 * @param queries none by default: a table without one is read whole
 */
public record CopyOptions(List<Query> queries) {
    /**
     * @param table the name under which the result is sent. It must be among {@link SourceConfig#tables}, and need not be in
     *     the database. Without a key in its rules it is append-only, and its topic must not be compacted.
     * @param sql one read-only statement, which runs as the source's role
     */
    public record Query(TableName table, String sql) {}

    public Map<TableName, String> sqlByTable() {
        return queries.stream().collect(Collectors.toMap(Query::table, Query::sql));
    }

    /** What the source asks for that a copy cannot do, as sentences. */
    List<String> faults(SourceConfig source) {
        List<String> faults = new ArrayList<>();
        if ((source.database() instanceof SourceConfig.Postgres postgres
                        && postgres.reader() != SourceConfig.Reader.Native)
                || source.format() != SourceConfig.Format.Json) {
            faults.add("A copy needs reader: Native and format: Json.");
        }
        if (!source.limits().equals(SourceConfig.Limits.NONE)) {
            faults.add("A copy cannot have limits, since it cannot go on from the same snapshot.");
        }
        if (source.snapshot().mode() != SourceConfig.SnapshotMode.Initial) {
            faults.add("A copy is one snapshot, so snapshot.mode must be Initial.");
        }
        Set<TableName> free =
                source.tables().stream().map(SourceConfig.Table::name).collect(Collectors.toCollection(HashSet::new));
        for (Query query : queries) {
            if (!free.remove(query.table())) {
                faults.add(query.table() + " has a query, so spec.tables must name it exactly, and once.");
            }
        }
        return faults;
    }
}
