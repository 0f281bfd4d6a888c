package dev.continuo.worker.postgres.source.debezium;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.debezium.Engine;
import dev.continuo.worker.event.EventWriter.Op;
import dev.continuo.worker.event.Row;
import dev.continuo.worker.postgres.Connector;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.postgres.source.CapturedTable;
import dev.continuo.worker.postgres.source.Changes;
import dev.continuo.worker.postgres.source.Column;
import dev.continuo.worker.postgres.source.Decoderbufs;
import dev.continuo.worker.postgres.source.Load;
import dev.continuo.worker.postgres.source.Lsn;
import dev.continuo.worker.postgres.source.Reader;
import dev.continuo.worker.postgres.source.Shape;
import dev.continuo.worker.postgres.source.Snapshot;
import dev.continuo.worker.postgres.source.Transaction;
import dev.continuo.worker.postgres.source.Types;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Reads through Debezium's engine: one run for a snapshot, and one for the stream. */
public final class DebeziumReader implements Reader {
    private final SourceConfig source;
    private final Connector connector;
    private final @Nullable ConnectFormat connectFormat;

    public DebeziumReader(SourceConfig source, Connector connector) throws SQLException {
        this.source = source;
        this.connector = connector;
        this.connectFormat =
                source.format() == SourceConfig.Format.JsonWithSchema ? new ConnectFormat(source.debezium()) : null;
        Decoderbufs.checkTables(source, connector);
        Refusals.check(source.tableNames(), connector);
    }

    @Override
    public void load(Snapshot snapshot, Load load) throws Exception {
        List<CapturedTable> tables =
                snapshot.tables().stream().map(Snapshot.Table::captured).toList();
        Map<String, Function<List<String>, String>> queries = new HashMap<>();
        Map<TableName, Load.Rows> rows = new HashMap<>();
        AtomicReference<Load.Rows> latest = new AtomicReference<>();
        Map<TableName, List<Column>> columns = new HashMap<>();
        for (Snapshot.Table table : snapshot.tables()) {
            TableName name = table.captured().name();
            queries.put(Sql.table(name), own -> "SELECT " + selectList(table, own) + " FROM " + table.from());
            rows.put(name, load.rows(table.captured()));
            columns.put(name, table.columns());
        }
        SnapshotHooks.Plan plan = new SnapshotHooks.Plan(snapshot.joinSql(), queries, ConcurrentHashMap.newKeySet());
        SnapshotHooks.supply(plan);

        new Engine(DebeziumSettings.forSnapshot(source, connector, snapshot.tables())).run(record -> {
            Struct value = (Struct) record.value();
            if (value.schema().field("op") == null) {
                return !"COMPLETED".equals(value.get("type"));
            }
            TableName name = tableOf(value);
            Load.Rows table = requireNonNull(rows.get(name));
            // Or hundreds of tables would each hold a batch until the end.
            Load.Rows before = latest.getAndSet(table);
            if (before != null && !before.equals(table)) {
                before.flush();
            }
            if (connectFormat == null) {
                table.add(requireNonNull(row(value.getStruct("after"), requireNonNull(columns.get(name)))), 0);
            } else {
                table.add(connectFormat.format(record));
            }
            return true;
        });
        if (!plan.asked().containsAll(queries.keySet())) {
            throw new IllegalStateException("Debezium read only " + plan.asked() + " of " + queries.keySet());
        }
        for (CapturedTable table : tables) {
            requireNonNull(rows.get(table.name())).flush();
            load.complete(table);
        }
    }

    @Override
    public void stream(Changes changes) throws Exception {
        Map<TableName, CapturedTable> tables =
                changes.tables().stream().collect(Collectors.toMap(CapturedTable::name, table -> table));
        Map<TableName, Described> shapes = new HashMap<>();
        CommittedOffsets.supply(changes::confirmed);
        new Engine(DebeziumSettings.forStream(source, connector, changes.tables())).run(record -> {
            Struct value = (Struct) record.value();
            if (value.schema().field("op") == null) {
                boundary(record, changes);
                return true;
            }
            // Debezium's list of tables ignores letter case, so others can come too.
            CapturedTable table = tables.get(tableOf(value));
            if (table != null) {
                change(record, table, shapes, changes);
            }
            return true;
        });
    }

    @Override
    public @Nullable String risk(Types.Type type) {
        return connectFormat == null ? Risks.asText(type) : Risks.inConnectFormat(type);
    }

    private record Described(Schema schema, Shape shape) {}

    private static void boundary(SourceRecord record, Changes changes) throws Exception {
        Struct value = (Struct) record.value();
        Map<String, ?> offset = record.sourceOffset();
        switch (value.getString("status") + "/" + offset.get("messageType")) {
            case "BEGIN/BEGIN" ->
                changes.begin(new Transaction((Long) requireNonNull(offset.get("txId")), value.getInt64("ts_ms")));
            case "END/COMMIT" -> changes.commit(new Lsn((Long) requireNonNull(offset.get("lsn_commit"))));
            default -> throw new IllegalStateException("Debezium made up a transaction boundary at " + offset);
        }
    }

    @SuppressWarnings("ReferenceEquality") // Debezium keeps one schema object until the table's columns change.
    private void change(SourceRecord record, CapturedTable table, Map<TableName, Described> shapes, Changes changes)
            throws Exception {
        Struct value = (Struct) record.value();
        long lsn = value.getStruct("source").getInt64("lsn");
        boolean truncate = value.getString("op").equals("t");
        if (connectFormat != null) {
            if (truncate) {
                changes.truncate(changes.shape(table, changes.currentColumns(table)), lsn);
            } else {
                changes.change(table, op(value), connectFormat.format(record));
                if (Placeholders.anyIn(value.getStruct("after"))) {
                    // A comparison then sends the row's real value, unless a later change has.
                    changes.doubt(table);
                }
            }
            return;
        }
        Described described = shapes.get(table.name());
        if (described == null || described.schema() != value.schema()) {
            List<Column> logged = columns(value.schema(), table, changes);
            if (!Changes.hasKey(table, logged)) {
                changes.missed(table, Changes.UNKEYED);
                return;
            }
            described = new Described(value.schema(), changes.shape(table, logged));
            shapes.put(table.name(), described);
        }
        if (truncate) {
            changes.truncate(described.shape(), lsn);
            return;
        }

        List<Column> columns = described.shape().columns();
        changes.change(
                op(value),
                described.shape(),
                row(value.getStruct("before"), columns),
                table.wholeOldRows(),
                row(value.getStruct("after"), columns),
                lsn);
    }

    private static Op op(Struct value) {
        return switch (value.getString("op")) {
            case "c" -> Op.CREATE;
            case "u" -> Op.UPDATE;
            case "d" -> Op.DELETE;
            default -> throw new IllegalStateException("Unknown operation " + value.getString("op"));
        };
    }

    /** Debezium knows only base types. The catalog gives the rest, where it still agrees with them. */
    private static List<Column> columns(Schema envelope, CapturedTable table, Changes changes) throws SQLException {
        Map<String, Column> current =
                changes.currentColumns(table).stream().collect(Collectors.toMap(Column::name, column -> column));
        List<Column> columns = new ArrayList<>();
        for (Field field : envelope.field("after").schema().fields()) {
            Column logged = new Column(
                    field.name(),
                    Long.parseLong(requireNonNull(field.schema().parameters().get(TextConverter.TYPE_OID))),
                    -1);
            Column known = current.get(field.name());
            boolean agrees = known != null
                    && changes.types().of(known).baseOid()
                            == changes.types().of(logged).baseOid();
            columns.add(agrees ? requireNonNull(known) : logged);
        }
        return columns;
    }

    /** For plain JSON the server writes the text itself. A cast would not do: it trims char(n), for one. */
    private String selectList(Snapshot.Table table, List<String> debeziumsColumns) {
        return connectFormat != null
                ? String.join(", ", debeziumsColumns)
                : table.columns().stream()
                        .map(column -> "CASE WHEN num_nulls(%1$s) = 0 THEN format('%%s', %1$s) END AS %1$s"
                                .formatted(Sql.identifier(column.name())))
                        .collect(Collectors.joining(", "));
    }

    private static TableName tableOf(Struct envelope) {
        Struct origin = envelope.getStruct("source");
        return new TableName(origin.getString("schema"), origin.getString("table"));
    }

    private static @Nullable Row row(@Nullable Struct values, List<Column> columns) {
        if (values == null) {
            return null;
        }
        Row row = new Row(columns.size());
        for (int i = 0; i < columns.size(); i++) {
            String text = (String) values.getWithoutDefault(columns.get(i).name());
            if (TextConverter.UNAVAILABLE.equals(text)) {
                row.setUnavailable(i);
            } else {
                row.set(i, text);
            }
        }
        return row;
    }
}
