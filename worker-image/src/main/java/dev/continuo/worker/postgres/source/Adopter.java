package dev.continuo.worker.postgres.source;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Adoption;
import dev.continuo.protocol.DebeziumOptions;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.SourceConfig;
import dev.continuo.protocol.TableName;
import dev.continuo.protocol.Topics;
import dev.continuo.worker.postgres.Sql;
import dev.continuo.worker.postgres.source.pgoutput.Replay;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.source.TopicGuard;
import dev.continuo.worker.source.Words;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a source's first checkpoint from a stopped connector's offsets. Until its one commit it changes nothing in the
 * database or on the topics, so the connector can always be resumed.
 */
final class Adopter {
    private static final Logger LOG = LoggerFactory.getLogger(Adopter.class);

    // A row that is old enough for its ID to have wrapped around has a negative age.
    private static final String REPUBLISHED = """
            SELECT EXISTS (SELECT FROM (
                SELECT xmin FROM pg_publication WHERE pubname = ? UNION ALL
                SELECT xmin FROM (SELECT oid, xmin FROM pg_publication_rel %s) member WHERE oid::bigint = ANY (?)) made
              WHERE age(xmin) >= 0 AND age(xmin) < age(?::text::xid))
            """;
    private static final int FIRST_VERSION_BY_SCHEMA = 15;

    private final Context context;
    private final SourceConfig source;
    private final SourceConfig.Postgres config;
    private final Provisioner provisioner;

    Adopter(Context context, Provisioner provisioner) {
        this.context = context;
        this.source = context.source();
        this.config = source.postgres();
        this.provisioner = provisioner;
    }

    /** A written schema topic shows that the offsets were used, even where the checkpoint is lost. */
    static boolean isDue(Context context, TopicGuard.Findings topics) {
        return context.source().adopts()
                && context.checkpoint().position() == null
                && topics.empty().contains(Topics.forSchemas(context.source().topicPrefix()));
    }

    /** Leaves the sign that {@link #isDue} looks for. Kafka Connect's format writes no schemas otherwise. */
    static void leaveSign(Outlet outlet) throws Exception {
        Context context = outlet.context();
        if (context.source().adopts()
                && context.kafka()
                        .inspectTopics()
                        .empty()
                        .contains(Topics.forSchemas(context.source().topicPrefix()))) {
            outlet.announce(outlet.tables());
        }
    }

    /** Saves the checkpoint, or answers with the gap that stands in the way. */
    Optional<Problem> adopt(TopicGuard.Findings topics) throws Exception {
        Adoption adoption = requireNonNull(config.adoption());
        if (adoption.fault() != null) {
            throw new ProblemException(Problem.blocked(
                    "OffsetsUnusable", adoption.fault() + " Nothing was taken over. Export and paste them again."));
        }
        // One that joined later would miss its changes until then.
        if (!context.selector().waiting().isEmpty()) {
            throw new ProblemException(Words.waitingFor(context.selector().waiting()));
        }
        CatalogFacts catalog = provisioner.preflightAdoption();
        List<CatalogFacts.Table> written = catalog.tables().stream()
                .filter(table -> !topics.empty().contains(topic(table)))
                .toList();
        checkTopics(written);
        String advice = Unadopted.observe(context.control(), config.publication(), catalog, written)
                .advice();
        Adoption.Offset offset = adoption.offset();
        if (offset == null) {
            throw new ProblemException(Problem.blocked(
                    "OffsetsMissing",
                    "The tables, the publication and the topics can be adopted. Stop the connector, and put its offsets"
                            + " in spec.adopt.offsets." + advice));
        }
        Slot.requireUnread(
                context.control(),
                config.slot(),
                "Stop the connector (a paused one keeps its slot), and then export its offsets.");
        ServerIdentity server = provisioner.identity();
        Seam.Verdict verdict = locate(offset, server, written);
        if (verdict instanceof Seam.Gap gap) {
            return Optional.of(gap.problem());
        }
        save(((Seam.Start) verdict).position(), server, catalog, written, topics);
        if (!advice.isEmpty()) {
            LOG.warn("The connector may have sent tables that were not taken over.{}", advice);
        }
        return Optional.empty();
    }

    private void checkTopics(List<CatalogFacts.Table> written) throws Exception {
        ConnectTopics check =
                new ConnectTopics(source.topicPrefix(), config.connection().database());
        List<Problem> found = new ArrayList<>();
        source.tables().forEach(table -> check.naming(table).ifPresent(found::add));
        if (written.isEmpty()) {
            found.add(ConnectTopics.unusable("No table's topic has ever had a record, so the connector's consumers read"
                    + " others. Check topics.prefix, and give each table its topic if the connector routes events."));
        }
        for (CatalogFacts.Table table : written) {
            check.records(table, topic(table), context.kafka().image(topic(table)))
                    .ifPresent(found::add);
        }
        Words.together(found).ifPresent(ProblemException::raise);
    }

    private Seam.Verdict locate(Adoption.Offset offset, ServerIdentity server, List<CatalogFacts.Table> written)
            throws SQLException, InterruptedException {
        Slot slot = Slot.observe(context.control(), config.slot());
        Optional<Problem> obstacle =
                Seam.obstacle(offset, config.slot(), slot, server.walEnd(), isRepublished(offset, written));
        if (obstacle.isPresent()) {
            return new Seam.Gap(obstacle.get());
        }
        Lsn confirmed = requireNonNull(requireNonNull(slot).confirmed());
        Lsn stop = new Lsn(offset.lsn());
        if (!offset.streamed() || confirmed.equals(stop)) {
            return Seam.locate(offset, config.slot(), confirmed, new Seam.Replayed(null, Seam.Own.Elsewhere));
        }
        Transaction first = first(confirmed, server);
        Seam.Own own = stop.isAfter(confirmed)
                ? findOwn(requireNonNull(offset.xid()), confirmed, stop, server)
                : Seam.Own.Elsewhere;
        return Seam.locate(offset, config.slot(), confirmed, new Seam.Replayed(first, own));
    }

    /** An event's offset has the end of the transaction before its own, and a heartbeat's may have that of its own. */
    private Seam.Own findOwn(long xid, Lsn confirmed, Lsn stop, ServerIdentity server)
            throws SQLException, InterruptedException {
        Transaction next = first(stop, server);
        if (next != null && next.xid() == xid) {
            return Seam.Own.IsNext;
        }
        Slot.release(context.control(), config.slot());
        return Replay.endingAt(context.connections(), source, confirmed, stop)
                .filter(last -> last.xid() == xid)
                .map(last -> Seam.Own.EndsThere)
                .orElse(Seam.Own.Elsewhere);
    }

    private @Nullable Transaction first(Lsn after, ServerIdentity server) throws SQLException, InterruptedException {
        // The server may not have noticed yet that the last look is over.
        Slot.release(context.control(), config.slot());
        return Replay.first(context.connections(), source, after, server.walEnd())
                .orElse(null);
    }

    /** The log is decoded with the publication as it was at each change. Decoderbufs has no use for one. */
    private boolean isRepublished(Adoption.Offset offset, List<CatalogFacts.Table> written) throws SQLException {
        if (offset.xid() == null || source.debezium().plugin().equals(DebeziumOptions.DECODERBUFS)) {
            return false;
        }
        boolean bySchema = context.control().getMetaData().getDatabaseMajorVersion() >= FIRST_VERSION_BY_SCHEMA;
        return Sql.row(
                context.control(),
                REPUBLISHED.formatted(bySchema ? "UNION ALL SELECT oid, xmin FROM pg_publication_namespace" : ""),
                row -> row.getBoolean(1),
                config.publication(),
                written.stream()
                        .mapToLong(table -> requireNonNull(table.membership()))
                        .toArray(),
                offset.xid().toString());
    }

    /** A table whose topic is empty stays unloaded, like one that is added later. */
    private void save(
            Position position,
            ServerIdentity server,
            CatalogFacts catalog,
            List<CatalogFacts.Table> written,
            TopicGuard.Findings topics)
            throws InterruptedException {
        Map<TableName, Layout> layouts =
                written.stream().collect(Collectors.toMap(CatalogFacts.Table::name, CatalogFacts.Table::layout));
        Map<String, Object> entries = new HashMap<>(topics.entry());
        entries.put(Position.KEY, position);
        entries.put(
                Lineage.KEY,
                Lineage.intended(server, config, false)
                        .following(server, catalog, Set.of())
                        .changing(layouts.keySet(), (name, known) -> known.with(layouts.get(name), true, null)));
        entries.put(
                Adopted.KEY,
                Adopted.of(written.stream().map(CatalogFacts.Table::name).toList()));
        context.checkpoint().save(entries);
        LOG.info("Adopted the slot {} at {}, with {} topics", config.slot(), position.lsn(), written.size());
    }

    private String topic(CatalogFacts.Table table) {
        return source.entryFor(table.name()).orElseThrow().topic();
    }
}
