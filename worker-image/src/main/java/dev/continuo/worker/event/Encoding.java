package dev.continuo.worker.event;

/** How a column's values are written in an event. SQL NULL is JSON null in all of them. */
public enum Encoding {
    /** JSON true or false. */
    Boolean,
    /** A JSON number with every digit. */
    Integer,
    /** A JSON number, with negative zero as -0.0; or the string NaN, Infinity or -Infinity. */
    Float,
    /** ISO 8601: 2024-02-29, -0043-03-15 for 44 BC, +12000-01-01; or infinity or -infinity. MySQL can have a zero month or day. */
    Date,
    /** A date as above, then T and the time: 2024-02-29T02:30:00.000001. */
    Timestamp,
    /** A timestamp as above, in UTC, then Z. */
    TimestampUtc,
    /** Base64 with padding. */
    Binary,
    /** The database's own text. */
    Text
}
