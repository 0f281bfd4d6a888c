package dev.continuo.worker.mysql;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.GapReason;
import dev.continuo.protocol.MySqlSource;
import dev.continuo.protocol.MySqlSource.Flavor;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.ResourceId;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.capture.Changes;
import dev.continuo.worker.capture.Database;
import dev.continuo.worker.capture.Fence;
import dev.continuo.worker.capture.Position;
import dev.continuo.worker.debezium.History;
import dev.continuo.worker.runtime.Attempt;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.runtime.Restart;
import dev.continuo.worker.source.KafkaSession;
import dev.continuo.worker.source.Words;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One attempt's hold on a MySQL or MariaDB server. */
public final class MySqlDatabase implements Database {
    private static final Duration SECOND_LOOK = Duration.ofSeconds(1);
    private static final Duration ACCESS_KEPT = Duration.ofSeconds(30);

    public static final class Driver implements Database.Driver {
        private final ResourceId id;
        private final Scope scope;
        /** The server's last refusal to stream, which the guard then gives as its answer for that place. */
        private volatile @Nullable Refusal refusal;

        public Driver(ResourceId id, SourceConfig config, MySqlSource source) {
            this.id = id;
            this.scope = new Scope(config, source);
        }

        @Override
        public Database connect(Attempt attempt, KafkaSession kafka) throws SQLException {
            return new MySqlDatabase(
                    this, attempt, new History(kafka, scope.config().topicPrefix()));
        }

        @Override
        public @Nullable Problem explain(Throwable failure) {
            return MySqlProblems.explain(failure);
        }
    }

    private record Refusal(String server, Gtids at, Problem gap) {}

    private record Checked(Fitness.Access access, long nanos) {}

    private final Driver driver;
    private final MySqlSource source;
    private final Attempt attempt;
    private final History history;
    private final Connector connector;
    private final Session session;
    private final Log log;
    private final Catalog catalog;
    private final Server server;
    private final ReplicaId replicaId;
    private final Map<TableName, Checked> access = new ConcurrentHashMap<>();
    private final Map<TableName, Definition> described = new ConcurrentHashMap<>();
    private volatile @Nullable Definitions definitions;
    private volatile @Nullable Reader reader;
    private volatile Map.@Nullable Entry<String, Long> lastCreated;
    private long caughtUpMillis;

    private MySqlDatabase(Driver driver, Attempt attempt, History history) throws SQLException {
        this.driver = driver;
        this.source = driver.scope.source();
        this.attempt = attempt;
        this.history = history;
        replicaId = new ReplicaId(driver.id, source.serverId());
        connector = Connector.toPrimary(source);
        session = connector.open(attempt);
        log = new Log(session);
        catalog = new Catalog(session);
        Settings settings = Settings.of(session);
        server = new Server(
                source.flavor().name().toLowerCase(Locale.ROOT),
                source.database(),
                settings.serverId(),
                settings.get("version"));
    }

    @Override
    public Server server() {
        return server;
    }

    @Override
    public List<Problem> preflight() throws SQLException {
        Settings settings = Settings.of(session);
        if (settings.isReadOnly() && !others().isEmpty()) {
            throw new Restart(connector.host() + " is no longer the primary");
        }
        List<Problem> found = new ArrayList<>(Preflight.ofSettings(source.flavor(), settings));
        Preflight.ofGrants(source.flavor(), Grants.of(session)).ifPresent(found::add);
        if (found.isEmpty()) {
            session.execute("USE " + Names.quote(source.database()));
            Preflight.ofFilters(source.database(), log.status(settings)).ifPresent(found::add);
            replicaId.claim(session).ifPresent(found::add);
            // MySQL counts what it leaves out as purged, which the guard sees.
            if (source.flavor() == Flavor.MariaDb
                    && !settings.logsReplicatedChanges()
                    && session.lines("SHOW GLOBAL STATUS LIKE 'Slaves_running'").stream()
                            .anyMatch(line -> line.number(1) > 0)) {
                found.add(Preflight.notLoggingReplicated(source.flavor()));
            }
        }
        return found;
    }

    @Override
    public List<TableName> tables() throws SQLException {
        return catalog.names(source.database());
    }

    @Override
    public Map<TableName, Table> describe(List<SourceConfig.Table> tables) throws SQLException {
        Map<TableName, Catalog.Entry> entries = catalog.some(
                source.database(), tables.stream().map(SourceConfig.Table::name).toList());
        Map<TableName, Table> found = new HashMap<>();
        for (SourceConfig.Table table : tables) {
            Catalog.Entry entry = entries.get(table.name());
            if (entry != null) {
                notice(table.name(), entry.definition());
                Optional<Problem> refusal =
                        Fitness.forStream(table, entry, access(table.name()), source.acceptCascades());
                // No identity is needed, since the binlog shows each DROP and RENAME.
                found.put(table.name(), new Table(entry.definition().form(), "", refusal.orElse(null)));
            }
        }
        return found;
    }

    /** DDL under sql_log_bin=0 can leave rows that still fit the old columns, and mean something else. */
    private void notice(TableName table, Definition now) {
        Definition before = described.put(table, now);
        Reader running = reader;
        if (running != null && before != null && !before.equals(now)) {
            running.suspect(table);
        }
    }

    /** It takes two statements for each table, so the answer is kept for a while, or until DDL comes. */
    private Fitness.Access access(TableName table) throws SQLException {
        Checked known = access.get(table);
        if (known == null || System.nanoTime() - known.nanos() > ACCESS_KEPT.toNanos()) {
            synchronized (session) {
                known = new Checked(Fitness.access(session, table), System.nanoTime());
            }
            access.put(table, known);
        }
        return known.access();
    }

    @Override
    public Optional<Problem> guard(Position position) throws Exception {
        Optional<Problem> gap = checkLog(position);
        if (gap.isPresent()) {
            // A commit or a purge that is under way can look like one.
            Thread.sleep(SECOND_LOOK.toMillis());
            gap = checkLog(position);
        }
        if (gap.isEmpty()) {
            gap = history.loss(position);
        }
        if (gap.isPresent() || definitions != null) {
            return gap;
        }
        definitions = Definitions.load(history, position).orElse(null);
        return definitions != null
                ? Optional.empty()
                : Optional.of(Problem.gap(
                        GapReason.SchemaHistoryLost,
                        "Records are missing from the schema history topic, so the log after " + position.text()
                                + " cannot be read."));
    }

    private Optional<Problem> checkLog(Position position) throws Exception {
        Place place = Place.of(source.flavor(), position);
        Guard.Facts facts = Guard.observe(log, server.id(), place, this::created);
        Reader running = reader;
        Refusal refusal = driver.refusal;
        // A running stream has these from this very server, and needs nothing that it has already read.
        List<Gtids> open = running != null
                ? List.of()
                : position.open().keySet().stream()
                        .map(gtid -> Gtids.parse(source.flavor(), gtid))
                        .toList();
        return Guard.decide(place, open, (running == null ? place : running.place()).gtids(), facts)
                .or(() -> Optional.ofNullable(refusal)
                        .filter(last ->
                                last.server().equals(server.id()) && last.at().equals(place.gtids()))
                        .map(Refusal::gap));
    }

    /** It takes a connection, so the last answer is kept. */
    private long created(String file) throws Exception {
        Map.Entry<String, Long> known = lastCreated;
        if (known == null || !known.getKey().equals(file)) {
            known = Map.entry(file, Binlog.created(connector, file));
            lastCreated = known;
        }
        return known.getValue();
    }

    @Override
    public Position anchor() throws Exception {
        lastCreated = null;
        // DDL after this is read twice at worst, and the catalog then puts the definition right.
        Gtids end = log.end();
        Definitions fresh = Definitions.begin(history, driver.scope.recorded(catalog));
        Log.Offset offset = log.status(Settings.of(session)).end();
        definitions = fresh;
        driver.refusal = null;
        return new Place(end, server.id(), offset, created(offset.file()), System.currentTimeMillis(), fresh.save())
                .position();
    }

    @Override
    public void stream(Position from, List<SourceConfig.Table> tables, Changes changes) throws Exception {
        Place start = Place.of(source.flavor(), from);
        Reader running = new Reader(
                driver.scope, session, inScope(requireNonNull(definitions)), start, tables, changes, access::clear);
        reader = running;
        try {
            Binlog.read(connector, replicaId.number(), start.gtids(), attempt, running);
        } catch (Binlog.Refused e) {
            // Only one that comes before anything is read, since a server that is going down can refuse too.
            if (running.place().gtids().equals(start.gtids())) {
                String message = "The server cannot send its binlog after " + from.text() + ": " + e.getMessage() + ".";
                driver.refusal = new Refusal(server.id(), start.gtids(), Problem.gap(GapReason.LogPurged, message));
            }
            changes.flush();
            throw new ProblemException(
                    Problem.transientFault("BinlogUnreadable", "The binlog cannot be read on: " + e.getMessage()));
        }
    }

    /** Once a switch is on, the history begins again without the other tables, whose DDL is no longer followed. */
    private Definitions inScope(Definitions known) throws ExecutionException, InterruptedException {
        Map<TableName, Definition> kept = new HashMap<>(known.all());
        return kept.keySet().removeIf(table -> !driver.scope.records(table)) ? Definitions.begin(history, kept) : known;
    }

    @Override
    public Predicate<Position> mark() throws SQLException {
        Gtids end = log.end();
        return position -> Place.of(source.flavor(), position).gtids().covers(end);
    }

    @Override
    public Rows read(SourceConfig.Table table, @Nullable String filter, Position handedOver, Attempt reading)
            throws SQLException, InterruptedException {
        return new Scans(connector, session, source).open(table, filter, handedOver, reading);
    }

    @Override
    public boolean readsAtAMoment() {
        return true;
    }

    @Override
    public Optional<String> checkFilter(SourceConfig.Table table, String filter) throws SQLException {
        return new Scans(connector, session, source).checkFilter(table.name(), filter);
    }

    @Override
    public Readings readings(Position position) throws SQLException {
        Place place = Place.of(source.flavor(), position);
        Settings settings = Settings.of(session);
        List<String> warnings = new ArrayList<>(Preflight.warnings(settings, log.status(settings)));
        List<TableName> cascading = access.entrySet().stream()
                .filter(known -> known.getValue().access() == Fitness.Access.Cascades)
                .map(Map.Entry::getKey)
                .sorted(Comparator.comparing(TableName::table))
                .toList();
        if (source.acceptCascades() && !cascading.isEmpty()) {
            warnings.add("A foreign key changes rows of " + Words.several(cascading)
                    + " with no event. Run a CdcVerification with mend regularly.");
        }
        return new Readings(
                Outlook.lagBytes(place, server.id(), log.files()),
                null,
                Outlook.retention(settings.expiry(), behind(place)),
                Outlook.failover(others(), server.id(), place),
                warnings);
    }

    /** An unread transaction is no older than the last one read, or than the last look at which none was unread. */
    private synchronized Duration behind(Place place) throws SQLException {
        long now = System.currentTimeMillis();
        if (place.gtids().covers(log.end())) {
            caughtUpMillis = now;
        }
        return Duration.ofMillis(now - Math.max(caughtUpMillis, place.millis()));
    }

    private List<Connector> others() {
        return Connector.ofEachHost(source).stream()
                .filter(other -> !other.equals(connector))
                .toList();
    }

    @Override
    public Fence fence() {
        return new TriggerFence(connector.as(source.ownerCredentials()), source.database(), driver.id);
    }
}
