package dev.continuo.worker.redis.sink;

import dev.continuo.worker.event.Encoding;
import dev.continuo.worker.event.RejectedException;
import dev.continuo.worker.event.TableSchema;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.regex.Pattern;

/** Turns a column's value into a sorted set's score, which is a double. */
final class Scores {
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d+(\\.\\d+)?([eE][+-]?\\d{1,9})?");
    private static final int LONGEST_NUMBER = 400;
    private static final double NANOS_PER_MILLI = 1e6;

    private Scores() {}

    /** A time counts in milliseconds since 1970, and one without a zone as UTC. */
    static double of(String text, TableSchema.Column column) {
        if (text.equalsIgnoreCase("Infinity") || text.equalsIgnoreCase("-Infinity")) {
            return text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        try {
            return switch (column.encoding()) {
                case Date -> millis(LocalDate.parse(text).atStartOfDay().toInstant(ZoneOffset.UTC));
                case Timestamp -> millis(LocalDateTime.parse(text).toInstant(ZoneOffset.UTC));
                case TimestampUtc -> millis(Instant.parse(text));
                case Integer, Float, Text, Boolean, Binary -> number(text, column);
            };
        } catch (DateTimeException e) {
            throw new RejectedException(column.name(), "its score is no valid time");
        }
    }

    private static double millis(Instant time) {
        return time.getEpochSecond() * 1000.0 + time.getNano() / NANOS_PER_MILLI;
    }

    private static double number(String text, TableSchema.Column column) {
        if (text.length() > LONGEST_NUMBER || !NUMBER.matcher(text).matches()) {
            throw new RejectedException(column.name(), "its score is no number");
        }
        double score = Double.parseDouble(text);
        if (column.encoding() != Encoding.Float && !isSame(score, new BigDecimal(text))) {
            throw new RejectedException(column.name(), "its score has more digits than a sorted set keeps");
        }
        return score;
    }

    /** Whether the double gives the number back, at the number's own precision. */
    private static boolean isSame(double score, BigDecimal number) {
        MathContext digits = new MathContext(number.stripTrailingZeros().precision());
        return Double.isFinite(score) && new BigDecimal(score).round(digits).compareTo(number) == 0;
    }

    static String text(double score) {
        return Double.isInfinite(score) ? score < 0 ? "-inf" : "inf" : Double.toString(score);
    }

    /** Reads {@link #text}, and a score as Redis gives it, which does not keep the sign of a zero. */
    static double parse(String text) {
        return Double.parseDouble(text.replace("inf", "Infinity")) + 0.0;
    }
}
