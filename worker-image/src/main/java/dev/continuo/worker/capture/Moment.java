package dev.continuo.worker.capture;

import dev.continuo.worker.event.EventWriter.Stamp;

/** Where a read of a table stands in the log. In the stream's order, no transaction that is after it precedes another kind. */
public interface Moment {
    Moment UNKNOWN = (transaction, stamp) -> Side.Unknown;

    enum Side {
        /** The rows show it. */
        Before,
        After,
        Unknown
    }

    /** @param transaction as {@link Changes#begin} had it */
    Side of(String transaction, Stamp stamp);
}
