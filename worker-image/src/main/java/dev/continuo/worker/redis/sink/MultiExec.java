package dev.continuo.worker.redis.sink;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.redis.Link;
import dev.continuo.worker.redis.Reply;
import dev.continuo.worker.runtime.ProblemException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/** Commits with WATCH, MULTI and EXEC. */
final class MultiExec implements Committer {
    private static final byte[][] MULTI = Op.command("MULTI");
    private static final byte[][] EXEC = Op.command("EXEC");

    private @Nullable Staged staged;

    /** @param opening the replies to WATCH, MGET and MULTI */
    private record Staged(Link link, Step step, Supplier<List<Reply>> opening, Supplier<List<Reply>> queued) {}

    @Override
    public void stage(Link link, Step step) {
        Supplier<List<Reply>> opening = open(link, step);
        staged = new Staged(link, step, opening, queue(link, step));
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Comparing the ops would cost as much as sending them.
    public Supplier<Result> send(Link link, Step step) {
        Staged ready = staged;
        if (ready != null && ready.step() == step && holds(step, ready.opening().get())) {
            staged = null;
            return execute(link, step, ready.queued());
        }
        withdraw();
        List<Reply> opening = open(link, step).get();
        if (holds(step, opening)) {
            return execute(link, step, queue(link, step));
        }
        // An empty transaction ends MULTI and the watch.
        Reply left = link.ask(List.of("EXEC"));
        opening.forEach(Reply::checked);
        left.checked();
        Refused refused = refusal(step, opening.get(1)).orElseThrow();
        return () -> refused;
    }

    @Override
    public void withdraw() {
        Staged waiting = staged;
        staged = null;
        if (waiting != null) {
            try {
                discard(waiting);
            } catch (JedisConnectionException lost) {
                // That ends the transaction too, and fails the link's next use.
            }
        }
    }

    private static void discard(Staged waiting) {
        List<Reply> opening = waiting.opening().get();
        Reply values = opening.get(1);
        Reply multi = opening.get(2);
        // Only a right that was revoked since the last write fails MULTI. The ops have then run, and the offsets have
        // not moved.
        if (multi.failed()
                && (values.failed() || refusal(waiting.step(), values).isPresent())) {
            throw new ProblemException(Problem.transientFault(
                    "DatabaseError",
                    "Redis refused MULTI, and ran a write outside its guard."
                            + " It may have older values now. Create a CdcVerification with mend: true."));
        }
        multi.checked();
        Reply discarded = waiting.link().ask(List.of("DISCARD"));
        // A refused command dooms its transaction. An undo may be waiting for the link.
        if (discarded.failed() && !waiting.link().ask(List.of("EXEC")).failedWith("EXECABORT")) {
            discarded.checked();
        }
    }

    private static Supplier<List<Reply>> open(Link link, Step step) {
        Object[] keys = step.guards().stream().map(Step.Guard::key).toArray();
        link.send(with("WATCH", keys));
        link.send(with("MGET", keys));
        link.send(MULTI);
        return link.expect(3);
    }

    private static boolean holds(Step step, List<Reply> opening) {
        return opening.stream().noneMatch(Reply::failed)
                && refusal(step, opening.get(1)).isEmpty();
    }

    private static Optional<Refused> refusal(Step step, Reply values) {
        List<Reply> items = values.items();
        for (int i = 0; i < items.size(); i++) {
            String found = items.get(i).isNil() ? "" : items.get(i).text();
            Step.Guard guard = step.guards().get(i);
            if (!found.equals(guard.expected())) {
                return Optional.of(new Refused(guard, found));
            }
        }
        return Optional.empty();
    }

    private static Supplier<List<Reply>> queue(Link link, Step step) {
        List<byte[][]> commands = step.opCommands();
        commands.forEach(link::send);
        return link.expect(commands.size());
    }

    private Supplier<Result> execute(Link link, Step step, Supplier<List<Reply>> queued) {
        List<byte[][]> moves = step.guardCommands();
        moves.forEach(link::send);
        link.send(EXEC);
        Supplier<List<Reply>> last = link.expect(moves.size() + 1);
        return () -> {
            List<Reply> replies = last.get();
            queued.get().forEach(Reply::checked);
            return result(link, step, replies);
        };
    }

    private Result result(Link link, Step step, List<Reply> replies) {
        replies.forEach(Reply::checked);
        Reply exec = replies.get(replies.size() - 1);
        if (exec.isNil()) {
            return new Raced();
        }
        for (Object reply : (List<?>) requireNonNull(exec.value())) {
            if (reply instanceof JedisDataException error) {
                // EXEC goes on past an error, so the offsets have moved over a change that is missing.
                if (!step.ops().isEmpty() && !undo(link, step)) {
                    throw new ProblemException(
                            Problem.transientFault(
                                    "DatabaseError",
                                    "A command failed inside EXEC with " + Reply.code(error)
                                            + ", and the offset could not be"
                                            + " taken back. Redis may lack that change. Create a CdcVerification with mend: true."));
                }
                throw error;
            }
        }
        return new Done();
    }

    /** It fails where another replica has gone on, or Redis does not take it. */
    private boolean undo(Link link, Step step) {
        try {
            return send(link, step.undone()).get() instanceof Done;
        } catch (JedisException refusedOrLost) {
            return false;
        }
    }

    private static List<Object> with(String command, Object[] keys) {
        return Stream.concat(Stream.of(command), Stream.of(keys)).toList();
    }
}
