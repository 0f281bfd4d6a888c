package dev.continuo.worker.preview;

import dev.continuo.worker.capture.Position;
import dev.continuo.worker.source.KafkaSession;
import dev.continuo.worker.source.SourceCheckpoint;
import dev.continuo.worker.source.SourceProgress;
import org.jspecify.annotations.Nullable;

/** The checkpoint's entries during one attempt. */
final class Checkpoint extends SourceCheckpoint {

    Checkpoint(KafkaSession kafka, SourceProgress progress) {
        super(kafka, progress);
    }

    /** Null until Debezium has given an offset, and so until anything is sent. */
    @Nullable
    Position position() {
        return entry(Offset.KEY, Position.class);
    }

    @Nullable
    Captured captured() {
        return entry(Captured.KEY, Captured.class);
    }

    @Override
    public @Nullable String positionText() {
        Position position = position();
        return position == null ? null : position.text();
    }
}
