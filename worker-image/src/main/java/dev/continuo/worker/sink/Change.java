package dev.continuo.worker.sink;

import dev.continuo.worker.event.TableSchema;
import java.nio.ByteBuffer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * One record, with its JSON not yet read.
 *
 * @param key empty in a keyless table
 * @param value absent in a tombstone
 */
public record Change(
        TopicPartition partition,
        long offset,
        TableSchema schema,
        ByteBuffer key,
        @Nullable ByteBuffer value) {

    public boolean isDelete() {
        return op() == 'd';
    }

    /** The event's {@code c}, {@code r}, {@code u} or {@code d}. A tombstone has {@code d}, and a malformed event 0. */
    public char op() {
        return value == null ? 'd' : Row.op(value);
    }

    /** When the source committed it, or -1 for a tombstone and an event that does not say. */
    public long commitMillis() {
        return value == null ? -1 : Row.commitMillis(value, -1);
    }

    /** The event's {@code source.lsn}, or -1 likewise. */
    public long sourcePosition() {
        return value == null ? -1 : Row.sourcePosition(value, -1);
    }

    public int bytes() {
        return key.remaining() + (value == null ? 0 : value.remaining());
    }
}
