package dev.continuo.worker.sink;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Outcome.Phase;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.SinkConfig;
import dev.continuo.protocol.WorkerConfig;
import dev.continuo.worker.event.TableSchema;
import dev.continuo.worker.runtime.ProblemException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One request, as this replica knows it. After a failure it goes on with the table that was not finished. */
final class Verification {
    private static final int MAX_FAILURES = 5;
    private static final int MOST_NOTES = 10;

    private final Requests.Verification request;
    private final List<TableVerification.Result> results = new ArrayList<>();
    private final List<String> skipped = new ArrayList<>();
    private int failures;
    private volatile @Nullable Outcome outcome;

    Verification(Requests.Verification request) {
        this.request = request;
    }

    String name() {
        return request.name();
    }

    @Nullable
    Outcome outcome() {
        return outcome;
    }

    void show(@Nullable Outcome next) {
        outcome = next;
    }

    boolean finished() {
        Outcome now = outcome;
        return now != null && now.phase().isFinal();
    }

    /** Answers the final outcome, which the caller stores before it is shown. */
    Outcome run(WorkerConfig config, SinkConfig sink, Destination.Driver driver, Audit audit, BooleanSupplier wanted)
            throws Exception {
        Runnable requireWanted = () -> {
            if (!wanted.getAsBoolean()) {
                throw new CancellationException();
            }
        };
        try (Brokers brokers = new Brokers(config.kafka());
                Consumers consumers =
                        Consumers.forScans(config.kafka(), config.id().sinkGroup())) {
            Schemas schemas = new Schemas(consumers.schemas(), sink.schemaTopic());
            for (SinkConfig.Table table : sink.tables()
                    .subList(results.size() + skipped.size(), sink.tables().size())) {
                requireWanted.run();
                SchemaHistory history = schemas.latest(brokers, table.topic());
                TableSchema shape = history.current()
                        .orElseThrow(() -> new ProblemException(Problem.blocked(
                                "TableNotReady", "The source has not described " + table.topic() + " yet.")));
                Mode mode = Mode.of(sink.writing(), shape);
                if (mode.append() || driver.appends(table.topic())) {
                    skipped.add(table.target() + " was not compared, since "
                            + (shape.key().isEmpty() ? "it has no key" : "the sink appends")
                            + ": its topic is no image of its rows.");
                    continue;
                }
                Topic topic =
                        requireNonNull(brokers.describe(List.of(table.topic())).get(table.topic()));
                Comparison comparison = audit.compare(topic, history);
                TopicScan scan = new TopicScan(consumers, schemas, topic, shape, records -> {
                    requireWanted.run();
                    show(of(Phase.Running, "Comparing", table.target() + ": " + records + " records read."));
                });
                results.add(new TableVerification(
                                brokers, topic, scan, comparison, mode, driver.remedies(sink.writing()), requireWanted)
                        .run(request));
                failures = 0;
            }
        } catch (UnverifiableException e) {
            return of(Phase.Failed, e.reason(), String.valueOf(e.getMessage()));
        }
        return results.isEmpty() && !skipped.isEmpty() ? of(Phase.Failed, "NotVerifiable", some(skipped)) : complete();
    }

    /** For a destination that cannot be read back. Every replica finds the same, so nothing is stored. */
    void skip() {
        show(of(
                Phase.Complete,
                Outcome.NOT_COMPARED,
                "Not compared, since this kind of destination cannot be read back."));
    }

    /** Each try reads a whole topic, so a fault that keeps coming back ends the verification. */
    @Nullable
    Outcome giveUpAfter(Problem problem) {
        return problem.kind() == Problem.Kind.Transient && ++failures >= MAX_FAILURES
                ? of(Phase.Failed, problem.reason(), "Gave up after " + failures + " tries. " + problem.message())
                : null;
    }

    void heldBy(Problem problem) {
        show(Outcome.held(Outcome.Kind.Verification, name(), problem).withTables(tables(results)));
    }

    private Outcome complete() {
        List<Outcome.Table> tables = tables(results);
        long differences = tables.stream().mapToLong(Outcome.Table::differences).sum();
        long unmended =
                results.stream().mapToLong(TableVerification.Result::unmended).sum();
        String reason = differences == 0 ? "Equal" : unmended == 0 ? "Mended" : "DifferencesFound";
        List<String> sentences = new ArrayList<>();
        sentences.add("Rows compared: "
                + tables.stream().mapToLong(Outcome.Table::rowsRead).sum() + ". Differences: " + differences + ".");
        if (unmended > 0) {
            sentences.add(
                    request.mend()
                            ? "Not mended: " + unmended
                                    + ". Their records are unreadable or dead letters, or the table ignored the write."
                            : "To remove them, create a CdcVerification with mend: true.");
        }
        List<String> behind = results.stream()
                .map(TableVerification.Result::behind)
                .filter(Objects::nonNull)
                .toList();
        if (!behind.isEmpty()) {
            sentences.add(some(behind));
        }
        List<String> unchecked = new ArrayList<>(skipped);
        results.stream()
                .map(TableVerification.Result::unchecked)
                .filter(Objects::nonNull)
                .forEach(unchecked::add);
        return Outcome.of(
                        Outcome.Kind.Verification, request.name(), Phase.Complete, reason, String.join(" ", sentences))
                .withTables(tables)
                .checkedBut(bounded(unchecked));
    }

    private static String some(List<String> notes) {
        return String.join(" ", bounded(notes));
    }

    private static List<String> bounded(List<String> notes) {
        if (notes.size() <= MOST_NOTES) {
            return notes;
        }
        List<String> shown = new ArrayList<>(notes.subList(0, MOST_NOTES));
        shown.add("Notes like these: " + (notes.size() - MOST_NOTES) + " more.");
        return shown;
    }

    private Outcome of(Phase phase, String reason, String message) {
        return Outcome.of(Outcome.Kind.Verification, name(), phase, reason, message)
                .withTables(tables(results));
    }

    private static List<Outcome.Table> tables(List<TableVerification.Result> results) {
        return results.stream().map(TableVerification.Result::table).toList();
    }
}
