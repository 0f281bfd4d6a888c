package dev.continuo.worker.redis.sink;

import static java.util.Objects.requireNonNull;

import dev.continuo.protocol.Problem;
import dev.continuo.worker.redis.Link;
import dev.continuo.worker.redis.Reply;
import dev.continuo.worker.runtime.ProblemException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import redis.clients.jedis.exceptions.JedisDataException;

/** Commits with WATCH, MULTI and EXEC. */
final class MultiExec implements Committer {
    private static final byte[][] EXEC = Op.command("EXEC");

    @Override
    public Supplier<Result> send(Link link, Step step) {
        Object[] keys = step.guards().stream().map(Step.Guard::key).toArray();
        List<Reply> watched = link.pipeline(List.of(with("WATCH", keys), with("MGET", keys), List.of("MULTI")));
        if (watched.stream().anyMatch(Reply::failed)) {
            // What follows would run unguarded.
            leave(link);
            watched.forEach(Reply::checked);
        }
        List<Reply> values = watched.get(1).items();
        for (int i = 0; i < keys.length; i++) {
            String found = values.get(i).isNil() ? "" : values.get(i).text();
            Step.Guard guard = step.guards().get(i);
            if (!found.equals(guard.expected())) {
                leave(link).checked();
                return () -> new Refused(guard, found);
            }
        }
        List<byte[][]> commands = step.commands();
        commands.forEach(link::send);
        link.send(EXEC);
        Supplier<List<Reply>> replies = link.expect(commands.size() + 1);
        return () -> result(link, step, replies.get());
    }

    /** An empty transaction ends MULTI and the watch, and takes no right that a write does not. */
    private static Reply leave(Link link) {
        return link.ask(List.of("EXEC"));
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
                if (!step.ops().isEmpty() && !(send(link, step.undone()).get() instanceof Done)) {
                    throw new ProblemException(
                            Problem.transientFault(
                                    "DatabaseError",
                                    "A command failed inside EXEC with " + Reply.code(error)
                                            + ", and another replica has gone on"
                                            + " past it. Redis may lack that change. Create a CdcVerification with mend: true."));
                }
                throw error;
            }
        }
        return new Done();
    }

    private static List<Object> with(String command, Object[] keys) {
        return Stream.concat(Stream.of(command), Stream.of(keys)).toList();
    }
}
