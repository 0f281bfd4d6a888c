package dev.continuo.worker.amqp;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.runtime.ProblemException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.apache.qpid.protonj2.client.exceptions.ClientLinkRemotelyClosedException;

/**
 * Remembers what the broker has answered. A batch that fails comes again in halves, and a halted partition again and
 * again; neither then repeats an accepted message, or waits twice for the same answer.
 */
final class Outbox {
    /** Longer than the halving takes. */
    private static final Duration REST = Duration.ofSeconds(1);

    private static final Duration FIRST_RENEWAL_PAUSE = Duration.ofSeconds(5);
    private static final Duration LONGEST_RENEWAL_PAUSE = Duration.ofSeconds(60);

    private record Trouble(Problem problem, long atNanos) {}

    private record Renewal(long atNanos, long pauseNanos) {}

    private final Broker broker;
    private final Set<Outgoing.Place> accepted = new HashSet<>();
    private final Set<Outgoing.Place> suspects = new HashSet<>();
    private final Map<String, Trouble> troubles = new HashMap<>();
    private final Map<String, Renewal> renewals = new HashMap<>();

    Outbox(Broker broker) {
        this.broker = broker;
    }

    /** Shows a missing address or right before there is a change to send. */
    void reach(String address) {
        try {
            broker.link(address);
        } catch (ClientLinkRemotelyClosedException e) {
            if (Verdict.ofClosedLink(address, AmqpProblems.condition(e)) instanceof Verdict.Wait wait) {
                // No message was sent, so the broker's words quote none.
                throw new ProblemException(Problem.blocked(
                        wait.problem().reason(), wait.problem().message() + " It said: " + AmqpProblems.sentence(e)));
            }
        } catch (ClientException e) {
            throw new ProblemException(broker.problems().lost(e));
        }
    }

    /**
     * Returns once the broker has accepted all.
     *
     * @param requireHeld runs before each message
     * @throws RejectedException where a message is at fault. From then on, that one is sent only alone.
     */
    void send(List<Outgoing> messages, Runnable requireHeld) throws InterruptedException {
        List<Outgoing> due = messages.stream()
                .filter(message -> !accepted.contains(message.place()))
                .toList();
        for (Outgoing message : due) {
            Trouble trouble = troubles.get(message.address());
            if (trouble != null && System.nanoTime() - trouble.atNanos() < REST.toNanos()) {
                throw new ProblemException(trouble.problem());
            }
            if (due.size() > 1 && suspects.contains(message.place())) {
                throw new RejectedException(null, "the broker refused a message of its batch");
            }
        }
        Flight.Failure failure = new Flight(broker, requireHeld, this::isStarved, this::noteAccepted)
                .run(due)
                .orElse(null);
        if (failure == null) {
            return;
        }
        if (failure.verdict() instanceof Verdict.Wait wait) {
            troubles.put(failure.message().address(), new Trouble(wait.problem(), System.nanoTime()));
            if (isStarved(failure.message().address())) {
                renewLink(failure.message().address());
            }
            throw new ProblemException(wait.problem());
        }
        suspects.add(failure.message().place());
        throw new RejectedException(null, ((Verdict.Bad) failure.verdict()).why());
    }

    /**
     * A link that Artemis has drained at a full address can stay without credit once there is room. The new one is opened
     * at once, so that its credit is there at the next try.
     */
    private void renewLink(String address) {
        Renewal last = renewals.get(address);
        long now = System.nanoTime();
        if (last != null && now - last.atNanos() < last.pauseNanos()) {
            return;
        }
        long pause = last == null ? FIRST_RENEWAL_PAUSE.toNanos() : 2 * last.pauseNanos();
        renewals.put(address, new Renewal(now, Math.min(pause, LONGEST_RENEWAL_PAUSE.toNanos())));
        broker.closeLink(address);
        reach(address);
    }

    private boolean isStarved(String address) {
        Trouble trouble = troubles.get(address);
        return trouble != null
                && Verdict.WITHOUT_ROOM.contains(trouble.problem().reason());
    }

    private void noteAccepted(Outgoing message) {
        accepted.add(message.place());
        troubles.remove(message.address());
        renewals.remove(message.address());
    }

    void forget(Predicate<Outgoing.Place> passed) {
        accepted.removeIf(passed);
        suspects.removeIf(passed);
    }
}
