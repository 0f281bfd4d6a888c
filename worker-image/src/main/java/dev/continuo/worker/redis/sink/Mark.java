package dev.continuo.worker.redis.sink;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import dev.continuo.protocol.Json;
import dev.continuo.protocol.Problem;
import dev.continuo.worker.runtime.ProblemException;
import dev.continuo.worker.sink.CatchUp;
import dev.continuo.worker.sink.Position;
import java.util.List;

/**
 * How far one shard has come in one partition, stored on that shard as JSON. It is written with the data, so whatever
 * takes the data back takes it back too.
 *
 * @param holder the connection that may write
 * @param lastLetter the highest offset that became a dead letter, or -1
 */
record Mark(int version, Position position, CatchUp catchUp, String holder, long lastLetter, Basis basis) {
    static final int VERSION = 1;

    /**
     * What the offset was reached under.
     *
     * @param form a digest of all that decides which keys and fields a row has
     * @param layout its {@link Layout#digest}
     * @param anchors where the other shards had their marks
     */
    record Basis(String form, String layout, List<Integer> anchors) {}

    static Mark start(String topicId, Basis basis, long nowMillis) {
        return new Mark(
                VERSION, new Position(topicId, 0, 0), new CatchUp(nowMillis, Long.MAX_VALUE, false), "", -1, basis);
    }

    static Mark read(String key, String json) {
        try {
            Mark mark = Json.MAPPER
                    .readerFor(Mark.class)
                    .with(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
                    .readValue(json);
            if (mark != null && mark.version() == VERSION) {
                return mark;
            }
        } catch (JsonProcessingException damaged) {
            // The same advice holds.
        }
        throw new ProblemException(Problem.blocked(
                "OffsetsUnreadable",
                "The key " + key + " is damaged, or a later worker wrote it. Upgrade the worker, or delete the key to"
                        + " apply its partition again from the start."));
    }

    String json() {
        return Json.text(this);
    }

    long nextOffset() {
        return position.nextOffset();
    }

    Mark at(Position next) {
        return new Mark(version, next, catchUp, holder, lastLetter, basis);
    }

    Mark caughtUp(CatchUp next) {
        return new Mark(version, position, next, holder, lastLetter, basis);
    }

    Mark heldBy(String next) {
        return new Mark(version, position, catchUp, next, lastLetter, basis);
    }

    Mark withLetter(long offset) {
        return new Mark(version, position, catchUp, holder, Math.max(lastLetter, offset), basis);
    }
}
