package dev.continuo.worker.redis.sink;

import dev.continuo.worker.redis.Link;
import dev.continuo.worker.redis.Reply;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import redis.clients.jedis.exceptions.JedisDataException;

/** Commits with a Lua script, which unlike MULTI may write to all of a shard's slots. */
final class Script implements Committer {
    // The arguments are the guards' values, and then each command as its length and its parts. The right to each
    // command and its key is checked first, or each try would add a list's entry again before it fails.
    private static final String SOURCE = """
            #!lua flags=allow-cross-slot-keys
            for i = 1, #KEYS do
              local found = redis.call('GET', KEYS[i]) or ''
              if found ~= ARGV[i] then return {'refused', i - 1, found} end
            end
            local args, last, allowed = ARGV, #ARGV, redis.acl_check_cmd
            local at = #KEYS + 1
            while at <= last do
              local to = at + args[at]
              if not allowed(unpack(args, at + 1, to)) then
                return redis.error_reply('NOPERM The user may not run ' .. args[at + 1] .. ' on a key of the sink')
              end
              at = to + 1
            end
            local try, done = redis.pcall, 0
            at = #KEYS + 1
            while at <= last do
              local to = at + args[at]
              local reply = try(unpack(args, at + 1, to))
              if type(reply) == 'table' and reply.err then return {'stopped', done, reply.err} end
              at, done = to + 1, done + 1
            end
            return {}
            """;

    @Override
    public Supplier<Result> send(Link link, Step step) {
        List<Object> parts =
                new ArrayList<>(List.of("EVAL", SOURCE, step.guards().size()));
        step.guards().forEach(guard -> parts.add(guard.key()));
        step.guards().forEach(guard -> parts.add(guard.expected()));
        for (byte[][] command : step.commands()) {
            parts.add(command.length);
            Collections.addAll(parts, (Object[]) command);
        }
        link.send(Op.command(parts.toArray()));
        Supplier<List<Reply>> replies = link.expect(1);
        return () -> result(step, replies.get().get(0).items());
    }

    private static Result result(Step step, List<Reply> reply) {
        if (reply.isEmpty()) {
            return new Done();
        }
        int index = (int) reply.get(1).number();
        String text = reply.get(2).text();
        if (reply.get(0).text().equals("refused")) {
            return new Refused(step.guards().get(index), text);
        }
        for (int op = 0; op < step.ops().size(); op++) {
            index -= step.ops().get(op).commands().size();
            if (index < 0) {
                return new Stopped(op, text);
            }
        }
        throw new JedisDataException(text);
    }
}
