package dev.continuo.worker.redis.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The commands that apply one change. They all work on one slot.
 *
 * @param member the row's in a sorted set
 * @param needs what TYPE must say of the key if it exists, where another type would fail a command
 * @param firstOfKey whether it inserts a row that has the key to itself, so that the key is unlikely to exist
 */
@SuppressWarnings("ArrayRecordComponent")
record Op(
        byte[] key,
        byte @Nullable [] member,
        List<byte[][]> commands,
        Effect effect,
        @Nullable String needs,
        boolean firstOfKey) {

    Op(byte[] key, byte @Nullable [] member, List<byte[][]> commands, Effect effect, @Nullable String needs) {
        this(key, member, commands, effect, needs, false);
    }

    enum Effect {
        /** What earlier changes of the row wrote is overwritten. */
        Replaces,
        /** The row is gone. */
        Removes,
        /** Earlier changes of the row still count. */
        Adds
    }

    /** On the sink's own keys. */
    static Op own(List<byte[][]> commands) {
        return new Op(commands.get(0)[1], null, commands, Effect.Adds, null);
    }

    /** Each part is a byte array, or else its text. */
    static byte[][] command(Object... parts) {
        byte[][] command = new byte[parts.length][];
        Arrays.setAll(
                command,
                i -> parts[i] instanceof byte[] raw ? raw : parts[i].toString().getBytes(UTF_8));
        return command;
    }

    /** Whether the earlier change of the same row need not be sent. A removal also clears fields that others added. */
    boolean outdates(Op earlier) {
        return effect == Effect.Removes || (effect == Effect.Replaces && earlier.effect != Effect.Removes);
    }
}
