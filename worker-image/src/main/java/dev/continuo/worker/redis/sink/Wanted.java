package dev.continuo.worker.redis.sink;

import dev.continuo.protocol.Outcome;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a row's last record asks of Redis.
 *
 * @param sourceMillis when the source committed it, or -1
 * @param commands those that write it
 */
record Wanted(State state, String content, long sourceMillis, List<byte[][]> commands) {
    static final Wanted ABSENT = without(State.Absent);
    static final Wanted UNKNOWN = without(State.Unknown);
    static final Wanted UNREADABLE = without(State.Unreadable);

    enum State {
        Present,
        Absent,
        /** The record says too little, as one that lacks a large value. */
        Unknown,
        /** The record is bad, so Redis lacks it. */
        Unreadable
    }

    private static Wanted without(State state) {
        return new Wanted(state, "", -1, List.of());
    }

    /**
     * @param found the content in Redis, if any
     * @param expiredUpToMillis a key from before this time may have reached the end of its TTL
     */
    Outcome.@Nullable Difference against(@Nullable String found, long expiredUpToMillis) {
        if (state == State.Unknown || (state == State.Present && content.equals(found))) {
            return null;
        }
        if (state == State.Absent) {
            return found == null ? null : Outcome.Difference.Extra;
        }
        if (found != null) {
            return Outcome.Difference.Changed;
        }
        return state == State.Present && sourceMillis <= expiredUpToMillis ? null : Outcome.Difference.Missing;
    }

    byte[] bytes() {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeUTF(state.name());
            out.writeUTF(content);
            out.writeLong(sourceMillis);
            for (byte[][] command : commands) {
                out.writeInt(command.length);
                for (byte[] part : command) {
                    out.writeInt(part.length);
                    out.write(part);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static Wanted read(byte[] bytes) {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
            Wanted wanted = new Wanted(State.valueOf(in.readUTF()), in.readUTF(), in.readLong(), new ArrayList<>());
            while (in.available() > 0) {
                byte[][] command = new byte[in.readInt()][];
                for (int i = 0; i < command.length; i++) {
                    command[i] = in.readNBytes(in.readInt());
                }
                wanted.commands().add(command);
            }
            return wanted;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
