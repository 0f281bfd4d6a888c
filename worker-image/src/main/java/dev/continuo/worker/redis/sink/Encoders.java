package dev.continuo.worker.redis.sink;

import dev.continuo.worker.event.TableSchema;
import java.util.HashMap;
import java.util.Map;

/** One target's encoders, each made when its shape first comes. */
record Encoders(Target target, Map<TableSchema, Encoder> byShape) {
    Encoders(Target target) {
        this(target, new HashMap<>());
    }

    Encoder of(TableSchema shape) {
        return byShape.computeIfAbsent(shape, absent -> new Encoder(target, shape));
    }
}
