package dev.continuo.worker.mysql;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.capture.Shape;
import dev.continuo.worker.copy.Original;
import dev.continuo.worker.event.EventWriter;
import dev.continuo.worker.event.EventWriter.Stamp;
import dev.continuo.worker.event.HashKey;
import dev.continuo.worker.event.JsonBuffer;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.source.Delivery;
import dev.continuo.worker.source.Publisher;
import dev.continuo.worker.source.SnapshotMeter;
import dev.continuo.worker.source.Words;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Copies MySQL or MariaDB from one read-only snapshot. It needs only SELECT, and no binlog. */
public final class MySqlOriginal implements Original {
    public record Driver(SourceConfig config, MySqlSource source) implements Original.Driver {
        @Override
        public Original choose(Attempt attempt, Publisher publisher) throws SQLException {
            return new MySqlOriginal(config, source, attempt, publisher);
        }

        @Override
        public @Nullable Problem explain(Throwable failure) {
            return MySqlProblems.explain(failure);
        }
    }

    private record Item(SourceConfig.Table table, String from, boolean query) {}

    private final SourceConfig config;
    private final MySqlSource source;
    private final Publisher publisher;
    // A snapshot cannot be shared between connections, so all is read on this one.
    private final Session session;
    private final Charsets charsets;
    private final List<Item> items = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    private MySqlOriginal(SourceConfig config, MySqlSource source, Attempt attempt, Publisher publisher)
            throws SQLException {
        this.config = config;
        this.source = source;
        this.publisher = publisher;
        Connector connector = Connector.toPrimary(source);
        session = connector.open(attempt);
        charsets = new Charsets(connector.open(attempt));
        session.execute("USE " + Names.quote(source.database()));
        choose();
        Original.requireCount(items.size(), warnings);
    }

    private void choose() throws SQLException {
        Map<TableName, String> queries = requireNonNull(config.copy()).sqlByTable();
        Catalog catalog = new Catalog(session);
        List<TableName> named = config.tableNames();
        List<SourceConfig.Table> selected = Stream.concat(named.stream(), catalog.names(source.database()).stream())
                .distinct()
                .flatMap(name -> config.entryFor(name).stream())
                .toList();
        Map<TableName, Catalog.Entry> entries = catalog.some(
                source.database(),
                selected.stream().map(SourceConfig.Table::name).toList());
        for (SourceConfig.Table table : selected) {
            TableName name = table.name();
            String query = queries.get(name);
            Optional<Problem> fault = query == null ? fault(table, entries.get(name)) : Optional.empty();
            if (fault.isEmpty()) {
                items.add(new Item(table, query == null ? Names.quote(name) : enclose(name, query), query != null));
            } else if (named.contains(name)) {
                throw new ProblemException(fault.get());
            } else {
                warnings.add(name + " is left out. " + fault.get().message());
            }
        }
    }

    private Optional<Problem> fault(SourceConfig.Table table, Catalog.@Nullable Entry entry) throws SQLException {
        TableName name = table.name();
        if (entry == null) {
            return Optional.of(Problem.blocked(
                    "TableMissing",
                    "There is no table or view " + name
                            + " that the user may read. Create it, give it a query, or correct spec.tables."));
        }
        if (entry.definition().form().keyUnder(table.rules()).isEmpty()
                && !table.rules().appendOnly()) {
            return Optional.of(Problem.blocked(
                    "PrimaryKeyMissing", name + " has no primary key. Give it a key or appendOnly, or leave it out."));
        }
        // Showing a view's definition takes a further privilege.
        return Fitness.forRead(
                table, entry, entry.type().equals("VIEW") ? Fitness.Access.Fine : Fitness.access(session, name));
    }

    private static String enclose(TableName table, String sql) {
        String statement = sql.replaceFirst(";\\s*\\z", "");
        if (!new Tokens(statement).isEnclosable()) {
            throw invalid(table, "");
        }
        return "(\n" + statement + "\n) AS result";
    }

    @Override
    public List<SourceConfig.Table> tables() {
        return items.stream().map(Item::table).toList();
    }

    @Override
    public List<String> warnings() {
        return Words.bounded(warnings);
    }

    @Override
    public List<Part> open() throws SQLException {
        session.beginSnapshot();
        Stamp stamp = new Stamp(Stamp.SNAPSHOT, 0, System.currentTimeMillis());
        Map<Item, Definition> results = new HashMap<>();
        for (Item item : items) {
            // It also takes the lock that keeps DDL from each table until the copy ends.
            results.put(item, describe(item));
        }
        Map<TableName, Catalog.Entry> entries = new Catalog(session)
                .some(
                        source.database(),
                        tables().stream().map(SourceConfig.Table::name).toList());
        EventWriter.Origin origin = new EventWriter.Origin(
                source.flavor().name().toLowerCase(Locale.ROOT), config.topicPrefix(), source.database());
        HashKey hashKey = HashKey.read(config);
        List<Part> parts = new ArrayList<>();
        for (Item item : items) {
            SourceConfig.Table table = item.table();
            Catalog.Entry entry = item.query() ? null : entries.get(table.name());
            Definition definition = entry == null ? requireNonNull(results.get(item)) : entry.definition();
            boolean named = config.tables().stream().anyMatch(one -> one.name().equals(table.name()));
            Shape.fault(table, definition.form(), named).ifPresent(ProblemException::raise);
            if (!table.rules().key().isEmpty() && (entry == null || entry.type().equals("VIEW"))) {
                requireUnique(item);
            }
            Shape shape = new Shape(table, definition.form(), origin, hashKey);
            ResultRows rows = new ResultRows(
                    session,
                    new Decoding(table, definition, source.zeroDates(), charsets),
                    item.from(),
                    entry != null,
                    entry == null ? 0 : entry.rows(),
                    stamp);
            parts.add(new Part(
                    shape.writer(),
                    stamp,
                    rows.estimate(),
                    (meter, delivery) -> read(item, shape, rows, meter, delivery)));
        }
        return parts;
    }

    private void read(Item item, Shape shape, ResultRows rows, SnapshotMeter meter, Delivery delivery)
            throws Exception {
        synchronized (items) {
            try {
                shape.read(rows, publisher, new JsonBuffer(config.maxEventBytes()), meter, delivery);
            } catch (SQLException e) {
                throw readFailed(item, e);
            }
        }
    }

    /** No index vouches for the key of a query or a view, and compaction would keep only one of two rows that share it. */
    private void requireUnique(Item item) throws SQLException {
        List<String> key = item.table().rules().key();
        List<String> columns = key.stream().map(Names::quote).toList();
        // Text that the collation takes for the same still makes two keys on a topic.
        String exactly = columns.stream()
                .map(column -> column + ", CAST(" + column + " AS BINARY)")
                .collect(Collectors.joining(", "));
        session.deadline(ResultRows.SILENCE_DEADLINE);
        try (Statement statement = session.statement()) {
            if (statement
                    .executeQuery("SELECT 1 FROM " + item.from() + " GROUP BY " + exactly
                            + " HAVING COUNT(*) > 1 OR MAX(" + String.join(" IS NULL OR ", columns)
                            + " IS NULL) LIMIT 1")
                    .next()) {
                throw Original.keyNotUnique(item.table().name(), key);
            }
        } catch (SQLException e) {
            throw readFailed(item, e);
        }
    }

    private static ProblemException readFailed(Item item, SQLException failure) throws SQLException {
        if (!item.query() || MySqlProblems.isUnreachable(failure)) {
            throw failure;
        }
        // The server's message can quote a value that is masked.
        return new ProblemException(Problem.blocked(
                "QueryFailed",
                "Reading " + item.table().name() + " fails with error " + failure.getErrorCode()
                        + ". Run its query by hand to see why."));
    }

    private Definition describe(Item item) throws SQLException {
        try (Statement statement = session.statement()) {
            ResultSetMetaData result = statement
                    .executeQuery("SELECT * FROM " + item.from() + " LIMIT 0")
                    .getMetaData();
            List<Column> columns = new ArrayList<>();
            for (int i = 1; i <= result.getColumnCount(); i++) {
                String type = result.getColumnTypeName(i);
                // A computed decimal can have more digits than its type says.
                int length = type.equals("BIT") ? result.getPrecision(i) : 0;
                columns.add(Column.of(
                        source.flavor(), result.getColumnLabel(i), type, length, 0, Charsets.UTF8, List.of()));
            }
            return new Definition(columns, List.of(), Charsets.UTF8);
        } catch (SQLException e) {
            if (item.query() && !MySqlProblems.isUnreachable(e) && !MySqlProblems.isDenied(e)) {
                throw invalid(
                        item.table().name(),
                        " " + requireNonNull(MySqlProblems.explain(e)).message());
            }
            throw e;
        }
    }

    private static ProblemException invalid(TableName table, String more) {
        return new ProblemException(Problem.blocked(
                "QueryInvalid", "The query of " + table + " must be one valid SELECT that writes nothing." + more));
    }
}
