package dev.continuo.worker.amqp;

import dev.continuo.worker.runtime.ProblemException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.client.Sender;
import org.apache.qpid.protonj2.client.Tracker;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.apache.qpid.protonj2.client.exceptions.ClientLinkRemotelyClosedException;
import org.apache.qpid.protonj2.client.exceptions.ClientSendTimedOutException;
import org.jspecify.annotations.Nullable;

/**
 * Sends one batch's messages, many at a time, and learns the fate of each. A key's next message leaves only once the
 * broker has accepted the one before. So no refusal, crash or second replica can make a later one arrive first.
 */
final class Flight {
    private static final int MOST_UNSETTLED = 500;
    private static final int MOST_TRIES = 4;
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);
    private static final Duration OUTCOME_DEADLINE = Duration.ofSeconds(30);

    /** Credit can trickle for any time, and the group drops a replica that does not poll. */
    private static final Duration BATCH_DEADLINE = Duration.ofSeconds(60);

    /** @param verdict {@link Verdict.Bad} or {@link Verdict.Wait} */
    record Failure(Outgoing message, Verdict verdict) {}

    private record Sent(Outgoing message, Tracker tracker, int tries, long atNanos) {}

    private final Broker broker;
    private final Runnable requireHeld;
    private final Predicate<String> starved;
    private final Consumer<Outgoing> accepted;
    private final Deque<Sent> unsettled = new ArrayDeque<>();
    private final Set<Outgoing.Key> busy = new HashSet<>();
    private final long startNanos = System.nanoTime();
    private @Nullable Failure failure;

    /** @param starved the addresses whose credit is not waited for, since that would hold up the other tables */
    Flight(Broker broker, Runnable requireHeld, Predicate<String> starved, Consumer<Outgoing> accepted) {
        this.broker = broker;
        this.requireHeld = requireHeld;
        this.starved = starved;
        this.accepted = accepted;
    }

    /** Sends nothing more after the first failure. Without one, the broker has accepted every message. */
    Optional<Failure> run(List<Outgoing> messages) throws InterruptedException {
        try {
            for (Outgoing message : messages) {
                while (failure == null && mustSettleBefore(message)) {
                    settleOldest();
                }
                if (System.nanoTime() - startNanos > BATCH_DEADLINE.toNanos()) {
                    fail(message, Verdict.noCredit(message.address()));
                }
                send(message, 1);
            }
            settleAll();
        } catch (ClientException e) {
            throw new ProblemException(broker.problems().lost(e));
        }
        return Optional.ofNullable(failure);
    }

    /** An answer that is there is read first: it may be a refusal, which explains the lack of credit that follows it. */
    private boolean mustSettleBefore(Outgoing message) {
        return unsettled.size() >= MOST_UNSETTLED
                || busy.contains(message.key())
                || (!unsettled.isEmpty() && unsettled.element().tracker().remoteSettled());
    }

    private void send(Outgoing message, int tries) throws ClientException, InterruptedException {
        if (failure != null) {
            return;
        }
        requireHeld.run();
        try {
            Sender link = broker.link(message.address());
            Tracker tracker = link.trySend(message.message());
            if (tracker == null) {
                // An answer on its way may be a refusal, after which no credit comes.
                settleAll();
                if (failure != null) {
                    return;
                }
                requireHeld.run();
                tracker = starved.test(message.address())
                        ? link.trySend(message.message())
                        : link.send(message.message());
            }
            if (tracker == null) {
                fail(message, Verdict.noCredit(message.address()));
                return;
            }
            unsettled.add(new Sent(message, tracker, tries, System.nanoTime()));
            Optional.ofNullable(message.key()).ifPresent(busy::add);
        } catch (ClientSendTimedOutException e) {
            fail(message, Verdict.noCredit(message.address()));
        } catch (ClientLinkRemotelyClosedException e) {
            linkClosed(message, e);
        }
    }

    private void settleAll() throws ClientException, InterruptedException {
        while (!unsettled.isEmpty()) {
            settleOldest();
        }
    }

    private void settleOldest() throws ClientException, InterruptedException {
        Sent sent = unsettled.remove();
        Outgoing message = sent.message();
        busy.remove(message.key());
        try {
            sent.tracker().awaitSettlement(OUTCOME_DEADLINE.toSeconds(), TimeUnit.SECONDS);
        } catch (ClientLinkRemotelyClosedException e) {
            linkClosed(message, e);
            return;
        }
        Verdict verdict = Verdict.of(message.address(), sent.tracker().remoteState());
        if (verdict instanceof Verdict.Accepted) {
            accepted.accept(message);
        } else if (!(verdict instanceof Verdict.Again)) {
            fail(message, verdict);
        } else if (sent.tries() == MOST_TRIES) {
            fail(message, Verdict.keepsDeclining(message.address()));
        } else if (failure == null) {
            // Counted from its sending, so that a whole window of released messages shares one pause.
            TimeUnit.NANOSECONDS.sleep(sent.atNanos() + RETRY_PAUSE.toNanos() * sent.tries() - System.nanoTime());
            send(message, sent.tries() + 1);
        }
    }

    /** A closed link does not say which message it means. If any is too large, the largest is. */
    private void linkClosed(Outgoing message, ClientLinkRemotelyClosedException closed) {
        broker.forget(message.address());
        Outgoing largest = Stream.concat(unsettled.stream().map(Sent::message), Stream.of(message))
                .filter(other -> other.address().equals(message.address()))
                .max(Comparator.comparingInt(other -> other.change().bytes()))
                .orElse(message);
        fail(largest, Verdict.ofClosedLink(message.address(), AmqpProblems.condition(closed)));
    }

    private void fail(Outgoing message, Verdict verdict) {
        if (failure == null) {
            failure = new Failure(message, verdict);
        }
    }
}
