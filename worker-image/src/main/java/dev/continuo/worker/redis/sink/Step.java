package dev.continuo.worker.redis.sink;

import java.util.ArrayList;
import java.util.List;

/** One atomic write to one shard. It happens only if each guard's key holds what is expected. */
record Step(List<Guard> guards, List<Op> ops) {

    /**
     * A string key of the shard's anchor. An empty text stands for no key.
     *
     * @param next what it holds after the step
     * @param waits whether the step waits for it, as for a lock
     */
    record Guard(String key, String expected, String next, boolean waits) {
        static Guard holds(String key, String expected) {
            return moves(key, expected, expected);
        }

        static Guard moves(String key, String expected, String next) {
            return new Guard(key, expected, next, false);
        }

        static Guard unlocked(String key) {
            return new Guard(key, "", "", true);
        }
    }

    /** The guards move last, so that a write that is cut short is made again. */
    List<byte[][]> commands() {
        List<byte[][]> commands = opCommands();
        commands.addAll(guardCommands());
        return commands;
    }

    List<byte[][]> opCommands() {
        List<byte[][]> commands = new ArrayList<>(ops.size() + guards.size());
        ops.forEach(op -> op.commands().forEach(commands::add));
        return commands;
    }

    List<byte[][]> guardCommands() {
        List<byte[][]> commands = new ArrayList<>();
        for (Guard guard : guards) {
            if (!guard.next().equals(guard.expected())) {
                commands.add(
                        guard.next().isEmpty()
                                ? Op.command("DEL", guard.key())
                                : Op.command("SET", guard.key(), guard.next()));
            }
        }
        return commands;
    }

    boolean isIdle() {
        return ops.isEmpty() && guards.stream().allMatch(guard -> guard.next().equals(guard.expected()));
    }

    /** A further write under the same guards, before this step or after it. */
    Step aside(Op op, boolean afterwards) {
        return new Step(
                guards.stream()
                        .map(guard -> {
                            String value = afterwards ? guard.next() : guard.expected();
                            return new Guard(guard.key(), value, value, guard.waits());
                        })
                        .toList(),
                List.of(op));
    }

    /** Takes the guards back to where they stood. */
    Step undone() {
        return new Step(
                guards.stream()
                        .filter(guard -> !guard.waits())
                        .map(guard ->
                                Guard.moves(guard.key(), /* expected= */ guard.next(), /* next= */ guard.expected()))
                        .toList(),
                List.of());
    }
}
