package dev.continuo.worker.capture;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Outcome;
import dev.continuo.protocol.Outcome.Kind;
import dev.continuo.protocol.Outcome.Phase;
import dev.continuo.protocol.Problem;
import dev.continuo.protocol.Requests;
import dev.continuo.protocol.TableName;
import dev.continuo.worker.capture.Handover.Found;
import dev.continuo.worker.capture.Handover.Step;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.runtime.Restart;
import dev.continuo.worker.source.CheckpointLog;
import dev.continuo.worker.source.Upgrades;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Carries out a {@link Handover}. A position in these logs survives an upgrade in place, so nothing is dropped and the stream
 * stays up. Another server is not read until the user says that it has all the data, and is then compared.
 */
final class Upgrader {
    private static final Duration TICK = Duration.ofMillis(300);

    private final Context context;
    private final Checkpoint checkpoint;
    private final Database database;
    private @Nullable Predicate<Position> mark;
    /** It holds for the whole attempt, which has one server. */
    private Found found = Found.Same;

    Upgrader(Context context) {
        this.context = context;
        this.checkpoint = context.checkpoint();
        this.database = context.database();
    }

    static boolean isResuming(Checkpoint checkpoint) {
        Handover handover = checkpoint.handover();
        return handover != null && handover.step() == Step.Resuming;
    }

    /** The steps that must not wait for a stream. It throws while another server waits for {@code resume}. */
    void beforeStreaming() throws Exception {
        Handover before = checkpoint.handover();
        if (before != null && before.step() == Step.Drained) {
            found = before.recognise(
                    database.server(),
                    database.guard(requireNonNull(checkpoint.position())).isEmpty());
        }
        Handover handover = advance();
        if (handover != null && handover.step() == Step.Drained && found == Found.Another) {
            String message = "Another server answers. Set resume: true once it has all the data.";
            show(handover, Phase.Drained, "WaitingForResume", message);
            context.health().undecided();
            throw new ProblemException(Upgrades.drained(handover.name(), message));
        }
    }

    void whileStreaming(Continuity continuity) throws Exception {
        while (true) {
            Handover handover = advance();
            boolean settled = context.names().stream().noneMatch(continuity::needsComparing);
            if (handover == null) {
                Optional<Requests.Upgrade> next = Upgrades.next(context);
                if (next.isPresent()) {
                    begin(next.get(), settled);
                }
            } else if (handover.step() == Step.Draining) {
                drain(handover, settled);
            } else if (handover.step() == Step.Drained) {
                show(
                        handover,
                        Phase.Drained,
                        "Drained",
                        "Every change is in Kafka. Upgrade the database now, and change the source's hosts if its address moves.");
            } else if (settled) {
                save(handover.ending(Phase.Complete));
            } else {
                show(handover, Phase.Drained, "Comparing", "Comparing the new server's tables with the topics.");
            }
            Thread.sleep(TICK.toMillis());
        }
    }

    /** Takes the steps that depend only on the request, the clock and the server, and answers with what is still under way. */
    private @Nullable Handover advance() throws Exception {
        Handover handover = checkpoint.handover();
        if (handover == null) {
            return null;
        }
        Requests.Upgrade request = context.pending().upgrades().stream()
                .filter(one -> one.name().equals(handover.name()))
                .findFirst()
                .orElse(null);
        Handover next = handover.next(request, found, System.currentTimeMillis());
        if (!next.equals(handover)) {
            if (handover.step() == Step.Drained && found == Found.Another) {
                // A restore can carry the log's position over without carrying every row.
                for (TableName table : checkpoint.lineage().names()) {
                    checkpoint.doubt(table);
                }
            }
            save(next);
        }
        if (next.step() != Step.Lifting) {
            return next;
        }
        Fence fence = database.fence();
        if (next.fenced() && fence != null) {
            fence.lift();
        }
        context.outcomes().finish(outcome(next), Map.of(Handover.KEY, next.at(Step.Over)));
        throw new Restart("the hand-over has ended");
    }

    private void begin(Requests.Upgrade request, boolean settled) throws Exception {
        boolean fenced = request.fence() == Requests.Fence.Triggers;
        if (Upgrades.mayBegin(context, request, settled, this::fenceFaults)) {
            long deadline = System.currentTimeMillis() + request.drainTimeoutSeconds() * 1000;
            save(new Handover(
                    CheckpointLog.VERSION,
                    request.name(),
                    fenced,
                    Step.Draining,
                    deadline,
                    database.server(),
                    Phase.Complete));
        }
    }

    private List<Problem> fenceFaults() throws Exception {
        Fence fence = database.fence();
        return fence == null
                ? List.of(Problem.blocked("FenceUnsupported", "This database has no triggers. Use fence: None."))
                : fence.preflight(context.names());
    }

    private void drain(Handover handover, boolean settled) throws Exception {
        if (mark == null) {
            show(handover, Phase.Running, "Draining", "Waiting for open writers. Do not upgrade yet.");
            String message = Upgrades.fenceMessage(context.id(), handover.name());
            if (!handover.fenced() || requireNonNull(database.fence()).raise(context.names(), message)) {
                mark = database.mark();
                show(handover, Phase.Running, "Draining", "Sending the last changes. Do not upgrade yet.");
            }
        } else if (settled && mark.test(requireNonNull(checkpoint.position()))) {
            save(handover.drainedOn(database.server()));
        }
    }

    private static Outcome outcome(Handover ended) {
        return switch (ended.ending()) {
            case Failed -> Upgrades.drainTimedOut(ended.name());
            case Aborted -> Outcome.of(Kind.Upgrade, ended.name(), Phase.Aborted, "Aborted", "Writes are allowed.");
            default ->
                Outcome.of(
                        Kind.Upgrade,
                        ended.name(),
                        Phase.Complete,
                        "Complete",
                        "The source streams, and writes are allowed.");
        };
    }

    private void save(Handover next) throws InterruptedException {
        checkpoint.save(Map.of(Handover.KEY, next));
    }

    private void show(Handover handover, Phase phase, String reason, String message) {
        Fence fence = database.fence();
        context.outcomes()
                .show(Outcome.of(Kind.Upgrade, handover.name(), phase, reason, message)
                        .withSql(handover.fenced() && fence != null ? fence.liftSql(context.names()) : List.of()));
    }
}
